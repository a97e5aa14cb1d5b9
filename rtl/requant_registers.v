// The settings, and the checks that keep them legal. docs/datasheet.md has the map.
//
// A write that fails its check changes nothing. Each check needs only the written word and the
// result type, and a new type resets the zero point and the bounds, so no order of writes can
// leave an illegal whole. Reset also sweeps zeros through the channel tables.
module requant_registers #(
    parameter LANES      = 1,
    parameter CHANNELS   = 2,
    parameter INDEX      = 1,  // bits in a channel number
    parameter LEFT_SHIFT = 1,
    parameter ROUNDINGS  = 4'b0111,
    parameter INT16      = 1
) (
    input wire clk_i,
    input wire rst_i,
    input wire busy_i,      // a packet is in the unit
    input wire saturated_i,

    input  wire        check_i,
    input  wire [15:0] address_i,
    input  wire [31:0] data_i,
    output wire        taken_o,
    input  wire [15:0] read_address_i,
    output reg  [31:0] read_data_o,
    output reg         read_error_o,

    output reg  [        1:0] rounding_o,
    output reg  [        1:0] dtype_o,
    output reg  [8*INT16+7:0] zero_point_o,
    output reg  [8*INT16+7:0] min_o,
    output reg  [8*INT16+7:0] max_o,
    output reg  [    INDEX:0] count_o,
    output reg                clearing_o,
    output reg  [        2:0] table_write_o,    // shift, multiplier, bias
    output reg  [  INDEX-1:0] table_channel_o,
    output reg  [       31:0] table_word_o
);
  localparam WIDTH = 8 * INT16 + 8;
  localparam [15:0] BUILD = 16'h00, STATUS = 16'h04, ROUNDING = 16'h08, DTYPE = 16'h0c;
  localparam [15:0] ZERO_POINT = 16'h10, CLAMP = 16'h14, CHANNEL_COUNT = 16'h18;
  localparam [2:0] BIAS = 3'd1, MULTIPLIER = 3'd2, SHIFT = 3'd3;  // pages of 0x2000 bytes
  localparam [1:0] INT8 = 2'd0, UINT8 = 2'd1;
  localparam [3:0] BUILT = ROUNDINGS[3:0];
  localparam [11:0] DEPTH = CHANNELS[11:0];
  localparam [11:0] LAST = DEPTH - 12'd1;

  // The largest value of a type; the smallest is its complement, or 0 for uint8.
  function [WIDTH-1:0] highest(input [1:0] dtype);
    highest = dtype == INT8 ? 127 : dtype == UINT8 ? 255 : {WIDTH{1'b1}} >> 1;
  endfunction

  // Settings travel as int16 on the bus, and are stored in WIDTH bits.
  function [15:0] extended(input [WIDTH-1:0] value, input [1:0] dtype);
    extended = {dtype[1] ? value[WIDTH-1-:8] : {8{dtype == INT8 && value[7]}}, value[7:0]};
  endfunction

  wire [15:0] low = data_i[15:0];
  wire [15:0] high = data_i[31:16];
  wire low_fits = low == extended(low[WIDTH-1:0], dtype_o);
  wire high_fits = high == extended(high[WIDTH-1:0], dtype_o);
  wire two_bits = data_i[31:2] == 30'd0;
  wire is_right_shift = &data_i[31:5] && data_i[4:0] != 5'd0 || data_i == 32'd0;
  wire is_left_shift = LEFT_SHIFT == 1 && data_i[31:5] == 27'd0 && data_i[4:0] != 5'd31;

  wire rounding_ok = two_bits && BUILT[data_i[1:0]];
  wire dtype_ok = two_bits && (!data_i[1] || INT16 == 1 && !data_i[0]);
  wire zero_point_ok = high == {16{low[15]}} && low_fits;
  wire clamp_ok = low_fits && high_fits && $signed(low) <= $signed(high);
  wire count_ok = data_i[31:12] == 20'd0 && data_i[11:0] != 12'd0 && data_i[11:0] <= DEPTH;
  wire channel_ok = address_i[1:0] == 2'd0 && {1'b0, address_i[12:2]} < DEPTH;

  wire allowed = check_i && !busy_i;
  reg set_status_q, set_rounding_q, set_dtype_q, set_zero_point_q, set_clamp_q, set_count_q;
  reg saturated_q;

  always @(posedge clk_i)
    if (rst_i) begin
      {set_status_q, set_rounding_q, set_dtype_q} <= 3'b000;
      {set_zero_point_q, set_clamp_q, set_count_q} <= 3'b000;
    end else begin
      set_status_q     <= check_i && address_i == STATUS;
      set_rounding_q   <= allowed && address_i == ROUNDING && rounding_ok;
      set_dtype_q      <= allowed && address_i == DTYPE && dtype_ok;
      set_zero_point_q <= allowed && address_i == ZERO_POINT && zero_point_ok;
      set_clamp_q      <= allowed && address_i == CLAMP && clamp_ok;
      set_count_q      <= allowed && address_i == CHANNEL_COUNT && count_ok;
    end

  assign taken_o = set_status_q || set_rounding_q || set_dtype_q || set_zero_point_q ||
      set_clamp_q || set_count_q || |table_write_o;

  wire [1:0] new_dtype = {INT16 == 1 && data_i[1], data_i[0]};

  always @(posedge clk_i)
    if (rst_i) begin
      saturated_q  <= 1'b0;
      rounding_o   <= BUILT[0] ? 2'd0 : BUILT[1] ? 2'd1 : BUILT[2] ? 2'd2 : 2'd3;
      dtype_o      <= INT8;
      zero_point_o <= {WIDTH{1'b0}};
      min_o        <= ~highest(INT8);
      max_o        <= highest(INT8);
      count_o      <= {{INDEX{1'b0}}, 1'b1};
    end else begin
      saturated_q <= saturated_i || saturated_q && !(set_status_q && data_i[0]);
      if (set_rounding_q) rounding_o <= data_i[1:0];
      if (set_dtype_q) begin
        dtype_o      <= new_dtype;
        zero_point_o <= {WIDTH{1'b0}};
        min_o        <= new_dtype == UINT8 ? {WIDTH{1'b0}} : ~highest(new_dtype);
        max_o        <= highest(new_dtype);
      end
      if (set_zero_point_q) zero_point_o <= low[WIDTH-1:0];
      if (set_clamp_q) {max_o, min_o} <= {high[WIDTH-1:0], low[WIDTH-1:0]};
      if (set_count_q) count_o <= data_i[INDEX:0];
    end

  wire [2:0] page = address_i[15:13];
  wire [2:0] table_ok = {
    page == SHIFT && (is_right_shift || is_left_shift), page == MULTIPLIER, page == BIAS
  };
  wire more_to_clear = clearing_o && table_channel_o != LAST[INDEX-1:0];

  always @(posedge clk_i)
    if (rst_i) begin
      clearing_o      <= 1'b1;
      table_write_o   <= 3'b111;
      table_channel_o <= {INDEX{1'b0}};
      table_word_o    <= 32'd0;
    end else if (more_to_clear) begin
      table_channel_o <= table_channel_o + 1'b1;
    end else begin
      clearing_o      <= 1'b0;
      table_write_o   <= table_ok & {3{allowed && channel_ok}};
      table_channel_o <= address_i[2+:INDEX];
      table_word_o    <= data_i;
    end

  wire [15:0] zero_point = extended(zero_point_o, dtype_o);

  always @* begin
    read_data_o  = 32'd0;
    read_error_o = 1'b0;
    case (read_address_i)
      BUILD: read_data_o = {4'd0, DEPTH, BUILT, 2'd0, INT16[0], LEFT_SHIFT[0], LANES[7:0]};
      STATUS: read_data_o[1:0] = {busy_i, saturated_q};
      ROUNDING: read_data_o[1:0] = rounding_o;
      DTYPE: read_data_o[1:0] = dtype_o;
      ZERO_POINT: read_data_o = {{16{zero_point[15]}}, zero_point};
      CLAMP: read_data_o = {extended(max_o, dtype_o), extended(min_o, dtype_o)};
      CHANNEL_COUNT: read_data_o[INDEX:0] = count_o;
      default: read_error_o = 1'b1;
    endcase
  end
endmodule
