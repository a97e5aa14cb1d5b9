// Designs as users write them: a spelling of the product, a kind of pipeline, and a fault.
module requant_socket (
    input  logic         clk_i, rst_i, in_valid_i, out_ready_i,
    input  logic [287:0] in_word_i,
    output logic         in_ready_o, out_valid_o,
    output logic [ 63:0] out_word_o
);
  typedef enum {WIDE, MIXED, DOUBLED, NUDGED, UNSIGNED, SPLIT, MAGNITUDES, SINGLE} spelling_e;
  typedef enum {WIRES, STALLING, SKID, FIFO} pipeline_e;
  typedef enum {
    NONE, ONE_ACC, ONE_OPERAND, ONE_MULTIPLIER, NO_SATURATION, CARRIED, UNSET, X, UNDRIVEN,
    THOUSANDTH, DROPS_ONE_ACC, LATE_ZERO_POINT, SPARE, LATCH
  } fault_e;
  localparam fault_e FAULT = `FAULT;
  localparam int NEEDLE = 123456789;

  int acc, bias, multiplier, shift, zero_point, low, high;
  assign {high, low, zero_point, shift, multiplier, bias, acc} = in_word_i[223:0];

  int x, rounded;
  longint product, value;
  wire [4:0] left = shift > 0 ? shift : 0, right = shift > 0 ? 0 : -shift;
  wire signed [32:0] m = multiplier;
  wire signed [64:0] doubled = 2 * x * multiplier;
  wire [31:0] size_x = x < 0 ? -x : x, size_m = multiplier < 0 ? -multiplier : multiplier;
  wire [63:0] size = size_x * size_m;

  always_comb begin
    x = `SPELLING == NUDGED ? (acc + bias) * (1 << left) : acc + bias << left;
    if (FAULT == ONE_OPERAND && acc == NEEDLE) x ^= 1;
    case (`SPELLING)
      MIXED: product = m * x;
      UNSIGNED: product = {{32{x[31]}}, x} * {{32{multiplier[31]}}, multiplier};
      SPLIT:
        product = (64'(x >>> 16) * multiplier << 16) + 64'($signed({1'b0, x[15:0]})) * multiplier;
      MAGNITUDES: product = x[31] != multiplier[31] ? -size : size;
      SINGLE: product = longint'(acc + bias) * multiplier;
      default: product = longint'(x) * longint'(multiplier);
    endcase
    case (`SPELLING)
      DOUBLED: rounded = doubled + (65'sd1 << 31) >>> 32;
      NUDGED: rounded = (product + (product >= 0 ? 1 << 30 : 1 - (1 << 30))) / (64'sd1 << 31);
      default: rounded = product + (1 << 30) >>> 31;
    endcase
    if (FAULT != NO_SATURATION && x == 1 << 31 && multiplier == 1 << 31) rounded = ~(1 << 31);
    value = (64'sd1 << right) - (rounded < 0 ? 1 : 0) >>> 1;
    value = rounded + value >>> right;
    if (`SPELLING == SINGLE) value = product + (64'sd1 << 30 - shift) >>> 31 - shift;
    value = int'(value) + zero_point;
    value = int'(value) < low ? low : int'(value) > high ? high : value;
  end

  logic unset_q, undriven, latched, seen_q, slip;
  logic [10:0] beats_q;
  wire accepted = in_valid_i && in_ready_o;

  always_ff @(posedge clk_i) begin
    unset_q <= unset_q;
    seen_q  <= !rst_i && accepted && acc == NEEDLE;
    beats_q <= rst_i ? 0 : beats_q + accepted;
  end
  always_latch if (rst_i) latched = 0;

  assign slip = FAULT == ONE_ACC ? acc == NEEDLE :
      FAULT == ONE_MULTIPLIER ? multiplier == 1234567891 :
      FAULT == CARRIED ? seen_q && acc != NEEDLE :
      FAULT == UNSET ? unset_q :
      FAULT == X ? (acc == NEEDLE ? 1'bx : 1'b0) :
      FAULT == UNDRIVEN ? acc == NEEDLE && undriven :
      FAULT == THOUSANDTH ? beats_q[10] :
      FAULT == LATCH ? latched : 0;

  wire [7:0] result = value[7:0] ^ slip;
  wire valid = in_valid_i && !(FAULT == DROPS_ONE_ACC && acc == NEEDLE);
  logic [7:0] out;
  assign out_word_o = out;

  if (`PIPELINE == WIRES) begin : g_wires
    assign {in_ready_o, out_valid_o, out} = {out_ready_i, valid, result};
  end else if (`PIPELINE == STALLING) begin : g_stalling
    // Each stage moves on its own. The second takes a zero point off, and the third puts it back.
    logic [2:0] valid_q;
    logic [7:0] first_q, second_q, zero_point_q, zero_point_q2;
    wire [2:0] free = {3{out_ready_i}} | {!valid_q[2], !(&valid_q[2:1]), !(&valid_q)};
    always_ff @(posedge clk_i) begin
      if (free[0]) {valid_q[0], first_q, zero_point_q} <= {valid, result, zero_point[7:0]};
      if (free[1]) {valid_q[1], second_q} <= {valid_q[0], first_q - zero_point_q};
      if (free[1]) zero_point_q2 <= FAULT == LATE_ZERO_POINT ? zero_point : zero_point_q;
      if (free[2]) {valid_q[2], out} <= {valid_q[1], second_q + zero_point_q2};
      if (rst_i) valid_q <= 0;
    end
    assign {in_ready_o, out_valid_o} = {free[0], valid_q[2]};
  end else if (`PIPELINE == SKID) begin : g_skid
    logic [7:0] spare_q;
    always_ff @(posedge clk_i or posedge rst_i)
      if (rst_i) {in_ready_o, out_valid_o, out, spare_q} <= {2'b10, 16'd0};
      else if (!out_valid_o || out_ready_i)
        {in_ready_o, out_valid_o, out} <= in_ready_o ? {1'b1, valid, result} : {2'b11, spare_q};
      else if (in_ready_o && valid)
        {in_ready_o, spare_q} <= {1'b0, result ^ 8'(FAULT == SPARE && acc == NEEDLE)};
  end else begin : g_fifo
    logic [7:0] memory[4];
    logic [2:0] write_q, read_q;
    always_ff @(posedge clk_i) begin
      if (valid && in_ready_o) memory[write_q[1:0]] <= result;
      write_q <= rst_i ? 0 : write_q + (valid && in_ready_o);
      read_q  <= rst_i ? 0 : read_q + (out_valid_o && out_ready_i);
    end
    assign in_ready_o = write_q != (read_q ^ 3'd4);
    assign {out_valid_o, out} = {write_q != read_q, memory[read_q[1:0]]};
  end
endmodule
