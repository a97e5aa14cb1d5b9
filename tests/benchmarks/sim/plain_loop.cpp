// The bench that one would write by hand: random operands, and gemmlowp as the checker.
#include <fixedpoint/fixedpoint.h>

#include <algorithm>
#include <queue>
#include <random>

#include "Vtop.h"

int main(int argc, char** argv) {
  const long count = atol(argv[1]);
  Vtop top;
  auto clock = [&] {
    top.clk = 0;
    top.eval();
    top.clk = 1;
    top.eval();
  };
  top.rst = 1;
  clock();
  top.rst = 0;
  top.s_axis_tvalid = top.m_axis_tready = 1;

  std::mt19937_64 random(1);
  std::queue<int8_t> expected;
  for (long checked = 0; checked < count;) {
    const uint64_t a = random(), b = random();
    const int32_t acc = int32_t(a) >> 14, bias = int32_t(a >> 32) >> 18;
    const int32_t multiplier = 1 << 30 | (b & 0x3fffffff);
    const int shift = int(b >> 32 & 15) - 13, zero_point = int8_t(b >> 40);
    const int32_t high = gemmlowp::SaturatingRoundingDoublingHighMul(
        (acc + bias) * (1 << std::max(shift, 0)), multiplier);
    const int32_t scaled = gemmlowp::RoundingDivideByPOT(high, std::max(-shift, 0));
    expected.push(std::clamp(scaled + zero_point, -128, 127));

    top.s_axis_tdata[0] = acc;
    top.s_axis_tdata[1] = bias;
    top.s_axis_tdata[2] = multiplier;
    top.s_axis_tdata[3] = 0x7f800000 | uint8_t(zero_point) << 8 | uint8_t(shift);
    clock();
    if (top.m_axis_tvalid) {
      if (int8_t(top.m_axis_tdata) != expected.front()) return 1;
      expected.pop();
      checked++;
    }
  }
}
