// A requantizer whose parameters are written over a bus, so `requant check` has no ports to drive.
// Address 4c holds channel c's bias, 4c + 1 its multiplier, 4c + 2 its shift, and 4c + 3 its zero
// point. The channel advances with each accumulator.
module bus_requantizer #(
    parameter TIES_AWAY = 1
) (
    input  wire               clk,
    input  wire               write,
    input  wire        [ 5:0] address,
    input  wire        [31:0] data,
    input  wire signed [31:0] acc,
    output reg  signed [ 7:0] out
);
  reg signed [31:0] registers[0:63];
  reg [3:0] channel;

  wire signed [31:0] biased = acc + registers[4*channel];
  wire signed [31:0] right = -registers[4*channel+2];
  wire signed [63:0] high = biased * registers[4*channel+1] + 64'sd1073741824 >>> 31;
  wire signed [63:0] half = (64'sd1 <<< right) - (TIES_AWAY && high < 0 ? 1 : 0) >>> 1;
  wire signed [63:0] value = (high + half >>> right) + registers[4*channel+3];

  always @(posedge clk) begin
    if (write) registers[address] <= data;
    channel <= write ? 0 : channel + 1;
    out <= value > 127 ? 127 : value < -128 ? -128 : value[7:0];
  end
endmodule
