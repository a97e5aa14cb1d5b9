// Counts the beats between two points of a stream, and follows one that the solver picks.
// What holds for that beat holds for all of them.
module requant_order #(
    parameter BITS = 6
) (
    input  wire clk_i,
    input  wire pick_i,      // follow the next beat that enters
    input  wire enter_i,
    input  wire offer_i,     // a beat is at the exit
    input  wire leave_i,

    output wire [BITS-1:0] inside_o,
    output wire [BITS-1:0] place_o,  // of the beat that is picked: 1 is the front, 0 is not inside

    output wire entering_o,  // the beat that is picked
    output wire due_o,       // it is the next to leave
    output wire extra_o      // a beat is offered that never entered
);
  reg [BITS-1:0] inside_q = 0, place_q = 0;
  reg picked_q = 0;

  wire [BITS-1:0] with_new = inside_q + enter_i;
  wire [BITS-1:0] place = entering_o ? with_new : place_q;

  always @(posedge clk_i) begin
    inside_q <= with_new - leave_i;
    place_q  <= place - (leave_i && place != 0);
    picked_q <= picked_q || entering_o;
  end

  assign inside_o   = inside_q;
  assign place_o    = place_q;
  assign entering_o = pick_i && enter_i && !picked_q;
  assign due_o      = place == 1;
  assign extra_o    = offer_i && with_new == 0;
endmodule
