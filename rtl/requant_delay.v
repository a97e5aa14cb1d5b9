// Carries an operand alongside the pipeline, to the stage that needs it.
module requant_delay #(
    parameter WIDTH = 1,
    parameter DEPTH = 1   // at least 1
) (
    input  wire             clk_i,
    input  wire             advance_i,
    input  wire [WIDTH-1:0] value_i,
    output wire [WIDTH-1:0] value_o
);
  reg  [    DEPTH*WIDTH-1:0] line_q;
  wire [(DEPTH+1)*WIDTH-1:0] line = {line_q, value_i};

  always @(posedge clk_i) if (advance_i) line_q <= line[DEPTH*WIDTH-1:0];

  assign value_o = line[DEPTH*WIDTH+:WIDTH];
endmodule
