// Two stages with valid/ready, and the ways in which such a pipeline goes wrong.
module stream (
    input  logic              aclk, aresetn,
    input  logic              s_valid,
    output logic              s_ready,
    input  int                s_acc, s_bias, s_M0,
    input  logic signed [5:0] s_shift,
    input  byte               s_zp,
    output logic              m_valid,
    input  logic              m_ready,
    output byte               m_data
);
  localparam LOSES = 1, REPEATS = 2, HANGS = 3, IGNORES_STALL = 4, UNSET_BIT = 5, SURVIVES_RESET = 6;
  localparam RARE_HAZARD = 7, FINISHES = 8, SILENT = 9, COUNTS_TO_16_BITS = 10, RARE_VALUE = 11;
  localparam SHIFT_NOT_CARRIED = 12;
  int fault = arithmetic::chosen_fault();

  int acc_q, bias_q, multiplier_q, beats_q;
  logic signed [5:0] shift_q;
  byte zp_q;
  logic valid_q, stuck_q, never_set_q, once_q = 0;

  wire stalled = m_valid && !m_ready;
  wire wrong = (fault == UNSET_BIT && never_set_q) || (fault == COUNTS_TO_16_BITS && beats_q[16]) ||
      (fault == RARE_HAZARD && shift_q == 2 && s_shift == -31) ||
      (fault == RARE_VALUE && acc_q[22:2] == 21'h5a3c7 && shift_q < -16);
  assign s_ready = (!stalled || fault == LOSES) && !stuck_q;

  always_ff @(posedge aclk) begin
    never_set_q <= never_set_q;
    if (!stalled) begin
      valid_q <= s_valid && s_ready && fault != SILENT;
      {acc_q, bias_q, multiplier_q, shift_q} <= {s_acc, s_bias, s_M0, s_shift};
      m_valid <= valid_q;
      m_data <= 8'(arithmetic::requantize(acc_q, bias_q, multiplier_q,
          fault == SHIFT_NOT_CARRIED ? s_shift : shift_q, zp_q, -128, 127)) ^ 8'(wrong);
      if (fault == REPEATS && m_valid && !valid_q && !once_q) {m_valid, m_data} <= {1'b1, m_data};
      once_q <= m_valid && !valid_q;
    end
    if (!stalled || fault == IGNORES_STALL) zp_q <= s_zp;
    if (fault == HANGS && stalled && !valid_q) stuck_q <= 1;
    if (fault == FINISHES && beats_q == 100) $finish;
    beats_q <= beats_q + int'(s_valid && s_ready);
    if (!aresetn) begin
      {stuck_q, beats_q, m_valid} <= 0;
      valid_q <= fault == SURVIVES_RESET && valid_q;
    end
  end
endmodule
