// Step `shifted`: a left shift that wraps at 32 bits, as NEON's SSHL does. Two stages.
module requant_shift (
    input  wire        clk_i,
    input  wire        advance_i,
    input  wire [31:0] biased_i,
    input  wire [ 4:0] amount_i,
    output reg  [31:0] shifted_o
);
  reg [31:0] coarse_q;
  reg [ 2:0] amount_q;

  always @(posedge clk_i)
    if (advance_i) begin
      coarse_q  <= biased_i << {amount_i[4:3], 3'b000};
      amount_q  <= amount_i[2:0];
      shifted_o <= coarse_q << amount_q;
    end
endmodule
