// Our lane behind AXI-Stream ports, so that all three benches of bench_sim.py drive one design.
module stream_lane (
    input  wire         clk,
    input  wire         rst,
    input  wire [127:0] s_axis_tdata,  // acc, bias, multiplier, shift, zero point, min, max
    input  wire         s_axis_tvalid,
    output wire         s_axis_tready,
    output wire [  7:0] m_axis_tdata,
    output wire         m_axis_tvalid,
    input  wire         m_axis_tready
);
  requant_lane #(.LEFT_SHIFT(1), .ROUNDINGS(1), .INT16(0)) u_lane (
      .clk_i(clk), .rst_i(rst), .in_valid_i(s_axis_tvalid), .in_ready_o(s_axis_tready),
      .acc_i(s_axis_tdata[31:0]), .bias_i(s_axis_tdata[63:32]), .multiplier_i(s_axis_tdata[95:64]),
      .shift_i(s_axis_tdata[101:96]), .zero_point_i(s_axis_tdata[111:104]),
      .min_i(s_axis_tdata[119:112]), .max_i(s_axis_tdata[127:120]),
      .rounding_i(2'd0), .dtype_i(2'd0),
      .out_valid_o(m_axis_tvalid), .out_ready_i(m_axis_tready), .out_o(m_axis_tdata), .saturated_o()
  );
endmodule
