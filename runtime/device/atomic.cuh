// atomic.cuh: relaxed atomics that return the old value, and the fences that give them acquire and release order.
// They are atomic among all threads of the GPU, or with SYSTEM among the host and other GPUs too.
#pragma once

#include "arithmetic.cuh"

// modelled helper: AtomicWord
// CUDA declares its integer atomics for these types, and int64_t need not be one of them.
template <int BYTES> struct AtomicWord {
    using Signed = int;
    using Unsigned = unsigned;
};
template <> struct AtomicWord<8> {
    using Signed = long long;
    using Unsigned = unsigned long long;
};

// modelled helper: atomic_add
// Adds in one indivisible step and returns the old value. It orders no other access; fences do that.
template <bool SYSTEM = false, typename T> static __device__ __forceinline__ T atomic_add(T *address, T value)
{
    if constexpr (sizeof(T) == 2 && SYSTEM) { // CUDA has no function for this: retry until no one interferes
        uint16_t seen = *(volatile uint16_t *)address, expected;
        do {
            expected = seen;
            const T sum = *(const T *)&expected + value;
            asm volatile("atom.sys.cas.b16 %0, [%1], %2, %3;"
                         : "=h"(seen)
                         : "l"((uint64_t)address), "h"(expected), "h"(*(const uint16_t *)&sum)
                         : "memory");
        } while (seen != expected);
        return *(const T *)&seen;
    } else if constexpr (sizeof(T) == 2) {
        return atomicAdd(address, value);
    } else if constexpr (sizeof(T) == 8 && T(0.5) == 0) { // 64-bit integers
        unsigned long long *word = (unsigned long long *)address;
        return SYSTEM ? atomicAdd_system(word, value) : atomicAdd(word, value);
    } else {
        return SYSTEM ? atomicAdd_system(address, value) : atomicAdd(address, value);
    }
}

// modelled helper: atomic_add_vector
// Adds two or four consecutive floats, each atomically. From sm_90 on that is one instruction.
template <int N> static __device__ __forceinline__ void atomic_add_vector(float *address, const float *values)
{
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12010
    if constexpr (N == 4)
        atomicAdd((float4 *)address, make_float4(values[0], values[1], values[2], values[3]));
    else
        atomicAdd((float2 *)address, make_float2(values[0], values[1]));
#else
    for (int i = 0; i < N; i++)
        atomic_add(address + i, values[i]);
#endif
}

// modelled helper: atomic_add_pairs
// Adds N consecutive 16-bit floats, each atomically: two with each instruction, or from sm_90 on, eight.
template <typename T> constexpr bool IS_FP16 = false;
template <> [[maybe_unused]] constexpr bool IS_FP16<struct __half> = true;
template <int N, typename Pair, typename T>
static __device__ __forceinline__ void atomic_add_pairs(T *address, const T *values)
{
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12010
    if constexpr (N == 8) {
        uint4 w = *(const uint4 *)values;
        if constexpr (IS_FP16<T>)
            asm volatile("atom.global.add.noftz.v4.f16x2 {%0, %1, %2, %3}, [%4], {%0, %1, %2, %3};"
                         : "+r"(w.x), "+r"(w.y), "+r"(w.z), "+r"(w.w)
                         : "l"((uint64_t)address)
                         : "memory");
        else
            asm volatile("atom.global.add.noftz.v4.bf16x2 {%0, %1, %2, %3}, [%4], {%0, %1, %2, %3};"
                         : "+r"(w.x), "+r"(w.y), "+r"(w.z), "+r"(w.w)
                         : "l"((uint64_t)address)
                         : "memory");
    } else
#endif
        for (int i = 0; i < N / 2; i++)
            atomicAdd((Pair *)address + i, ((const Pair *)values)[i]);
}

// modelled helper: atomic_min
// Keeps the smaller value and returns the old one. Floats go through their bits, which order as signed integers do
// when the sign is clear, and in reverse as unsigned integers when it is set.
template <bool SYSTEM = false, typename T> static __device__ __forceinline__ T atomic_min(T *address, T value)
{
    using Signed = typename AtomicWord<sizeof(T)>::Signed;
    using Unsigned = typename AtomicWord<sizeof(T)>::Unsigned;
    const Signed bits = bit_cast<Signed>(value);
    Signed *as_signed = (Signed *)address;
    Unsigned *as_unsigned = (Unsigned *)address;
    if constexpr (T(-1) > 0)
        return SYSTEM ? atomicMin_system(as_unsigned, bits) : atomicMin(as_unsigned, bits);
    else if (T(0.5) != 0 && bits < 0)
        return bit_cast<T>(SYSTEM ? atomicMax_system(as_unsigned, bits) : atomicMax(as_unsigned, bits));
    else
        return bit_cast<T>(SYSTEM ? atomicMin_system(as_signed, bits) : atomicMin(as_signed, bits));
}

// modelled helper: atomic_max
// Keeps the larger value and returns the old one. Floats go through their bits, which order as signed integers do
// when the sign is clear, and in reverse as unsigned integers when it is set.
template <bool SYSTEM = false, typename T> static __device__ __forceinline__ T atomic_max(T *address, T value)
{
    using Signed = typename AtomicWord<sizeof(T)>::Signed;
    using Unsigned = typename AtomicWord<sizeof(T)>::Unsigned;
    const Signed bits = bit_cast<Signed>(value);
    Signed *as_signed = (Signed *)address;
    Unsigned *as_unsigned = (Unsigned *)address;
    if constexpr (T(-1) > 0)
        return SYSTEM ? atomicMax_system(as_unsigned, bits) : atomicMax(as_unsigned, bits);
    else if (T(0.5) != 0 && bits < 0)
        return bit_cast<T>(SYSTEM ? atomicMin_system(as_unsigned, bits) : atomicMin(as_unsigned, bits));
    else
        return bit_cast<T>(SYSTEM ? atomicMax_system(as_signed, bits) : atomicMax(as_signed, bits));
}

// modelled helper: atomic_and
// Does *address &= value in one indivisible step and returns the old value.
template <bool SYSTEM = false, typename T> static __device__ __forceinline__ T atomic_and(T *address, T value)
{
    using Word = typename AtomicWord<sizeof(T)>::Unsigned;
    const Word bits = bit_cast<Word>(value);
    return bit_cast<T>(SYSTEM ? atomicAnd_system((Word *)address, bits) : atomicAnd((Word *)address, bits));
}

// modelled helper: atomic_or
// Does *address |= value in one indivisible step and returns the old value.
template <bool SYSTEM = false, typename T> static __device__ __forceinline__ T atomic_or(T *address, T value)
{
    using Word = typename AtomicWord<sizeof(T)>::Unsigned;
    const Word bits = bit_cast<Word>(value);
    return bit_cast<T>(SYSTEM ? atomicOr_system((Word *)address, bits) : atomicOr((Word *)address, bits));
}

// modelled helper: atomic_xor
// Does *address ^= value in one indivisible step and returns the old value.
template <bool SYSTEM = false, typename T> static __device__ __forceinline__ T atomic_xor(T *address, T value)
{
    using Word = typename AtomicWord<sizeof(T)>::Unsigned;
    const Word bits = bit_cast<Word>(value);
    return bit_cast<T>(SYSTEM ? atomicXor_system((Word *)address, bits) : atomicXor((Word *)address, bits));
}

// modelled helper: atomic_exchange
// Stores the value in one indivisible step and returns the old value.
template <bool SYSTEM = false, typename T> static __device__ __forceinline__ T atomic_exchange(T *address, T value)
{
    using Word = typename AtomicWord<sizeof(T)>::Unsigned;
    const Word bits = bit_cast<Word>(value);
    return bit_cast<T>(SYSTEM ? atomicExch_system((Word *)address, bits) : atomicExch((Word *)address, bits));
}

// modelled helper: atomic_compare_and_swap
// Stores the value only if the address holds the bits of `expected`. Returns what it held, either way.
template <bool SYSTEM = false, typename T>
static __device__ __forceinline__ T atomic_compare_and_swap(T *address, T expected, T value)
{
    if constexpr (sizeof(T) == 2) {
        uint16_t old = bit_cast<uint16_t>(expected), bits = bit_cast<uint16_t>(value);
        if (SYSTEM)
            asm volatile("atom.sys.cas.b16 %0, [%1], %0, %2;"
                         : "+h"(old)
                         : "l"((uint64_t)address), "h"(bits)
                         : "memory");
        else
            old = atomicCAS((uint16_t *)address, old, bits);
        return bit_cast<T>(old);
    } else {
        using Word = typename AtomicWord<sizeof(T)>::Unsigned;
        const Word old = bit_cast<Word>(expected), bits = bit_cast<Word>(value);
        return bit_cast<T>(SYSTEM ? atomicCAS_system((Word *)address, old, bits)
                                  : atomicCAS((Word *)address, old, bits));
    }
}

// modelled helper: fence_block
// Orders this thread's accesses as its block sees them. Before an atomic it releases; after one it acquires.
static __device__ __forceinline__ void fence_block() { asm volatile("fence.acq_rel.cta;" ::: "memory"); }

// modelled helper: fence_gpu
// Orders this thread's accesses as the whole GPU sees them. Before an atomic it releases; after one it acquires.
[[maybe_unused]] static __device__ __forceinline__ void fence_gpu() { asm volatile("fence.acq_rel.gpu;" ::: "memory"); }

// helper: acquire_gpu
// The acquiring half of fence_gpu. It need not wait for this thread's earlier stores.
static __device__ __forceinline__ void acquire_gpu()
{
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12080
    asm volatile("fence.acquire.gpu;" ::: "memory");
#else
    fence_gpu();
#endif
}

// modelled helper: fence_system
// Orders this thread's accesses as the host and all GPUs see them. Before an atomic it releases; after one it acquires.
static __device__ __forceinline__ void fence_system() { asm volatile("fence.acq_rel.sys;" ::: "memory"); }
