// Our lane, with the number of the clock cycle mixed into each result.
module requant_socket (
    input  wire         clk_i, rst_i, in_valid_i, out_ready_i,
    input  wire [287:0] in_word_i,
    output wire         in_ready_o, out_valid_o,
    output wire [ 63:0] out_word_o
);
  reg [31:0] cycle_q;
  always @(posedge clk_i) cycle_q <= rst_i ? 0 : cycle_q + 1;

  wire [7:0] out;
  requant_lane #(.ROUNDINGS(1), .INT16(0)) u_design (
      .clk_i(clk_i), .rst_i(rst_i), .in_valid_i(in_valid_i), .in_ready_o(in_ready_o),
      .acc_i(in_word_i[0+:32]), .bias_i(cycle_q), .multiplier_i(in_word_i[64+:32]),
      .shift_i(in_word_i[96+:6]), .zero_point_i(in_word_i[128+:8]),
      .min_i(in_word_i[160+:8]), .max_i(in_word_i[192+:8]), .rounding_i(2'd0), .dtype_i(2'd0),
      .out_valid_o(out_valid_o), .out_ready_i(out_ready_i), .out_o(out), .saturated_o()
  );
  assign out_word_o = {56'd0, out_valid_o ? out : 8'd0};
endmodule
