// What enters the top's FIFO leaves it once, in order and unchanged, and it never overflows.
//
// A model checker cannot find the invariants of a 32-deep FIFO behind a pipeline, so they are
// written out. They are proved along with the rules, by induction.
module requant_queue_rules #(
    parameter WIDTH   = 1,
    parameter BITS    = 4,  // of a pointer
    parameter LATENCY = 1   // from the top's input to the FIFO's
) (
    input wire             clk_i,
    input wire             rst_i,
    input wire             pick_i,  // free
    input wire             accepted_i,
    input wire             write_i,
    input wire [WIDTH-1:0] word_i,
    input wire             out_valid_i,
    input wire             out_ready_i,
    input wire [WIDTH-1:0] out_i,

    input  wire [   BITS:0] beats_i,  // these are inside the top
    input  wire [ BITS-1:0] write_pointer_i,
    input  wire [ BITS-1:0] read_pointer_i,
    output wire [ BITS-1:0] address_o,
    input  wire [WIDTH-1:0] stored_i,  // at address_o

    output wire broken_o,
    output wire cover_o
);
  wire [BITS:0] queued, place;
  wire entering;

  requant_order #(.BITS(BITS + 1)) u_order (
      .clk_i(clk_i), .pick_i(pick_i), .enter_i(!rst_i && write_i),
      .offer_i(!rst_i && out_valid_i), .leave_i(!rst_i && out_valid_i && out_ready_i),
      .inside_o(queued), .place_o(place), .entering_o(entering), .due_o(), .extra_o()
  );

  reg [LATENCY:1] accepted_q = 0;
  reg [WIDTH-1:0] picked_q = 0;
  reg waited_q = 0;

  always @(posedge clk_i) begin
    accepted_q <= {accepted_q, accepted_i};
    waited_q   <= queued != 0 && !out_valid_i;
    if (entering) picked_q <= word_i;
  end

  wire [BITS-1:0] in_memory = write_pointer_i - read_pointer_i;
  wire in_front = place == 1 && out_valid_i;
  assign address_o = read_pointer_i + place - 1 - out_valid_i;

  wire rules = write_i == accepted_q[LATENCY] &&  // each beat is written once
      queued == in_memory + out_valid_i &&  // and offered once
      (out_valid_i || !waited_q) &&  // without waiting for ready
      (!in_front || out_i == picked_q);
  wire invariants = beats_i == queued + $countones(accepted_q) && beats_i <= 1 << BITS &&
      place <= queued && (out_valid_i || in_memory <= 1) &&
      (place == 0 || in_front || stored_i == picked_q);

  assign broken_o = !rst_i && !(rules && invariants);
  assign cover_o  = in_front && out_ready_i && queued > 2;
endmodule
