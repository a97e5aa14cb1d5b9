// The rule of every AXI channel: once valid is high, it and the payload hold until ready.
module requant_channel_rule #(
    parameter WIDTH = 1
) (
    input  wire             clk_i,
    input  wire             rst_i,
    input  wire             valid_i,
    input  wire             ready_i,
    input  wire [WIDTH-1:0] payload_i,
    output wire             moved_o,
    output wire             stalled_o,
    output wire             broken_o
);
  reg stalled_q = 0;
  reg [WIDTH-1:0] payload_q = 0;

  always @(posedge clk_i) {stalled_q, payload_q} <= {!rst_i && valid_i && !ready_i, payload_i};

  assign moved_o   = !rst_i && valid_i && ready_i;
  assign stalled_o = stalled_q;
  assign broken_o  = stalled_q && !(valid_i && payload_i == payload_q);
endmodule
