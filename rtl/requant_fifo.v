// Holds results until they are taken. Two stages.
//
// It cannot refuse a beat: the sender keeps count, and has at most 2^BITS outstanding. One of those
// is in out_o by then, so the memory never fills, and equal pointers always mean empty.
// out_o is reset and loads only what was written, so it is never unknown.
module requant_fifo #(
    parameter WIDTH = 1,
    parameter BITS  = 4
) (
    input  wire             clk_i,
    input  wire             rst_i,
    input  wire             in_valid_i,
    input  wire [WIDTH-1:0] in_i,
    output reg              out_valid_o,
    input  wire             out_ready_i,
    output reg  [WIDTH-1:0] out_o
);
  reg [WIDTH-1:0] memory[0:(1<<BITS)-1];
  reg [BITS-1:0] write_q, read_q;

  wire stored = write_q != read_q;
  wire free = !out_valid_o || out_ready_i;

  always @(posedge clk_i) if (in_valid_i) memory[write_q] <= in_i;

  always @(posedge clk_i)
    if (rst_i) begin
      write_q     <= {BITS{1'b0}};
      read_q      <= {BITS{1'b0}};
      out_valid_o <= 1'b0;
      out_o       <= {WIDTH{1'b0}};
    end else begin
      if (in_valid_i) write_q <= write_q + 1'b1;
      if (free) out_valid_o <= stored;
      if (free && stored) begin
        read_q <= read_q + 1'b1;
        out_o  <= memory[read_q];
      end
    end
endmodule
