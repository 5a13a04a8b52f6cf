// print.cuh: print() and failed assertions. Values look as they do in NumPy 2.3 and later; bf16 and fp8, which NumPy
// lacks, look as their fp32 values do. One thread does all the printing of a program.
#pragma once

#include "spell.cuh"

// helper: Printer
// Collects a program's text, so that it leaves in one printf and other programs cannot cut into it.
namespace
{
struct Printer {
    int length = 0;
    char text[2048];
};
} // namespace

// helper: print_flush
// The text is an argument and not the format, so a % in it stays a %.
static __device__ inline void print_flush(Printer &printer)
{
    printer.text[printer.length] = '\0';
    printf("%s", printer.text);
    printer.length = 0;
}

// helper: print_repeated
// Appends a character `count` times.
static __device__ inline void print_repeated(Printer &printer, char character, int count)
{
#pragma unroll 1
    for (int i = 0; i < count; i++) {
        if (printer.length == (int)sizeof printer.text - 1)
            print_flush(printer);
        printer.text[printer.length++] = character;
    }
}

// helper: print_text
// Appends the text as it is.
static __device__ inline void print_text(Printer &printer, const char *text)
{
#pragma unroll 1
    for (; *text; text++)
        print_repeated(printer, *text, 1);
}

// helper: print_end
// Ends the line and sends it out.
static __device__ inline void print_end(Printer &printer)
{
    print_repeated(printer, '\n', 1);
    print_flush(printer);
}

// helper: print_scalar
// Appends one value: 3, True, 0.1, 1e-05.
template <typename T> static __device__ void print_scalar(Printer &printer, T value)
{
    const Printable number = to_printable(value);
    const double size = fabs(number.real);
    const double limit = number.precision == 11 ? 1e3 : number.precision == 24 ? 1e6 : 1e16;
    const bool scientific = size != 0 && (size < 1e-4 || size >= limit);
    const Notation notation = {scientific, false, scientific ? 0 : 1, 24, 2};
    print_text(printer, spell(number, notation).text);
}

// helper: choose_notation
// A block's floats share one notation: scientific if any is huge or tiny, or if they lie far apart.
template <typename T> static __device__ Notation choose_notation(const T *elements, int count)
{
    const int precision = to_printable(elements[0]).precision;
    double least = INFINITY, most = 0;
#pragma unroll 1
    for (int i = 0; i < count; i++) {
        const double size = fabs(to_printable(elements[i]).real);
        if (size != 0 && isfinite(size))
            least = fmin(least, size), most = fmax(most, size);
    }
    const double limit = precision == 11 ? 1e3 : precision == 24 ? 1e6 : 1e8;
    const double tiny = ldexp(rint(ldexp(1e-4, precision + 13)), -precision - 13); // 1e-4 in the elements' type
    const double spread = 1000 + ldexp(1.0, 9 - precision);                        // what still rounds to 1000 there
    Notation notation = {most >= limit || least < tiny || most / least > spread, true, 0, 8, 2};
    const Notation shortest = notation;
#pragma unroll 1
    for (int i = 0; notation.scientific && i < count; i++) {
        const Spelling word = spell(to_printable(elements[i]), shortest);
        notation.min_decimals = max(notation.min_decimals, word.decimals);
        notation.exponent_digits = max(notation.exponent_digits, word.exponent_digits);
    }
    return notation;
}

// helper: print_block
// Appends a row-major block in nested brackets, with its decimal points lined up, in lines of at most 75 columns.
template <typename T>
static __device__ void print_block(Printer &printer, const T *elements, int rank, const int *shape)
{
    if (rank == 0)
        return print_scalar(printer, elements[0]);
    int count = 1;
    for (int axis = 0; axis < rank; axis++)
        count *= shape[axis];
    const Notation notation = choose_notation(elements, count);
    int left = 0, right = 0, width = to_printable(elements[0]).kind == Printable::BOOLEAN ? 5 : 0;
#pragma unroll 1
    for (int i = 0; i < count; i++) {
        const Spelling word = spell(to_printable(elements[i]), notation);
        if (word.point > 0)
            left = max(left, word.point), right = max(right, word.length - word.point);
        width = max(width, max(word.length, left + right));
    }
    const int per_line = max(1, (76 - 2 * rank) / (width + 1));
    int padding = 0; // owed to the last element, and dropped where a line wraps
    print_repeated(printer, '[', rank);
#pragma unroll 1
    for (int i = 0; i < count; i++) {
        int closed = 0; // how many axes start anew here
        for (int span = shape[rank - 1]; i > 0 && i % span == 0; span *= shape[rank - 1 - closed])
            closed++;
        const bool wraps = i > 0 && closed == 0 && i % shape[rank - 1] % per_line == 0;
        print_repeated(printer, ' ', wraps || i == 0 ? 0 : padding + (closed == 0));
        print_repeated(printer, ']', closed);
        print_repeated(printer, '\n', wraps ? 1 : closed);
        print_repeated(printer, ' ', wraps || closed > 0 ? rank - closed : 0);
        print_repeated(printer, '[', closed);
        const Spelling word = spell(to_printable(elements[i]), notation);
        padding = word.point > 0 ? right - (word.length - word.point) : 0;
        print_repeated(printer, ' ', width - padding - word.length);
        print_text(printer, word.text);
    }
    print_repeated(printer, ' ', padding);
    print_repeated(printer, ']', rank);
}

// modelled helper: assert_failed
// Stops the launch as a failed C assertion does: the driver prints the message with the block, that is the program id.
extern "C" __device__ void __assertfail(const char *, const char *, unsigned, const char *, size_t);
static __device__ __forceinline__ void assert_failed(const char *message)
{
    __assertfail(message, __FILE__, __LINE__, "kernel", sizeof(char));
}
