// Step `narrowed`: saturates to the result type, as NEON's SQXTN and SQXTUN do. One stage.
module requant_narrow #(
    parameter WIDTH = 8  // of the result
) (
    input  wire             clk_i,
    input  wire             advance_i,
    input  wire [WIDTH-1:0] offset_i,
    input  wire             negative_i,
    input  wire             overflow_i,
    input  wire             uint8_i,
    input  wire             int16_i,
    output reg  [WIDTH-1:0] narrowed_o,
    output reg              saturated_o
);
  localparam [WIDTH-1:0] INT8_MAX = 127, UINT8_MAX = 255, INT16_MAX = {WIDTH{1'b1}} >> 1;

  wire [WIDTH-1:0] highest = int16_i ? INT16_MAX : uint8_i ? UINT8_MAX : INT8_MAX;
  wire [WIDTH-1:0] lowest = uint8_i ? {WIDTH{1'b0}} : ~highest;

  // A value fits if every bit above those of `highest` is a copy of the sign.
  wire [WIDTH-1:0] excess = (offset_i ^ {WIDTH{negative_i}}) & ~highest;
  wire saturated = overflow_i || |excess || uint8_i && negative_i;

  always @(posedge clk_i)
    if (advance_i) begin
      narrowed_o  <= !saturated ? offset_i : negative_i ? lowest : highest;
      saturated_o <= saturated;
    end
endmodule
