// An output register with a spare behind it, so that in_ready_o is a register too and a stall
// costs no throughput. Its data is reset and loads valid beats only, so it is never unknown.
module requant_skid #(
    parameter WIDTH = 1
) (
    input  wire             clk_i,
    input  wire             rst_i,
    input  wire             in_valid_i,
    output reg              in_ready_o,   // the spare is empty
    input  wire [WIDTH-1:0] in_i,
    output reg              out_valid_o,
    input  wire             out_ready_i,
    output reg  [WIDTH-1:0] out_o
);
  reg [WIDTH-1:0] spare_q;

  wire waiting = in_valid_i || !in_ready_o;
  wire free = !out_valid_o || out_ready_i;

  always @(posedge clk_i) if (in_ready_o) spare_q <= in_i;

  always @(posedge clk_i)
    if (rst_i) begin
      in_ready_o  <= 1'b1;
      out_valid_o <= 1'b0;
      out_o       <= {WIDTH{1'b0}};
    end else begin
      in_ready_o  <= free || !waiting;
      out_valid_o <= waiting || !free;
      if (free && waiting) out_o <= in_ready_o ? in_i : spare_q;
    end
endmodule
