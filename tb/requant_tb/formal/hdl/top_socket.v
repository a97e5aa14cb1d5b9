// The AXI top up to its FIFO, behind the socket's ports. Its other inputs are left free.
//
// Of a beat's columns it takes the accumulators. tkeep and tlast ride in spare bits of the shift
// column, and come back where a lane has its flag.
module requant_socket (
    input  wire                  clk_i,
    input  wire                  rst_i,
    input  wire                  in_valid_i,
    output wire                  in_ready_o,
    input  wire [288*`LANES-1:0] in_word_i,
    output wire                  out_valid_o,
    input  wire                  out_ready_i,
    output wire [ 64*`LANES-1:0] out_word_o,

    input wire [15:0] awaddr_i, araddr_i,
    input wire [31:0] wdata_i,
    input wire [ 3:0] wstrb_i,
    input wire tready_i, awvalid_i, wvalid_i, bready_i, arvalid_i, rready_i
);
  localparam BYTES = `INT16 + 1;

  wire [32*`LANES-1:0] in_data;
  wire [4*`LANES-1:0] in_keep;
  wire [8*BYTES*`LANES-1:0] out_data;
  wire [`LANES-1:0] out_keep;
  wire out_last;

  assign out_valid_o = u_design.u_fifo.in_valid_i;
  assign {out_last, out_keep, out_data} = u_design.u_fifo.in_i;

  for (genvar i = 0; i < `LANES; i++) begin : g_lane
    assign in_data[32*i+:32] = in_word_i[288*i+:32];
    assign in_keep[4*i+:4] = in_word_i[288*i+124+:4];
    assign out_word_o[64*i+:32] = out_data[8*BYTES*i+:8*BYTES];
    assign out_word_o[64*i+32+:32] = {out_keep[i], out_last};
  end

  requant_axis #(
      .LANES(`LANES), .CHANNELS(`CHANNELS),
      .LEFT_SHIFT(`LEFT_SHIFT), .ROUNDINGS(`ROUNDINGS), .INT16(`INT16)
  ) u_design (
      .aclk(clk_i), .aresetn(!rst_i),
      .s_axis_tdata(in_data), .s_axis_tkeep(in_keep), .s_axis_tlast(in_word_i[123]),
      .s_axis_tvalid(in_valid_i), .s_axis_tready(in_ready_o),
      .m_axis_tdata(), .m_axis_tkeep(), .m_axis_tlast(), .m_axis_tvalid(), .m_axis_tready(tready_i),
      .s_axil_awaddr(awaddr_i), .s_axil_awvalid(awvalid_i), .s_axil_awready(),
      .s_axil_wdata(wdata_i), .s_axil_wstrb(wstrb_i), .s_axil_wvalid(wvalid_i), .s_axil_wready(),
      .s_axil_bresp(), .s_axil_bvalid(), .s_axil_bready(bready_i),
      .s_axil_araddr(araddr_i), .s_axil_arvalid(arvalid_i), .s_axil_arready(),
      .s_axil_rdata(), .s_axil_rresp(), .s_axil_rvalid(), .s_axil_rready(rready_i)
  );
endmodule
