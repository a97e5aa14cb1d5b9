// The proof of the lane assumes legal operands. Inside the top, they have to be so.
module requant_operand_rules #(
    parameter WIDTH = 8 * `INT16 + 8
) (
    input wire clk_i,
    input wire rst_i,
    input wire in_packet_i,
    input wire valid_i,

    input wire        [     95:0] words_i,  // any value is legal
    input wire signed [      5:0] shift_i,
    input wire        [WIDTH-1:0] zero_point_i, min_i, max_i,
    input wire        [      1:0] rounding_i, dtype_i,

    output wire bad_settings_o, bad_shift_o, unsettled_o,
    output wire [288:0] operands_o  // valid, then the columns of a beat
);
  localparam [3:0] BUILT = `ROUNDINGS;
  localparam INT8 = 0, UINT8 = 1, INT16 = 2;

  function automatic integer value(input [WIDTH-1:0] bits);
    value = $signed({dtype_i != UINT8 && bits[WIDTH-1], bits});
  endfunction

  function automatic fits(input [WIDTH-1:0] bits);
    fits = dtype_i == INT16 || (value(bits) + (dtype_i == INT8 ? 128 : 0)) >> 8 == 0;
  endfunction

  wire valid = !rst_i && valid_i;
  wire [3*WIDTH+3:0] settings = {rounding_i, dtype_i, zero_point_i, min_i, max_i};
  reg [3*WIDTH+3:0] settings_q = 0;

  always @(posedge clk_i) settings_q <= settings;

  assign bad_settings_o = !rst_i && !(BUILT[rounding_i] && dtype_i <= UINT8 + `INT16 &&
      fits(zero_point_i) && fits(min_i) && fits(max_i) && value(min_i) <= value(max_i));
  assign bad_shift_o = valid && (shift_i < -31 || shift_i > 30 * `LEFT_SHIFT);
  assign unsettled_o = (in_packet_i || valid) && settings != settings_q;
  assign operands_o = !valid ? 0 : {
    1'b1, 32'(dtype_i), 32'(rounding_i), 32'(max_i), 32'(min_i), 32'(zero_point_i), 32'(shift_i),
    words_i
  };
endmodule
