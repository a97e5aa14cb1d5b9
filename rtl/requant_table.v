// One word a channel, in block RAM, read by every lane at once. Two stages.
//
// Any lane may need any channel, so there is a copy for each pair of lanes, which read one port
// each. Writes borrow the first port; they only come while no beat is in the unit.
module requant_table #(
    parameter LANES    = 1,
    parameter CHANNELS = 2,
    parameter INDEX    = 1,  // bits in a channel number
    parameter WIDTH    = 1
) (
    input  wire                   clk_i,
    input  wire                   write_i,
    input  wire [      WIDTH-1:0] word_i,
    input  wire [LANES*INDEX-1:0] channels_i,  // during a write, its channel in each even lane
    output reg  [LANES*WIDTH-1:0] words_o
);
  reg [LANES*WIDTH-1:0] read_q;

  genvar i;
  generate
    for (i = 0; i < LANES; i = i + 2) begin : g_copy
      (* no_rw_check *) reg [WIDTH-1:0] memory[0:CHANNELS-1];
      wire [INDEX-1:0] channel = channels_i[i*INDEX+:INDEX];

      always @(posedge clk_i)
        if (write_i) memory[channel] <= word_i;
        else read_q[i*WIDTH+:WIDTH] <= memory[channel];

      if (i + 1 < LANES) begin : g_second_port
        wire [INDEX-1:0] next_channel = channels_i[(i+1)*INDEX+:INDEX];
        always @(posedge clk_i) read_q[(i+1)*WIDTH+:WIDTH] <= memory[next_channel];
      end
    end
  endgenerate

  // A block RAM's output comes too late in the clock to feed an adder.
  always @(posedge clk_i) words_o <= read_q;
endmodule
