// Icarus records waves only if a module asks for them.
module requant_dump;
  initial begin
    $dumpfile("dump.fst");
    $dumpvars(0, `DUMP);
  end
endmodule
