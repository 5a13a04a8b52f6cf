// models.h: a model of each "modelled helper" of runtime/device, under the same name. Those headers say what they do.
#pragma once

#include "kernel.h"
#include "math_api.h"

#pragma GCC visibility push(hidden)

void wait_for_earlier_kernels();
void wait_for_earlier_kernels_in_crowd();
void wait_for_earlier_writes();

void copy16(void *to, const void *from, B2CU_CALLER);
void copy8(void *to, const void *from, B2CU_CALLER);
void copy4(void *to, const void *from, B2CU_CALLER);
void copy2(void *to, const void *from, B2CU_CALLER);

inline void store16(void *to, const void *from, B2CU_CALLER)
{
    copy16(to, from, line);
}

template <int N, typename T, typename Other>
static void load_vector_or(T *to, const T *from, bool mask, Other other, B2CU_CALLER)
{
    constexpr int bytes = N * sizeof(T);
    for (int i = 0; i < N; i++)
        to[i] = other;
    if (mask)
        (bytes == 16 ? copy16 : bytes == 8 ? copy8 : bytes == 4 ? copy4 : copy2)(to, from, line);
}

void copy16_async(void *shared_to, const void *global_from, int valid_bytes, B2CU_CALLER);
void copy8_async(void *shared_to, const void *global_from, int valid_bytes, B2CU_CALLER);
void copy4_async(void *shared_to, const void *global_from, int valid_bytes, B2CU_CALLER);
void async_commit();

void load_matrices_x1(uint32_t *to, const void *shared_row, B2CU_CALLER);
void load_matrices_x2(uint32_t *to, const void *shared_row, B2CU_CALLER);
void load_matrices_x4(uint32_t *to, const void *shared_row, B2CU_CALLER);
void load_matrices_x1_transposed(uint32_t *to, const void *shared_row, B2CU_CALLER);
void load_matrices_x2_transposed(uint32_t *to, const void *shared_row, B2CU_CALLER);
void load_matrices_x4_transposed(uint32_t *to, const void *shared_row, B2CU_CALLER);

void mma_f16(float *c, const uint32_t *a, const uint32_t *b, B2CU_CALLER);
void mma_bf16(float *c, const uint32_t *a, const uint32_t *b, B2CU_CALLER);
void mma_tf32(float *c, const uint32_t *a, const uint32_t *b, B2CU_CALLER);
void mma_s8(int *c, const uint32_t *a, const uint32_t *b, B2CU_CALLER);
void mma_e4m3_e4m3(float *c, const uint32_t *a, const uint32_t *b, B2CU_CALLER);
void mma_e4m3_e5m2(float *c, const uint32_t *a, const uint32_t *b, B2CU_CALLER);
void mma_e5m2_e4m3(float *c, const uint32_t *a, const uint32_t *b, B2CU_CALLER);
void mma_e5m2_e5m2(float *c, const uint32_t *a, const uint32_t *b, B2CU_CALLER);

void fence_block();
void fence_gpu();
void fence_system();

float fast_divide(float a, float b);
inline float divide_by_large(float a, float b)
{
    return fast_divide(a, b);
}
float fast_exp2(float x);
float fast_sqrt(float x);
float fast_rsqrt(float x);
float fast_tanh(float x);

void assert_failed(const char *message);

namespace b2cu_cpu
{
void load_global(void *to, const void *from, int bytes, int line);
void poll_global(void *to, const void *from, int bytes, int line); // a load that may be waiting for another program
void store_global(void *to, const void *from, int bytes, int line);
void check_vector_atomic(const void *address, int bytes, int line);
float add_float_atomically(float *address, float value, int line);
void wait_for_copies(int pending_groups);
uint64_t shuffle_bits(uint64_t bits, int lane, bool relative, int line);

template <typename T> static T shuffled(T value, int lane, bool relative, int line)
{
    static_assert(sizeof(T) <= 8, "a shuffle moves at most 8 bytes");
    uint64_t bits = 0;
    __builtin_memcpy(&bits, (const void *)&value, sizeof(T));
    bits = shuffle_bits(bits, lane, relative, line);
    __builtin_memcpy((void *)&value, &bits, sizeof(T));
    return value;
}

// Replaces the bytes at `address` with what `combine` makes of them and of the operand, and leaves them in `old`.
using Combine = void (*)(void *value, const void *operand);
void update_atomically(void *address, int bytes, Combine combine, const void *operand, void *old, int line);

template <typename T> static T atomic(T *address, Combine combine, const T *operand, int line)
{
    static_assert(sizeof(T) == 2 || sizeof(T) == 4 || sizeof(T) == 8, "atomics have 16, 32 or 64 bits");
    T old;
    update_atomically(address, sizeof(T), combine, operand, &old, line);
    return old;
}

// Floats are ordered by their bits: -0 is below +0, and a NaN lies beyond the infinity of its sign.
template <typename T> static bool is_below(T a, T b)
{
    if constexpr (T(0.5) == 0) {
        return a < b;
    } else {
        uint64_t a_bits = 0, b_bits = 0;
        __builtin_memcpy(&a_bits, &a, sizeof a);
        __builtin_memcpy(&b_bits, &b, sizeof b);
        return __builtin_signbit(a) || __builtin_signbit(b) ? a_bits > b_bits : a_bits < b_bits;
    }
}

template <typename T> static T sum(T a, T b)
{
    if constexpr (sizeof(T) > 2)
        if constexpr (T(0.5) == 0) {
            const uint64_t wrapped = (uint64_t)a + (uint64_t)b;
            return (T)wrapped;
        }
    return a + b;
}
} // namespace b2cu_cpu

#pragma GCC visibility pop

#define B2CU_ACCESS(name, model)                                                                                       \
    template <int BYTES> static void name(void *to, const void *from, B2CU_CALLER)                                     \
    {                                                                                                                  \
        static_assert(BYTES > 0 && 16 % BYTES == 0, "an access has 1, 2, 4, 8 or 16 bytes");                           \
        b2cu_cpu::model(to, from, BYTES, line);                                                                        \
    }
B2CU_ACCESS(load_ca, load_global)
B2CU_ACCESS(load_cg, poll_global)
B2CU_ACCESS(load_cs, load_global)
B2CU_ACCESS(load_cv, poll_global)
B2CU_ACCESS(load_volatile, poll_global)
B2CU_ACCESS(load_evict_first, load_global)
B2CU_ACCESS(load_evict_last, load_global)
B2CU_ACCESS(store_wb, store_global)
B2CU_ACCESS(store_cg, store_global)
B2CU_ACCESS(store_cs, store_global)
B2CU_ACCESS(store_wt, store_global)
B2CU_ACCESS(store_evict_first, store_global)
B2CU_ACCESS(store_evict_last, store_global)
#undef B2CU_ACCESS

// A CPU also traps on MIN / -1, which lanes that are masked off may well compute.
namespace b2cu_cpu
{
template <typename T> struct Divisor {
    T value;
    bool negates() const
    {
        return T(-1) < T(0) && value == T(-1);
    }
    friend T operator/(T a, Divisor b)
    {
        return b.negates() ? T(0 - (uint64_t)a) : T(a / b.value);
    }
    friend T operator%(T a, Divisor b)
    {
        return b.negates() ? T(0) : T(a % b.value);
    }
    friend T &operator/=(T &a, Divisor b)
    {
        return a = a / b;
    }
    friend T &operator%=(T &a, Divisor b)
    {
        return a = a % b;
    }
};
} // namespace b2cu_cpu

template <typename T> static b2cu_cpu::Divisor<T> nonzero(T divisor)
{
    return {divisor ? divisor : T(1)};
}

template <int PENDING> static void async_wait()
{
    static_assert(PENDING >= 0, "a count of groups");
    b2cu_cpu::wait_for_copies(PENDING);
}

template <typename T> static T shuffle(T value, int lane, B2CU_CALLER)
{
    return b2cu_cpu::shuffled(value, lane, false, line);
}

template <typename T> static T shuffle_xor(T value, int lane_mask, B2CU_CALLER)
{
    return b2cu_cpu::shuffled(value, lane_mask, true, line);
}

#define B2CU_ATOMIC(name, min_bytes, result)                                                                           \
    template <bool SYSTEM = false, typename T> static T name(T *address, T value, B2CU_CALLER)                         \
    {                                                                                                                  \
        static_assert(sizeof(T) >= (min_bytes), "the GPU has no such atomic");                                         \
        auto combine = [](void *target, const void *operand) {                                                         \
            T &a = *(T *)target, b = *(const T *)operand;                                                              \
            a = (result);                                                                                              \
        };                                                                                                             \
        return b2cu_cpu::atomic(address, combine, &value, line);                                                       \
    }
B2CU_ATOMIC(atomic_add, 2, b2cu_cpu::sum(a, b))
B2CU_ATOMIC(atomic_min, 4, b2cu_cpu::is_below(b, a) ? b : a)
B2CU_ATOMIC(atomic_max, 4, b2cu_cpu::is_below(a, b) ? b : a)
B2CU_ATOMIC(atomic_and, 4, (a & b))
B2CU_ATOMIC(atomic_or, 4, (a | b))
B2CU_ATOMIC(atomic_xor, 4, (a ^ b))
B2CU_ATOMIC(atomic_exchange, 4, b)
#undef B2CU_ATOMIC

template <bool SYSTEM = false> static float atomic_add(float *address, float value, B2CU_CALLER)
{
    return b2cu_cpu::add_float_atomically(address, value, line);
}

template <int N> static void atomic_add_vector(float *address, const float *values, B2CU_CALLER)
{
    static_assert(N == 2 || N == 4, "a vector has two or four floats");
    b2cu_cpu::check_vector_atomic(address, N * sizeof(float), line);
    for (int i = 0; i < N; i++)
        atomic_add(address + i, values[i], line);
}

struct __half2;
struct __nv_bfloat162;
template <int N, typename Pair, typename T> static void atomic_add_pairs(T *address, const T *values, B2CU_CALLER)
{
    b2cu_cpu::check_vector_atomic(address, (N == 8 ? 8 : 2) * sizeof(T), line);
    for (int i = 0; i < N; i++)
        atomic_add(address + i, values[i], line);
}

template <bool SYSTEM = false, typename T>
static T atomic_compare_and_swap(T *address, T expected, T value, B2CU_CALLER)
{
    const T operands[2] = {expected, value};
    auto combine = [](void *target, const void *pair) {
        if (__builtin_memcmp(target, pair, sizeof(T)) == 0)
            *(T *)target = ((const T *)pair)[1];
    };
    return b2cu_cpu::atomic(address, combine, operands, line);
}

template <typename Kernel> static cudaError_t allow_shared_memory(Kernel kernel, int bytes)
{
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
}

// Launches never overlap here, but a thread of one that might have fails unless it waits.
template <typename Kernel> static bool can_start_early(Kernel)
{
    return true;
}

// Programs that wait for each other get their turns in any launch.
template <typename Kernel, typename... Arguments>
static cudaError_t launch_together(cudaLaunchConfig_t config, Kernel kernel, const Arguments &...arguments)
{
    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

#define REGISTER_BOUNDS(threads, registers)
