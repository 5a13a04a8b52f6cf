/* probes.c: a probe stands in the place of an address or a result, and hands it on:
 *
 *   x[i] = m ? p[j] : 0      becomes      x[i] = m ? *b2cu_thread.elements(..., &p[j]) : 0
 *
 * So it runs just when the access does, and the C++ compiler supplies the sizes and the types. Where a probe needs a
 * helper's mask, it gets a copy without probes, so that nothing is counted twice.
 */
#include "stats/probes.h"

#include <ctype.h>
#include <string.h>

#include "../../runtime/run/meter.h"
#include "base/bits.h"

enum { NO_FLOAT = -1 };

/* How much of memory an address stands for in a lane: a count of elements, or of bytes. */
typedef struct Extent {
    const char *probe;
    Expression *count;
} Extent;

int tally_of(Prober *prober, int kind)
{
    TallyMap *map = prober->map;
    const Span origin = prober->origin;
    for (int i = map->rows.count - 1; i >= 0; i--) {
        const Span known = map->rows.items[i].statement;
        if (known.source == origin.source && span_line(known) == span_line(origin))
            return map->rows.items[i].first + kind;
    }
    PUSH(prober->arena, map->rows, ((TallyRow){origin, map->count}));
    map->count += NUM_COUNT_KINDS;
    return map->count - NUM_COUNT_KINDS + kind;
}

static Expression *tally_number(Prober *prober, int kind)
{
    return make_integer(prober->arena, tally_of(prober, kind));
}

Expression *make_tally_call(const Prober *prober, int tally, Expression *count)
{
    return MAKE_CALL(prober->arena, "b2cu_thread.add", make_integer(prober->arena, tally), count);
}

static bool is_register_array(const Expression *expression)
{
    return expression->kind == EXPRESSION_VARIABLE && variable_now(expression->variable)->length;
}

static bool is_place_in_memory(const Expression *expression)
{
    return (expression->kind == EXPRESSION_INDEX || is_unary(expression, "*")) &&
           !is_register_array(expression->operands[0]);
}

static bool points_to_memory(const Expression *address)
{
    if (address->kind == EXPRESSION_CAST || is_binary(address, "+"))
        return points_to_memory(address->operands[0]);
    return is_unary(address, "&") ? is_place_in_memory(address->operands[0]) : !is_register_array(address);
}

static bool is_arithmetic(const Expression *expression)
{
    return expression->kind == EXPRESSION_BINARY && strchr("+-*/", expression->text[0]) && !expression->text[1];
}

static int float_depth_of_type(CType type)
{
    return type.base < NUM_SCALARS && scalar_info[type.base].is_float ? type.depth : NO_FLOAT;
}

/* 0 if the value may be a float, 1 if it points to one, and so on. The probe itself knows for sure; this only keeps
 * probes out of the arithmetic of indices. */
static int float_depth(const Expression *expression)
{
    int depth = NO_FLOAT;
    switch (expression->kind) {
    case EXPRESSION_LITERAL:
        return isdigit((unsigned char)expression->text[0]) && strpbrk(expression->text, ".e") ? 0 : NO_FLOAT;
    case EXPRESSION_VARIABLE:
        depth = float_depth_of_type(variable_now(expression->variable)->type);
        return depth + (depth != NO_FLOAT && is_register_array(expression));
    case EXPRESSION_CAST:
        return float_depth_of_type(expression->type);
    case EXPRESSION_INDEX:
    case EXPRESSION_UNARY:
        depth = float_depth(expression->operands[0]);
        if (is_unary(expression, "&"))
            return depth + (depth != NO_FLOAT);
        return depth > 0 ? depth - 1 : depth;
    case EXPRESSION_BINARY:
    case EXPRESSION_SELECT:
        if (expression->kind == EXPRESSION_BINARY && !is_arithmetic(expression))
            return NO_FLOAT;
        return maximum(float_depth(expression->operands[expression->count - 2]),
                       float_depth(expression->operands[expression->count - 1]));
    case EXPRESSION_CALL:
        for (int i = 0; i < expression->count; i++)
            if (float_depth(expression->operands[i]) == 0)
                return 0;
        return string_starts_with(expression->text, "bit_cast") ? 0 : NO_FLOAT;
    default:
        return NO_FLOAT;
    }
}

/* What the expression's own operator or function counts for, if it yields a float. */
static int count_own_operations(const Expression *expression)
{
    const bool is_function = expression->kind == EXPRESSION_CALL && expression->helper == HELPER_NONE &&
                             !string_starts_with(expression->text, "bit_cast");
    if ((!is_function && !is_arithmetic(expression)) || float_depth(expression) != 0)
        return 0;
    return is_function && expression->count == 3 && strstr(expression->text, "fma") ? 2 : 1;
}

static Expression *probe_address(Prober *prober, Expression *address, B2cuUse use, Extent extent)
{
    Arena *arena = prober->arena;
    return MAKE_CALL(arena, extent.probe, tally_number(prober, 0), make_integer(arena, prober->num_sites++),
                     prober->trip, make_integer(arena, use), extent.count, address);
}

static Extent elements(Arena *arena, int count)
{
    return (Extent){"b2cu_thread.elements", make_integer(arena, count)};
}

static Extent bytes(Arena *arena, int count)
{
    return (Extent){"b2cu_thread.bytes", make_integer(arena, count)};
}

static Extent only_if(Arena *arena, Expression *condition, Extent extent)
{
    return (Extent){extent.probe, make_select(arena, condition, extent.count, make_integer(arena, 0))};
}

static int width_of(const Expression *call)
{
    return call->integer ? (int)call->integer : 1;
}

/* Of a helper that MOVES: its first argument is written, and its second is read. */
static Extent moved_extent(Arena *arena, const Expression *call, B2cuUse use)
{
    const HelperInfo *helper = &helper_info[call->helper];
    if (call->helper == HELPER_LOAD_VECTOR_OR || call->helper == HELPER_LOAD16_WITH_NEIGHBOURS_OR)
        return only_if(arena, call->operands[2], elements(arena, width_of(call)));
    Extent extent = bytes(arena, helper->bytes ? helper->bytes : width_of(call));
    const bool is_async = call->helper >= HELPER_COPY4_ASYNC && call->helper <= HELPER_COPY16_ASYNC_IF;
    if (is_async && use == B2CU_READS)
        extent.count = call->operands[2];
    if (is_async && call->helper >= HELPER_COPY4_ASYNC_IF)
        return only_if(arena, call->operands[3], extent);
    if (helper->lanes == WARP_THREADS)
        return extent;
    Expression *lane = make_literal(arena, "threadIdx.x % 32");
    return only_if(arena, make_binary(arena, lane, "<", make_integer(arena, helper->lanes)), extent);
}

/* `arguments` are those of the probed copy of the call. */
static void probe_helper(Prober *prober, const Expression *call, Expression **arguments)
{
    Arena *arena = prober->arena;
    if (has_effect(call, MOVES)) {
        const B2cuUse uses[] = {B2CU_WRITES, B2CU_READS};
        for (int i = 0; i < COUNT_OF(uses); i++)
            if (points_to_memory(call->operands[i]))
                arguments[i] = probe_address(prober, arguments[i], uses[i], moved_extent(arena, call, uses[i]));
    } else if (has_effect(call, UPDATES)) {
        arguments[0] = probe_address(prober, arguments[0], B2CU_UPDATES, elements(arena, width_of(call)));
    } else if (call->helper == HELPER_TMA_LOAD_FOR_PAIR) {
        arguments[1] =
            MAKE_CALL(arena, "b2cu_thread.box", tally_number(prober, 0), call->operands[2], call->operands[3],
                      arguments[1], MAKE_CALL(arena, "fetches_for_pair", call->operands[5], call->operands[6]));
    } else if (has_effect(call, STORES_BOX)) {
        arguments[0] = MAKE_CALL(arena, "b2cu_thread.box", tally_number(prober, 0), call->operands[1],
                                 call->operands[2], arguments[0]);
    } else if (has_effect(call, COPIES_BOX)) {
        arguments[1] = MAKE_CALL(arena, "b2cu_thread.box", tally_number(prober, 0), call->operands[2],
                                 call->operands[3], arguments[1]);
    } else if (call->helper == HELPER_LOAD_OR) {
        const Extent extent = only_if(arena, call->operands[1], elements(arena, 1));
        arguments[0] = probe_address(prober, arguments[0], B2CU_READS, extent);
    } else if (call->helper == HELPER_SHUFFLE || call->helper == HELPER_SHUFFLE_XOR) {
        arguments[0] = MAKE_CALL(arena, "b2cu_thread.shuffled", tally_number(prober, COUNT_SHUFFLES), arguments[0]);
    }
}

/* A copy whose operands have probes. To take the address of a place is no access to it. */
static Expression *probe_operands(Prober *prober, const Expression *expression)
{
    const size_t size = sizeof *expression + sizeof(Expression *) * (size_t)expression->count;
    Expression *copy = arena_copy(prober->arena, expression, size);
    for (int i = 0; i < expression->count; i++)
        copy->operands[i] = is_unary(expression, "&") ? probe_operands(prober, expression->operands[i])
                                                      : probe_value(prober, expression->operands[i]);
    return copy;
}

static Expression *probe_place(Prober *prober, const Expression *place, B2cuUse use)
{
    Arena *arena = prober->arena;
    Expression *address = make_unary(arena, "&", probe_operands(prober, place));
    return make_unary(arena, "*", probe_address(prober, address, use, elements(arena, 1)));
}

Expression *probe_value(Prober *prober, Expression *value)
{
    if (!value || !value->count)
        return value;
    if (is_place_in_memory(value))
        return probe_place(prober, value, B2CU_READS);
    Expression *copy = probe_operands(prober, value);
    if (value->kind == EXPRESSION_CALL)
        probe_helper(prober, value, copy->operands);
    const int operations = count_own_operations(value);
    if (!operations)
        return copy;
    Expression *of_single = tally_number(prober, COUNT_OPERATIONS + PIPE_FP32);
    Expression *of_double = tally_number(prober, COUNT_OPERATIONS + PIPE_FP64);
    return MAKE_CALL(prober->arena, "b2cu_thread.computed", of_single, of_double,
                     make_integer(prober->arena, operations), copy);
}

Expression *probe_target(Prober *prober, Expression *target)
{
    return target && is_place_in_memory(target) ? probe_place(prober, target, B2CU_WRITES)
                                                : probe_value(prober, target);
}
