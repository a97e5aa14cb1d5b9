// Yosys techmap rules. Its own treat an X as a value of their choice; these keep it an X.

// A part select with a variable index reads X beyond the ends of the vector.
(* techmap_celltype = "$shiftx" *)
module requant_select (A, B, Y);
  parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
  input [A_WIDTH-1:0] A;
  input [B_WIDTH-1:0] B;
  output [Y_WIDTH-1:0] Y;

  wire [Y_WIDTH-1:0] value, in_range;

  \$shift #(
      .A_SIGNED(0), .B_SIGNED(B_SIGNED), .A_WIDTH(A_WIDTH), .B_WIDTH(B_WIDTH), .Y_WIDTH(Y_WIDTH)
  ) u_value (.A(A), .B(B), .Y(value)), u_in_range (.A({A_WIDTH{1'b1}}), .B(B), .Y(in_range));

  assign Y = value | ~in_range & {Y_WIDTH{1'bx}};
endmodule

// A division by zero gives X. One by a power of two, as C code has them, needs no divider.
(* techmap_celltype = "$div $mod" *)
module requant_divide (A, B, Y);
  parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
  parameter _TECHMAP_CELLTYPE_ = "";
  parameter [B_WIDTH-1:0] _TECHMAP_CONSTMSK_B_ = 0, _TECHMAP_CONSTVAL_B_ = 0;
  input [A_WIDTH-1:0] A;
  input [B_WIDTH-1:0] B;
  output [Y_WIDTH-1:0] Y;

  wire signed [A_WIDTH:0] a = {A_SIGNED && A[A_WIDTH-1], A};
  wire signed [B_WIDTH:0] b = {B_SIGNED && B[B_WIDTH-1], B};

  localparam PLACES = $clog2(_TECHMAP_CONSTVAL_B_);
  localparam signed [B_WIDTH:0] POWER = {{B_WIDTH{1'b0}}, 1'b1} << PLACES;

  generate
    if (_TECHMAP_CELLTYPE_ == "$mod") assign Y = |B ? a % b : $signed({Y_WIDTH{1'bx}});
    else if (&_TECHMAP_CONSTMSK_B_ && _TECHMAP_CONSTVAL_B_ == POWER && PLACES < B_WIDTH - 1)
      assign Y = a + (a < 0 ? POWER - 1 : 0) >>> PLACES;
    else assign Y = |B ? a / b : $signed({Y_WIDTH{1'bx}});
  endgenerate
endmodule
