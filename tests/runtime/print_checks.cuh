// print_checks.cuh: printing, against what NumPy 2.4 prints.
#pragma once

#include "harness.cuh"

static __device__ inline bool reads(Printer &printer, const char *wanted)
{
    int same = 0;
    while (same < printer.length && printer.text[same] == wanted[same])
        same++;
    if (same == printer.length && !wanted[same])
        return true;
    print_end(printer);
    return false;
}

template <typename T> static __device__ __attribute__((noinline)) bool scalar_reads(T value, const char *wanted)
{
    Printer printer;
    print_scalar(printer, value);
    return reads(printer, wanted);
}

template <typename T>
static __device__ __attribute__((noinline)) bool block_reads(const int (&shape)[4], const double (&values)[16],
                                                             const char *wanted)
{
    T elements[16];
    for (int i = 0; i < 16; i++)
        elements[i] = (T)values[i];
    Printer printer;
    print_block(printer, elements, shape[2] ? 3 : shape[1] ? 2 : 1, shape);
    return reads(printer, wanted);
}

static __global__ void printing(Test *test)
{
    EXPECT(block_reads<int>({4}, {0, 1, 2, 3}, "[0 1 2 3]"));
    EXPECT(block_reads<int8_t>({2, 2, 2}, {1, -128, 3, 4, 5, 6, 7, 8},
                               "[[[   1 -128]\n"
                               "  [   3    4]]\n"
                               "\n"
                               " [[   5    6]\n"
                               "  [   7    8]]]"));
    EXPECT(block_reads<bool>({2}, {true, false}, "[ True False]"));
    EXPECT(block_reads<float>({3}, {1, 1, 0}, "[1. 1. 0.]"));
    EXPECT(block_reads<float>({2, 2}, {0.5, -10.25, NAN, 0.1},
                              "[[  0.5  -10.25]\n"
                              " [   nan   0.1 ]]"));
    EXPECT(block_reads<float>({2}, {-INFINITY, 1}, "[-inf   1.]"));
    EXPECT(block_reads<float>({3}, {1e-05, 0.1, 1.2345678}, "[9.9999997e-06 1.0000000e-01 1.2345678e+00]"));
    EXPECT(block_reads<double>({2}, {0.3333333333333333, 0.999999999}, "[0.33333333 1.        ]"));
    EXPECT(block_reads<double>({2}, {1e-300, 2.5}, "[1.0e-300 2.5e+000]"));
    EXPECT(block_reads<__half>({2}, {0.1, 3.14159}, "[0.1  3.14]"));
    EXPECT(block_reads<float>(
        {16}, {0.0, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1.0, 1.125, 1.25, 1.375, 1.5, 1.625, 1.75, 1.875},
        "[0.    0.125 0.25  0.375 0.5   0.625 0.75  0.875 1.    1.125 1.25  1.375\n"
        " 1.5   1.625 1.75  1.875]"));
    EXPECT(block_reads<int>({2, 8},
                            {-1000000000, -999999999, -999999998, -999999997, -999999996, -999999995, -999999994,
                             -999999993, -999999992, -999999991, -999999990, -999999989, -999999988, -999999987,
                             -999999986, -999999985},
                            "[[-1000000000  -999999999  -999999998  -999999997  -999999996  -999999995\n"
                            "   -999999994  -999999993]\n"
                            " [ -999999992  -999999991  -999999990  -999999989  -999999988  -999999987\n"
                            "   -999999986  -999999985]]"));
    EXPECT(scalar_reads(true, "True"));
    EXPECT(scalar_reads(INT64_MIN, "-9223372036854775808"));
    EXPECT(scalar_reads(UINT64_MAX, "18446744073709551615"));
    EXPECT(scalar_reads(0.1f, "0.1"));
    EXPECT(scalar_reads(-0.0f, "-0.0"));
    EXPECT(scalar_reads(1e-5f, "1e-05"));
    EXPECT(scalar_reads(16777216.0f, "1.6777216e+07"));
    EXPECT(scalar_reads(0.1 + 0.2, "0.30000000000000004"));
    EXPECT(scalar_reads(1e15, "1000000000000000.0"));
    EXPECT(scalar_reads(5e-324, "5e-324"));
    EXPECT(scalar_reads(1.7976931348623157e308, "1.7976931348623157e+308"));
    EXPECT(scalar_reads(__half(0.1f), "0.1"));
    EXPECT(scalar_reads(__nv_bfloat16(0.1f), "0.100097656"));
    EXPECT(scalar_reads(__nv_fp8_e4m3(448.0f), "448.0"));
    EXPECT(scalar_reads((const float *)0xbeef0, "0xbeef0"));

    // What reaches the output is checked from outside: a line longer than the buffer, and a short one.
    Printer printer;
    print_repeated(printer, '-', 2500);
    EXPECT(printer.length == 2500 - 2047);
    print_end(printer);
    print_text(printer, "100%s %d text");
    print_end(printer);
}
