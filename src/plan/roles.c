#include "plan/roles.h"

#include <ctype.h>
#include <string.h>

#include "ir/view.h"
#include "layout/dot_layout.h"
#include "plan/dots.h"
#include "plan/overtaking.h"
#include "plan/pairs.h"
#include "plan/split.h"

enum { MAX_BOUND_DEPTH = 8, MAX_BLOCKS_WITH_ROLES = 3, LARGE_STAGE_BYTES = 16 * 1024, SMALL_STAGE_BYTES = 8 * 1024 };

/* A loop of this many trips is short. But with huge stages there would be few blocks in any case. */
enum { FEW_TRIPS = 4, HUGE_STAGE_BYTES = 32 * 1024 };
/* What a producer's thread keeps: if all tiles are strided; if it has an address for each row, or gathers elements. */
enum { STRIDING_REGISTERS = 40, GATHERING_REGISTERS = 72 };
/* The least that it can gather with. */
enum { SPILLING_REGISTERS = 56 };

/* How far a consumer's estimate must stay under its limit for a third block, and may go over it for a second. */
enum { SPARE_REGISTERS = 4, SQUEEZED_REGISTERS = 16 };
/* What a consumer may turn out to need beyond its estimate. */
enum { ESTIMATE_MARGIN = 32 };

static bool is_producer_effect(const Op *op)
{
    return op->kind == OP_FETCH || op->kind == OP_IN_COMMON || op->kind == OP_RETURN;
}

static bool is_consumer_effect(const Op *op)
{
    return op_has_effect(op) && op->kind != OP_FETCH;
}

static bool producer_can_run(const Op *op)
{
    if (op->kind == OP_LOAD || op->kind == OP_FETCH)
        return op->as.cache != CACHE_VOLATILE;
    const bool is_control = op_has(op, TERMINATOR) || (op->regions[0] && !op_has(op, PURE));
    return is_control || op_is_formula(op) || op->kind == OP_IN_COMMON;
}

/* Through these, a program may learn that another has finished, or wait for it to. */
static bool may_synchronise(const Op *op)
{
    return op->kind == OP_ATOMIC || (op->kind == OP_LOAD && op_has_effect(op));
}

static const Op *outermost(const Op *op)
{
    while (op->parent->parent)
        op = op->parent->parent;
    return op;
}

static bool is_in_pipeline(const Op *op)
{
    const Op *outer = op->parent->parent;
    return outer && (outer->kind == OP_PIPELINE || is_in_pipeline(outer));
}

static bool fetch_follows(const Roles *roles, const Op *op)
{
    for (const Op *later = outermost(op); later; later = later->next)
        if (roles->producer.ops[later->id] && later->regions[0])
            return true;
    return false;
}

/* How a loop's bound differs between programs. */
typedef enum Lengths {
    LENGTHS_ALIKE,
    LENGTHS_BY_ID,
    LENGTHS_UNKNOWN, /* such programs are better dealt out by the hardware, one to a block */
} Lengths;

static Lengths find_lengths(const Value *value, int depth)
{
    if (!value->op)
        return value->region->parent ? LENGTHS_UNKNOWN : LENGTHS_ALIKE;
    if (depth == 0 || !op_has(value->op, PURE))
        return LENGTHS_UNKNOWN;
    /* `min(size, total - start)` shortens only the last. */
    for (int i = 0; i < 2 && value->op->kind == OP_MINIMUM; i++)
        if (is_made_by(operand(value->op, i), OP_SUBTRACT) &&
            find_lengths(operand(operand(value->op, i)->op, 0), depth - 1) == LENGTHS_ALIKE)
            return find_lengths(operand(value->op, !i), depth - 1);
    Lengths lengths = value->op->kind == OP_PROGRAM_ID ? LENGTHS_BY_ID : LENGTHS_ALIKE;
    for (int i = 0; i < value->op->operands.count; i++)
        lengths = maximum(lengths, find_lengths(operand(value->op, i), depth - 1));
    return lengths;
}

/* Its text may name one of PTX's special registers, such as %ctaid, or wait at a barrier. */
static bool sees_launch(const Op *assembly)
{
    for (const char *at = assembly->as.assembly.text; (at = strchr(at, '%')); at++)
        if (isalpha((unsigned char)at[1]))
            return true;
    return op_has_effect(assembly);
}

static Refusal refuse_kernel(const Kernel *kernel)
{
    const int warpgroups = kernel->num_warps * WARP_THREADS / WARPGROUP_THREADS;
    const char *reason = NULL;
    if (warpgroups < 1)
        reason = "it has less than a warpgroup, which is 4 warps";
    else if (warpgroups > 2)
        reason = string_format(kernel->arena, "%d warps leave too few registers to trade with a producer",
                               kernel->num_warps);
    else if (kernel->options.is_cooperative)
        reason = "a cooperative launch needs room for all programs at once";
    else if (kernel->options.most_registers)
        reason = "maxnreg fixes the registers that the roles would trade";
    return (Refusal){kernel->span, reason};
}

static Refusal refuse_op(const Roles *roles, const Op *op)
{
    const char *reason = NULL;
    if (op->kind == OP_ASSEMBLY && sees_launch(op))
        reason = "this assembly may depend on the launch's own threads and blocks";
    else if (roles->producer.ops[op->id] && !producer_can_run(op))
        reason = "the tiles' addresses depend on this, which a producer cannot compute";
    else if (roles->is_gated && op->kind == OP_LOAD && roles->producer.ops[op->id] && !is_in_pipeline(op))
        reason = "the producer would make this load without waiting at a barrier or an atomic";
    return (Refusal){op->span, reason};
}

Refusal split_roles(const Form *form, Roles *roles)
{
    const Survey *survey = form->survey;
    const Kernel *kernel = survey->kernel;
    Refusal refusal = refuse_kernel(kernel);
    if (refusal.reason)
        return refusal;
    *roles = (Roles){find_liveness(kernel, is_producer_effect), find_liveness(kernel, is_consumer_effect),
                     .is_persistent = true, .waits_late = form->starts_early};
    Lengths lengths = LENGTHS_ALIKE;
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *op = survey->ops.items[i];
        const bool orders_later_loops = holds_back_loads(survey, op) || (is_ordering_atomic(op) && !is_in_pipeline(op));
        roles->is_gated |= orders_later_loops && fetch_follows(roles, op);
        roles->is_persistent &= !may_synchronise(op);
        roles->waits_late &= op->kind != OP_LOAD || !roles->producer.ops[op->id];
        for (int j = 0; op->kind == OP_PIPELINE && j < LOOP_INITIAL; j++)
            lengths = maximum(lengths, find_lengths(operand(op, j), MAX_BOUND_DEPTH));
    }
    roles->is_mirrored =
        roles->is_persistent && lengths == LENGTHS_BY_ID && form->reversed_axes && !has_op(survey, OP_RETURN);
    roles->is_persistent &= lengths == LENGTHS_ALIKE || roles->is_mirrored;
    for (int i = 0; i < survey->ops.count && !refusal.reason; i++)
        refusal = refuse_op(roles, survey->ops.items[i]);
    return refusal;
}

static int producer_registers(const Form *form, bool is_tuned)
{
    const Survey *survey = form->survey;
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *op = survey->ops.items[i];
        if (op->kind != OP_FETCH)
            continue;
        const bool is_strided = surveyed(survey, operand(op, ACCESS_POINTER))->affine == all_bits(result(op));
        if (!is_strided || (!is_tuned && access_form(form, op)->check))
            return GATHERING_REGISTERS;
    }
    return STRIDING_REGISTERS;
}

static int consumer_registers(const Form *form, int blocks, bool is_tuned)
{
    const int consumers = form->threads / WARPGROUP_THREADS - 1;
    const int at_entry = registers_for_blocks(form->threads, blocks);
    const int spare = at_entry - producer_registers(form, is_tuned);
    return (at_entry + spare / consumers) / REGISTER_UNIT * REGISTER_UNIT;
}

static bool has_room_at_entry(const Form *form, int blocks)
{
    const int at_entry = registers_for_blocks(form->threads, blocks);
    return instructions_fit(form, at_entry) && at_entry >= producer_registers(form, false);
}

/* The sums that one loop's multiplies keep in flight, with the little that must live beside them. */
static int least_consumer_registers(const Form *form)
{
    int most = 0;
    for (int i = 0; i < form->survey->ops.count; i++) {
        const Op *loop = form->survey->ops.items[i];
        int sums = 0;
        for (int j = 0; loop->kind == OP_PIPELINE && j < loop->results.count; j++) {
            const Layout *home = form->layouts->homes[loop->results.items[j]->id];
            sums += home && home->is_from_dot ? 1 << home->registers.count : 0;
        }
        most = maximum(most, sums);
    }
    return most + REGISTERS_BESIDE_SUMS;
}

/* A second block keeps the tensor cores busy while the first does other work, which is worth a tight fit. A third is
 * not. */
static bool has_room_for_consumers(const Form *form, int blocks, int registers)
{
    const int wanted = registers + (blocks > 2 ? SPARE_REGISTERS : -SQUEEZED_REGISTERS);
    return consumer_registers(form, blocks, true) >= maximum(wanted, least_consumer_registers(form));
}

int blocks_for_roles(const Form *form, int registers)
{
    int blocks = MAX_BLOCKS_WITH_ROLES;
    while (blocks > 1 && (!has_room_at_entry(form, blocks) || !has_room_for_consumers(form, blocks, registers)))
        blocks--;
    return blocks;
}

static bool has_only_boxes(const Form *form)
{
    for (int i = 0; i < form->survey->ops.count; i++) {
        const Op *op = form->survey->ops.items[i];
        if (op->kind == OP_FETCH && !access_form(form, op)->box)
            return false;
    }
    return true;
}

/* Moves registers from each consumer to the producer, or back if `units` is negative. */
static void hand_over(const Form *form, Roles *roles, bool is_tuned, int units)
{
    const int consumers = form->threads / WARPGROUP_THREADS - 1;
    roles->consumer_registers[is_tuned] -= units * REGISTER_UNIT;
    roles->producer_registers[is_tuned] += units * consumers * REGISTER_UNIT;
}

static void divide_registers(const Form *form, Roles *roles, bool is_tuned, int blocks)
{
    const bool trades = registers_for_blocks(form->threads, blocks) <= MAX_REGISTERS;
    roles->producer_registers[is_tuned] = trades ? producer_registers(form, is_tuned) : 0;
    roles->consumer_registers[is_tuned] = trades ? consumer_registers(form, blocks, is_tuned) : 0;
}

static bool lacks_registers(const Roles *roles, bool is_tuned, int needed)
{
    return roles->consumer_registers[is_tuned] && roles->consumer_registers[is_tuned] < needed;
}

/* Consumers that lack registers have their wgmmas run one by one. `needed` is 0 if it is not known yet. */
static void share_registers(const Form *form, Roles *roles, int needed)
{
    divide_registers(form, roles, true, roles->blocks);
    const int own = roles->consumer_registers[true];
    /* Only the tiles at an edge need the addresses of rows, so those may spill. */
    while (lacks_registers(roles, true, needed + REGISTER_UNIT) && has_only_boxes(form) && form->has_async_multiplies &&
           roles->producer_registers[true] > SPILLING_REGISTERS)
        hand_over(form, roles, true, -1);
    roles->unaligned_blocks = roles->blocks;
    if (!form->tuned) {
        roles->producer_registers[false] = roles->producer_registers[true];
        roles->consumer_registers[false] = roles->consumer_registers[true];
        return;
    }
    divide_registers(form, roles, false, roles->blocks);
    while (roles->unaligned_blocks > 1 && form->has_async_multiplies &&
           lacks_registers(roles, false, minimum(needed, own)))
        divide_registers(form, roles, false, --roles->unaligned_blocks);
    /* There the producer has several ways to fetch, and registers for each. It keeps what the consumers can spare. */
    const int at_entry = registers_for_blocks(form->threads, roles->unaligned_blocks);
    const bool gathers = roles->producer_registers[false] == GATHERING_REGISTERS;
    while (gathers && needed &&
           roles->consumer_registers[false] - REGISTER_UNIT >= maximum(needed + ESTIMATE_MARGIN, at_entry))
        hand_over(form, roles, false, 1);
}

static bool has_only_short_loops(const Survey *survey)
{
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *op = survey->ops.items[i];
        int64_t trips = 0;
        if (op->kind == OP_PIPELINE && (op->parent->parent || !has_constant_trips(op, &trips) || trips > FEW_TRIPS))
            return false;
    }
    return true;
}

/* Whether its loops only add up products, one of whose factors the threads must first compute from a tile. */
static bool prepares_factors(const Survey *survey)
{
    bool prepares = false;
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *op = survey->ops.items[i];
        if (!is_in_pipeline(op))
            continue;
        if (op_has(op, WRITES_MEMORY) || (op->kind == OP_DOT && surveyed(survey, result(op))->feeds_dot))
            return false;
        for (int side = 0; op->kind == OP_DOT && side < 2; side++) {
            const Op *maker = without_views(operand(op, side))->op;
            prepares |= maker && maker->parent == op->parent && op_has(maker, ELEMENTWISE);
        }
    }
    return prepares;
}

/* Whether a tile's vectors lie at computed places, as in a convolution, and are too narrow for cp.async if they fail.
 */
static bool gathers_elements(const Form *form)
{
    for (int i = 0; i < form->survey->ops.count; i++) {
        const Op *op = form->survey->ops.items[i];
        const AccessForm *access = op->kind == OP_FETCH ? access_form(form, op) : NULL;
        if (access && access->is_often_unaligned && !access->box && type_bytes(result(op)->type) < MIN_ASYNC_BYTES)
            return true;
    }
    return false;
}

/* In these cases the threads are busy with other things than wgmma, and more blocks hide their waits better. */
static const char *why_blocks_serve_better(const Form *form, const Roles *roles, bool reduces_in_loop)
{
    if (reduces_in_loop && roles->stage_bytes <= SMALL_STAGE_BYTES)
        return "its loop reduces more than it fetches";
    if (gathers_elements(form))
        return "its tiles may have to be gathered element by element";
    if (has_only_short_loops(form->survey) && roles->stage_bytes < HUGE_STAGE_BYTES)
        return "its loops have only a few trips";
    const bool is_narrow = form->threads == 2 * WARPGROUP_THREADS;
    return is_narrow && prepares_factors(form->survey) ? "its one warpgroup computes the tiles that it multiplies"
                                                       : NULL;
}

Refusal size_roles(const Form *form, Roles *roles, int stages, int blocks, int registers)
{
    const Survey *survey = form->survey;
    bool has_tall_dot = false, reduces_in_loop = false, reads_copies = false;
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *op = survey->ops.items[i];
        if (op->kind == OP_PIPELINE)
            roles->stage_bytes = maximum(roles->stage_bytes, form->loops[op->id]->stage_bytes);
        reads_copies |= op->kind == OP_PIPELINE && form->loops[op->id]->reads_copies;
        reduces_in_loop |= op->kind == OP_REDUCE && is_in_pipeline(op) && !form->reductions[op->id].running_total;
        has_tall_dot |= op->kind == OP_DOT && dot_shape(op).m >= form->target->matrix->m_bits;
    }
    if (!has_tall_dot && roles->stage_bytes < LARGE_STAGE_BYTES)
        return (Refusal){
            survey->kernel->span,
            "its tiles are small and its dots too short for wgmma, so many blocks without a producer serve it better"};
    const char *reason = form->techniques.is_tuned ? why_blocks_serve_better(form, roles, reduces_in_loop) : NULL;
    if (reason)
        return (Refusal){survey->kernel->span,
                         string_format(survey->kernel->arena,
                                       "%s, so the producer's registers are better spent on more blocks", reason)};
    roles->stages = stages;
    plan_split(form, roles);
    for (roles->blocks = blocks; roles->blocks > 1 && !has_room_at_entry(form, roles->blocks);)
        roles->blocks--;
    plan_pairs(form, roles);
    /* compute-sanitizer's racecheck does not always see that one lane's arrival follows the others' reads. */
    roles->arrives_by_threads = reads_copies && !roles->paired_loop;
    /* Blocks that share a multiprocessor hide each other's ends, so they gain nothing by running many programs. */
    if (roles->is_mirrored && roles->blocks > 1)
        roles->is_mirrored = roles->is_persistent = false;
    share_registers(form, roles, registers);
    return (Refusal){0};
}
