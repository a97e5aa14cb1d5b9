// gemmlowp's AVX2 fixed-point functions, called in a loop: `double` rounding, per tensor, to int8.
#define GEMMLOWP_ENABLE_AVX2
#include <gemmlowp/fixedpoint/fixedpoint.h>

extern "C" void requantize(const int32_t* acc, int8_t* out, long count, int32_t multiplier,
                           int right, int32_t zero_point) {
  using namespace gemmlowp;
  const __m256i m = Dup<__m256i>(multiplier), z = Dup<__m256i>(zero_point);
  const __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
  auto eight = [&](long i) {
    const __m256i x = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(acc + i));
    return Add(RoundingDivideByPOT(SaturatingRoundingDoublingHighMul(x, m), right), z);
  };
  long i = 0;
  for (; i + 32 <= count; i += 32) {
    const __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(eight(i), eight(i + 8)),
                                             _mm256_packs_epi32(eight(i + 16), eight(i + 24)));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + i),
                        _mm256_permutevar8x32_epi32(bytes, order));
  }
  for (; i < count; i++) {
    const int32_t high = SaturatingRoundingDoublingHighMul(acc[i], multiplier);
    out[i] = std::min(127, std::max(-128, RoundingDivideByPOT(high, right) + zero_point));
  }
}
