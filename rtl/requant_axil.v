// The AXI4-Lite handshakes, one write and one read at a time. Every error is SLVERR.
//
// An accepted write takes three clocks before its response: the registers check it, take it, and
// let what follows from it settle.
module requant_axil (
    input wire clk_i,
    input wire rst_i,

    input  wire [15:0] s_axil_awaddr,
    input  wire        s_axil_awvalid,
    output wire        s_axil_awready,
    input  wire [31:0] s_axil_wdata,
    input  wire [ 3:0] s_axil_wstrb,
    input  wire        s_axil_wvalid,
    output wire        s_axil_wready,
    output wire [ 1:0] s_axil_bresp,
    output reg         s_axil_bvalid,
    input  wire        s_axil_bready,
    input  wire        s_axil_arvalid,
    output wire        s_axil_arready,
    output reg  [31:0] s_axil_rdata,
    output wire [ 1:0] s_axil_rresp,
    output reg         s_axil_rvalid,
    input  wire        s_axil_rready,

    input  wire        hold_i,      // start no write
    output wire        writing_o,   // the next clock is one of the three
    output wire        check_o,     // in the first, if the whole word is written
    output reg  [15:0] address_o,
    output reg  [31:0] data_o,
    input  wire        taken_i,     // in the second
    input  wire [31:0] read_data_i,  // at s_axil_araddr
    input  wire        read_error_i
);
  reg accept_q, whole_q, write_error_q, read_error_q;
  reg [3:1] clock_q;  // one-hot

  wire idle = !writing_o && !clock_q[3] && !s_axil_bvalid;

  always @(posedge clk_i)
    if (accept_q) begin
      address_o <= s_axil_awaddr;
      data_o    <= s_axil_wdata;
      whole_q   <= &s_axil_wstrb;
    end

  always @(posedge clk_i)
    if (rst_i) begin
      accept_q      <= 1'b0;
      clock_q       <= 3'b000;
      write_error_q <= 1'b0;
      s_axil_bvalid <= 1'b0;
    end else begin
      accept_q <= s_axil_awvalid && s_axil_wvalid && idle && !hold_i;
      clock_q  <= {clock_q[2:1], accept_q};
      if (clock_q[2]) write_error_q <= !taken_i;
      s_axil_bvalid <= clock_q[3] || s_axil_bvalid && !s_axil_bready;
    end

  always @(posedge clk_i)
    if (rst_i) begin
      s_axil_rvalid <= 1'b0;
      s_axil_rdata  <= 32'd0;
      read_error_q  <= 1'b0;
    end else if (s_axil_rvalid) begin
      s_axil_rvalid <= !s_axil_rready;
    end else if (s_axil_arvalid) begin
      s_axil_rvalid <= 1'b1;
      s_axil_rdata  <= read_data_i;
      read_error_q  <= read_error_i;
    end

  assign writing_o      = accept_q || |clock_q[2:1];
  assign check_o        = clock_q[1] && whole_q;
  assign s_axil_awready = accept_q;
  assign s_axil_wready  = accept_q;
  assign s_axil_bresp   = {write_error_q, 1'b0};
  assign s_axil_arready = !s_axil_rvalid;
  assign s_axil_rresp   = {read_error_q, 1'b0};
endmodule
