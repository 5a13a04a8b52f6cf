/* pipeline.c: split a loop into a region that fetches tiles and one that uses them.
 *
 * The fetching region gets its own copy of whatever the addresses depend on, carried values included. A load stays
 * where it is if running early could change what it reads.
 */
#include "plan/pipeline.h"

#include "ir/builder.h"
#include "ir/carried.h"
#include "ir/view.h"
#include "plan/overtaking.h"
#include "target/target.h"

enum { MIN_TILE_BYTES = 256 };

typedef struct Splitter {
    Kernel *kernel;
    const Survey *survey;
    Op *loop;
    OpList writes; /* in the loop */
    bool has_dot;
    bool has_ordering_atomic; /* which holds back loads of any array that is written */
    bool *stays;              /* by value id: cannot be computed early */
    bool *is_early;
    ValueList pending;
} Splitter;

static bool find_writes(Splitter *splitter, const OpList *ops)
{
    for (int i = 0; i < ops->count; i++) {
        const Op *op = ops->items[i];
        if (op->kind == OP_PIPELINE || op->kind == OP_RETURN || holds_back_loads(splitter->survey, op))
            return false;
        if (op_has(op, WRITES_MEMORY))
            PUSH(splitter->kernel->arena, splitter->writes, ops->items[i]);
        splitter->has_ordering_atomic |= is_ordering_atomic(op);
    }
    return true;
}

static bool reads_what_is_written(const Splitter *splitter, const Op *load)
{
    const Value *pointer = operand(load, ACCESS_POINTER);
    for (int i = 0; i < splitter->writes.count; i++)
        if (may_share_array(splitter->survey, pointer, operand(splitter->writes.items[i], ACCESS_POINTER)))
            return true;
    return splitter->has_ordering_atomic && may_be_written(splitter->survey, pointer);
}

static bool can_run_early(const Splitter *splitter, const Op *op)
{
    for (int i = 0; i < op->operands.count; i++)
        if (operand(op, i) && splitter->stays[operand(op, i)->id])
            return false;
    if (op->kind == OP_LOAD)
        return !reads_what_is_written(splitter, op);
    for (int i = 0; op->kind == OP_IF && i < 2; i++)
        FOR_EACH_OP (inner, op->regions[i])
            if (!can_run_early(splitter, inner))
                return false;
    return op_is_formula(op) || op->kind == OP_IF || op->kind == OP_YIELD;
}

static void find_what_stays(const Splitter *splitter)
{
    const Region *body = splitter->loop->regions[0];
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH_OP (op, body)
            for (int i = 0; i < op->results.count; i++)
                splitter->stays[op->results.items[i]->id] = !can_run_early(splitter, op);
        for (int i = 0; i < body->last->operands.count; i++) {
            bool *stays = &splitter->stays[body->arguments.items[i + 1]->id];
            changed |= !*stays && splitter->stays[operand(body->last, i)->id];
            *stays |= splitter->stays[operand(body->last, i)->id];
        }
    }
}

static bool is_tile_load(const Splitter *splitter, const Op *op)
{
    if (op->kind != OP_LOAD || splitter->stays[result(op)->id])
        return false;
    const ValueSurvey *known = surveyed(splitter->survey, result(op));
    int long_axes = 0;
    for (int axis = 0; axis < result(op)->type.shape.rank; axis++)
        long_axes += result(op)->type.shape.bits[axis] > 0;
    const bool is_strided = surveyed(splitter->survey, operand(op, ACCESS_POINTER))->affine == all_bits(result(op));
    const bool is_wanted = splitter->has_dot ? known->feeds_dot && long_axes > 1 : is_strided && !op_has_effect(op);
    return is_wanted && !known->is_address && known->varying == all_bits(result(op)) &&
           value_bytes(result(op)) >= MIN_TILE_BYTES;
}

/* A load that would wait for memory between the dots, and that cp.async can copy whatever its stride. */
static bool is_small_load(const Splitter *splitter, const Op *op)
{
    if (op->kind != OP_LOAD || splitter->stays[result(op)->id] || op_has_effect(op))
        return false;
    const ValueSurvey *known = surveyed(splitter->survey, result(op));
    return type_bytes(result(op)->type) >= MIN_ASYNC_BYTES && !known->is_address &&
           known->varying == all_bits(result(op)) && is_small_operand(splitter->survey, result(op));
}

static void need_operands_early(Splitter *splitter, const Op *op)
{
    for (int i = 0; i < op->operands.count; i++)
        if (operand(op, i))
            PUSH(splitter->kernel->arena, splitter->pending, operand(op, i));
    for (int i = 0; i < 2 && op->regions[i]; i++)
        FOR_EACH_OP (inner, op->regions[i])
            need_operands_early(splitter, inner);
}

static void find_early_values(Splitter *splitter)
{
    const Region *body = splitter->loop->regions[0];
    while (splitter->pending.count) {
        const Value *value = splitter->pending.items[--splitter->pending.count];
        if (splitter->is_early[value->id] || !region_defines(body, value))
            continue;
        splitter->is_early[value->id] = true;
        if (value->op)
            need_operands_early(splitter, value->op);
        else if (value->index > 0)
            PUSH(splitter->kernel->arena, splitter->pending, operand(body->last, value->index - 1));
    }
}

/* Marks the loads that go into the ring, by op id, and returns the bytes of one stage. */
static int64_t choose_fetches(Splitter *splitter, bool *is_tile)
{
    const Region *body = splitter->loop->regions[0];
    bool has_tiles = false;
    FOR_EACH_OP (op, body)
        has_tiles |= is_tile_load(splitter, op);
    FOR_EACH_OP (op, body) {
        is_tile[op->id] = has_tiles && (is_tile_load(splitter, op) || is_small_load(splitter, op));
        if (is_tile[op->id])
            need_operands_early(splitter, op);
    }
    find_early_values(splitter);
    int64_t bytes = 0;
    FOR_EACH_OP (op, body) {
        /* The fetching region cannot wait for the ring, so it loads for itself what it needs. */
        is_tile[op->id] = is_tile[op->id] && !splitter->is_early[result(op)->id];
        bytes += is_tile[op->id] ? value_bytes(result(op)) : 0;
    }
    return bytes;
}

static void build_fetch_region(const Splitter *splitter, const bool *is_tile)
{
    Kernel *kernel = splitter->kernel;
    Op *loop = splitter->loop;
    const Region *body = loop->regions[0];
    Region *fetch = region_create(kernel, loop, 1);
    Value **mapping = NEW_ARRAY(kernel->arena, Value *, kernel->num_values);
    Op *yield = op_create(kernel, OP_YIELD);
    for (int i = 0; i < body->arguments.count; i++) {
        const Value *argument = body->arguments.items[i];
        if (i > 0 && !splitter->is_early[argument->id])
            continue;
        const char *name = i > 0
                               ? argument->name
                               : string_format(kernel->arena, "%s_ahead", argument->name ? argument->name : "counter");
        mapping[argument->id] = region_add_argument(kernel, fetch, argument->type, name);
        if (i > 0) {
            op_add_operand(kernel, loop, operand(loop, LOOP_INITIAL + i - 1));
            op_add_operand(kernel, yield, operand(body->last, i - 1));
        }
    }
    FOR_EACH_OP (op, body) {
        bool is_needed = is_tile[op->id];
        for (int i = 0; i < op->results.count; i++)
            is_needed |= splitter->is_early[op->results.items[i]->id];
        if (!is_needed)
            continue;
        Op *copy = op_clone(kernel, op, mapping);
        region_insert(fetch, NULL, copy);
        if (is_tile[op->id]) {
            copy->kind = OP_FETCH;
            op->kind = OP_FETCHED;
            op->operands.count = 0;
            op->as.fetch = copy;
            op->statement = (Span){0};
        }
    }
    region_insert(fetch, NULL, op_clone(kernel, yield, mapping));
}

/* A stage that no trip would fill only keeps other blocks off the multiprocessor. A loop that is so small that it keeps
 * none off fetches all its tiles at once. */
static int fitting_stages(const Kernel *kernel, const Op *loop, int64_t stage_bytes)
{
    enum { FEW_TRIPS = 4, SPARE_BYTES_OF_WARP = 6 * 1024 };
    const int asked = loop->as.loop.num_stages ? loop->as.loop.num_stages : kernel->num_stages;
    int64_t trips = 0;
    if (asked < MIN_STAGES || !has_constant_trips(loop, &trips))
        return asked;
    const bool is_small = trips <= FEW_TRIPS && (trips + 1) * stage_bytes <= SPARE_BYTES_OF_WARP * kernel->num_warps;
    return is_small ? maximum((int)trips + 1, MIN_STAGES) : trips < asked ? maximum((int)trips, MIN_STAGES) : asked;
}

static void split_loop(Kernel *kernel, const Survey *survey, Op *loop, PipelineLimits limits)
{
    Arena *arena = kernel->arena;
    Splitter splitter = {.kernel = kernel, .survey = survey, .loop = loop};
    const OpList ops = region_ops(arena, loop->regions[0]);
    for (int i = 0; i < ops.count; i++)
        splitter.has_dot |= ops.items[i]->kind == OP_DOT;
    /* Without a dot, only `tl.range(num_stages=...)` asks for it. Such a loop gets no producer. */
    const bool is_asked = loop->as.loop.num_stages >= MIN_STAGES && !has_op(survey, OP_DOT);
    if (!(splitter.has_dot || is_asked) || !find_writes(&splitter, &ops))
        return;
    splitter.stays = NEW_ARRAY(arena, bool, kernel->num_values);
    splitter.is_early = NEW_ARRAY(arena, bool, kernel->num_values);
    find_what_stays(&splitter);

    bool *is_tile = NEW_ARRAY(arena, bool, kernel->num_ops);
    const int64_t stage_bytes = choose_fetches(&splitter, is_tile);
    const int asked = fitting_stages(kernel, loop, stage_bytes);
    const int wanted = maximum(minimum(asked, limits.most_stages ? limits.most_stages : asked), limits.least_stages);
    const int stages = stage_bytes ? minimum(wanted, (int)(limits.ring_bytes / stage_bytes)) : 0;
    if (stages < MIN_STAGES)
        return;
    build_fetch_region(&splitter, is_tile);
    loop->kind = OP_PIPELINE;
    loop->as.loop.num_stages = stages;
}

void pass_pipeline(Kernel *kernel, PipelineLimits limits)
{
    const Survey survey = survey_kernel(kernel);
    for (int i = survey.ops.count - 1; i >= 0; i--)
        if (survey.ops.items[i]->kind == OP_FOR)
            split_loop(kernel, &survey, survey.ops.items[i], limits);
}
