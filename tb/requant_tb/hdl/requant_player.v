// Plays a whole batch into a valid/ready design and collects the results, with no Python per clock.
// The cocotb driver and the bulk driver both use it, so they give a design the same clock cycles.
module requant_player #(
    parameter IN_BITS  = 32,
    parameter OUT_BITS = 32
) (
    input wire         clk_i,
    input wire         start_i,     // high for one clock; a run begins with a reset
    input wire [255:0] settings_i,  // the number of beats, then the fields of Traffic

    output reg  [        31:0] fetched_o,   // word_i is the beat with this number
    input  wire [ IN_BITS-1:0] word_i,
    output reg  [        31:0] received_o,  // result_o is the last of these
    output reg  [OUT_BITS-1:0] result_o,
    output reg                 done_o,
    output reg  [         2:0] fault_o,

    output reg                 rst_o,
    output reg                 in_valid_o,
    input  wire                in_ready_i,
    output reg  [ IN_BITS-1:0] in_word_o,
    input  wire                out_valid_i,
    output reg                 out_ready_o,
    input  wire [OUT_BITS-1:0] out_word_i
);
  localparam [2:0] NONE = 0, HANG = 1, EXTRA = 2, WITHDRAWN = 3, CHANGED = 4, UNKNOWN = 5;
  localparam PATIENCE = 4096;  // clocks without a result, for a hang
  localparam TAIL = 128;  // clocks to watch for extra results after the last one

  reg [31:0] count_q, random_q, idle_q, stall_q, hold_q, resets_q, in_group_q, quiet_q;
  reg [7:0] setup_q, waited_q;
  reg lazy_q, abandon_q, stalled_q;
  reg [OUT_BITS-1:0] stalled_word_q;

  wire offering = in_valid_o && !in_ready_i;
  wire taken = out_valid_i && out_ready_o;
  wire [31:0] accepted = fetched_o - {31'd0, offering};
  // Held parameters change only when the design is empty.
  wire must_drain = hold_q != 0 && in_group_q == 0 && received_o != fetched_o;
  wire must_wait = hold_q != 0 && in_group_q == 0 && waited_q != setup_q;

  always @(posedge clk_i) begin
    random_q <= random_q * 32'd1664525 + 32'd1013904223;  // only the high bits are used
    if (start_i) begin
      count_q <= settings_i[0+:32];
      random_q <= settings_i[32+:32];
      idle_q <= settings_i[64+:32];
      stall_q <= settings_i[96+:32];
      lazy_q <= settings_i[128];
      {setup_q, waited_q} <= {settings_i[136+:8], 8'd0};
      hold_q <= settings_i[160+:32];
      resets_q <= settings_i[192+:32];
      abandon_q <= settings_i[224];
      {fetched_o, received_o, in_group_q, quiet_q} <= 128'd0;
      {rst_o, in_valid_o, out_ready_o, stalled_q, done_o, fault_o} <= {5'b10000, NONE};
      in_word_o <= 0;
    end else if (rst_o) begin
      resets_q <= resets_q - 1;
      rst_o <= resets_q > 1;
      out_ready_o <= 1'b1;
    end else if (done_o) begin
      out_ready_o <= 1'b0;
    end else begin
      if (!offering) begin
        in_valid_o <= 1'b0;
        if (fetched_o != count_q && {24'd0, random_q[31:24]} >= idle_q && !must_drain) begin
          in_word_o <= word_i;
          waited_q  <= must_wait ? waited_q + 8'd1 : 8'd0;
          if (!must_wait) begin
            in_valid_o <= 1'b1;
            fetched_o  <= fetched_o + 1;
            in_group_q <= in_group_q + 1 == hold_q ? 0 : in_group_q + 1;
          end
        end
      end

      out_ready_o <= received_o == count_q ||
          ({24'd0, random_q[23:16]} >= stall_q && (!lazy_q || (out_valid_i && !taken)));
      stalled_q <= out_valid_i && !out_ready_o;
      stalled_word_q <= out_word_i;
      quiet_q <= taken ? 0 : quiet_q + 1;

      if (^{in_ready_i, out_valid_i, out_word_i} === 1'bx) {done_o, fault_o} <= {1'b1, UNKNOWN};
      else if (stalled_q && !out_valid_i) {done_o, fault_o} <= {1'b1, WITHDRAWN};
      else if (stalled_q && out_word_i != stalled_word_q) {done_o, fault_o} <= {1'b1, CHANGED};
      else if (taken && received_o == accepted) {done_o, fault_o} <= {1'b1, EXTRA};
      else if (taken) {received_o, result_o} <= {received_o + 32'd1, out_word_i};
      else if (quiet_q == PATIENCE) {done_o, fault_o} <= {1'b1, HANG};
      else if (received_o == count_q && quiet_q == TAIL) done_o <= 1'b1;
      else if (abandon_q && fetched_o == count_q) done_o <= 1'b1;
    end
  end
endmodule
