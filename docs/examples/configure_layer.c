/* Set up requant_axis for one int8 layer. Compile with -I rtl. */
#include <stdint.h>

#include "requant_registers.h"

/* Your platform's 32-bit accesses, at a byte offset from the unit's base address.
 * unit_write returns 0 for OKAY, and anything else for SLVERR. */
uint32_t unit_read(uint32_t offset);
int unit_write(uint32_t offset, uint32_t word);

/* Multipliers and shifts are TFLite's: a positive shift goes left. Call this while no packet is
 * being sent. Returns 0 if the unit took every value. */
int configure_layer(uint32_t channels, const int32_t *bias, const int32_t *multiplier,
                    const int32_t *shift, int8_t zero_point, int8_t min, int8_t max)
{
    uint32_t clamp = (uint32_t)(uint16_t)min << REQUANT_CLAMP_MIN_LSB |
                     (uint32_t)(uint16_t)max << REQUANT_CLAMP_MAX_LSB;

    while (unit_read(REQUANT_STATUS) & REQUANT_STATUS_BUSY_MASK) {
        /* the last layer is still draining */
    }

    int refused = unit_write(REQUANT_ROUNDING, REQUANT_ROUNDING_DOUBLE) ||
                  unit_write(REQUANT_DTYPE, REQUANT_DTYPE_INT8) || /* resets the next two */
                  unit_write(REQUANT_ZERO_POINT, (uint32_t)zero_point) ||
                  unit_write(REQUANT_CLAMP, clamp) ||
                  unit_write(REQUANT_CHANNEL_COUNT, channels);

    for (uint32_t c = 0; c < channels && !refused; c++) {
        refused = unit_write(REQUANT_BIAS(c), (uint32_t)bias[c]) ||
                  unit_write(REQUANT_MULTIPLIER(c), (uint32_t)multiplier[c]) ||
                  unit_write(REQUANT_SHIFT(c), (uint32_t)shift[c]);
    }
    return refused || unit_write(REQUANT_STATUS, REQUANT_STATUS_SATURATED_MASK);
}
