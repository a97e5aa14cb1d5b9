// Step `product`: the full signed a * b, from four 18 x 18 multipliers. Three stages.
//
// Each operand splits into a signed high part and 17 unsigned low bits. low * low is below 2^34
// and high * high has weight 2^34, so those two concatenate, and only two adders remain.
module requant_product #(
    parameter WIDTH = 32  // 18 to 35
) (
    input  wire               clk_i,
    input  wire               advance_i,
    input  wire [  WIDTH-1:0] a_i,
    input  wire [  WIDTH-1:0] b_i,
    output reg  [2*WIDTH-1:0] product_o
);
  localparam LOW = 17;
  localparam HIGH = WIDTH - LOW;

  wire signed [HIGH-1:0] a_high = a_i[WIDTH-1:LOW];
  wire signed [HIGH-1:0] b_high = b_i[WIDTH-1:LOW];
  wire        [ LOW-1:0] a_low = a_i[LOW-1:0];
  wire        [ LOW-1:0] b_low = b_i[LOW-1:0];

  reg signed [2*HIGH-1:0] high_high_q;
  reg signed [ WIDTH-1:0] high_low_q;
  reg signed [ WIDTH-1:0] low_high_q;
  reg        [ 2*LOW-1:0] low_low_q;

  reg [2*WIDTH-1:0] outer_q;
  reg [    WIDTH:0] middle_q;  // weight 2^17

  always @(posedge clk_i)
    if (advance_i) begin
      high_high_q <= a_high * b_high;
      high_low_q <= a_high * $signed({1'b0, b_low});
      low_high_q <= $signed({1'b0, a_low}) * b_high;
      low_low_q <= a_low * b_low;

      outer_q <= {high_high_q, low_low_q};
      middle_q <= {high_low_q[WIDTH-1], high_low_q} + {low_high_q[WIDTH-1], low_high_q};

      product_o <= {
        outer_q[2*WIDTH-1:LOW] + {{HIGH - 1{middle_q[WIDTH]}}, middle_q}, outer_q[LOW-1:0]
      };
    end
endmodule
