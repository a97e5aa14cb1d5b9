// Step `out`: clamps to the activation bounds. One stage, the only one whose data is reset.
module requant_clamp #(
    parameter WIDTH = 8  // of the result
) (
    input  wire             clk_i,
    input  wire             rst_i,
    input  wire             load_i,
    input  wire             signed_i,     // how the three values read
    input  wire [WIDTH-1:0] narrowed_i,
    input  wire [WIDTH-1:0] min_i,
    input  wire [WIDTH-1:0] max_i,
    input  wire             saturated_i,
    output reg  [WIDTH-1:0] out_o,
    output reg              saturated_o
);
  // The sign of a difference one bit wider: on a carry chain it is faster than a signed `<`.
  function less(input extend, input [WIDTH-1:0] a, input [WIDTH-1:0] b);
    less = |(({extend && a[WIDTH-1], a} - {extend && b[WIDTH-1], b}) >> WIDTH);
  endfunction

  wire below = less(signed_i, narrowed_i, min_i);
  wire above = less(signed_i, max_i, narrowed_i);

  always @(posedge clk_i)
    if (rst_i) begin
      out_o       <= {WIDTH{1'b0}};
      saturated_o <= 1'b0;
    end else if (load_i) begin
      out_o       <= above ? max_i : below ? min_i : narrowed_i;
      saturated_o <= saturated_i;
    end
endmodule
