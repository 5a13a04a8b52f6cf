// spell.cuh: numbers as text, for print.cuh. Device code has no snprintf, and printf has no shortest form.
#pragma once

// helper: Printable to_printable
// A value of any element type, in one form.
struct Printable {
    enum Kind { BOOLEAN, SIGNED, UNSIGNED, ADDRESS, FLOAT } kind;
    uint64_t integer;
    double real;
    int precision; // of a float: the bits of its significand
};

template <typename T> static __device__ Printable to_printable(T *value)
{
    return {Printable::ADDRESS, (uintptr_t)value, 0, 0};
}

template <typename T> static __device__ Printable to_printable(T value)
{
    if constexpr (__is_class(T)) // of the narrow floats only fp16 can hold 1025
        return {Printable::FLOAT, 0, (float)value, (float)T(1025.0f) == 1025 ? 11 : 24};
    else if constexpr (T(2) == T(1))
        return {Printable::BOOLEAN, value, 0, 0};
    else if constexpr (T(0.5) != 0)
        return {Printable::FLOAT, 0, value, sizeof(T) == 4 ? 24 : 53};
    else
        return {T(-1) > 0 ? Printable::UNSIGNED : Printable::SIGNED, (uint64_t)value, 0, 0};
}

// helper: Notation
// How floats are written.
struct Notation {
    bool scientific, bare_point; // bare_point: "1." rather than "1"
    int min_decimals, max_decimals, exponent_digits;
};

// helper: Natural
// An integer wide enough for any double, scaled to have no fraction.
namespace
{
struct Natural {
    static constexpr int WORDS = 36;
    uint32_t words[WORDS];

    __device__ Natural(uint64_t value, int shift) : words{(uint32_t)value, (uint32_t)(value >> 32)}
    {
        for (; shift > 0; shift -= 30)
            add(*this, (1 << min(shift, 30)) - 1);
    }

    // Adds a multiple of `other`. If the sum is negative it wraps, and the result is false.
    __device__ bool add(const Natural &other, int times)
    {
        int64_t carry = 0;
#pragma unroll 1
        for (int i = 0; i < WORDS; i++) {
            carry += words[i] + (int64_t)other.words[i] * times;
            words[i] = (uint32_t)carry;
            carry >>= 32;
        }
        return carry >= 0;
    }

    // The sign of this - other.
    __device__ int compare(const Natural &other) const
    {
        int i = WORDS - 1;
        while (i > 0 && words[i] == other.words[i])
            i--;
        return (words[i] > other.words[i]) - (words[i] < other.words[i]);
    }
};
} // namespace

// helper: Decimal to_decimal
// digits[0].digits[1]... times 10 to the exponent.
struct Decimal {
    char digits[28];
    int count, exponent;
};

// The fewest digits that single out a positive float among its neighbours, within the notation's bounds. The method is
// Steele and White's: long division of rest / unit, until the rest is less than half the gap to a neighbour.
static __device__ inline Decimal to_decimal(double value, int precision, Notation notation)
{
    const int lowest = precision == 11 ? -24 : precision == 24 ? -149 : -1074;
    const int power = max(ilogb(value) + 1 - precision, lowest);
    const uint64_t significand = (uint64_t)ldexp(value, -power);
    const bool closer_below = significand == 1ull << (precision - 1) && power > lowest;
    const int ties_count = significand % 2 == 0;
    Natural rest(4 * significand, power), unit(4, -power), below(closer_below ? 1 : 2, power);
    Decimal decimal = {{}, 0, -1};
    for (; rest.compare(unit) >= 0; decimal.exponent++)
        unit.add(unit, 9);
    for (bool last = false; !last;) {
        rest.add(rest, 9);
        below.add(below, 9);
        char digit = 0;
        for (; rest.compare(unit) >= 0; digit++)
            rest.add(unit, -1);
        if (digit == 0 && decimal.count == 0) {
            decimal.exponent--;
            continue;
        }
        Natural to_next = unit;
        to_next.add(rest, -1);
        const int side = rest.compare(to_next);
        const bool down = rest.compare(below) < ties_count;
        const bool up = !to_next.add(below, closer_below ? -2 : -1) || (ties_count && !to_next.compare({0, 0}));
        const int decimals = decimal.count - (notation.scientific ? 0 : decimal.exponent);
        last = ((down || up) && (!notation.scientific || decimals >= notation.min_decimals)) ||
               decimals >= notation.max_decimals;
        const bool rounds_up = down != up ? up : side > 0 || (side == 0 && digit % 2 == 1);
        decimal.digits[decimal.count++] = digit + (last && rounds_up);
    }
    for (; decimal.count > 1 && decimal.digits[decimal.count - 1] % 10 == 0; decimal.count--)
        decimal.digits[decimal.count - 2] += decimal.digits[decimal.count - 1] / 10;
    if (decimal.digits[0] == 10)
        decimal.digits[0] = 1, decimal.exponent++;
    return decimal;
}

// helper: Spelling
// A value's text. For a finite float, `point` is where its decimal point stands.
namespace
{
struct Spelling {
    char text[32] = {};
    int length = 0, point = 0, decimals = 0, exponent_digits = 0;

    __device__ void append(const char *more)
    {
        while (*more)
            text[length++] = *more++;
    }

    __device__ int append(uint64_t value, unsigned base, int min_digits)
    {
        int count = 1;
        for (uint64_t rest = value; rest >= base || count < min_digits; rest /= base)
            count++;
        for (int i = count - 1; i >= 0; i--, value /= base)
            text[length + i] = "0123456789abcdef"[value % base];
        length += count;
        return count;
    }
};
} // namespace

// helper: spell_float
// Lays a finite float's digits out around the decimal point.
static __device__ inline void spell_float(Spelling &word, double size, int precision, Notation notation)
{
    const Decimal decimal = size == 0 ? Decimal{{}, 1, 0} : to_decimal(size, precision, notation);
    const int ones = notation.scientific ? 0 : decimal.exponent; // the index of the digit before the point
    word.decimals = max(decimal.count - 1 - ones, notation.min_decimals);
#pragma unroll 1
    for (int i = min(ones, 0); i <= ones + word.decimals; i++) {
        word.text[word.length++] = '0' + (i >= 0 && i < decimal.count ? decimal.digits[i] : 0);
        if (i == ones) {
            word.point = word.length;
            word.append(word.decimals > 0 || notation.bare_point ? "." : "");
        }
    }
    if (notation.scientific) {
        word.append(decimal.exponent < 0 ? "e-" : "e+");
        word.exponent_digits = word.append(abs(decimal.exponent), 10, notation.exponent_digits);
    }
}

// helper: spell
// The text of any value. It is kept out of line, since it is long and has many callers.
static __device__ __attribute__((noinline)) Spelling spell(Printable number, Notation notation)
{
    Spelling word;
    if (number.kind == Printable::BOOLEAN) {
        word.append(number.integer ? "True" : "False");
    } else if (number.kind == Printable::ADDRESS) {
        word.append("0x");
        word.append(number.integer, 16, 1);
    } else if (number.kind != Printable::FLOAT) {
        const bool negative = number.kind == Printable::SIGNED && (int64_t)number.integer < 0;
        word.append(negative ? "-" : "");
        word.append(negative ? 0 - number.integer : number.integer, 10, 1);
    } else if (!isfinite(number.real)) {
        word.append(isnan(number.real) ? "nan" : number.real < 0 ? "-inf" : "inf");
    } else {
        word.append(signbit(number.real) ? "-" : "");
        spell_float(word, fabs(number.real), number.precision, notation);
    }
    return word;
}
