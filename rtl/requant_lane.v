// Requantizes one int32 accumulator a clock. Every operand may change on every beat.
//
// All stages advance together, whenever the output is empty or being taken. The wires biased,
// shifted, product, high, offset and narrowed hold the model's steps of the same names.
module requant_lane #(
    parameter LEFT_SHIFT = 1,        // 0 accepts no shift above 0
    parameter ROUNDINGS  = 4'b0111,  // bit n builds rounding n
    parameter INT16      = 1         // 0 accepts no int16, and has 8-bit ports
) (
    input wire clk_i,
    input wire rst_i,  // synchronous

    input  wire               in_valid_i,
    output wire               in_ready_o,
    input  wire [       31:0] acc_i,
    input  wire [       31:0] bias_i,
    input  wire [       31:0] multiplier_i,
    input  wire [        5:0] shift_i,       // -31..30, positive is left
    input  wire [8*INT16+7:0] zero_point_i,
    input  wire [8*INT16+7:0] min_i,
    input  wire [8*INT16+7:0] max_i,
    input  wire [        1:0] rounding_i,    // 0 double, 1 double_up, 2 single, 3 float32
    input  wire [        1:0] dtype_i,       // 0 int8, 1 uint8, 2 int16

    output wire               out_valid_o,
    input  wire               out_ready_i,
    output wire [8*INT16+7:0] out_o,
    output wire               saturated_o
);
  generate
    if (LEFT_SHIFT != 0 && LEFT_SHIFT != 1) begin : g_bad_left_shift
      LEFT_SHIFT_must_be_0_or_1 u_error ();
    end
    if (ROUNDINGS == 0 || ROUNDINGS >> 4 != 0) begin : g_bad_roundings
      ROUNDINGS_must_be_1_to_15 u_error ();
    end
    if (INT16 != 0 && INT16 != 1) begin : g_bad_int16
      INT16_must_be_0_or_1 u_error ();
    end
  endgenerate

  localparam WIDTH = 8 * INT16 + 8;
  localparam [3:0] BUILT = ROUNDINGS[3:0];
  localparam FLOAT32 = BUILT[3] ? 1 : 0;
  localparam OPERAND = 32 + FLOAT32;  // fl() can round up to 2^31

  // How many advances after its acceptance a beat is at each step.
  localparam AT_BIASED = 1;
  localparam AT_LEFT = AT_BIASED + 2 * LEFT_SHIFT;
  localparam AT_PRODUCT = AT_LEFT + 2 * FLOAT32 + 3;
  localparam AT_HIGH = AT_PRODUCT + 2 * FLOAT32;
  localparam AT_SCALED = AT_HIGH + 2;
  localparam LATENCY = AT_SCALED + 3;

  reg [LATENCY:1] valid_q;
  wire advance = !out_valid_o || out_ready_i;

  always @(posedge clk_i)
    if (rst_i) valid_q <= {LATENCY{1'b0}};
    else if (advance) valid_q <= {valid_q[LATENCY-1:1], in_valid_i};

  assign in_ready_o  = advance;
  assign out_valid_o = valid_q[LATENCY];

  // What is not built decodes to a constant, and synthesis removes the logic behind it.
  wire is_double = BUILT[1:0] != 2'b00 && (BUILT[3:2] == 2'b00 || !rounding_i[1]);
  wire is_away = is_double && BUILT[0] && (!BUILT[1] || !rounding_i[0]);
  wire is_float32 = !is_double && BUILT[3] && (!BUILT[2] || rounding_i[0]);
  wire is_uint8 = dtype_i[0];
  wire is_int16 = INT16 == 1 && dtype_i[1];
  wire is_signed = INT16 == 1 || !is_uint8;  // 16 bits hold a uint8 with room for a sign

  // The double roundings shift left before the multiply; the others shift right by less after it.
  wire shift_first = is_double && !shift_i[5];
  wire [5:0] amount = shift_first ? 6'd32 : 6'd32 - shift_i;
  wire stays_right = LEFT_SHIFT == 0 || BUILT[3:2] == 2'b00 || amount[5];

  wire [31:0] biased, left, multiplier;
  wire [OPERAND-1:0] shifted, factor;
  wire [2*OPERAND-1:0] product;
  wire [63:0] high;

  requant_bias u_bias (
      .clk_i(clk_i), .advance_i(advance), .acc_i(acc_i), .bias_i(bias_i), .biased_o(biased)
  );

  generate
    if (LEFT_SHIFT == 1) begin : g_left_shift
      reg [4:0] amount_q;
      always @(posedge clk_i) if (advance) amount_q <= shift_first ? shift_i[4:0] : 5'd0;

      requant_shift u_shift (
          .clk_i(clk_i), .advance_i(advance),
          .biased_i(biased), .amount_i(amount_q), .shifted_o(left)
      );
    end else begin : g_no_left_shift
      assign left = biased;
    end
  endgenerate

  requant_delay #(.WIDTH(32), .DEPTH(AT_LEFT)) u_multiplier (
      .clk_i(clk_i), .advance_i(advance), .value_i(multiplier_i), .value_o(multiplier)
  );

  requant_product #(.WIDTH(OPERAND)) u_product (
      .clk_i(clk_i), .advance_i(advance), .a_i(shifted), .b_i(factor), .product_o(product)
  );

  generate
    if (FLOAT32 == 1) begin : g_float32
      reg [AT_PRODUCT:1] enable_q;
      always @(posedge clk_i) if (advance) enable_q <= {enable_q[AT_PRODUCT-1:1], is_float32};

      requant_float32 #(.WIDTH(33)) u_shifted (
          .clk_i(clk_i), .advance_i(advance), .enable_i(enable_q[AT_LEFT]),
          .value_i({left[31], left}), .rounded_o(shifted)
      );
      requant_float32 #(.WIDTH(33)) u_factor (
          .clk_i(clk_i), .advance_i(advance), .enable_i(enable_q[AT_LEFT]),
          .value_i({multiplier[31], multiplier}), .rounded_o(factor)
      );
      requant_float32 #(.WIDTH(64)) u_high (
          .clk_i(clk_i), .advance_i(advance), .enable_i(enable_q[AT_PRODUCT]),
          .value_i(product[63:0]), .rounded_o(high)
      );
      wire [1:0] unused_sign_copies = product[65:64];  // |product| is at most 2^62
    end else begin : g_no_float32
      assign shifted = left;
      assign factor  = multiplier;
      assign high    = product;
    end
  endgenerate

  wire [5:0] scale_amount;
  wire [WIDTH:0] floor;
  wire scale_double, scale_away, scale_even, round_up, floor_overflow, may_wrap, high_saturated;

  requant_delay #(.WIDTH(9), .DEPTH(AT_HIGH)) u_scale_operands (
      .clk_i(clk_i), .advance_i(advance),
      .value_i({stays_right, amount[4:0], is_double, is_away, is_float32}),
      .value_o({scale_amount, scale_double, scale_away, scale_even})
  );
  requant_scale #(.WIDTH(WIDTH)) u_scale (
      .clk_i(clk_i), .advance_i(advance), .product_i(high), .amount_i(scale_amount),
      .double_i(scale_double), .away_i(scale_away), .even_i(scale_even),
      .floor_o(floor), .round_up_o(round_up), .overflow_o(floor_overflow),
      .may_wrap_o(may_wrap), .saturated_o(high_saturated)
  );

  wire [WIDTH:0] zero_point;
  wire [WIDTH-1:0] offset;
  wire negative, overflow;

  requant_delay #(.WIDTH(WIDTH + 1), .DEPTH(AT_SCALED)) u_offset_operands (
      .clk_i(clk_i), .advance_i(advance),
      .value_i({is_signed && zero_point_i[WIDTH-1], zero_point_i}), .value_o(zero_point)
  );
  requant_offset #(.WIDTH(WIDTH)) u_offset (
      .clk_i(clk_i), .advance_i(advance), .floor_i(floor), .round_up_i(round_up),
      .overflow_i(floor_overflow), .may_wrap_i(may_wrap), .zero_point_i(zero_point),
      .offset_o(offset), .negative_o(negative), .overflow_o(overflow)
  );

  wire [WIDTH-1:0] narrowed;
  wire narrow_uint8, narrow_int16, narrow_saturated;

  requant_delay #(.WIDTH(2), .DEPTH(AT_SCALED + 1)) u_narrow_operands (
      .clk_i(clk_i), .advance_i(advance),
      .value_i({is_uint8, is_int16}), .value_o({narrow_uint8, narrow_int16})
  );
  requant_narrow #(.WIDTH(WIDTH)) u_narrow (
      .clk_i(clk_i), .advance_i(advance),
      .offset_i(offset), .negative_i(negative), .overflow_i(overflow),
      .uint8_i(narrow_uint8), .int16_i(narrow_int16),
      .narrowed_o(narrowed), .saturated_o(narrow_saturated)
  );

  wire [WIDTH-1:0] clamp_min, clamp_max;
  wire clamp_signed, saturated_earlier;

  requant_delay #(.WIDTH(2 * WIDTH + 1), .DEPTH(AT_SCALED + 2)) u_clamp_operands (
      .clk_i(clk_i), .advance_i(advance),
      .value_i({is_signed, min_i, max_i}), .value_o({clamp_signed, clamp_min, clamp_max})
  );
  requant_delay #(.WIDTH(1), .DEPTH(2)) u_high_saturated (
      .clk_i(clk_i), .advance_i(advance), .value_i(high_saturated), .value_o(saturated_earlier)
  );
  requant_clamp #(.WIDTH(WIDTH)) u_clamp (
      .clk_i(clk_i), .rst_i(rst_i), .load_i(advance && valid_q[LATENCY-1]),
      .signed_i(clamp_signed), .narrowed_i(narrowed), .min_i(clamp_min), .max_i(clamp_max),
      .saturated_i(saturated_earlier || narrow_saturated), .out_o(out_o), .saturated_o(saturated_o)
  );
endmodule
