// The player, wired to a design through its socket. This is the bulk driver's top level.
//
// A beat has nine 32-bit columns for each lane, in the order of Case, first in the lowest bits.
// A result has 64 bits for each lane: 32 for the bits of the output port, 32 for the saturation flag.
module requant_bench #(
    parameter LANES = 1
) (
    input  wire                 clk_i,
    input  wire                 start_i,
    input  wire [        255:0] settings_i,
    output wire [         31:0] fetched_o,
    input  wire [288*LANES-1:0] word_i,
    output wire [         31:0] received_o,
    output wire [ 64*LANES-1:0] result_o,
    output wire                 done_o,
    output wire [          2:0] fault_o
);
  // With +pulsed each change of clk_i is a whole cycle, so it costs one evaluation and not two.
  reg pulsed, seen_q = 1'b0;
  initial pulsed = $test$plusargs("pulsed");
  wire clk = clk_i != seen_q;
  always @(posedge clk) seen_q <= clk_i && pulsed;

  wire rst, in_valid, in_ready, out_valid, out_ready;
  wire [288*LANES-1:0] in_word;
  wire [64*LANES-1:0] out_word;

  requant_player #(.IN_BITS(288 * LANES), .OUT_BITS(64 * LANES)) u_player (
      .clk_i(clk), .start_i(start_i), .settings_i(settings_i),
      .fetched_o(fetched_o), .word_i(word_i), .received_o(received_o), .result_o(result_o),
      .done_o(done_o), .fault_o(fault_o),
      .rst_o(rst), .in_valid_o(in_valid), .in_ready_i(in_ready), .in_word_o(in_word),
      .out_valid_i(out_valid), .out_ready_o(out_ready), .out_word_i(out_word)
  );

  requant_socket u_socket (
      .clk_i(clk), .rst_i(rst),
      .in_valid_i(in_valid), .in_ready_o(in_ready), .in_word_i(in_word),
      .out_valid_o(out_valid), .out_ready_i(out_ready), .out_word_o(out_word)
  );
endmodule
