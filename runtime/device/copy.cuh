// copy.cuh: vector moves between registers, shared memory and global memory.
//
// The translator copies a chunk of these headers, from one marker line to the next, into every generated file that
// mentions one of the marker's names. runtime/cpu has a model of each "modelled" chunk; see docs/cpu-runtime.md.
//
// Addresses go into assembly as integers. If two statements of assembly take one pointer, nvcc 13.0 can lose its value.
#pragma once

// modelled helper: copy16
// Moves 16 bytes with one instruction. Both addresses are multiples of 16.
static __device__ __forceinline__ void copy16(void *to, const void *from) { *(uint4 *)to = *(const uint4 *)from; }

// modelled helper: copy8
// Moves 8 bytes with one instruction. Both addresses are multiples of 8.
static __device__ __forceinline__ void copy8(void *to, const void *from) { *(uint2 *)to = *(const uint2 *)from; }

// modelled helper: copy4
// Moves 4 bytes with one instruction. Both addresses are multiples of 4.
static __device__ __forceinline__ void copy4(void *to, const void *from) { *(uint32_t *)to = *(const uint32_t *)from; }

// modelled helper: copy2
// Moves 2 bytes with one instruction. Both addresses are even.
static __device__ __forceinline__ void copy2(void *to, const void *from) { *(uint16_t *)to = *(const uint16_t *)from; }

// helper: is_aligned
// A vector access needs an address that is a multiple of its size, which is a power of two.
static __device__ __forceinline__ bool is_aligned(const void *address, int bytes)
{
    return ((uintptr_t)address & (bytes - 1)) == 0;
}

// helper: load_or
// `mask ? *from : other`, for global memory. nvcc would make a branch of that, and wait for each load before the next.
template <typename T, typename Other>
static __device__ __forceinline__ T load_or(const T *from, bool mask, Other otherwise)
{
    T other = otherwise;
#ifdef __CUDA_ARCH__
#define LOAD_OR(Word, type, letter)                                                                                    \
    Word word = 0;                                                                                                     \
    memcpy(&word, &other, sizeof(T));                                                                                  \
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.global." type " %0, [%1]; }"                             \
                 : "+" letter(word)                                                                                    \
                 : "l"((uint64_t)from), "r"((int)mask)                                                                 \
                 : "memory");                                                                                          \
    memcpy((void *)&other, &word, sizeof(T))
    if constexpr (sizeof(T) == 1) {
        LOAD_OR(uint16_t, "u8", "h");
    } else if constexpr (sizeof(T) == 2) {
        LOAD_OR(uint16_t, "u16", "h");
    } else if constexpr (sizeof(T) == 4) {
        LOAD_OR(uint32_t, "u32", "r");
    } else {
        LOAD_OR(uint64_t, "u64", "l");
    }
#undef LOAD_OR
    return other;
#else
    return mask ? *from : other;
#endif
}

// modelled helper: load_vector_or
// Loads N elements with one instruction, or sets them to `other` if the mask fails. It has no branch, at whose end nvcc
// would wait for them. Both addresses are multiples of the vector's size.
template <int N, typename T, typename Other>
static __device__ __forceinline__ void load_vector_or(T *to, const T *from, bool mask, Other other)
{
#define LOAD_IF(text, ...)                                                                                             \
    asm volatile("{ .reg .pred p; setp.ne.u32 p, " text "; }"                                                          \
                 : __VA_ARGS__                                                                                         \
                 : "r"((int)mask), "l"((uint64_t)from)                                                                 \
                 : "memory")
    for (int i = 0; i < N; i++)
        to[i] = other;
    uint32_t w[4] = {};
    memcpy(w, to, N * sizeof(T));
    if constexpr (N * sizeof(T) == 16)
        LOAD_IF("%4, 0; @p ld.global.v4.u32 {%0, %1, %2, %3}, [%5]", "+r"(w[0]), "+r"(w[1]), "+r"(w[2]), "+r"(w[3]));
    else if constexpr (N * sizeof(T) == 8)
        LOAD_IF("%2, 0; @p ld.global.v2.u32 {%0, %1}, [%3]", "+r"(w[0]), "+r"(w[1]));
    else if constexpr (N * sizeof(T) == 4)
        LOAD_IF("%1, 0; @p ld.global.u32 %0, [%2]", "+r"(w[0]));
    else
        LOAD_IF("%1, 0; @p ld.global.u16 %0, [%2]", "+r"(w[0]));
    memcpy((void *)to, w, N * sizeof(T));
#undef LOAD_IF
}

// helper: load16_with_neighbours
// copy16 from global memory, which also has the L2 cache fetch the 256 bytes round it.
static __device__ __forceinline__ void load16_with_neighbours(void *to, const void *from)
{
#if __CUDA_ARCH__ >= 800
    uint4 &w = *(uint4 *)to;
    asm volatile("ld.global.L2::256B.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(w.x), "=r"(w.y), "=r"(w.z), "=r"(w.w)
                 : "l"((uint64_t)from)
                 : "memory");
#else
    copy16(to, from);
#endif
}

// helper: load16_with_neighbours_or
// load_vector_or for 16 bytes, which also has the L2 cache fetch the 256 bytes round them.
template <typename T, typename Other>
static __device__ __forceinline__ void load16_with_neighbours_or(T *to, const T *from, bool mask, Other other)
{
#if __CUDA_ARCH__ >= 800
    for (unsigned i = 0; i < 16 / sizeof(T); i++)
        to[i] = other;
    uint4 w;
    memcpy(&w, to, 16);
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %4, 0; @p ld.global.L2::256B.v4.u32 {%0, %1, %2, %3}, [%5]; }"
                 : "+r"(w.x), "+r"(w.y), "+r"(w.z), "+r"(w.w)
                 : "r"((int)mask), "l"((uint64_t)from)
                 : "memory");
    memcpy((void *)to, &w, 16);
#else
    load_vector_or<16 / sizeof(T)>(to, from, mask, other);
#endif
}

// modelled helper: store16
// Stores 16 bytes to global memory with one instruction, where nvcc at times splits a plain copy into four.
[[maybe_unused]] static __device__ __forceinline__ void store16(void *to, const void *from)
{
    const uint4 w = *(const uint4 *)from;
    asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"((uint64_t)to), "r"(w.x), "r"(w.y), "r"(w.z), "r"(w.w)
                 : "memory");
}

// helper: store16_past_l1
// copy16 to global memory, which leaves the L1 cache to the loads that are in flight.
static __device__ __forceinline__ void store16_past_l1(void *to, const void *from)
{
#if __CUDA_ARCH__ >= 800
    const uint4 w = *(const uint4 *)from;
    asm volatile("st.global.L1::no_allocate.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"((uint64_t)to), "r"(w.x), "r"(w.y),
                 "r"(w.z), "r"(w.w)
                 : "memory");
#else
    copy16(to, from);
#endif
}

// helper: swizzle_at
// Where element [row][column] lies in a tile. A row has WIDTH elements, and VECTOR of them make 16 bytes. The xor gives
// neighbouring rows different orders of their vectors, so the rows of one column lie in different banks.
template <int WIDTH, int VECTOR> static __device__ __forceinline__ int swizzle_at(unsigned row, unsigned column)
{
    const int ORDERS = WIDTH / VECTOR < 8 ? WIDTH / VECTOR : 8; // the banks hold 8 vectors side by side
    return (row * WIDTH + column) ^ (row / (8 / ORDERS) % ORDERS * VECTOR);
}

// helper: swizzle_from
// The place of element [row + down][column + right], where neither sum carries a bit. nvcc then works out the thread's
// own part once, and most of the step becomes a constant in the instruction.
template <int WIDTH, int VECTOR>
static __device__ __forceinline__ int swizzle_from(int row, int column, int down, int right)
{
    const int MIXED = (WIDTH < 8 * VECTOR ? WIDTH : 8 * VECTOR) - VECTOR; // the bits that the xor changes
    const int mixed = swizzle_at<WIDTH, VECTOR>(down, right) & MIXED;
    return (swizzle_at<WIDTH, VECTOR>(row, column) ^ mixed) + down * WIDTH + (right & ~MIXED);
}

// helper: whole_address
// The same address in global memory. nvcc can no longer take it apart, and add its terms again for each step from it.
template <typename T> static __device__ __forceinline__ T *whole_address(T *address)
{
    const char *bytes = (const char *)address;
#ifdef __CUDA_ARCH__
    asm("" : "+l"(bytes));
    __builtin_assume(__isGlobal(bytes));
#endif
    return (T *)bytes;
}
