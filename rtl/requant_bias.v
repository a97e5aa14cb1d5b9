// Step `biased`: acc + bias, wrapping at 32 bits as NEON's ADD does. One stage.
module requant_bias (
    input  wire        clk_i,
    input  wire        advance_i,
    input  wire [31:0] acc_i,
    input  wire [31:0] bias_i,
    output reg  [31:0] biased_o
);
  always @(posedge clk_i) if (advance_i) biased_o <= acc_i + bias_i;
endmodule
