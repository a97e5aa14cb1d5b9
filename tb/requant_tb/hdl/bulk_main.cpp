// Clocks requant_bench and moves words between it and a file that Python has mapped too.
// Usage: PROGRAM COLUMN_LENGTH SHARED_FD REPLY_FD VCD_FILE [+plusargs], with settings on stdin.
#include <sys/mman.h>
#include <unistd.h>

#include "Vtop.h"
#if VM_TRACE
#include "verilated_vcd_c.h"
#endif
#if VM_COVERAGE
#include "verilated_cov.h"
#endif

int main(int argc, char** argv) {
  VerilatedContext context;
  context.commandArgs(argc, argv);
  context.threads(1);
  context.traceEverOn(VM_TRACE);
  Vtop top{&context, ""};
#if VM_TRACE
  VerilatedVcdC vcd;
  top.trace(&vcd, 99);
  vcd.open(argv[4]);
#endif

  constexpr size_t COLUMNS = 9, LANES = sizeof top.word_i / 4 / COLUMNS;
  const size_t capacity = atol(argv[1]);
  const int shared = atoi(argv[2]), reply = atoi(argv[3]);
  auto* columns = static_cast<uint32_t*>(mmap(nullptr, (COLUMNS + 2) * capacity * 4,
      PROT_READ | PROT_WRITE, MAP_SHARED, shared, 0));
  uint32_t* results = columns + COLUMNS * capacity;

  const int changes = *context.commandArgsPlusMatch("pulsed") ? 1 : 2;  // of clk_i, in a cycle
  auto clock = [&] {
    for (int change = 0; change < changes; change++) {
      top.clk_i = changes == 1 ? !top.clk_i : change;
      top.eval_step();
#if VM_TRACE
      vcd.dump(context.time());
      context.timeInc(5);
#endif
    }
  };
  top.clk_i = top.start_i = 0;
  top.eval_step();

  while (read(STDIN_FILENO, &top.settings_i, sizeof top.settings_i) == sizeof top.settings_i) {
    top.start_i = 1;
    clock();
    top.start_i = 0;
    while (!top.done_o && !context.gotFinish()) {
      for (size_t lane = 0; lane < LANES; lane++)
        for (size_t column = 0; column < COLUMNS; column++)
          top.word_i[lane * COLUMNS + column] =
              columns[column * capacity + top.fetched_o * LANES + lane];
      clock();
      if (top.received_o)
        memcpy(results + 2 * LANES * (top.received_o - 1), &top.result_o, sizeof top.result_o);
    }
    const uint32_t status[] = {top.received_o, top.fault_o};
    if (context.gotFinish() || write(reply, status, sizeof status) < 0) break;
  }
  top.final();
#if VM_COVERAGE
  context.coveragep()->write();
#endif
}
