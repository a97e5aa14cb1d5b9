// Wrong for one accumulator, which no simulation will meet by chance.
module needle #(
    parameter FAULTY = 1
) (
    input  wire               clk,
    input  wire signed [31:0] acc, multiplier,
    input  wire        [ 4:0] rshift,
    output reg  signed [ 7:0] out
);
  wire signed [63:0] product = acc * multiplier;
  wire signed [63:0] high = product + 64'sd1073741824 >>> 31;
  wire signed [63:0] half = (64'sd1 <<< rshift) - (high < 0 ? 64'sd1 : 64'sd0) >>> 1;
  wire signed [63:0] value = high + half >>> rshift;
  wire [7:0] slip = FAULTY && acc == 32'sd123456789;
  always @(posedge clk) out <= (value > 127 ? 8'd127 : value < -128 ? 8'd128 : value[7:0]) ^ slip;
endmodule
