#include "thread/c_type.h"

#include "base/text.h"

enum { POINTER_BYTES = 8 };

bool c_type_equal(CType left, CType right)
{
    return left.base == right.base && left.depth == right.depth && left.is_const == right.is_const;
}

int c_type_bytes(CType type)
{
    if (type.depth)
        return POINTER_BYTES;
    return type.base < NUM_SCALARS ? scalar_info[type.base].bytes : 1;
}

bool c_type_is_signed_integer(CType type)
{
    return !type.depth && type.base < NUM_SCALARS && scalar_info[type.base].is_signed;
}

const char *c_type_text(Arena *arena, CType type)
{
    static const char *const others[NUM_C_BASES] = {
        [C_BASE_VOID] = "void",
        [C_BASE_CHAR] = "char",
        [C_BASE_UNSIGNED] = "unsigned",
        [C_BASE_ADDRESS] = "uintptr_t",
        [C_BASE_AUTO] = "auto",
        [C_BASE_DIM3] = "dim3",
        [C_BASE_UINT3] = "uint3",
        [C_BASE_PRINTER] = "Printer",
        [C_BASE_MAP] = "CUtensorMap",
        [C_BASE_MAP_PARAMETER] = "const __grid_constant__ CUtensorMap",
        [C_BASE_LAUNCH_CONFIG] = "cudaLaunchConfig_t",
        [C_BASE_DTYPE] = "b2cu_dtype",
    };
    const char *name = type.base < NUM_SCALARS ? scalar_info[type.base].c_name : others[type.base];
    if (!type.depth && !type.has_tag)
        return name;
    return string_format(arena, "%s%s%s%s%.*s", type.is_const ? "const " : "", type.has_tag ? "struct " : "", name,
                         type.depth ? " " : "", type.depth, "**");
}
