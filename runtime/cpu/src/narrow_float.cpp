// narrow_float.cpp: conversions of fp16, bf16 and fp8, each with one rounding.
#include "../include/b2cu_cpu/narrow_float.h"
#include "widen.h"

namespace b2cu_cpu
{
namespace
{
struct Encoding {
    int fraction_bits, bias;
    unsigned sign, largest, overflow, not_a_number;
};

// In the order of Format. fp8 saturates, so its overflow is its largest finite value.
constexpr Encoding encodings[] = {
    {10, 15, 0x8000, 0x7bff, 0x7c00, 0x7fff},
    {7, 127, 0x8000, 0x7f7f, 0x7f80, 0x7fff},
    {3, 7, 0x80, 0x7e, 0x7e, 0x7f},
    {2, 15, 0x80, 0x7b, 0x7b, 0x7f},
};

unsigned encode(double value, Format format, bool toward_zero)
{
    const Encoding &encoding = encodings[static_cast<int>(format)];
    if (isnan(value))
        return encoding.not_a_number;
    const uint64_t bits = same_bits<uint64_t>(value);
    const unsigned sign = bits >> 63 ? encoding.sign : 0;
    const int exponent = static_cast<int>(bits >> 52 & 0x7ff) - 1023 + encoding.bias;
    const int dropped = 52 - encoding.fraction_bits + max(1 - exponent, 0);
    if (dropped > 53)
        return sign;
    uint64_t significand = (bits & ((1ULL << 52) - 1)) | 1ULL << 52;
    if (!toward_zero)
        significand += (1ULL << (dropped - 1)) - 1 + (significand >> dropped & 1);
    // The leading one, and any carry from the rounding, add to the exponent.
    const uint64_t size =
        (significand >> dropped) + (static_cast<uint64_t>(max(exponent - 1, 0)) << encoding.fraction_bits);
    if (size <= encoding.largest)
        return sign | static_cast<unsigned>(size);
    return sign | (toward_zero && !isinf(value) ? encoding.largest : encoding.overflow);
}
} // namespace

unsigned narrow(double value, Format format)
{
    return encode(value, format, false);
}

unsigned narrow_toward_zero(double value, Format format)
{
    return encode(value, format, true);
}

float widen(unsigned bits, Format format)
{
    switch (format) {
    case Format::FP16:
        return widen_fp16(bits);
    case Format::BF16:
        return widen_bf16(bits);
    case Format::E4M3:
        return widen_e4m3(bits);
    default:
        return widen_e5m2(bits);
    }
}

double to_odd(unsigned long long value)
{
    if (value >> 53 && value & 0x7ff)
        value = (value & ~0x7ffULL) | 0x800;
    return static_cast<double>(value);
}

double to_odd(long long value)
{
    const auto bits = static_cast<unsigned long long>(value);
    return value < 0 ? -to_odd(0 - bits) : to_odd(bits);
}

double fma_to_odd(float a, float b, float c)
{
    // The product is exact, and Knuth's two-sum gives what the addition lost.
    const double product = static_cast<double>(a) * b, sum = product + c;
    const double from_c = sum - product, lost = (product - (sum - from_c)) + (c - from_c);
    if (!isfinite(sum) || lost == 0 || same_bits<uint64_t>(sum) & 1)
        return sum;
    return nextafter(sum, lost > 0 ? HUGE_VAL : -HUGE_VAL);
}
} // namespace b2cu_cpu
