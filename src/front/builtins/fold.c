/* fold.c: reductions, scans and histograms. */
#include "front/builtins/builtins.h"
#include "front/format.h"
#include "front/tensor.h"

typedef struct Fold {
    OpKind kind;
    ValueList inputs;
    Object *axis; /* NULL or None: all of them, for a reduction */
    bool keeps_axes, is_reversed;
    /* The combiner is the user's function; or else `combining`. */
    Object *function;
    OpKind combining;
    bool keeps_index; /* the place of the first extreme is a second result */
} Fold;

static void fill_combiner(Front *front, const Fold *fold, Op *op)
{
    Region *outer = front->builder.region;
    const ValueList arguments = op->regions[0]->arguments;
    front->builder.region = op->regions[0];
    ValueList results = {0};
    if (fold->function) {
        results = map_function(front, fold->function, arguments);
    } else {
        Value *value = combine_values(front, fold->combining, arguments.items[0], arguments.items[1]);
        PUSH(front->arena, results, value);
    }
    if (results.count != op->results.count)
        fail(front, "the combining function returns %d values, but there are %d inputs", results.count,
             op->results.count);
    for (int i = 0; i < results.count; i++)
        if (!type_equal(results.items[i]->type, arguments.items[i]->type))
            fail(front, "the combining function turns %s into %s\ncast its result, or the input, with .to",
                 type_text(front->arena, arguments.items[i]->type), type_text(front->arena, results.items[i]->type));
    build_op(&front->builder, OP_YIELD, results.items, results.count);
    front->builder.region = outer;
}

static Op *build_filled_fold(Front *front, const Fold *fold, int axis)
{
    Op *op = build_fold(&front->builder, fold->kind, fold->inputs.items, fold->inputs.count, axis);
    op->as.fold.reverse = fold->is_reversed;
    fill_combiner(front, fold, op);
    return op;
}

/* Two simple reductions take a third of the instructions of one that carries both a value and its index. */
static Value *first_place_of(Front *front, Value *extreme, Value *input, int axis)
{
    Builder *builder = &front->builder;
    const Shape shape = input->type.shape;
    Shape line = {.rank = shape.rank}, rest = shape;
    line.bits[axis] = shape.bits[axis];
    rest.bits[axis] = 0;
    Value *is_extreme =
        build_binary(builder, OP_EQUAL, input, shape.rank > 1 ? build_reshape(builder, extreme, rest) : extreme);
    Value *extent = build_integer(builder, SCALAR_I32, shape_extent(shape, axis));
    Value *places = build_select(builder, is_extreme,
                                 build_reshape(builder, build_arange(builder, shape.bits[axis]), line), extent);
    const Fold least = {OP_REDUCE, {&places, 1, 1}, .combining = OP_MINIMUM};
    Value *place = result(build_filled_fold(front, &least, axis));
    /* Nothing equals the extreme of a row of NaNs, whose answer is 0. */
    return type_is_float(input->type)
               ? build_binary(builder, OP_AND, place, build_integer(builder, SCALAR_I32, shape_extent(shape, axis) - 1))
               : place;
}

/* Gives a tuple of the results. */
static Object *run_fold(Front *front, Fold fold)
{
    Builder *builder = &front->builder;
    const Shape shape = common_shape(front, fold.inputs.items, fold.inputs.count);
    const bool takes_all = fold.kind == OP_REDUCE && (!fold.axis || fold.axis->kind == OBJECT_NONE);
    const int axis = takes_all ? 0 : to_axis(front, fold.axis ? fold.axis : integer_object(front, 0), shape.rank);
    for (int i = 0; i < fold.inputs.count; i++) {
        Value *input = broadcast_to(front, fold.inputs.items[i], shape);
        fold.inputs.items[i] =
            takes_all ? build_reshape(builder, input, (Shape){1, {(uint8_t)shape_bits(shape)}}) : input;
    }
    const Op *op = build_filled_fold(front, &fold, axis);
    ValueList results = op->results;
    Value *with_place[2] = {result(op)};
    if (fold.keeps_index) {
        with_place[1] = first_place_of(front, result(op), fold.inputs.items[0], axis);
        results = (ValueList){with_place, 2, 2};
    }

    Shape kept = takes_all ? (Shape){.rank = shape.rank} : shape;
    kept.bits[axis] = 0;
    Object *tuple = new_container(front, OBJECT_TUPLE);
    for (int i = 0; i < results.count; i++) {
        Value *value = results.items[i];
        append_item(front, tuple, tensor_object(front, fold.keeps_axes ? build_reshape(builder, value, kept) : value));
    }
    return tuple;
}

/* A fold, with a built-in combiner, of the call's first argument as `scalar` along its second. */
static Fold simple_fold(Front *front, const Call *call, OpKind combining, Scalar scalar)
{
    if (own_type(front, call->arguments[0]).is_pointer)
        fail(front, "%s does not apply to pointers", call->builtin->name);
    Fold fold = {.kind = OP_REDUCE, .axis = call->arguments[1], .combining = combining};
    Value *input = to_type(front, call->arguments[0], scalar_type(scalar));
    PUSH(front->arena, fold.inputs, input);
    return fold;
}

static Scalar sum_scalar(Front *front, Scalar input, Object *requested)
{
    if (requested)
        return expect_type(front, requested, "'dtype'").scalar;
    const ScalarInfo *info = &scalar_info[input];
    return !info->is_float && info->bits < 32 ? integer_scalar(32, info->is_signed) : input;
}

static Scalar input_without_bfloat16(Front *front, const Call *call)
{
    const Scalar scalar = own_type(front, call->arguments[0]).scalar;
    return scalar == SCALAR_BF16 ? SCALAR_FP32 : scalar;
}

Object *builtin_sum(Front *front, const Call *call)
{
    const Scalar scalar = sum_scalar(front, own_type(front, call->arguments[0]).scalar, call->arguments[3]);
    Fold fold = simple_fold(front, call, OP_ADD, scalar);
    fold.keeps_axes = flag_argument(front, call, 2);
    return run_fold(front, fold)->items.items[0];
}

static Scalar at_least_32_bits(Scalar scalar)
{
    if (scalar_info[scalar].bits >= 32)
        return scalar;
    return scalar_info[scalar].is_float ? SCALAR_FP32 : SCALAR_I32;
}

Object *builtin_reduce_extreme(Front *front, const Call *call)
{
    const Scalar scalar = input_without_bfloat16(front, call);
    Fold fold = simple_fold(front, call, (OpKind)call->builtin->variant, at_least_32_bits(scalar));
    fold.keeps_index = flag_argument(front, call, 2);
    fold.keeps_axes = flag_argument(front, call, 4);
    Object *results = run_fold(front, fold), **extreme = &results->items.items[0];
    if (!fold.keeps_index)
        return *extreme;
    *extreme = tensor_object(front, to_type(front, *extreme, scalar_type(scalar)));
    return results;
}

Object *builtin_locate_extreme(Front *front, const Call *call)
{
    const Scalar scalar = at_least_32_bits(own_type(front, call->arguments[0]).scalar);
    Fold fold = simple_fold(front, call, (OpKind)call->builtin->variant, scalar);
    fold.keeps_index = true;
    fold.keeps_axes = flag_argument(front, call, 3);
    return run_fold(front, fold)->items.items[1];
}

Object *builtin_reduce_bits(Front *front, const Call *call)
{
    const Scalar scalar = to_integer(front, call->arguments[0], "the input")->type.scalar;
    Fold fold = simple_fold(front, call, (OpKind)call->builtin->variant, scalar);
    fold.keeps_axes = flag_argument(front, call, 2);
    return run_fold(front, fold)->items.items[0];
}

Object *builtin_accumulate(Front *front, const Call *call)
{
    const OpKind combining = (OpKind)call->builtin->variant;
    const Scalar input = input_without_bfloat16(front, call);
    Object *requested = call->arguments[3];
    const bool keeps_type = combining == OP_MULTIPLY && !requested;
    Fold fold = simple_fold(front, call, combining, keeps_type ? input : sum_scalar(front, input, requested));
    fold.kind = OP_SCAN;
    fold.is_reversed = flag_argument(front, call, 2);
    return run_fold(front, fold)->items.items[0];
}

Object *builtin_fold(Front *front, const Call *call)
{
    Fold fold = {.kind = (OpKind)call->builtin->variant, .axis = call->arguments[1], .function = call->arguments[2]};
    *(fold.kind == OP_REDUCE ? &fold.keeps_axes : &fold.is_reversed) = flag_argument(front, call, 3);
    Object *input = call->arguments[0];
    const ObjectList inputs = is_sequence(input) ? input->items : (ObjectList){&input, 1, 1};
    if (!inputs.count)
        fail(front, "%s needs at least one input", call->builtin->name);
    for (int i = 0; i < inputs.count; i++) {
        Value *value = to_tensor(front, inputs.items[i]);
        PUSH(front->arena, fold.inputs, value);
    }
    Object *results = run_fold(front, fold);
    return is_sequence(input) ? results : results->items.items[0];
}

Object *builtin_histogram(Front *front, const Call *call)
{
    Value *values = to_integer(front, call->arguments[0], "the input of tl.histogram");
    const Shape shape = values->type.shape;
    const Shape bins = to_shape(front, integer_object(front, expect_integer(front, call->arguments[1], "'num_bins'")));
    if (shape.rank != 1)
        fail(front, "tl.histogram needs one axis, but it is given %s\nuse tl.ravel",
             describe(front, call->arguments[0]));
    Value *mask = to_mask(front, call->arguments[2]);
    if (type_bytes(values->type) == 8) {
        /* Narrowing must not move a value into the bins. */
        Value *wide = convert(front, values, scalar_type(SCALAR_U64));
        values = combine_values(front, OP_MINIMUM, wide, build_integer(&front->builder, SCALAR_U64, INT32_MAX));
    }
    values = convert(front, values, scalar_type(SCALAR_I32));
    Value *operands[] = {values, mask ? broadcast_to(front, mask, shape) : NULL};
    Op *op = build_op(&front->builder, OP_HISTOGRAM, operands, 2);
    return tensor_object(front, op_add_result(front->builder.kernel, op, with_shape(values->type, bins)));
}
