// widen.h: the value of a narrow float's bits. Inline and without branches, so that the mma models vectorise.
#pragma once

#include <stdint.h>
#include <string.h>

namespace b2cu_cpu
{
template <typename To, typename From> static inline To same_bits(From from)
{
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

// PTX's .ftz: a subnormal becomes the zero of its sign.
static inline float flush_to_zero(float x)
{
    const uint32_t bits = same_bits<uint32_t>(x);
    return bits & 0x7f800000 ? x : same_bits<float>(bits & 0x80000000);
}

static inline float widen_fp16(uint32_t bits)
{
    const int32_t size = static_cast<int32_t>(bits & 0x7fff);
    const uint32_t subnormal = same_bits<uint32_t>(static_cast<float>(size) * 0x1p-24F);
    const uint32_t normal = (size << 13) + ((127 - 15) << 23);
    const uint32_t if_subnormal = size < 0x0400 ? ~0U : 0, if_special = size >= 0x7c00 ? 0x7f800000 : 0;
    return same_bits<float>((bits & 0x8000) << 16 | (subnormal & if_subnormal) | (normal & ~if_subnormal) | if_special);
}

static inline float widen_bf16(uint32_t bits)
{
    return same_bits<float>(bits << 16);
}

static inline float widen_tf32(uint32_t bits)
{
    return same_bits<float>(bits & 0xffffe000);
}

static inline float widen_e5m2(uint32_t bits)
{
    return widen_fp16(bits << 8);
}

// e4m3 has no infinities, and one NaN of each sign.
static inline float widen_e4m3(uint32_t bits)
{
    const uint32_t size = bits & 0x7f;
    return widen_fp16((bits & 0x80) << 8 | size << 7 | (size == 0x7f ? 0x4000 : 0)) * 256;
}
} // namespace b2cu_cpu
