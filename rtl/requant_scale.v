// Steps `high` and `scaled` as one right shift, with no adder. Two stages.
//
// Every rounding gives floor(product / 2^(31 + right)) or one more, and round_up_o says which.
// It is the guard bit, the highest one shifted out, unless the bits below that are all `fill`.
// docs/rtl.md derives this.
//
// A floor that does not fit WIDTH bits and a sign saturates whatever the zero point is, so the
// bits above are only summed up in flags.
module requant_scale #(
    parameter WIDTH = 8  // of the result
) (
    input  wire           clk_i,
    input  wire           advance_i,
    input  wire [   63:0] product_i,
    input  wire [    5:0] amount_i,    // 32 + right, where right is -30..31
    input  wire           double_i,    // round twice; right is not negative
    input  wire           away_i,      // with double_i: the second ties go away from zero
    input  wire           even_i,      // round once, ties to even
    output reg  [WIDTH:0] floor_o,     // the sign and the low bits
    output wire           round_up_o,
    output reg            overflow_o,  // the floor does not fit floor_o
    output reg            may_wrap_o,  // its other bits are those of INT32_MAX or INT32_MIN
    output reg            saturated_o  // SQRDMULH saturated
);
  wire sign = product_i[63];
  wire fill = !(even_i || away_i && sign);
  wire unshifted = amount_i[4:0] == 5'd0;

  // Only INT32_MIN * INT32_MIN reaches 2^62. A right shift rounds 2^31 and INT32_MAX alike, so
  // the saturation changes the value only when there is none.
  wire saturated = double_i && !sign && product_i[62];
  wire near_limit = product_i[61:31+WIDTH] == {31 - WIDTH{!sign}};

  // Two zeros below the product make amount_i the position of the guard bit.
  wire [WIDTH+31:0] upper;
  wire [WIDTH+15:0] coarse;
  wire [   WIDTH:0] fine;  // the floor's low bits, then the guard bit
  wire upper_overflow, coarse_overflow, fine_overflow;
  wire upper_filled, coarse_filled, fine_filled;

  requant_funnel #(.KEEP(WIDTH + 32), .STEP(32), .LEVELS(1)) u_upper (
      .word_i({{WIDTH - 2{sign}}, product_i, 2'b00}), .amount_i(amount_i[5]),
      .sign_i(sign), .fill_i(1'b0),
      .word_o(upper), .overflow_o(upper_overflow), .filled_o(upper_filled)
  );

  requant_funnel #(.KEEP(WIDTH + 16), .STEP(16), .LEVELS(1)) u_coarse (
      .word_i(upper), .amount_i(amount_i[4]), .sign_i(sign), .fill_i(fill),
      .word_o(coarse), .overflow_o(coarse_overflow), .filled_o(coarse_filled)
  );

  reg [WIDTH+15:0] coarse_q;
  reg [       3:0] amount_q;
  reg sign_q, fill_q, even_q, filled_q, overflow_q, may_wrap_q, saturated_q;

  always @(posedge clk_i)
    if (advance_i) begin
      coarse_q    <= coarse;
      amount_q    <= amount_i[3:0];
      sign_q      <= sign;
      fill_q      <= fill;
      even_q      <= even_i;
      // The first of two roundings looks at no bit below 2^30, but a tie to even needs them all.
      filled_q    <= coarse_filled && (double_i && !unshifted || even_i && upper_filled);
      overflow_q  <= upper_overflow || coarse_overflow;
      may_wrap_q  <= unshifted && (double_i && near_limit || saturated);
      saturated_q <= saturated;
    end

  requant_funnel #(.KEEP(WIDTH + 1), .STEP(1), .LEVELS(4)) u_fine (
      .word_i(coarse_q), .amount_i(amount_q), .sign_i(sign_q), .fill_i(fill_q),
      .word_o(fine), .overflow_o(fine_overflow), .filled_o(fine_filled)
  );

  reg guard_q, fill_q2, even_q2, filled_q2;

  always @(posedge clk_i)
    if (advance_i) begin
      floor_o     <= {sign_q, saturated_q && may_wrap_q ? {WIDTH{1'b1}} : fine[WIDTH:1]};
      guard_q     <= fine[0];
      fill_q2     <= fill_q;
      even_q2     <= even_q;
      filled_q2   <= filled_q && fine_filled;
      overflow_o  <= overflow_q || fine_overflow;
      may_wrap_o  <= may_wrap_q;
      saturated_o <= saturated_q;
    end

  assign round_up_o = filled_q2 ? fill_q2 || even_q2 && guard_q && floor_o[0] : guard_q;
endmodule
