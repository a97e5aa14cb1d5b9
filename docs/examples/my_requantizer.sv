// A requantizer as many people first write it. It is nearly TFLite's, and `requant check` says how
// it differs:
//     requant check docs/examples/my_requantizer.sv --top my_requantizer
// With --param TIES_AWAY=1 it is exact.
module my_requantizer #(
    parameter bit TIES_AWAY = 0
) (
    input  logic               clk,
    input  logic               rst_n,
    input  logic               valid_in,
    input  logic signed [31:0] acc_in,
    input  logic signed [31:0] bias_in,
    input  logic signed [31:0] quant_mult,
    input  logic        [ 4:0] rshift,
    input  logic signed [ 7:0] out_offset,
    output logic               valid_out,
    output logic signed [ 7:0] q_out
);
  logic valid_q;
  logic [4:0] rshift_q;
  logic signed [7:0] offset_q;
  logic signed [31:0] biased;
  logic signed [63:0] high_q, half, value;

  assign biased = acc_in + bias_in;
  assign half = (64'sd1 <<< rshift_q) - 64'(TIES_AWAY && high_q < 0) >>> 1;
  assign value = (high_q + $signed(half) >>> rshift_q) + 64'(offset_q);

  always_ff @(posedge clk) begin
    high_q <= 64'(biased) * 64'(quant_mult) + (64'sd1 <<< 30) >>> 31;
    {rshift_q, offset_q} <= {rshift, out_offset};
    q_out <= value > 127 ? 8'sd127 : value < -128 ? -8'sd128 : 8'(value);
  end

  always_ff @(posedge clk or negedge rst_n)
    if (!rst_n) {valid_out, valid_q} <= '0;
    else {valid_out, valid_q} <= {valid_q, valid_in};
endmodule
