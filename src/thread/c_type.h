/* c_type.h: the C types of thread code. */
#ifndef B2CU_THREAD_C_TYPE_H
#define B2CU_THREAD_C_TYPE_H

#include "ir/type.h"

/* The types that are no Scalar, numbered after those. */
typedef enum CBase {
    C_BASE_VOID = NUM_SCALARS,
    C_BASE_CHAR,
    C_BASE_UNSIGNED,
    C_BASE_ADDRESS,
    C_BASE_AUTO,
    C_BASE_DIM3,
    C_BASE_UINT3,
    C_BASE_PRINTER,
    C_BASE_MAP,
    C_BASE_MAP_PARAMETER,
    C_BASE_LAUNCH_CONFIG,
    C_BASE_DTYPE,
    NUM_C_BASES
} CBase;

typedef struct CType {
    uint8_t base;  /* a Scalar or a CBase */
    uint8_t depth; /* of pointers */
    bool is_const; /* what the innermost pointer points to */
    bool has_tag;  /* `struct __half`, as C must spell it */
} CType;

static inline CType c_scalar(Scalar scalar)
{
    return (CType){.base = (uint8_t)scalar};
}

static inline CType c_other(CBase base)
{
    return (CType){.base = (uint8_t)base};
}

static inline CType c_pointer_to(CType type)
{
    type.depth++;
    return type;
}

#define C_BOOL c_scalar(SCALAR_I1)
#define C_INT c_scalar(SCALAR_I32)
#define C_INT64 c_scalar(SCALAR_I64)
#define C_UINT32 c_scalar(SCALAR_U32)
#define C_UINT64 c_scalar(SCALAR_U64)
#define C_FLOAT c_scalar(SCALAR_FP32)
#define C_DOUBLE c_scalar(SCALAR_FP64)

bool c_type_equal(CType left, CType right);
/* 1 for a type that is neither a Scalar nor a pointer. */
int c_type_bytes(CType type);
bool c_type_is_signed_integer(CType type);
/* "const __half *" */
const char *c_type_text(Arena *arena, CType type);

#endif
