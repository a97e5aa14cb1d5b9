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

// A division by zero gives X.
(* techmap_celltype = "$div $mod" *)
module requant_divide (A, B, Y);
  parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
  parameter _TECHMAP_CELLTYPE_ = "";
  input [A_WIDTH-1:0] A;
  input [B_WIDTH-1:0] B;
  output [Y_WIDTH-1:0] Y;

  wire [Y_WIDTH-1:0] value;

  generate
    if (A_SIGNED) assign value = _TECHMAP_CELLTYPE_ == "$div" ?
        $signed(A) / $signed(B) : $signed(A) % $signed(B);
    else assign value = _TECHMAP_CELLTYPE_ == "$div" ? A / B : A % B;
  endgenerate

  assign Y = |B ? value : {Y_WIDTH{1'bx}};
endmodule
