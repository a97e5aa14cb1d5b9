// The arithmetic of all the test designs, with each slip that the diagnosis must name.
package arithmetic;
  typedef enum int {
    NONE, DOUBLE_UP, SINGLE, TRUNCATION, THRESHOLD, FIRST_STEP_AWAY, LATE_LEFT_SHIFT,
    NARROW_MULTIPLIER, NARROW_ACC, WRAP_BEFORE_CLAMP, NO_CLAMP, FLOOR_127, TWO_SLIPS,
    SATURATING_BIAS, REVERSED_SHIFT, SOME_SHIFTS
  } slip_e;

  // Tests choose a fault through this file, so that one build serves them all.
  function automatic int chosen_fault();
    int fault = 0, file = $fopen("fault.txt", "r");
    if (file != 0) void'($fscanf(file, "%d", fault));
    return fault;
  endfunction

  function automatic longint requantize(int acc, int bias, int multiplier, int shift,
                                        int zero_point, int low, int high, int slip = NONE);
    longint sum, product, value, mask;
    int left, right, x;
    if (slip == REVERSED_SHIFT) shift = -shift;
    if (slip == SOME_SHIFTS && (shift < -12 || shift > -2)) shift = 0;
    left = shift > 0 ? shift : 0;
    right = shift < 0 ? -shift : 0;
    if (slip == NARROW_ACC) acc = acc <<< 2 >>> 2;
    if (slip == NARROW_MULTIPLIER) multiplier = multiplier & ~1;
    sum = longint'(acc) + longint'(bias);
    x = slip == SATURATING_BIAS && sum != longint'(int'(sum)) ? (sum < 0 ? 1 << 31 : ~(1 << 31)) : int'(sum);

    product = longint'(slip == LATE_LEFT_SHIFT ? x : int'(x << left)) * longint'(multiplier);
    value = product + (64'sd1 << 30) - (slip == FIRST_STEP_AWAY && product < 0 ? 1 : 0) >>> 31;
    if (value == 64'sd1 << 31) value = value - 1;
    if (slip == LATE_LEFT_SHIFT) value = value <<< left;

    mask = (64'sd1 << right) - 1;
    case (slip)
      SINGLE: value = longint'(x) * longint'(multiplier) + (64'sd1 << 30 - shift) >>> 31 - shift;
      DOUBLE_UP: value = value + (mask + 1 >>> 1) >>> right;
      TRUNCATION, TWO_SLIPS: value = value >>> right;
      THRESHOLD: value = (value >>> right) + ((value & mask) > (mask >>> 1) + (value < 0 ? 2 : 1) ? 1 : 0);
      default: value = (value >>> right) + ((value & mask) > (mask >>> 1) + (value < 0 ? 1 : 0) ? 1 : 0);
    endcase

    value = value + longint'(zero_point);
    if (slip != SINGLE) value = longint'(int'(value));
    if (slip == WRAP_BEFORE_CLAMP) value = longint'(shortint'(value));
    if (slip == NO_CLAMP) {low, high} = {-32'sd128, 32'sd127};
    value = value < longint'(low) ? longint'(low) : value > longint'(high) ? longint'(high) : value;
    return (slip == FLOOR_127 || slip == TWO_SLIPS) && value == -128 ? -127 : value;
  endfunction
endpackage
