// The rules of a valid/ready stream that turns each beat into one result.
//
// The data itself is not here. beat_o and settings_o say when the inputs carry the beat that is
// followed, and traced_i says whether the output was made from those inputs alone.
module requant_stream_rules #(
    parameter PATIENCE = 63  // clocks
) (
    input wire clk_i,
    input wire rst_i,  // only at the start
    input wire in_valid_i,  // assumed to stay high until the beat is accepted
    input wire in_ready_i,
    input wire out_valid_i,
    input wire out_ready_i,
    input wire lazy_i,  // a result must come even while ready is low
    input wire [7:0] setup_i,  // clocks from a change of held operands to the next beat

    input  wire pick_i,           // free
    input  wire pick_settings_i,  // free
    output wire beat_o,
    output wire settings_o,       // assumed: held operands change only when nothing is inside
    input  wire traced_i,

    output wire extra_o,
    output wire lost_o,
    output wire withdrawn_o,
    output wire untraced_o,
    output wire cover_o  // the beat is delivered, after a stall if it can be kept on offer
);
  wire accepted = !rst_i && in_valid_i && in_ready_i;
  wire offered = !rst_i && out_valid_i;
  wire [5:0] count;
  wire empty = count == 0;
  wire due, extra;

  reg waiting_q = 0, stalled_q = 0, beat_q = 0, picked_q = 0, settings_q = 0;
  reg [$clog2(PATIENCE+1)-1:0] quiet_q = 0;
  reg [7:0] settled_q = 0;

  requant_order u_order (
      .clk_i(clk_i), .pick_i(beat_o), .enter_i(accepted),
      .offer_i(offered), .leave_i(offered && out_ready_i),
      .inside_o(count), .place_o(), .entering_o(), .due_o(due), .extra_o(extra)
  );

  wire settled = settings_o && settled_q == setup_i;
  assign settings_o = settings_q || pick_settings_i && !waiting_q && empty;
  assign beat_o     = beat_q || pick_i && in_valid_i && !waiting_q && settled && !picked_q;

  always @(posedge clk_i) begin
    waiting_q  <= in_valid_i && !accepted;
    stalled_q  <= offered && !out_ready_i;
    beat_q     <= beat_o && !accepted;
    picked_q   <= picked_q || beat_o;
    settings_q <= settings_o;
    settled_q  <= settled_q + (settings_o && !settled);
    quiet_q    <= offered || empty && !in_valid_i ? 0 : quiet_q + (out_ready_i || lazy_i);
  end

  // A combinational design offers the result of a beat that it has not yet accepted.
  wire passing = empty && in_valid_i && !out_ready_i;

  assign extra_o     = extra && !passing;
  assign lost_o      = &count || quiet_q == PATIENCE;
  assign withdrawn_o = stalled_q && !offered;
  assign untraced_o  = (due || passing && beat_o) && offered && !traced_i;
  assign cover_o     = due && offered && out_ready_i && (stalled_q || !lazy_i);
endmodule
