/* Byte offsets and fields of requant_axis. Written by requant_tb.register_files. */
#ifndef REQUANT_REGISTERS_H
#define REQUANT_REGISTERS_H

/* The parameters of this build. */
#define REQUANT_BUILD 0x0000u
#define REQUANT_BUILD_LANES_LSB 0
#define REQUANT_BUILD_LANES_MASK 0x000000ffu
#define REQUANT_BUILD_LEFT_SHIFT_LSB 8
#define REQUANT_BUILD_LEFT_SHIFT_MASK 0x00000100u
#define REQUANT_BUILD_INT16_LSB 9
#define REQUANT_BUILD_INT16_MASK 0x00000200u
#define REQUANT_BUILD_ROUNDINGS_LSB 12
#define REQUANT_BUILD_ROUNDINGS_MASK 0x0000f000u
#define REQUANT_BUILD_CHANNELS_LSB 16
#define REQUANT_BUILD_CHANNELS_MASK 0x0fff0000u

/* SATURATED is sticky; write 1 to clear it. BUSY is 1 while a packet is in the unit. */
#define REQUANT_STATUS 0x0004u
#define REQUANT_STATUS_SATURATED_LSB 0
#define REQUANT_STATUS_SATURATED_MASK 0x00000001u
#define REQUANT_STATUS_BUSY_LSB 1
#define REQUANT_STATUS_BUSY_MASK 0x00000002u

/* 0 double, 1 double_up, 2 single, 3 float32. Resets to the lowest one built. */
#define REQUANT_ROUNDING 0x0008u
#define REQUANT_ROUNDING_DOUBLE 0u
#define REQUANT_ROUNDING_DOUBLE_UP 1u
#define REQUANT_ROUNDING_SINGLE 2u
#define REQUANT_ROUNDING_FLOAT32 3u

/* 0 int8, 1 uint8, 2 int16. A write also sets ZERO_POINT to 0 and CLAMP to the type's range. */
#define REQUANT_DTYPE 0x000cu
#define REQUANT_DTYPE_INT8 0u
#define REQUANT_DTYPE_UINT8 1u
#define REQUANT_DTYPE_INT16 2u

/* An int32 inside the result type. */
#define REQUANT_ZERO_POINT 0x0010u

/* Two int16 inside the result type, MIN at most MAX. */
#define REQUANT_CLAMP 0x0014u
#define REQUANT_CLAMP_MIN_LSB 0
#define REQUANT_CLAMP_MIN_MASK 0x0000ffffu
#define REQUANT_CLAMP_MAX_LSB 16
#define REQUANT_CLAMP_MAX_MASK 0xffff0000u

/* 1 to CHANNELS; 1 is per-tensor. */
#define REQUANT_CHANNEL_COUNT 0x0018u

/* Any int32. */
#define REQUANT_BIAS(channel) (0x2000u + 4u * (channel))

/* Any int32. */
#define REQUANT_MULTIPLIER(channel) (0x4000u + 4u * (channel))

/* An int32 from -31 to 30, or to 0 without LEFT_SHIFT. Positive is left. */
#define REQUANT_SHIFT(channel) (0x6000u + 4u * (channel))

#endif
