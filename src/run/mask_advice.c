#include "run/mask_advice.h"

#include <inttypes.h>

#include "run/access.h"
#include "run/source_offsets.h"

/* The name of the one run-time number that has this value, or else the value. */
static const char *bound_text(Arena *arena, const Call *call, int64_t extent)
{
    const char *name = NULL;
    int count = 0;
    for (int i = 0; i < call->givens.count; i++) {
        const Given *given = &call->givens.items[i];
        const Number number = given->kind == GIVEN_NUMBER ? array_get(given->array, 0) : (Number){0};
        if (number.is_integer && number.real == (double)extent && !count++)
            name = given->name;
    }
    return count == 1 ? name : string_format(arena, "%" PRId64, extent);
}

static bool names_array(const Call *call, const char *name, const Array *array)
{
    for (int i = 0; i < call->givens.count; i++)
        if (string_equal(call->givens.items[i].name, name))
            return call->givens.items[i].array == array;
    return false;
}

/* One test of a flat offset would let an index run over into the next row. */
static const char *test_of_each_axis(Arena *arena, const Call *call, const Array *array)
{
    Text test = {.arena = arena};
    for (int axis = 0; axis < array->rank; axis++) {
        const char *index = array->rank > 2 ? string_format(arena, "INDEX%d", axis) : axis ? "COLUMNS" : "ROWS";
        text_format(&test, "%s(%s < %s)", axis ? " & " : "", index, bound_text(arena, call, array->shape[axis]));
    }
    return text_string(&test);
}

const char *mask_advice(Arena *arena, const Call *call, const Op *access, const Array *array, int64_t offset)
{
    const char *base = NULL, *offsets = source_offsets(arena, access->span, &base);
    if (!offsets || !names_array(call, base, array) || access_type(access).scalar != array->scalar)
        offsets = "OFFSETS";
    const bool has_axes = array->rank > 1 && access_type(access).shape.rank > 1;
    const char *test = offset < 0 ? string_format(arena, "%s >= 0", offsets)
                       : has_axes ? test_of_each_axis(arena, call, array)
                                  : string_format(arena, "%s < %s", offsets, bound_text(arena, call, array->count));
    if (operand(access, ACCESS_MASK))
        return string_format(arena, "if the offsets are right, the mask is too wide: it must also ask for %s", test);
    if (access->kind == OP_ATOMIC && access->as.atomic.kind == ATOMIC_COMPARE_AND_SWAP)
        return string_format(arena, "this atomic takes no mask, so run it only if %s", test);
    return string_format(arena, "if the offsets are right, add a mask: mask=%s", test);
}
