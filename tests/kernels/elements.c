/* elements.c: every element type from its field widths. Bytes are little-endian, as on a GPU. */
#include "elements.h"

#include <math.h>

typedef struct Format {
    const char *name;
    int size;
    int exponent_bits, fraction_bits; /* zero for an integer */
} Format;

static const Format formats[] = {
    [I1] = {"i1", 1, 0, 0},         [I8] = {"i8", 1, 0, 0},       [U8] = {"u8", 1, 0, 0},
    [I16] = {"i16", 2, 0, 0},       [U16] = {"u16", 2, 0, 0},     [I32] = {"i32", 4, 0, 0},
    [U32] = {"u32", 4, 0, 0},       [I64] = {"i64", 8, 0, 0},     [U64] = {"u64", 8, 0, 0},
    [FP8E4] = {"fp8e4nv", 1, 4, 3}, [FP8E5] = {"fp8e5", 1, 5, 2}, [FP16] = {"fp16", 2, 5, 10},
    [BF16] = {"bf16", 2, 8, 7},     [FP32] = {"fp32", 4, 8, 23},  [FP64] = {"fp64", 8, 11, 52},
};

int element_size(Element element)
{
    return formats[element].size;
}

bool element_is_float(Element element)
{
    return formats[element].exponent_bits > 0;
}

bool element_is_unsigned(Element element)
{
    return element == I1 || formats[element].name[0] == 'u';
}

const char *element_name(Element element)
{
    return formats[element].name;
}

int64_t read_integer(Element element, const unsigned char *bytes)
{
    const int size = element_size(element);
    uint64_t bits = !element_is_unsigned(element) && bytes[size - 1] >= 128 ? UINT64_MAX : 0;
    for (int i = size - 1; i >= 0; i--)
        bits = bits << 8 | bytes[i];
    return (int64_t)bits;
}

void write_integer(Element element, unsigned char *bytes, int64_t value)
{
    for (int i = 0; i < element_size(element); i++)
        bytes[i] = (unsigned char)((uint64_t)value >> 8 * i);
}

static int exponent_bias(const Format *format)
{
    return (1 << (format->exponent_bits - 1)) - 1;
}

static int64_t all_magnitude_bits(const Format *format)
{
    return (int64_t)((UINT64_C(1) << (format->exponent_bits + format->fraction_bits)) - 1);
}

/* The first code that is no finite number. e4m3 has no infinity and one NaN. */
static int64_t first_special(Element element)
{
    const Format *format = &formats[element];
    return element == FP8E4 ? 127 : ((INT64_C(1) << format->exponent_bits) - 1) << format->fraction_bits;
}

static double decode_magnitude(Element element, int64_t code)
{
    const Format *format = &formats[element];
    if (code >= first_special(element))
        return code == first_special(element) && element != FP8E4 ? INFINITY : NAN;
    const int64_t one = INT64_C(1) << format->fraction_bits;
    const int exponent = (int)(code / one), shift = exponent_bias(format) + format->fraction_bits;
    return exponent ? ldexp((double)(one + code % one), exponent - shift) : ldexp((double)code, 1 - shift);
}

static int64_t encode_magnitude(Element element, double magnitude)
{
    const Format *format = &formats[element];
    const int64_t limit = first_special(element) - (format->size == 1);
    const int bias = exponent_bias(format);
    if (isnan(magnitude))
        return all_magnitude_bits(format);
    if (magnitude >= decode_magnitude(element, limit) || ilogb(magnitude) > bias + 1)
        return limit;
    const int exponent = magnitude < ldexp(1, 1 - bias) ? 1 - bias : ilogb(magnitude);
    const int64_t steps = (int64_t)nearbyint(ldexp(magnitude, format->fraction_bits - exponent));
    const int64_t code = ((int64_t)(exponent + bias - 1) << format->fraction_bits) + steps;
    return code < limit ? code : limit;
}

double read_number(Element element, const unsigned char *bytes)
{
    const int64_t bits = read_integer(element, bytes);
    if (!element_is_float(element))
        return element == U64 ? (double)(uint64_t)bits : (double)bits;
    const double magnitude = decode_magnitude(element, bits & all_magnitude_bits(&formats[element]));
    return bits < 0 ? -magnitude : magnitude;
}

void write_number(Element element, unsigned char *bytes, double value)
{
    if (!element_is_float(element)) {
        write_integer(element, bytes, (int64_t)value);
        return;
    }
    const int64_t sign = signbit(value) ? ~all_magnitude_bits(&formats[element]) : 0;
    write_integer(element, bytes, sign | encode_magnitude(element, fabs(value)));
}

double rounded(Element element, double value)
{
    unsigned char bytes[8] = {0};
    write_number(element, bytes, value);
    return read_number(element, bytes);
}
