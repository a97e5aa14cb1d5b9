// Step `offset`: adds the zero point, with the rounding as the carry in. One stage.
//
// Both terms have WIDTH + 1 bits, so WIDTH + 2 hold the sum. After the floor has overflowed, only
// the sign matters. It is the floor's, unless the sum carries past an end of int32: there NEON's
// 32-bit add wraps to the other end.
module requant_offset #(
    parameter WIDTH = 8  // of the result
) (
    input  wire             clk_i,
    input  wire             advance_i,
    input  wire [  WIDTH:0] floor_i,
    input  wire             round_up_i,
    input  wire             overflow_i,
    input  wire             may_wrap_i,
    input  wire [  WIDTH:0] zero_point_i,
    output wire [WIDTH-1:0] offset_o,      // the low bits
    output wire             negative_o,
    output wire             overflow_o     // a bit above offset_o differs from the sign
);
  reg [WIDTH+1:0] sum_q;
  reg sign_q, overflow_q, may_wrap_q;

  always @(posedge clk_i)
    if (advance_i) begin
      sum_q <= {floor_i[WIDTH], floor_i} + {zero_point_i[WIDTH], zero_point_i} +
          {{WIDTH + 1{1'b0}}, round_up_i};
      sign_q <= floor_i[WIDTH];
      overflow_q <= overflow_i;
      may_wrap_q <= may_wrap_i;
    end

  wire carried = sum_q[WIDTH+1] != sum_q[WIDTH];

  assign offset_o   = sum_q[WIDTH-1:0];
  assign negative_o = overflow_q ? sign_q != (may_wrap_q && carried) : sum_q[WIDTH+1];
  assign overflow_o = overflow_q || carried;
endmodule
