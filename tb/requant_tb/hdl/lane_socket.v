// The socket for our own lane. `requant check` writes one of these for a user's design.
module requant_socket (
    input  wire         clk_i,
    input  wire         rst_i,
    input  wire         in_valid_i,
    output wire         in_ready_o,
    input  wire [287:0] in_word_i,
    output wire         out_valid_o,
    input  wire         out_ready_i,
    output wire [ 63:0] out_word_o
);
  localparam WIDTH = 8 * `INT16 + 8;

  wire [WIDTH-1:0] out;
  wire saturated;

  requant_lane #(.LEFT_SHIFT(`LEFT_SHIFT), .ROUNDINGS(`ROUNDINGS), .INT16(`INT16)) u_design (
      .clk_i(clk_i), .rst_i(rst_i), .in_valid_i(in_valid_i), .in_ready_o(in_ready_o),
      .acc_i(in_word_i[0+:32]), .bias_i(in_word_i[32+:32]), .multiplier_i(in_word_i[64+:32]),
      .shift_i(in_word_i[96+:6]), .zero_point_i(in_word_i[128+:WIDTH]),
      .min_i(in_word_i[160+:WIDTH]), .max_i(in_word_i[192+:WIDTH]),
      .rounding_i(in_word_i[224+:2]), .dtype_i(in_word_i[256+:2]),
      .out_valid_o(out_valid_o), .out_ready_i(out_ready_i), .out_o(out), .saturated_o(saturated)
  );

  assign out_word_o = {31'd0, saturated, {32 - WIDTH{1'b0}}, out};
endmodule
