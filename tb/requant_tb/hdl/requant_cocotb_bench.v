// The bench with memories that load from and save to files, so cocotb can hand over a whole batch.
module requant_cocotb_bench #(
    parameter LANES = 1,
    parameter DEPTH = 65536
) (
    input  wire         clk_i,
    input  wire         start_i,
    input  wire [255:0] settings_i,
    output reg          saved_o = 1'b1,
    output wire [  2:0] fault_o,
    output reg  [  7:0] states_o,        // a bit for each {in_valid, out_valid, out_ready} met
    output reg          junk_o,          // the result port was not 0 before the first result
    output reg  [  7:0] dropped_o = 0    // the beats in flight when the run's reset came
);
  reg [288*LANES-1:0] beats[0:DEPTH-1];
  reg [64*LANES-1:0] results[0:DEPTH-1];
  wire [31:0] fetched, received;
  wire [64*LANES-1:0] result;
  wire done;
  integer file, i;

  requant_bench #(.LANES(LANES)) u_bench (
      .clk_i(clk_i), .start_i(start_i), .settings_i(settings_i),
      .fetched_o(fetched), .word_i(beats[fetched]), .received_o(received), .result_o(result),
      .done_o(done), .fault_o(fault_o)
  );

  always @(posedge clk_i)
    if (start_i) begin
      file = $fopen("beats.bin", "rb");
      i = $fread(beats, file);
      $fclose(file);
      saved_o <= 1'b0;
    end else if (!saved_o) begin
      if (received != 0) results[received-1] = result;
      if (done) begin
        file = $fopen("results.hex", "w");
        for (i = 0; i < received; i = i + 1) $fdisplay(file, "%h", results[i]);
        $fclose(file);
        saved_o <= 1'b1;
      end
    end

  // What the design does before its first reset does not count.
  reg [7:0] inside_q = 0;
  reg started_q = 1'b0, fresh_q;
  wire entering = u_bench.in_valid && u_bench.in_ready;
  wire leaving = u_bench.out_valid && u_bench.out_ready;

  always @(posedge clk_i) begin
    if (start_i) started_q <= 1'b1;
    if (started_q && u_bench.rst) begin
      {dropped_o, inside_q, states_o, junk_o, fresh_q} <= {inside_q, 18'd1};
    end else if (started_q) begin
      inside_q <= inside_q + {7'd0, entering} - {7'd0, leaving};
      states_o[{u_bench.in_valid, u_bench.out_valid, u_bench.out_ready}] <= 1'b1;
      if (u_bench.out_valid) fresh_q <= 1'b0;
      else if (fresh_q && u_bench.out_word != 0) junk_o <= 1'b1;
    end
  end
endmodule
