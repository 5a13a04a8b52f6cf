/* overloads.c: builtins that are calls of CUDA's math functions.
 *
 * A row lists its overloads between semicolons, each as "ff>f powf": the types of the arguments, that of the result,
 * and the function. The letters are f, d, i, u, l and m, for fp32, fp64, i32, u32, i64 and u64.
 */
#include <string.h>

#include "front/builtins/builtins.h"
#include "front/format.h"
#include "front/inference.h"
#include "front/tensor.h"

enum { MAX_ARGUMENTS = 4, IMPOSSIBLE = 1000 };

static Scalar scalar_of(char letter)
{
    static const char letters[] = "fdiulm";
    static const Scalar scalars[] = {SCALAR_FP32, SCALAR_FP64, SCALAR_I32, SCALAR_U32, SCALAR_I64, SCALAR_U64};
    return scalars[strchr(letters, letter) - letters];
}

/* Nothing that loses precision is possible, but for an integer that may count as a float. */
static int conversion_cost(Type from, Scalar to, bool may_count_as_float)
{
    const ScalarInfo *source = &scalar_info[from.scalar], *target = &scalar_info[to];
    if (type_is(from, to))
        return 0;
    if (from.is_pointer || (source->is_float && !target->is_float))
        return IMPOSSIBLE;
    if (source->is_float != target->is_float)
        return may_count_as_float ? target->bytes : IMPOSSIBLE;
    return source->bits <= target->bits ? target->bytes / 2 : IMPOSSIBLE;
}

static int overload_cost(Front *front, const char *overload, Object *const *arguments, int count)
{
    if (strcspn(overload, ">") != (size_t)count)
        return IMPOSSIBLE;
    bool has_float = is_inferring(front);
    for (int i = 0; i < count; i++)
        has_float |= type_is_float(own_type(front, arguments[i]));
    int cost = 0;
    for (int i = 0; i < count; i++)
        cost += conversion_cost(own_type(front, arguments[i]), scalar_of(overload[i]),
                                has_float || is_number(arguments[i]));
    return cost;
}

static const char *best_overload(Front *front, const Call *call, int count)
{
    const char *best = NULL;
    int least = IMPOSSIBLE;
    for (const char *overload = call->builtin->detail; *overload; overload += strspn(overload, ";")) {
        const int cost = overload_cost(front, overload, call->arguments, count);
        if (cost < least) {
            best = overload;
            least = cost;
        }
        overload += strcspn(overload, ";");
    }
    if (best)
        return best;
    Text given = {.arena = front->arena}, wanted = {.arena = front->arena};
    for (int i = 0; i < count; i++)
        text_format(&given, "%s%s", i ? " and " : "", describe(front, call->arguments[i]));
    for (const char *letter = call->builtin->detail; *letter != '>'; letter++)
        text_format(&wanted, "%s%s", wanted.length ? ", " : "", scalar_info[scalar_of(*letter)].name);
    fail(front, "%s does not apply to %s\nit takes (%s); cast with .to", call->builtin->name, text_string(&given),
         text_string(&wanted));
}

static const char *function_name(Front *front, const Builtin *builtin, const char *overload)
{
    const char *name = strchr(overload, ' ') + 1;
    const int length = (int)strcspn(name, "%;");
    const char *mode = name[length] == '%' ? strrchr(builtin->name, '_') + 1 : "";
    return string_format(front->arena, "%.*s%s", length, name, mode);
}

/* Where every float tensor given has one narrow type, an fp32 result goes back to that. */
static Scalar result_scalar(const Call *call, int count, Scalar computed)
{
    Scalar common = NUM_SCALARS;
    for (int i = 0; i < count && computed == SCALAR_FP32; i++) {
        const Object *argument = call->arguments[i];
        if (argument->kind != OBJECT_TENSOR || !type_is_float(argument->value->type))
            continue;
        if (common != NUM_SCALARS && common != argument->value->type.scalar)
            return computed;
        common = argument->value->type.scalar;
    }
    return common < SCALAR_FP32 ? common : computed;
}

Object *builtin_overload(Front *front, const Call *call)
{
    int count = 0;
    while (count < MAX_ARGUMENTS && call->arguments[count])
        count++;
    const char *overload = best_overload(front, call, count);
    Value *values[MAX_ARGUMENTS];
    for (int i = 0; i < count; i++)
        values[i] = to_type(front, call->arguments[i], scalar_type(scalar_of(overload[i])));
    common_shape(front, values, count);
    const Scalar computed = scalar_of(overload[count + 1]);
    Value *value = build_call(&front->builder, function_name(front, call->builtin, overload), computed, values, count);
    return tensor_object(front, convert(front, value, scalar_type(result_scalar(call, count, computed))));
}
