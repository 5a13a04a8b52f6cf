/* integers.c: references for integers.blk. */
#include "harness.h"
#include "integers_kernels.h"

/* The low bits of a result, as the element type reads them. */
static int64_t wrapped(Element element, uint64_t bits)
{
    unsigned char bytes[8] = {0};
    write_integer(element, bytes, (int64_t)bits);
    return read_integer(element, bytes);
}

static void want_one_type(Array *x_array, const Array *y_array, Array *z)
{
    const Element type = x_array->element;
    const uint64_t top_bit = UINT64_C(1) << (8 * element_size(type) - 1);
    put_integer(x_array, 0, (int64_t)top_bit);
    put_integer(x_array, 1, (int64_t)(top_bit - 1));
    put_integer(x_array, 2, -1);
    for (int i = 0; i < 128; i++) {
        const int64_t x = integer_at(x_array, i), y = integer_at(y_array, i), divisor = (y & 63) + 1;
        const uint64_t bits = (uint64_t)x;
        const int64_t sum = wrapped(type, bits + (uint64_t)y);
        const int64_t results[] = {sum,
                                   wrapped(type, bits * (uint64_t)y),
                                   wrapped(type, -bits),
                                   wrapped(type, ~bits),
                                   wrapped(type, bits << (y & 7)),
                                   x >> (y & 7),
                                   x / divisor,
                                   x % divisor,
                                   sum / 2,
                                   wrapped(type, bits + (uint64_t)divisor) > x,
                                   x > y ? x : y};
        for (int k = 0; k < COUNT_OF(results); k++)
            want_integer(z, k * 128 + i, results[k]);
    }
}

#define ONE_TYPE_TEST(name, element)                                                                                   \
    static void name(void)                                                                                             \
    {                                                                                                                  \
        Array *x = random_bits(element, 128), *y = random_bits(element, 128), *z = output(I64, 11 * 128);              \
        want_one_type(x, y, z);                                                                                        \
        LAUNCH(name##_run(NULL, x->device, y->device, z->device));                                                     \
    }

ONE_TYPE_TEST(of_i8, I8)
ONE_TYPE_TEST(of_u16, U16)
ONE_TYPE_TEST(of_i32, I32)
ONE_TYPE_TEST(of_i64, I64)

static void mixed_types(void)
{
    const int scalar = -1000;
    Array *bytes = random_bits(I8, 128), *words = random_bits(U32, 128), *z = output(I64, 12 * 128);
    for (int i = 0; i < 128; i++) {
        const int64_t byte = integer_at(bytes, i), word = integer_at(words, i), flag = byte > 0;
        const int64_t results[] = {wrapped(I8, (uint64_t)(byte + 100)),
                                   byte + scalar,
                                   (uint32_t)(byte + word),
                                   (uint32_t)byte < word,
                                   (uint8_t)(2 * byte),
                                   word * scalar,
                                   flag ^ word % 2,
                                   flag + 1,
                                   !flag,
                                   (int64_t)((uint64_t)word * (uint64_t)word >> 32),
                                   -3,
                                   -4};
        for (int k = 0; k < COUNT_OF(results); k++)
            want_integer(z, k * 128 + i, results[k]);
    }
    LAUNCH(mixed_types_run(NULL, bytes->device, words->device, z->device, scalar));
}

TESTS(of_i8, of_u16, of_i32, of_i64, mixed_types)
