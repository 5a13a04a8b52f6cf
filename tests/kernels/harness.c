/* harness.c: the arrays, launches and comparisons that harness.h describes. */
#include "harness.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { GUARD_SIZE = 1024, POISON = 0x7b, EXIT_SKIPPED = 77, MOST_REPORTS_PER_TEST = 4 };
typedef enum Alignment { ALL_ALIGNED, ALL_MISALIGNED, SOME_MISALIGNED, ALIGNMENT_COUNT } Alignment;

/* One for the program, so that a test need not hand it to every call. */
static struct {
    Array *arrays; /* the newest first */
    int arrays_in_launch, wishes_in_launch;
    Alignment alignment;
    uint64_t random_state;
    char test[64], description[128], printed[1 << 16];
    int checks, failures;
    FILE *capture;
    int saved_output;
} harness;

static void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "%s (%s): %s\n", harness.test, harness.description, what);
        exit(EXIT_FAILURE);
    }
}

static void require_success(cudaError_t status)
{
    require(status == cudaSuccess, cudaGetErrorString(status));
}

static uint64_t next_random(void)
{
    uint64_t bits = harness.random_state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static size_t offset_of(const Array *array, int index)
{
    require(index >= 0 && index < array->count, "the test's own index is out of range");
    return array->start + (size_t)index * (size_t)element_size(array->element);
}

Array *output(Element element, int count)
{
    const bool is_odd = harness.arrays_in_launch++ % 2;
    const int skew = harness.alignment == ALL_MISALIGNED ? 1 : harness.alignment == SOME_MISALIGNED && is_odd ? 2 : 0;
    const size_t unit = (size_t)element_size(element), size = GUARD_SIZE + unit * (size_t)count + GUARD_SIZE;
    Array *array = malloc(sizeof *array + 2 * size);
    require(array != NULL, "out of memory");
    unsigned char *images = memset(array + 1, POISON, 2 * size);
    void *allocation = NULL;
    require_success(cudaMalloc(&allocation, size));
    *array = (Array){.element = element, .count = count, .allocation = allocation, .image = images, .size = size};
    array->wanted = images + size;
    array->start = GUARD_SIZE + unit * (size_t)skew;
    array->device = array->allocation + array->start;
    array->next = harness.arrays;
    harness.arrays = array;
    return array;
}

Array *aligned(Array *array)
{
    const size_t skew = array->start - GUARD_SIZE;
    memmove(array->image, array->image + skew, array->size - skew);
    memmove(array->wanted, array->wanted + skew, array->size - skew);
    array->start = GUARD_SIZE;
    array->device = array->allocation + GUARD_SIZE;
    return array;
}

Array *uniform(Element element, int count, double low, double high)
{
    Array *array = output(element, count);
    for (int i = 0; i < count; i++) {
        const double fraction = ldexp((double)(next_random() >> 11), -53);
        put(array, i, low + (element_is_float(element) ? fraction * (high - low) : floor(fraction * (high - low + 1))));
    }
    return array;
}

Array *input(Element element, int count)
{
    const int low = element_is_unsigned(element) ? 0 : -4, choices = element == I1 ? 2 : 9;
    Array *array = output(element, count);
    for (int i = 0; i < count; i++)
        put(array, i, low + (int)(next_random() % (uint64_t)choices));
    return array;
}

Array *random_bits(Element element, int count)
{
    Array *array = output(element, count);
    for (int i = 0; i < count; i++)
        put_integer(array, i, (int64_t)next_random());
    return array;
}

Array *filled(Element element, int count, double value)
{
    Array *array = output(element, count);
    for (int i = 0; i < count; i++)
        put(array, i, value);
    return array;
}

Array *listed(Element element, int count, const double *values)
{
    Array *array = output(element, count);
    for (int i = 0; i < count; i++)
        put(array, i, values[i]);
    return array;
}

double at(const Array *array, int index)
{
    return read_number(array->element, array->image + offset_of(array, index));
}

int64_t integer_at(const Array *array, int index)
{
    return read_integer(array->element, array->image + offset_of(array, index));
}

void put(Array *array, int index, double value)
{
    write_number(array->element, array->image + offset_of(array, index), value);
    write_number(array->element, array->wanted + offset_of(array, index), value);
}

void put_integer(Array *array, int index, int64_t value)
{
    write_integer(array->element, array->image + offset_of(array, index), value);
    write_integer(array->element, array->wanted + offset_of(array, index), value);
}

void want(Array *array, int index, double value)
{
    write_number(array->element, array->wanted + offset_of(array, index), value);
    harness.wishes_in_launch++;
}

void want_integer(Array *array, int index, int64_t value)
{
    write_integer(array->element, array->wanted + offset_of(array, index), value);
    harness.wishes_in_launch++;
}

void tolerate(Array *array, double tolerance)
{
    array->tolerance = tolerance;
}

void leave_unchecked(Array *array)
{
    array->is_unchecked = true;
}

void describe(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(harness.description, sizeof harness.description, format, arguments);
    va_end(arguments);
}

bool printed(const char *text)
{
    if (strstr(harness.printed, text))
        return true;
    fprintf(stderr, "The launch printed:\n%s", harness.printed);
    return false;
}

dim3 grid_of(int x, int y, int z)
{
    return (dim3){(unsigned)x, (unsigned)y, (unsigned)z};
}

/* Counts a failure, and returns whether to say more about it. */
static bool report(const char *what, int line)
{
    static const char *const alignments[] = {"aligned", "misaligned", "partly misaligned"};
    if (++harness.failures > MOST_REPORTS_PER_TEST)
        return false;
    fprintf(stderr, "FAILED %s, line %d (%s%s%s): %s\n", harness.test, line, alignments[harness.alignment],
            harness.description[0] ? ", " : "", harness.description, what);
    return true;
}

void check(bool holds, const char *condition, int line)
{
    harness.checks++;
    if (!holds)
        report(condition, line);
}

static bool is_as_wanted(const Array *array, int index)
{
    const size_t offset = offset_of(array, index);
    if (memcmp(array->image + offset, array->wanted + offset, (size_t)element_size(array->element)) == 0)
        return true;
    if (!element_is_float(array->element))
        return false;
    const double value = at(array, index), wanted = read_number(array->element, array->wanted + offset);
    if (isnan(wanted))
        return isnan(value);
    return isfinite(wanted) && fabs(value - wanted) <= array->tolerance * (1 + fabs(wanted));
}

static void explain(const Array *array, int index)
{
    const unsigned char *wanted = array->wanted + offset_of(array, index);
    if (element_is_float(array->element))
        fprintf(stderr, "[%d] is %.9g, not %.9g\n", index, at(array, index), read_number(array->element, wanted));
    else
        fprintf(stderr, "[%d] is %" PRId64 ", not %" PRId64 "\n", index, integer_at(array, index),
                read_integer(array->element, wanted));
}

static void compare(const Array *array, int number, const char *call, int line)
{
    const size_t end = array->start + (size_t)array->count * (size_t)element_size(array->element);
    const bool guards_hold = memcmp(array->image, array->wanted, array->start) == 0 &&
                             memcmp(array->image + end, array->wanted + end, array->size - end) == 0;
    if (!guards_hold && report(call, line))
        fprintf(stderr, "    array %d: the kernel wrote outside it\n", number);
    int wrong = 0, first = 0;
    for (int i = array->count - 1; i >= 0 && !array->is_unchecked; i--) {
        if (!is_as_wanted(array, i)) {
            wrong++;
            first = i;
        }
    }
    if (wrong > 0 && report(call, line)) {
        fprintf(stderr, "    array %d (%s): %d of %d differ; ", number, element_name(array->element), wrong,
                array->count);
        explain(array, first);
    }
}

void begin_launch(void)
{
    for (Array *array = harness.arrays; array && !array->is_launched; array = array->next)
        require_success(cudaMemcpy(array->allocation, array->image, array->size, cudaMemcpyHostToDevice));
    fflush(stdout);
    harness.capture = tmpfile();
    harness.saved_output = dup(STDOUT_FILENO);
    require(harness.capture && harness.saved_output >= 0, "cannot capture standard output");
    dup2(fileno(harness.capture), STDOUT_FILENO);
}

static void end_capture(void)
{
    fflush(stdout);
    dup2(harness.saved_output, STDOUT_FILENO);
    close(harness.saved_output);
    rewind(harness.capture);
    harness.printed[fread(harness.printed, 1, sizeof harness.printed - 1, harness.capture)] = '\0';
    fclose(harness.capture);
}

void end_launch(cudaError_t status, const char *call, int line)
{
    const cudaError_t outcome = cudaDeviceSynchronize();
    end_capture();
    if ((status != cudaSuccess || outcome != cudaSuccess) && report(call, line))
        fprintf(stderr, "    %s\n", cudaGetErrorString(status != cudaSuccess ? status : outcome));
    require(outcome == cudaSuccess, "the device is of no more use");
    for (Array *array = harness.arrays; array && !array->is_launched; array = array->next) {
        require_success(cudaMemcpy(array->image, array->allocation, array->size, cudaMemcpyDeviceToHost));
        require_success(cudaFree(array->allocation));
        array->is_launched = true;
        compare(array, --harness.arrays_in_launch, call, line);
    }
    harness.checks += harness.wishes_in_launch;
    harness.wishes_in_launch = 0;
}

static void free_arrays(void)
{
    while (harness.arrays) {
        Array *array = harness.arrays;
        require(array->is_launched, "an array was made after the last launch");
        harness.arrays = array->next;
        free(array);
    }
}

static bool passes(Test *test)
{
    harness.failures = harness.checks = 0;
    for (harness.alignment = ALL_ALIGNED; harness.alignment < ALIGNMENT_COUNT; harness.alignment++) {
        harness.random_state = harness.alignment;
        harness.description[0] = '\0';
        test();
        free_arrays();
    }
    require(harness.checks > 0, "the test checks nothing");
    return harness.failures == 0;
}

int run_tests(Test *const *tests, const char *names, const char *only)
{
    int devices = 0, passed = 0, failed = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
        puts("Skipped: there is no GPU.");
        return EXIT_SKIPPED;
    }
    for (; *tests; tests++) {
        const size_t length = strcspn(names, ", ");
        snprintf(harness.test, sizeof harness.test, "%.*s", (int)length, names);
        names += length + strspn(names + length, ", ");
        if (only && strcmp(only, harness.test) != 0)
            continue;
        const bool is_passed = passes(*tests);
        printf("%s %s\n", is_passed ? "ok    " : "FAILED", harness.test);
        passed += is_passed;
        failed += !is_passed;
    }
    printf("%d passed, %d failed\n", passed, failed);
    return failed == 0 && passed > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
