// Part of a right shift by amount_i * STEP that keeps KEEP bits, and one flag for the bits that
// fall off each end. Every level discards what no later level can select, so the word narrows.
module requant_funnel #(
    parameter KEEP   = 9,
    parameter STEP   = 1,
    parameter LEVELS = 3
) (
    input  wire [KEEP+(STEP<<LEVELS)-STEP-1:0] word_i,
    input  wire [                  LEVELS-1:0] amount_i,
    input  wire                                sign_i,
    input  wire                                fill_i,
    output wire [                    KEEP-1:0] word_o,
    output wire                                overflow_o,  // a bit above differs from sign_i
    output wire                                filled_o     // every bit below equals fill_i
);
  wire [LEVELS-1:0] overflow;
  wire [LEVELS-1:0] filled;

  genvar n;
  generate
    for (n = 0; n < LEVELS; n = n + 1) begin : g_level
      localparam BY = STEP << (LEVELS - 1 - n);
      localparam REST = KEEP + BY - STEP;

      wire               move = amount_i[LEVELS-1-n];
      wire [REST+BY-1:0] word;
      wire [   REST-1:0] rest = move ? word[BY+:REST] : word[0+:REST];

      assign overflow[n] = !move && word[REST+:BY] != {BY{sign_i}};
      assign filled[n]   = !move || word[0+:BY] == {BY{fill_i}};

      if (n == 0) begin : g_first
        assign word = word_i;
      end else begin : g_next
        assign word = g_level[n-1].rest;
      end
    end
  endgenerate

  assign word_o     = g_level[LEVELS-1].rest;
  assign overflow_o = |overflow;
  assign filled_o   = &filled;
endmodule
