// The model's fl(): rounds an integer to 24 significant bits, ties to even. Two stages.
//
// The value stays an integer in its place, so float32 shares the multiplier and the right shift.
// Rounding to even is symmetric, so it works on two's complement as it stands.
// |value_i| is at most 2^(WIDTH-2). That bound needs no rounding, so the result keeps to it too.
module requant_float32 #(
    parameter WIDTH = 33
) (
    input  wire             clk_i,
    input  wire             advance_i,
    input  wire             enable_i,   // 0 passes the value unchanged
    input  wire [WIDTH-1:0] value_i,
    output reg  [WIDTH-1:0] rounded_o
);
  localparam PRECISION = 24;
  localparam EXCESS = WIDTH - 2 - PRECISION;  // the most bits that can be lost

  // Bit n is lost if bit n + 24, or one above it, differs from the sign.
  wire [EXCESS-1:0] significant = value_i[PRECISION+:EXCESS] ^ {EXCESS{value_i[WIDTH-1]}};
  wire [EXCESS-1:0] lost;
  genvar n;
  generate
    for (n = 0; n < EXCESS; n = n + 1) begin : g_lost
      assign lost[n] = enable_i && |significant[EXCESS-1:n];
    end
  endgenerate

  reg  [ WIDTH-1:0] value_q;
  reg  [EXCESS-1:0] lost_q;

  wire [EXCESS-1:0] highest_lost = lost_q & ~(lost_q >> 1);
  wire              odd = |(value_q[EXCESS:1] & highest_lost);  // the lowest bit that is kept

  // Just under half a unit, plus one if odd, carries exactly when the value must round up.
  wire [ WIDTH-1:0] mask = {{WIDTH - EXCESS{1'b0}}, lost_q};
  wire [ WIDTH-1:0] nudged = value_q + (mask >> 1) + {{WIDTH - 1{1'b0}}, odd};

  always @(posedge clk_i)
    if (advance_i) begin
      value_q   <= value_i;
      lost_q    <= lost;
      rounded_o <= nudged & ~mask;
    end
endmodule
