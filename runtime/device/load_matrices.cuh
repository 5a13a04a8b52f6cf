// load_matrices.cuh: ldmatrix, which reads 8x8 matrices of 16-bit elements from shared memory as mma wants them.
#pragma once

// modelled helper: load_matrices_x1
// The warp loads an 8x8 matrix of 16-bit elements. Lane r < 8 gives the address of row r.
// Lane l receives row l/4, columns 2*(l%4) and the next.
static __device__ __forceinline__ void load_matrices_x1(uint32_t *to, const void *shared_row)
{
    const uint32_t row = (uint32_t)__cvta_generic_to_shared(shared_row);
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(to[0]) : "r"(row) : "memory");
}

// modelled helper: load_matrices_x2
// The warp loads two 8x8 matrices of 16-bit elements. Lane 8*m + r gives the address of row r of matrix m.
// Lane l receives in to[m] that matrix's row l/4, columns 2*(l%4) and the next.
static __device__ __forceinline__ void load_matrices_x2(uint32_t *to, const void *shared_row)
{
    const uint32_t row = (uint32_t)__cvta_generic_to_shared(shared_row);
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];"
                 : "=r"(to[0]), "=r"(to[1])
                 : "r"(row)
                 : "memory");
}

// modelled helper: load_matrices_x4
// The warp loads four 8x8 matrices of 16-bit elements. Lane 8*m + r gives the address of row r of matrix m.
// Lane l receives in to[m] that matrix's row l/4, columns 2*(l%4) and the next.
static __device__ __forceinline__ void load_matrices_x4(uint32_t *to, const void *shared_row)
{
    const uint32_t row = (uint32_t)__cvta_generic_to_shared(shared_row);
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(row)
                 : "memory");
}

// modelled helper: load_matrices_x1_transposed
// The warp loads an 8x8 matrix of 16-bit elements. Lane r < 8 gives the address of row r.
// Lane l receives column l/4, rows 2*(l%4) and the next.
static __device__ __forceinline__ void load_matrices_x1_transposed(uint32_t *to, const void *shared_row)
{
    const uint32_t row = (uint32_t)__cvta_generic_to_shared(shared_row);
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%0}, [%1];" : "=r"(to[0]) : "r"(row) : "memory");
}

// modelled helper: load_matrices_x2_transposed
// The warp loads two 8x8 matrices of 16-bit elements. Lane 8*m + r gives the address of row r of matrix m.
// Lane l receives in to[m] that matrix's column l/4, rows 2*(l%4) and the next.
static __device__ __forceinline__ void load_matrices_x2_transposed(uint32_t *to, const void *shared_row)
{
    const uint32_t row = (uint32_t)__cvta_generic_to_shared(shared_row);
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
                 : "=r"(to[0]), "=r"(to[1])
                 : "r"(row)
                 : "memory");
}

// modelled helper: load_matrices_x4_transposed
// The warp loads four 8x8 matrices of 16-bit elements. Lane 8*m + r gives the address of row r of matrix m.
// Lane l receives in to[m] that matrix's column l/4, rows 2*(l%4) and the next.
static __device__ __forceinline__ void load_matrices_x4_transposed(uint32_t *to, const void *shared_row)
{
    const uint32_t row = (uint32_t)__cvta_generic_to_shared(shared_row);
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(row)
                 : "memory");
}
