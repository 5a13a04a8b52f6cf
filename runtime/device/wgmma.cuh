// wgmma.cuh: a warpgroup of four warps multiplies a 64xK tile by a KxN tile, while its threads go on computing.
// K is 32 bytes: 16 of fp16 or bf16, 8 of tf32, 32 of int8 or fp8.
//
// Tiles in shared memory have rows of R = 32, 64 or 128 bytes, swizzled as in tma.cuh, and start at a multiple of 8R.
//   K-major:  a row runs along K. Row i is for the i-th of M or N.
//   MN-major: a row runs along M or N. Row k is for the k-th of K; the next R bytes of M or N are a block further on.
#pragma once

// modelled helper: tile_descriptor
// Tells wgmma of a swizzled tile whose rows have 32, 64 or 128 bytes. Where M or N runs along the rows, it goes on
// next_block_bytes further. Adding bytes / 16 to a descriptor moves it.
HOPPER_HELPER uint64_t tile_descriptor(const void *shared, int row_bytes, int next_block_bytes)
{
    const uint64_t start = (shared_address(shared) & 0x3ffff) / 16, next_block = next_block_bytes / 16;
    const uint64_t next_8_rows = 8 * row_bytes / 16, swizzle = row_bytes == 128 ? 1 : row_bytes == 64 ? 2 : 3;
    return start | next_block << 16 | next_8_rows << 32 | swizzle << 62;
}

// modelled helper: wgmma_fence
// Goes between a thread's own use of registers and the multiplies that use them.
HOPPER_HELPER void wgmma_fence() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

// modelled helper: wgmma_commit
// Closes a group: the multiplies started since the last commit.
HOPPER_HELPER void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

// modelled helper: wgmma_wait
// Waits until at most the newest PENDING groups are in flight. Until then, their operands must be left alone.
template <int PENDING> HOPPER_HELPER void wgmma_wait()
{
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
}

// modelled helper: pin_registers
// Keeps the compiler from moving uses of the array across this point, and so into a multiply. It costs no instruction.
template <typename T, int N> HOPPER_HELPER void pin_registers(T (&array)[N])
{
#pragma unroll
    for (int i = 0; i < N; i++)
        if constexpr (T(0.5) > 0)
            asm volatile("" : "+f"(array[i])::"memory");
        else
            asm volatile("" : "+r"(array[i])::"memory");
}

// modelled helper: WGMMA_DEFINE WGMMA_4 WGMMA_16 WGMMA_64
// Defines name(acc, a, b, accumulate), with which a warpgroup starts acc = A[64xK] * B[KxN] (+ acc, if accumulate).
// B is a tile descriptor. A is one too, or each warp's 16 rows in four registers, as for mma. A transposed tile has M
// or N along its rows. Lane l of warp w has row 16*w + l/4 + 8*h, column 8*j + 2*(l%4) + i in acc[4*j + 2*h + i].
#define WGMMA_DEFINE(name, Sum, bind, K, types, options, N, sums, slots, x0, x1, x2, x3, x4, x5, x6)                   \
    template <bool TRANSPOSE_A, bool TRANSPOSE_B>                                                                      \
    HOPPER_HELPER void name(Sum *acc, uint64_t a, uint64_t b, bool accumulate)                                         \
    {                                                                                                                  \
        static_assert(K == 16 || !(TRANSPOSE_A || TRANSPOSE_B), "only 16-bit tiles can be transposed");                \
        asm volatile("{ .reg .pred add; setp.ne.b32 add, " x2 ", 0; wgmma.mma_async.sync.aligned.m64n" #N "k" #K types \
                     " {" slots "}, " x0 ", " x1 ", add" options(x3 ", " x4) "; }"                                     \
                     : sums(bind)                                                                                      \
                     : "l"(a), "l"(b), "r"((int)accumulate), "n"((int)TRANSPOSE_A), "n"((int)TRANSPOSE_B));            \
    }                                                                                                                  \
    template <bool TRANSPOSE_A, bool TRANSPOSE_B>                                                                      \
    HOPPER_HELPER void name(Sum *acc, const uint32_t *a, uint64_t b, bool accumulate)                                  \
    {                                                                                                                  \
        static_assert(!TRANSPOSE_A && (K == 16 || !TRANSPOSE_B), "only 16-bit tiles can be transposed");               \
        asm volatile("{ .reg .pred add; setp.ne.b32 add, " x5 ", 0; wgmma.mma_async.sync.aligned.m64n" #N "k" #K types \
                     " {" slots "}, {" x0 ", " x1 ", " x2 ", " x3 "}, " x4 ", add" options(x6) "; }"                   \
                     : sums(bind)                                                                                      \
                     : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "r"((int)accumulate),                       \
                       "n"((int)TRANSPOSE_B));                                                                         \
    }
#define WGMMA_4(bind, i) bind(acc[i]), bind(acc[i + 1]), bind(acc[i + 2]), bind(acc[i + 3])
#define WGMMA_16(bind, i) WGMMA_4(bind, i), WGMMA_4(bind, i + 4), WGMMA_4(bind, i + 8), WGMMA_4(bind, i + 12)
#define WGMMA_64(bind, i) WGMMA_16(bind, i), WGMMA_16(bind, i + 16), WGMMA_16(bind, i + 32), WGMMA_16(bind, i + 48)

// modelled helper: WGMMA_TRANSPOSABLE
// The last operands for 16-bit types: the signs of A and B, and which tiles are transposed.
#define WGMMA_TRANSPOSABLE(transposes) ", 1, 1, " transposes

// modelled helper: WGMMA_FLOAT
// The last operands for tf32 and fp8: the signs of A and B.
#define WGMMA_FLOAT(transposes) ", 1, 1"

// modelled helper: WGMMA_INTEGER
// For integers the instruction has no further operands.
#define WGMMA_INTEGER(transposes) ""

// modelled helper: WGMMA_N8 WGMMA_SUMS_N8
// For N = 8 a thread has 4 sums, which are the first operands. The others are numbered after them.
#define WGMMA_SUMS_N8(bind) WGMMA_4(bind, 0)
#define WGMMA_N8(...)                                                                                                  \
    WGMMA_DEFINE(__VA_ARGS__, 8, WGMMA_SUMS_N8, "%0, %1, %2, %3", "%4", "%5", "%6", "%7", "%8", "%9", "%10")

// modelled helper: WGMMA_N16 WGMMA_SUMS_N16
// For N = 16 a thread has 8 sums, which are the first operands. The others are numbered after them.
#define WGMMA_SUMS_N16(bind) WGMMA_4(bind, 0), WGMMA_4(bind, 4)
#define WGMMA_N16(...)                                                                                                 \
    WGMMA_DEFINE(__VA_ARGS__, 16, WGMMA_SUMS_N16, "%0, %1, %2, %3, %4, %5, %6, %7", "%8", "%9", "%10", "%11", "%12",   \
                 "%13", "%14")

// modelled helper: WGMMA_N32 WGMMA_SUMS_N32
// For N = 32 a thread has 16 sums, which are the first operands. The others are numbered after them.
#define WGMMA_SUMS_N32(bind) WGMMA_16(bind, 0)
#define WGMMA_N32(...)                                                                                                 \
    WGMMA_DEFINE(__VA_ARGS__, 32, WGMMA_SUMS_N32,                                                                      \
                 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15", "%16", "%17", "%18", "%19",   \
                 "%20", "%21", "%22")

// modelled helper: WGMMA_N64 WGMMA_SUMS_N64
// For N = 64 a thread has 32 sums, which are the first operands. The others are numbered after them.
#define WGMMA_SUMS_N64(bind) WGMMA_16(bind, 0), WGMMA_16(bind, 16)
#define WGMMA_N64(...)                                                                                                 \
    WGMMA_DEFINE(__VA_ARGS__, 64, WGMMA_SUMS_N64,                                                                      \
                 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, "     \
                 "%21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31",                                              \
                 "%32", "%33", "%34", "%35", "%36", "%37", "%38")

// modelled helper: WGMMA_N128 WGMMA_SUMS_N128
// For N = 128 a thread has 64 sums, which are the first operands. The others are numbered after them.
#define WGMMA_SUMS_N128(bind) WGMMA_64(bind, 0)
#define WGMMA_N128(...)                                                                                                \
    WGMMA_DEFINE(__VA_ARGS__, 128, WGMMA_SUMS_N128,                                                                    \
                 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, "     \
                 "%21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39, "     \
                 "%40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, "     \
                 "%59, %60, %61, %62, %63",                                                                            \
                 "%64", "%65", "%66", "%67", "%68", "%69", "%70")

// modelled helper: WGMMA_N256 WGMMA_SUMS_N256
// For N = 256 a thread has 128 sums, which are the first operands. The others are numbered after them.
#define WGMMA_SUMS_N256(bind) WGMMA_64(bind, 0), WGMMA_64(bind, 64)
#define WGMMA_N256(...)                                                                                                \
    WGMMA_DEFINE(__VA_ARGS__, 256, WGMMA_SUMS_N256,                                                                    \
                 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, "     \
                 "%21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39, "     \
                 "%40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, "     \
                 "%59, %60, %61, %62, %63, %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, "     \
                 "%78, %79, %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, "     \
                 "%97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, %112, "       \
                 "%113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127",           \
                 "%128", "%129", "%130", "%131", "%132", "%133", "%134")

// modelled helper: wgmma_f16_n8
WGMMA_N8(wgmma_f16_n8, float, "+f", 16, ".f32.f16.f16", WGMMA_TRANSPOSABLE)

// modelled helper: wgmma_f16_n16
WGMMA_N16(wgmma_f16_n16, float, "+f", 16, ".f32.f16.f16", WGMMA_TRANSPOSABLE)

// modelled helper: wgmma_f16_n32
WGMMA_N32(wgmma_f16_n32, float, "+f", 16, ".f32.f16.f16", WGMMA_TRANSPOSABLE)

// modelled helper: wgmma_f16_n64
WGMMA_N64(wgmma_f16_n64, float, "+f", 16, ".f32.f16.f16", WGMMA_TRANSPOSABLE)

// modelled helper: wgmma_f16_n128
WGMMA_N128(wgmma_f16_n128, float, "+f", 16, ".f32.f16.f16", WGMMA_TRANSPOSABLE)

// modelled helper: wgmma_f16_n256
WGMMA_N256(wgmma_f16_n256, float, "+f", 16, ".f32.f16.f16", WGMMA_TRANSPOSABLE)

// modelled helper: wgmma_bf16_n8
WGMMA_N8(wgmma_bf16_n8, float, "+f", 16, ".f32.bf16.bf16", WGMMA_TRANSPOSABLE)

// modelled helper: wgmma_bf16_n16
WGMMA_N16(wgmma_bf16_n16, float, "+f", 16, ".f32.bf16.bf16", WGMMA_TRANSPOSABLE)

// modelled helper: wgmma_bf16_n32
WGMMA_N32(wgmma_bf16_n32, float, "+f", 16, ".f32.bf16.bf16", WGMMA_TRANSPOSABLE)

// modelled helper: wgmma_bf16_n64
WGMMA_N64(wgmma_bf16_n64, float, "+f", 16, ".f32.bf16.bf16", WGMMA_TRANSPOSABLE)

// modelled helper: wgmma_bf16_n128
WGMMA_N128(wgmma_bf16_n128, float, "+f", 16, ".f32.bf16.bf16", WGMMA_TRANSPOSABLE)

// modelled helper: wgmma_bf16_n256
WGMMA_N256(wgmma_bf16_n256, float, "+f", 16, ".f32.bf16.bf16", WGMMA_TRANSPOSABLE)

// modelled helper: wgmma_tf32_n8
WGMMA_N8(wgmma_tf32_n8, float, "+f", 8, ".f32.tf32.tf32", WGMMA_FLOAT)

// modelled helper: wgmma_tf32_n16
WGMMA_N16(wgmma_tf32_n16, float, "+f", 8, ".f32.tf32.tf32", WGMMA_FLOAT)

// modelled helper: wgmma_tf32_n32
WGMMA_N32(wgmma_tf32_n32, float, "+f", 8, ".f32.tf32.tf32", WGMMA_FLOAT)

// modelled helper: wgmma_tf32_n64
WGMMA_N64(wgmma_tf32_n64, float, "+f", 8, ".f32.tf32.tf32", WGMMA_FLOAT)

// modelled helper: wgmma_tf32_n128
WGMMA_N128(wgmma_tf32_n128, float, "+f", 8, ".f32.tf32.tf32", WGMMA_FLOAT)

// modelled helper: wgmma_tf32_n256
WGMMA_N256(wgmma_tf32_n256, float, "+f", 8, ".f32.tf32.tf32", WGMMA_FLOAT)

// modelled helper: wgmma_s8_n8
WGMMA_N8(wgmma_s8_n8, int, "+r", 32, ".s32.s8.s8.satfinite", WGMMA_INTEGER)

// modelled helper: wgmma_s8_n16
WGMMA_N16(wgmma_s8_n16, int, "+r", 32, ".s32.s8.s8.satfinite", WGMMA_INTEGER)

// modelled helper: wgmma_s8_n32
WGMMA_N32(wgmma_s8_n32, int, "+r", 32, ".s32.s8.s8.satfinite", WGMMA_INTEGER)

// modelled helper: wgmma_s8_n64
WGMMA_N64(wgmma_s8_n64, int, "+r", 32, ".s32.s8.s8.satfinite", WGMMA_INTEGER)

// modelled helper: wgmma_s8_n128
WGMMA_N128(wgmma_s8_n128, int, "+r", 32, ".s32.s8.s8.satfinite", WGMMA_INTEGER)

// modelled helper: wgmma_s8_n256
WGMMA_N256(wgmma_s8_n256, int, "+r", 32, ".s32.s8.s8.satfinite", WGMMA_INTEGER)

// modelled helper: wgmma_e4m3_e4m3_n8
WGMMA_N8(wgmma_e4m3_e4m3_n8, float, "+f", 32, ".f32.e4m3.e4m3", WGMMA_FLOAT)

// modelled helper: wgmma_e4m3_e4m3_n16
WGMMA_N16(wgmma_e4m3_e4m3_n16, float, "+f", 32, ".f32.e4m3.e4m3", WGMMA_FLOAT)

// modelled helper: wgmma_e4m3_e4m3_n32
WGMMA_N32(wgmma_e4m3_e4m3_n32, float, "+f", 32, ".f32.e4m3.e4m3", WGMMA_FLOAT)

// modelled helper: wgmma_e4m3_e4m3_n64
WGMMA_N64(wgmma_e4m3_e4m3_n64, float, "+f", 32, ".f32.e4m3.e4m3", WGMMA_FLOAT)

// modelled helper: wgmma_e4m3_e4m3_n128
WGMMA_N128(wgmma_e4m3_e4m3_n128, float, "+f", 32, ".f32.e4m3.e4m3", WGMMA_FLOAT)

// modelled helper: wgmma_e4m3_e4m3_n256
WGMMA_N256(wgmma_e4m3_e4m3_n256, float, "+f", 32, ".f32.e4m3.e4m3", WGMMA_FLOAT)

// modelled helper: wgmma_e4m3_e5m2_n8
WGMMA_N8(wgmma_e4m3_e5m2_n8, float, "+f", 32, ".f32.e4m3.e5m2", WGMMA_FLOAT)

// modelled helper: wgmma_e4m3_e5m2_n16
WGMMA_N16(wgmma_e4m3_e5m2_n16, float, "+f", 32, ".f32.e4m3.e5m2", WGMMA_FLOAT)

// modelled helper: wgmma_e4m3_e5m2_n32
WGMMA_N32(wgmma_e4m3_e5m2_n32, float, "+f", 32, ".f32.e4m3.e5m2", WGMMA_FLOAT)

// modelled helper: wgmma_e4m3_e5m2_n64
WGMMA_N64(wgmma_e4m3_e5m2_n64, float, "+f", 32, ".f32.e4m3.e5m2", WGMMA_FLOAT)

// modelled helper: wgmma_e4m3_e5m2_n128
WGMMA_N128(wgmma_e4m3_e5m2_n128, float, "+f", 32, ".f32.e4m3.e5m2", WGMMA_FLOAT)

// modelled helper: wgmma_e4m3_e5m2_n256
WGMMA_N256(wgmma_e4m3_e5m2_n256, float, "+f", 32, ".f32.e4m3.e5m2", WGMMA_FLOAT)

// modelled helper: wgmma_e5m2_e4m3_n8
WGMMA_N8(wgmma_e5m2_e4m3_n8, float, "+f", 32, ".f32.e5m2.e4m3", WGMMA_FLOAT)

// modelled helper: wgmma_e5m2_e4m3_n16
WGMMA_N16(wgmma_e5m2_e4m3_n16, float, "+f", 32, ".f32.e5m2.e4m3", WGMMA_FLOAT)

// modelled helper: wgmma_e5m2_e4m3_n32
WGMMA_N32(wgmma_e5m2_e4m3_n32, float, "+f", 32, ".f32.e5m2.e4m3", WGMMA_FLOAT)

// modelled helper: wgmma_e5m2_e4m3_n64
WGMMA_N64(wgmma_e5m2_e4m3_n64, float, "+f", 32, ".f32.e5m2.e4m3", WGMMA_FLOAT)

// modelled helper: wgmma_e5m2_e4m3_n128
WGMMA_N128(wgmma_e5m2_e4m3_n128, float, "+f", 32, ".f32.e5m2.e4m3", WGMMA_FLOAT)

// modelled helper: wgmma_e5m2_e4m3_n256
WGMMA_N256(wgmma_e5m2_e4m3_n256, float, "+f", 32, ".f32.e5m2.e4m3", WGMMA_FLOAT)

// modelled helper: wgmma_e5m2_e5m2_n8
WGMMA_N8(wgmma_e5m2_e5m2_n8, float, "+f", 32, ".f32.e5m2.e5m2", WGMMA_FLOAT)

// modelled helper: wgmma_e5m2_e5m2_n16
WGMMA_N16(wgmma_e5m2_e5m2_n16, float, "+f", 32, ".f32.e5m2.e5m2", WGMMA_FLOAT)

// modelled helper: wgmma_e5m2_e5m2_n32
WGMMA_N32(wgmma_e5m2_e5m2_n32, float, "+f", 32, ".f32.e5m2.e5m2", WGMMA_FLOAT)

// modelled helper: wgmma_e5m2_e5m2_n64
WGMMA_N64(wgmma_e5m2_e5m2_n64, float, "+f", 32, ".f32.e5m2.e5m2", WGMMA_FLOAT)

// modelled helper: wgmma_e5m2_e5m2_n128
WGMMA_N128(wgmma_e5m2_e5m2_n128, float, "+f", 32, ".f32.e5m2.e5m2", WGMMA_FLOAT)

// modelled helper: wgmma_e5m2_e5m2_n256
WGMMA_N256(wgmma_e5m2_e5m2_n256, float, "+f", 32, ".f32.e5m2.e5m2", WGMMA_FLOAT)
