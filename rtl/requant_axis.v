// Requantizes a channel-last AXI4-Stream of int32 accumulators, LANES of them a clock.
//
// The lanes never stall, since a stall signal that spans them all would set the clock. A beat is
// accepted only when its result is sure of a place in the output FIFO.
//
// Settings cannot change while a packet is in the unit: such a write is refused, never kept
// waiting, so neither bus can block the other. docs/datasheet.md has the interface.
module requant_axis #(
    parameter LANES      = 4,        // 1 to 16
    parameter CHANNELS   = 2048,     // depth of the channel tables, 1 to 2048
    parameter LEFT_SHIFT = 1,        // these three as in requant_lane
    parameter ROUNDINGS  = 4'b0111,
    parameter INT16      = 1
) (
    input wire aclk,
    input wire aresetn,  // synchronous

    input  wire [32*LANES-1:0] s_axis_tdata,
    input  wire [ 4*LANES-1:0] s_axis_tkeep,
    input  wire                s_axis_tlast,
    input  wire                s_axis_tvalid,
    output wire                s_axis_tready,

    output wire [8*(INT16+1)*LANES-1:0] m_axis_tdata,
    output wire [  (INT16+1)*LANES-1:0] m_axis_tkeep,
    output wire                         m_axis_tlast,
    output wire                         m_axis_tvalid,
    input  wire                         m_axis_tready,

    input  wire [15:0] s_axil_awaddr,
    input  wire        s_axil_awvalid,
    output wire        s_axil_awready,
    input  wire [31:0] s_axil_wdata,
    input  wire [ 3:0] s_axil_wstrb,
    input  wire        s_axil_wvalid,
    output wire        s_axil_wready,
    output wire [ 1:0] s_axil_bresp,
    output wire        s_axil_bvalid,
    input  wire        s_axil_bready,
    input  wire [15:0] s_axil_araddr,
    input  wire        s_axil_arvalid,
    output wire        s_axil_arready,
    output wire [31:0] s_axil_rdata,
    output wire [ 1:0] s_axil_rresp,
    output wire        s_axil_rvalid,
    input  wire        s_axil_rready
);
  generate
    if (LANES < 1 || LANES > 16) begin : g_bad_lanes
      LANES_must_be_1_to_16 u_error ();
    end
    if (CHANNELS < 1 || CHANNELS > 2048) begin : g_bad_channels
      CHANNELS_must_be_1_to_2048 u_error ();
    end
  endgenerate

  localparam BYTES = INT16 + 1;
  localparam WIDTH = 8 * BYTES;
  localparam INDEX = CHANNELS > 1 ? $clog2(CHANNELS) : 1;
  localparam TABLE_LATENCY = 2;
  localparam LANE_LATENCY = 9 + 2 * LEFT_SHIFT + (ROUNDINGS[3] ? 4 : 0);
  localparam LATENCY = TABLE_LATENCY + LANE_LATENCY;
  // A beat is inside for LATENCY + 2 clocks, so full throughput needs room for one more than that.
  localparam FIFO_BITS = $clog2(LATENCY + 3);

  wire rst = !aresetn;

  wire check, taken, writing, clearing, read_error, busy, saturated;
  wire [15:0] address;
  wire [31:0] data, read_data, table_word;
  wire [1:0] rounding, dtype;
  wire [WIDTH-1:0] zero_point, min, max;
  wire [INDEX:0] count;
  wire [INDEX-1:0] table_channel;
  wire [2:0] table_write;

  requant_axil u_axil (
      .clk_i(aclk), .rst_i(rst),
      .s_axil_awaddr(s_axil_awaddr), .s_axil_awvalid(s_axil_awvalid),
      .s_axil_awready(s_axil_awready),
      .s_axil_wdata(s_axil_wdata), .s_axil_wstrb(s_axil_wstrb),
      .s_axil_wvalid(s_axil_wvalid), .s_axil_wready(s_axil_wready),
      .s_axil_bresp(s_axil_bresp), .s_axil_bvalid(s_axil_bvalid), .s_axil_bready(s_axil_bready),
      .s_axil_arvalid(s_axil_arvalid), .s_axil_arready(s_axil_arready),
      .s_axil_rdata(s_axil_rdata), .s_axil_rresp(s_axil_rresp),
      .s_axil_rvalid(s_axil_rvalid), .s_axil_rready(s_axil_rready),
      .hold_i(clearing), .writing_o(writing), .check_o(check), .address_o(address), .data_o(data),
      .taken_i(taken), .read_data_i(read_data), .read_error_i(read_error)
  );

  requant_registers #(
      .LANES(LANES), .CHANNELS(CHANNELS), .INDEX(INDEX),
      .LEFT_SHIFT(LEFT_SHIFT), .ROUNDINGS(ROUNDINGS), .INT16(INT16)
  ) u_registers (
      .clk_i(aclk), .rst_i(rst), .busy_i(busy), .saturated_i(saturated),
      .check_i(check), .address_i(address), .data_i(data), .taken_o(taken),
      .read_address_i(s_axil_araddr), .read_data_o(read_data), .read_error_o(read_error),
      .rounding_o(rounding), .dtype_o(dtype), .zero_point_o(zero_point), .min_o(min), .max_o(max),
      .count_o(count), .clearing_o(clearing),
      .table_write_o(table_write), .table_channel_o(table_channel), .table_word_o(table_word)
  );

  reg open_q;  // a packet has begun to arrive, and its last beat has not
  reg paused_q;  // the next packet waits for a write, which can then trust that `busy` stays low
  reg [FIFO_BITS:0] beats_q;  // accepted and not yet delivered
  reg [TABLE_LATENCY:1] valid_q;

  wire accepted = s_axis_tvalid && s_axis_tready;
  wire delivered = m_axis_tvalid && m_axis_tready;
  wire open_d = accepted ? !s_axis_tlast : open_q;

  assign s_axis_tready = !beats_q[FIFO_BITS] && !paused_q;
  assign busy = open_q || beats_q != {FIFO_BITS + 1{1'b0}};

  always @(posedge aclk)
    if (rst) begin
      open_q   <= 1'b0;
      paused_q <= 1'b1;
      beats_q  <= {FIFO_BITS + 1{1'b0}};
      valid_q  <= {TABLE_LATENCY{1'b0}};
    end else begin
      open_q   <= open_d;
      paused_q <= clearing || writing && !open_d;
      if (accepted != delivered) beats_q <= accepted ? beats_q + 1'b1 : beats_q - 1'b1;
      valid_q <= {valid_q[TABLE_LATENCY-1:1], accepted};
    end

  wire [LANES*INDEX-1:0] channels, lookup;
  wire [32*LANES-1:0] acc, bias, multiplier;
  wire [6*LANES-1:0] shift;

  requant_channels #(.LANES(LANES), .INDEX(INDEX)) u_channels (
      .clk_i(aclk), .count_i(count),
      .restart_i(paused_q || accepted && s_axis_tlast), .next_i(accepted), .channels_o(channels)
  );
  requant_table #(.LANES(LANES), .CHANNELS(CHANNELS), .INDEX(INDEX), .WIDTH(32)) u_bias (
      .clk_i(aclk), .write_i(table_write[0]), .word_i(table_word),
      .channels_i(lookup), .words_o(bias)
  );
  requant_table #(.LANES(LANES), .CHANNELS(CHANNELS), .INDEX(INDEX), .WIDTH(32)) u_multiplier (
      .clk_i(aclk), .write_i(table_write[1]), .word_i(table_word),
      .channels_i(lookup), .words_o(multiplier)
  );
  requant_table #(.LANES(LANES), .CHANNELS(CHANNELS), .INDEX(INDEX), .WIDTH(6)) u_shift (
      .clk_i(aclk), .write_i(table_write[2]), .word_i(table_word[5:0]),
      .channels_i(lookup), .words_o(shift)
  );
  requant_delay #(.WIDTH(32 * LANES), .DEPTH(TABLE_LATENCY)) u_acc (
      .clk_i(aclk), .advance_i(1'b1), .value_i(s_axis_tdata), .value_o(acc)
  );

  wire [LANES-1:0] in_keep, keep, out_keep, lane_valid, lane_saturated;
  wire [WIDTH*LANES-1:0] results;
  wire last;

  requant_delay #(.WIDTH(LANES + 1), .DEPTH(LATENCY)) u_framing (
      .clk_i(aclk), .advance_i(1'b1), .value_i({s_axis_tlast, in_keep}), .value_o({last, keep})
  );

  genvar i;
  generate
    for (i = 0; i < LANES; i = i + 1) begin : g_lane
      wire [WIDTH-1:0] result;
      wire unused_ready;

      requant_lane #(.LEFT_SHIFT(LEFT_SHIFT), .ROUNDINGS(ROUNDINGS), .INT16(INT16)) u_lane (
          .clk_i(aclk), .rst_i(rst),
          .in_valid_i(valid_q[TABLE_LATENCY]), .in_ready_o(unused_ready),
          .acc_i(acc[32*i+:32]), .bias_i(bias[32*i+:32]),
          .multiplier_i(multiplier[32*i+:32]), .shift_i(shift[6*i+:6]),
          .zero_point_i(zero_point), .min_i(min), .max_i(max),
          .rounding_i(rounding), .dtype_i(dtype),
          .out_valid_o(lane_valid[i]), .out_ready_i(1'b1),
          .out_o(result), .saturated_o(lane_saturated[i])
      );

      assign lookup[i*INDEX+:INDEX] =
          i % 2 == 0 && paused_q ? table_channel : channels[i*INDEX+:INDEX];
      assign in_keep[i] = &s_axis_tkeep[4*i+:4];
      assign results[i*WIDTH+:WIDTH] = keep[i] ? result : {WIDTH{1'b0}};
      assign m_axis_tkeep[i*BYTES+:BYTES] = {BYTES{out_keep[i]}};
    end
  endgenerate

  assign saturated = |(lane_valid & keep & lane_saturated);

  // The lanes run in step, so the first one's valid stands for all.
  requant_fifo #(.WIDTH((WIDTH + 1) * LANES + 1), .BITS(FIFO_BITS)) u_fifo (
      .clk_i(aclk), .rst_i(rst),
      .in_valid_i(lane_valid[0]), .in_i({last, keep, results}),
      .out_valid_o(m_axis_tvalid), .out_ready_i(m_axis_tready),
      .out_o({m_axis_tlast, out_keep, m_axis_tdata})
  );
endmodule
