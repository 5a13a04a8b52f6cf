/* harness.h: runs a kernel against a reference written in C.
 *
 * A test makes arrays, says what it wants in them afterwards, and launches. Every byte that it said nothing about must
 * stay as it was, the guard bands around each array included. Floats are compared exactly unless a tolerance is given;
 * input() holds small integers, so sums and products of them are exact in any order.
 *
 * Each test runs three times: with aligned arrays, with all of them one element off, and with every second one off.
 */
#ifndef B2CU_TESTS_HARNESS_H
#define B2CU_TESTS_HARNESS_H

#include <cuda_runtime_api.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "elements.h"

typedef struct Array {
    void *device; /* what to pass to the kernel */
    Element element;
    int count;
    /* The rest is the harness's own. */
    unsigned char *allocation, *image, *wanted;
    size_t start, size;
    double tolerance;
    bool is_launched, is_unchecked;
    struct Array *next;
} Array;

/* An array belongs to the next launch, and can be read until its test ends. */
Array *input(Element element, int count);
Array *uniform(Element element, int count, double low, double high);
Array *random_bits(Element element, int count);
Array *filled(Element element, int count, double value);
Array *listed(Element element, int count, const double *values);
Array *output(Element element, int count);
/* Undoes the misalignment, for a kernel that requires 16 bytes. Returns the array. */
Array *aligned(Array *array);

/* The contents before the launch, or after it once it has run. */
double at(const Array *array, int index);
int64_t integer_at(const Array *array, int index);
void put(Array *array, int index, double value);
void put_integer(Array *array, int index, int64_t value);

/* The value is rounded to nearest, or wraps, as the array's type requires. */
void want(Array *array, int index, double value);
void want_integer(Array *array, int index, int64_t value);
/* Allows an error of tolerance * (1 + |wanted|). */
void tolerate(Array *array, double tolerance);
/* For contents that depend on the order of programs; CHECK them after the launch. */
void leave_unchecked(Array *array);

/* Names the case in any failure that follows. */
void describe(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Whether the last launch wrote this to standard output. */
bool printed(const char *text);
/* For a launcher without a grid of its own. */
dim3 grid_of(int x, int y, int z);

#define LAUNCH(call) (begin_launch(), end_launch(call, #call, __LINE__))
#define CHECK(condition) check(condition, #condition, __LINE__)
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Defines main. The program runs every test, or the one that its argument names. */
#define TESTS(...)                                                                                                     \
    int main(int count, char **arguments)                                                                              \
    {                                                                                                                  \
        Test *const tests[] = {__VA_ARGS__, NULL};                                                                     \
        return run_tests(tests, #__VA_ARGS__, count > 1 ? arguments[1] : NULL);                                        \
    }

typedef void Test(void);
void begin_launch(void);
void end_launch(cudaError_t status, const char *call, int line);
void check(bool holds, const char *condition, int line);
int run_tests(Test *const *tests, const char *names, const char *only);

#endif
