// The top among masters that do whatever AXI allows, and the rules that it must keep.
module requant_axi_rules (
    input wire clk_i,
    input wire rst_i,  // only at the start

    input wire [32*`LANES-1:0] tdata_i,
    input wire [ 4*`LANES-1:0] tkeep_i,
    input wire [15:0] awaddr_i, araddr_i,
    input wire [31:0] wdata_i,
    input wire [ 3:0] wstrb_i,
    input wire tlast_i, tvalid_i, tready_i, awvalid_i, wvalid_i, bready_i, arvalid_i, rready_i,
    input wire pick_i,

    output wire legal_o,  // the masters have kept the rules so far
    output wire after_reset_o, unstable_o, unasked_o, unanswered_o, cover_axi_o,
    output wire queue_o, uneven_o, blocked_o, cover_queue_o,
    output wire bad_settings_o, bad_shift_o, unsettled_o, cover_operands_o,

    output wire [9*`LANES*(`INT16+1)+43:0] pins_o,  // every output of the top
    output wire [9*`LANES*(`INT16+1)+44:0] seen_o,  // valid payloads only, and before the FIFO
    output wire [289*`LANES-1:0] operands_o  // of each lane, while it takes a beat
);
  localparam BYTES = `INT16 + 1, WIDTH = 8 * BYTES;
  localparam PATIENCE = `CHANNELS + 8;  // clocks: a write may have to wait for the tables to clear

  wire [WIDTH*`LANES-1:0] tdata;
  wire [BYTES*`LANES-1:0] tkeep;
  wire [31:0] rdata;
  wire [1:0] bresp, rresp;
  wire tready, tlast, tvalid, awready, wready, bvalid, arready, rvalid;

  requant_axis #(
      .LANES(`LANES), .CHANNELS(`CHANNELS),
      .LEFT_SHIFT(`LEFT_SHIFT), .ROUNDINGS(`ROUNDINGS), .INT16(`INT16)
  ) u_design (
      .aclk(clk_i), .aresetn(!rst_i),
      .s_axis_tdata(tdata_i), .s_axis_tkeep(tkeep_i), .s_axis_tlast(tlast_i),
      .s_axis_tvalid(tvalid_i), .s_axis_tready(tready),
      .m_axis_tdata(tdata), .m_axis_tkeep(tkeep), .m_axis_tlast(tlast),
      .m_axis_tvalid(tvalid), .m_axis_tready(tready_i),
      .s_axil_awaddr(awaddr_i), .s_axil_awvalid(awvalid_i), .s_axil_awready(awready),
      .s_axil_wdata(wdata_i), .s_axil_wstrb(wstrb_i), .s_axil_wvalid(wvalid_i),
      .s_axil_wready(wready),
      .s_axil_bresp(bresp), .s_axil_bvalid(bvalid), .s_axil_bready(bready_i),
      .s_axil_araddr(araddr_i), .s_axil_arvalid(arvalid_i), .s_axil_arready(arready),
      .s_axil_rdata(rdata), .s_axil_rresp(rresp), .s_axil_rvalid(rvalid), .s_axil_rready(rready_i)
  );

  wire [6:0] flags = {tready, tvalid, awready, wready, bvalid, arready, rvalid};
  assign pins_o = {flags, tdata, tkeep, tlast, bresp, rdata, rresp};
  assign seen_o = rst_i ? 0 : {
    flags, bvalid ? bresp : 2'd0, rvalid ? {rdata, rresp} : 34'd0,
    u_design.u_fifo.in_valid_i ? {1'b1, u_design.u_fifo.in_i} : 1'b0
  };

  wire [3:0] master_broke;
  wire [2:0] top_broke;
  wire beat_in, beat_out, aw, w, b, ar, r, b_stalled, r_stalled;

  requant_channel_rule #(36 * `LANES + 1) u_in (
      clk_i, rst_i, tvalid_i, tready, {tdata_i, tkeep_i, tlast_i}, beat_in, , master_broke[0]);
  requant_channel_rule #(16) u_aw (
      clk_i, rst_i, awvalid_i, awready, awaddr_i, aw, , master_broke[1]);
  requant_channel_rule #(36) u_w (
      clk_i, rst_i, wvalid_i, wready, {wdata_i, wstrb_i}, w, , master_broke[2]);
  requant_channel_rule #(16) u_ar (
      clk_i, rst_i, arvalid_i, arready, araddr_i, ar, , master_broke[3]);
  requant_channel_rule #(9 * BYTES * `LANES + 1) u_out (
      clk_i, rst_i, tvalid, tready_i, {tdata, tkeep, tlast}, beat_out, , top_broke[0]);
  requant_channel_rule #(2) u_b (
      clk_i, rst_i, bvalid, bready_i, bresp, b, b_stalled, top_broke[1]);
  requant_channel_rule #(34) u_r (
      clk_i, rst_i, rvalid, rready_i, {rdata, rresp}, r, r_stalled, top_broke[2]);

  reg legal_q = 1, was_reset_q = 0;
  reg [1:0] addresses_q = 0, words_q = 0, reads_q = 0;  // taken, and not yet answered
  reg [$clog2(PATIENCE+1)-1:0] write_wait_q = 0, read_wait_q = 0;

  wire write_owed = (awvalid_i || addresses_q != 0) && (wvalid_i || words_q != 0);
  wire read_owed = arvalid_i || reads_q != 0;

  always @(posedge clk_i) begin
    legal_q      <= legal_o;
    was_reset_q  <= rst_i;
    addresses_q  <= addresses_q + aw - b;
    words_q      <= words_q + w - b;
    reads_q      <= reads_q + ar - r;
    write_wait_q <= write_owed && !bvalid ? write_wait_q + 1 : 0;
    read_wait_q  <= read_owed && !rvalid ? read_wait_q + 1 : 0;
  end

  assign legal_o = legal_q && master_broke == 0 &&
      !(rst_i && (tvalid_i || awvalid_i || wvalid_i || arvalid_i));

  assign after_reset_o = was_reset_q && (tvalid || bvalid || rvalid);
  assign unstable_o = |top_broke;
  assign unasked_o = !rst_i &&
      (bvalid && (addresses_q == 0 || words_q == 0) || rvalid && reads_q == 0);
  // Requests are never left over either: no second one is taken before the first is answered.
  assign unanswered_o = write_wait_q == PATIENCE || read_wait_q == PATIENCE ||
      addresses_q > 1 || words_q > 1 || reads_q > 1;
  assign cover_axi_o = b && b_stalled && r && r_stalled && beat_out;

  localparam BITS = $bits(u_design.u_fifo.read_q);
  wire [BITS-1:0] address;
  wire [`LANES-1:0] kept, uneven;

  requant_queue_rules #((WIDTH + 1) * `LANES + 1, BITS, `LATENCY) u_queue (
      .clk_i(clk_i), .rst_i(rst_i), .pick_i(pick_i), .accepted_i(beat_in),
      .write_i(u_design.u_fifo.in_valid_i), .word_i(u_design.u_fifo.in_i),
      .out_valid_i(tvalid), .out_ready_i(tready_i), .out_i({tlast, kept, tdata}),
      .beats_i(u_design.beats_q),
      .write_pointer_i(u_design.u_fifo.write_q), .read_pointer_i(u_design.u_fifo.read_q),
      .address_o(address), .stored_i(u_design.u_fifo.memory[address]),
      .broken_o(queue_o), .cover_o(cover_queue_o)
  );

  wire [`LANES-1:0] bad_settings, bad_shift, unsettled;
  reg open_q = 0;  // inside a packet
  reg [$clog2(PATIENCE+1)-1:0] beat_wait_q = 0;

  always @(posedge clk_i) begin
    if (beat_in) open_q <= !tlast_i;
    beat_wait_q <= !tready && u_design.beats_q == 0 ? beat_wait_q + 1 : 0;
  end

  for (genvar i = 0; i < `LANES; i++) begin : g_lane
    assign kept[i]   = tkeep[BYTES*i];
    assign uneven[i] = tkeep[BYTES*i+:BYTES] != {BYTES{kept[i]}};

    `define LANE u_design.g_lane[i].u_lane
    requant_operand_rules u_operands (
        .clk_i(clk_i), .rst_i(rst_i), .in_packet_i(open_q), .valid_i(`LANE.in_valid_i),
        .words_i({`LANE.multiplier_i, `LANE.bias_i, `LANE.acc_i}), .shift_i(`LANE.shift_i),
        .zero_point_i(`LANE.zero_point_i), .min_i(`LANE.min_i), .max_i(`LANE.max_i),
        .rounding_i(`LANE.rounding_i), .dtype_i(`LANE.dtype_i),
        .bad_settings_o(bad_settings[i]), .bad_shift_o(bad_shift[i]), .unsettled_o(unsettled[i]),
        .operands_o(operands_o[289*i+:289])
    );
  end

  assign uneven_o = tvalid && |uneven;
  assign blocked_o = beat_wait_q == PATIENCE;
  assign {bad_settings_o, bad_shift_o, unsettled_o} = {|bad_settings, |bad_shift, |unsettled};
  assign cover_operands_o = !rst_i && u_design.g_lane[0].u_lane.in_valid_i &&
      u_design.g_lane[0].u_lane.shift_i != 0 && u_design.g_lane[0].u_lane.dtype_i != 0;
endmodule
