// Says which channel each lane of the next beat belongs to: element j has channel j mod count.
//
// Lane i starts a packet at i mod count and moves on by LANES mod count. Both are below count, so
// one subtraction brings their sum back. A new count_i needs one clock of restart_i.
module requant_channels #(
    parameter LANES = 1,
    parameter INDEX = 1   // bits in a channel number
) (
    input  wire                   clk_i,
    input  wire [        INDEX:0] count_i,
    input  wire                   restart_i,
    input  wire                   next_i,
    output reg  [LANES*INDEX-1:0] channels_o
);
  // n is a small constant, so this unrolls into a table, not a divider.
  function [INDEX-1:0] remainder(input integer n, input [INDEX:0] count);
    integer divisor;
    reg [31-INDEX:0] unused_zeros;
    begin
      {unused_zeros, remainder} = n;
      for (divisor = 1; divisor <= n; divisor = divisor + 1)
        if ({{31 - INDEX{1'b0}}, count} == divisor) {unused_zeros, remainder} = n % divisor;
    end
  endfunction

  wire [INDEX-1:0] step = remainder(LANES, count_i);
  reg  [INDEX-1:0] forward_q;
  reg  [  INDEX:0] back_q;  // negative

  always @(posedge clk_i) begin
    forward_q <= step;
    back_q    <= {1'b0, step} - count_i;
  end

  genvar i;
  generate
    for (i = 0; i < LANES; i = i + 1) begin : g_lane
      wire [INDEX-1:0] channel = channels_o[i*INDEX+:INDEX];
      wire [  INDEX:0] wrapped = {1'b0, channel} + back_q;
      wire [INDEX-1:0] next = wrapped[INDEX] ? channel + forward_q : wrapped[INDEX-1:0];

      always @(posedge clk_i)
        if (restart_i) channels_o[i*INDEX+:INDEX] <= remainder(i, count_i);
        else if (next_i) channels_o[i*INDEX+:INDEX] <= next;
    end
  endgenerate
endmodule
