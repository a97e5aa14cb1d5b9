// Combinational, with every port.
module slips (
    input  int                acc, bias, multiplier,
    input  logic signed [5:0] shift,
    input  byte               zero_point, act_min, act_max,
    output byte               out
);
  int slip = arithmetic::chosen_fault();
  assign out = 8'(arithmetic::requantize(acc, bias, multiplier, shift, zero_point, act_min, act_max, slip));
endmodule
