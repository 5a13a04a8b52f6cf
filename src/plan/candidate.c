#include "plan/candidate.h"

#include "base/bits.h"
#include "ir/view.h"
#include "layout/repeated_loads.h"
#include "plan/accesses.h"
#include "plan/box_store.h"
#include "plan/checks.h"
#include "plan/dots.h"
#include "plan/loops.h"
#include "plan/narrow.h"
#include "plan/order.h"
#include "plan/overtaking.h"
#include "plan/reductions.h"
#include "plan/roles.h"
#include "plan/warps.h"
#include "thread/registers.h"

/* As `tl.arange(0, 16384) < 11008` does. */
static bool masks_last_quarter(const Op *op, int threads)
{
    Value *low = NULL, *high = NULL;
    int64_t bound = 0;
    if (!op->results.count || !is_integer_ordering(result(op), &low, &high) ||
        !is_made_by(without_views(low), OP_ARANGE))
        return false;
    const int extent = 1 << value_bits(without_views(low));
    return is_integer_constant(without_views(high), &bound) && extent >= 4 * threads && bound <= extent - extent / 4;
}

/* With the range, nvcc drops the work of elements that a constant masks, and simplifies the places in a portable dot's
 * tiles. Other functions were measured to lose as often as they gain. */
static bool gains_from_thread_range(const Form *form)
{
    const Survey *survey = form->survey;
    bool gains = has_op(survey, OP_DOT);
    for (int i = 0; i < survey->ops.count && !gains; i++)
        gains = masks_last_quarter(survey->ops.items[i], form->threads);
    return gains && form->techniques.is_tuned && !form->target->generation;
}

static Form *start_form(const Planner *planner, const Candidate *candidate)
{
    Arena *arena = planner->arena;
    const Kernel *kernel = candidate->survey->kernel;
    const Techniques *techniques = &planner->techniques;
    Form *form = NEW(arena, Form);
    *form = (Form){
        .target = candidate->target,
        .survey = candidate->survey,
        .written = planner->written,
        .techniques = *techniques,
        .threads = kernel->num_warps * WARP_THREADS
                   << (kernel->packing.kind == PACK_BY_WARPS ? packed_bits(kernel->packing) : 0),
        .may_declare_tiles = techniques->level && !techniques->has_vectors && !may_wait_for_programs(candidate->survey),
        .keeps_tables = techniques->is_tuned && !candidate->drops_tables && has_op(candidate->survey, OP_GATHER),
        .starts_early = techniques->is_tuned && !kernel->options.is_cooperative,
        .reversed_axes = techniques->is_tuned ? axes_to_reverse(candidate->survey) : 0,
        .kind = candidate->variant.kind,
        .hoped = candidate->variant.assumptions,
        .tiles = NEW_ARRAY(arena, const Arrangement *, kernel->num_values),
        .accesses = NEW_ARRAY(arena, AccessForm *, kernel->num_ops),
        .dots = NEW_ARRAY(arena, DotForm *, kernel->num_ops),
        .loops = NEW_ARRAY(arena, LoopForm *, kernel->num_ops),
        .reductions = NEW_ARRAY(arena, ReductionForm, kernel->num_ops)};
    form->bounds_thread = gains_from_thread_range(form);
    return form;
}

static void plan_layouts(Form *form, Roles *roles)
{
    const Survey *survey = form->survey;
    const Facts *facts = facts_under(survey, form->hoped);
    LayoutOptions options = {.num_warps = survey->kernel->num_warps,
                             .is_row_major = !form->techniques.has_register_tiles,
                             .uses_vectors = form->techniques.has_vectors && form->kind != VARIANT_NARROW,
                             .uses_tensor_cores = form->techniques.has_tensor_cores,
                             .stores_sums_in_place = form->techniques.level != LEVEL_NONE || form->techniques.is_brief,
                             .is_tuned = form->techniques.is_tuned,
                             .needs_whole_rows = form->target->matrix->thread_bits > LANE_BITS};
    form->layouts = assign_layouts(survey, facts, options);
    if (form->techniques.is_tuned)
        settle_repeated_loads(form->layouts);
    options.num_warps = WARPGROUP_THREADS / WARP_THREADS;
    if (roles)
        roles->producer_layouts = assign_layouts(survey, facts, options);
}

static Refusal plan_form(const Planner *planner, const Candidate *candidate, Form *form)
{
    Roles *roles = candidate->has_producer ? NEW(planner->arena, Roles) : NULL;
    Refusal refusal = roles ? split_roles(form, roles) : (Refusal){0};
    if (refusal.reason)
        return refusal;
    form->roles = roles;
    form->threads += roles ? WARPGROUP_THREADS : 0;
    refusal = find_overtaking(form);
    if (refusal.reason)
        return refusal;
    plan_layouts(form, roles);
    plan_checks(form, planner->promised, candidate->serves_any_arguments);
    plan_accesses(form);
    plan_dots(form);
    plan_reductions(form);
    plan_loops(form);
    if (roles) {
        refusal = size_roles(form, roles, candidate->stages, candidate->blocks, candidate->registers);
        form->is_crowded = roles->blocks > 1;
        return refusal.reason || !candidate->has_box_store ? refusal : plan_box_store(form);
    }
    /* Each such block falls to one of a multiprocessor's four schedulers, and keeps it busy. */
    form->is_crowded = form->threads == WARP_THREADS && has_op(form->survey, OP_DOT);
    return form->target->generation && !form->has_async_multiplies ? first_dot_refusal(form) : (Refusal){0};
}

int register_limit(const Form *form)
{
    if (form->roles && form->roles->consumer_registers[true])
        return form->roles->consumer_registers[true];
    const int asked = form->survey->kernel->options.most_registers;
    return minimum(registers_for_blocks(form->threads, 1), asked ? asked : MAX_REGISTERS);
}

/* Left to itself, ptxas often takes a few registers too many for the next block to fit. Returns the limit to set a
 * target's function that has no producer, or 0. */
static int squeezed_registers(const Form *form, int estimate)
{
    static const struct {
        int threads, least, most, limit; /* the limit for estimates from least to most */
    } SQUEEZES[] = {{128, 0, 76, 64}, {256, 0, 76, 64}, {256, 120, 152, 128}, {128, 160, 176, 168}};
    if (!form->target->generation || form->roles || !form->techniques.is_tuned || !may_add_warps(form->survey))
        return 0;
    for (int i = 0; i < COUNT_OF(SQUEEZES); i++)
        if (form->threads == SQUEEZES[i].threads && estimate >= SQUEEZES[i].least && estimate <= SQUEEZES[i].most &&
            instructions_fit(form, SQUEEZES[i].limit))
            return SQUEEZES[i].limit;
    return 0;
}

int likely_registers(const Form *form, int estimate)
{
    const int squeezed = squeezed_registers(form, estimate);
    return squeezed ? squeezed : minimum(estimate, register_limit(form));
}

/* The blocks that ptxas is to leave room for where ALIGNED is false. It would keep an address for each element of a
 * gathered batch from trip to trip, at the cost of a block. 0 leaves it to ptxas. */
static int gathering_blocks(const Form *form, const Attempt *attempt)
{
    enum { BATCH_REGISTERS = 56 };
    bool gathers = false;
    for (int i = 0; i < form->survey->ops.count; i++) {
        const AccessForm *access = access_form(form, form->survey->ops.items[i]);
        gathers |= access && access->narrow.count && !access->copies_elements;
    }
    if (!gathers || form->roles || !form->tuned || !form->target->generation)
        return form->least_blocks[true] > 0;
    const int blocks = count_resident_blocks(form->target, form->threads, attempt->registers + BATCH_REGISTERS,
                                             attempt->code->shared_bytes);
    return maximum(blocks, 1);
}

Attempt try_candidate(const Planner *planner, const Candidate *candidate)
{
    Form *form = start_form(planner, candidate);
    Attempt attempt = {plan_form(planner, candidate, form), .form = form};
    if (attempt.refusal.reason)
        return attempt;
    plan_narrow_fetches(form);
    ThreadKernel *code = attempt.code = planner->build(planner->diagnostics, form);
    if (!code) {
        attempt.refusal = (Refusal){planner->span, "the producer would have to move a block between its threads"};
        return attempt;
    }
    if (form->keeps_tables && code->shared_bytes > DEFAULT_SHARED_BYTES) {
        Candidate frugal = *candidate;
        frugal.drops_tables = true;
        return try_candidate(planner, &frugal);
    }
    attempt.registers = estimate_registers(code);
    const int registers = likely_registers(form, attempt.registers);
    attempt.blocks = form->roles ? form->roles->blocks
                                 : count_resident_blocks(form->target, form->threads, registers, code->shared_bytes);
    if (squeezed_registers(form, attempt.registers) &&
        attempt.blocks == count_resident_blocks(form->target, form->threads, registers, 0))
        form->least_blocks[true] = attempt.blocks;
    /* Where ptxas cannot avoid spills and is told nothing, it may fall back on 32 registers. */
    if (form->techniques.is_tuned && !form->roles && attempt.registers > register_limit(form))
        form->least_blocks[true] = 1;
    form->least_blocks[false] = gathering_blocks(form, &attempt);
    if (code->shared_bytes > form->target->shared_bytes)
        attempt.refusal = (Refusal){planner->span, string_format(planner->arena, "it needs %d KiB of shared memory",
                                                                 (code->shared_bytes + 1023) / 1024)};
    return attempt;
}
