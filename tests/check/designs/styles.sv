// Correct designs, each in another style and with other habits of naming.

// No valid and no reset. The zero point and the bounds are used last, and are not carried along.
module fixed_latency #(
    parameter STAGES = 1
) (
    input  wire               i_clk,
    input  wire signed [31:0] i_psum, i_bias, i_scale,
    input  wire        [ 5:0] i_shift,  // signed, though it does not say so
    input  wire signed [31:0] i_output_offset, i_output_activation_min, i_output_activation_max,
    output wire signed [31:0] o_result
);
  logic [101:0] line[STAGES];
  always @(posedge i_clk) begin
    line[0] <= {i_psum, i_bias, i_scale, i_shift};
    for (int n = 1; n < STAGES; n++) line[n] <= line[n-1];
  end
  wire [101:0] last = line[STAGES-1];
  assign o_result = 32'(arithmetic::requantize(last[101:70], last[69:38], last[37:6], $signed(last[5:0]),
      i_output_offset, i_output_activation_min, i_output_activation_max));
endmodule

// A clock enable, a ReLU flag, a 31-bit multiplier, and a byte on a 32-bit port.
module clock_enable #(
    parameter STROBE = 0  // ce only loads the first stage
) (
    input  wire        clock, reset, ce,
    input  wire [31:0] dataIn,
    input  wire [30:0] quantMult,
    input  wire [ 4:0] shiftAmount,
    input  wire [ 7:0] zeroPoint,
    input  wire        reluEn,
    output reg  [31:0] dataOut
);
  reg [7:0] first;
  wire signed [7:0] z = zeroPoint;
  always @(posedge clock) begin
    if (ce) first <= 8'(arithmetic::requantize(dataIn, 0, 32'(quantMult), -32'(shiftAmount), z, reluEn ? z : -128, 127));
    if (ce || STROBE) dataOut <= {24'd0, first};
    if (reset) dataOut <= 0;
  end
endmodule

// Several clocks for each result, reading its inputs at the end. Done stays high until the next start.
module start_done (
    input  wire               clk, rst, start, bypass,
    input  wire signed [31:0] acc, mult,
    input  wire        [ 5:0] total_shift,
    input  wire        [ 7:0] zp,
    output reg                busy, done, error,
    output reg         [ 7:0] q
);
  reg [1:0] count;
  always @(posedge clk)
    if (rst) {busy, done, error} <= 0;
    else if (start && !busy) {busy, done, count} <= {2'b10, acc[1:0]};
    else if (busy && count != 0) count <= count - 1;
    else if (busy) begin
      {busy, done} <= 2'b01;
      q <= bypass ? acc[7:0] : 8'(arithmetic::requantize(acc, 0, mult, 31 - 32'(total_shift), 32'(zp), 0, 255));
    end
endmodule

// Flat lanes with valid only. The bias, multiplier and shift are by lane, and the rest is shared.
`include "width.vh"
module flat_lanes (
    input  wire                           clk, nrst, vld_i,
    input  wire [`LANES*`ACC_BITS-1:0]    acc_vec, bias_vec, mult_vec,
    input  wire [`LANES*6-1:0]            rshift_vec,  // signed inside
    input  wire signed [7:0]              out_zp,
    input  wire                           relu,
    output reg                            vld_o,
    output reg  [`LANES*8-1:0]            out_vec
);
  int fault = arithmetic::chosen_fault();
  always @(posedge clk or negedge nrst) vld_o <= nrst ? vld_i : 0;
  always @(posedge clk)
    for (int n = 0; n < `LANES; n++)
      out_vec[8*n+:8] <= 8'(arithmetic::requantize(acc_vec[32*n+:32], bias_vec[32*(fault == 100 ? 0 : n)+:32],
          mult_vec[32*n+:32], -int'($signed(rshift_vec[6*n+:6])), out_zp, relu ? out_zp : -128, 127,
          n == `LANES - 1 ? fault : 0));
endmodule

// Arrays in both orders, a struct, and names that only an escape makes legal.
typedef enum logic [1:0] {OFF, ON} mode_e;
typedef struct packed {
  logic signed [31:0] multiplier;
  logic signed [5:0]  shift;
  mode_e              mode;
} config_t;

module \odd-ports (
    input  config_t                cfg,
    input  logic signed [31:0]     acc[2],
    input  logic [0:1][31:0]       \bias);$finish;// ,
    input  logic [39:0]            word,
    output shortint                \module [1:0]
);
  for (genvar n = 0; n < 2; n++)
    assign \module [n] = cfg.mode == ON && word[39:32] == 3 ? 16'(arithmetic::requantize(acc[n],
        \bias);$finish;// [n], cfg.multiplier, cfg.shift, $signed(word[16*n+:16]), -32768, 32767)) : 0;
endmodule

module narrow (
    input  wire signed [23:0] acc,
    input  wire        [15:0] scale,
    input  wire        [ 3:0] right_shift,
    output wire signed [ 7:0] out
);
  assign out = 8'(arithmetic::requantize(acc, 0, 32'(scale), -32'(right_shift), -128, -128, 127));
endmodule

// Its reset is the other way up from its name.
module misnamed_reset (
    input  wire               clk, rst,
    input  wire signed [31:0] acc, multiplier, shift,
    output reg  signed [ 7:0] out
);
  always @(posedge clk) out <= rst ? 8'(arithmetic::requantize(acc, 0, multiplier, shift, 0, -128, 127)) : 0;
endmodule

// It registers its parameters first, so they have to come a clock before the accumulator.
module registered_parameters (
    input  wire               clk, in_valid,
    input  wire signed [31:0] acc, multiplier, shift,
    output reg                out_valid,
    output reg  signed [ 7:0] out
);
  int multiplier_q, shift_q;
  always @(posedge clk) begin
    {multiplier_q, shift_q, out_valid} <= {multiplier, shift, in_valid};
    out <= 8'(arithmetic::requantize(acc, 0, multiplier_q, shift_q, 0, -128, 127));
  end
endmodule
