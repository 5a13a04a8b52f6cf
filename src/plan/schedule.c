#include "plan/schedule.h"

#include "base/bits.h"
#include "ir/validate.h"
#include "opt/passes.h"
#include "plan/hoist.h"
#include "plan/pairs.h"
#include "plan/roles.h"
#include "plan/swap.h"

/* The estimate may be this much too high, and a few spilled registers cost less than other warps would. */
enum { TOLERATED_REGISTERS = 24 };
enum { GOOD_STAGES = 3, BUDGET_STEP_BYTES = MAX_SHARED_BYTES / 16 };

/* A copy of the kernel with this many warps, its loops pipelined and its slow ops started together. */
static Kernel *schedule_kernel(const Planner *planner, const Kernel *kernel, int num_warps, PipelineLimits limits)
{
    Kernel *copy = kernel_clone(kernel);
    if (!planner->techniques.has_pipelines)
        return copy;
    copy->num_warps = num_warps;
    pass_pipeline(copy, limits);
    pass_remove_dead(copy);
    if (planner->techniques.is_tuned)
        pass_hoist(copy);
    validate_kernel(planner->diagnostics, copy, "pipeline");
    return copy;
}

static int wanted_stages(const Survey *survey)
{
    int stages = MIN_STAGES;
    for (int i = 0; i < survey->ops.count; i++)
        if (survey->ops.items[i]->kind == OP_PIPELINE)
            stages = maximum(stages, survey->ops.items[i]->as.loop.num_stages);
    return minimum(stages, GOOD_STAGES);
}

/* As many blocks share a multiprocessor as have registers and a few stages each. The ring takes all that is left, for
 * a block that has a multiprocessor to itself. `candidate` holds a guess, and is left with the answer. */
static Attempt try_with_producer(const Planner *planner, Candidate *candidate)
{
    const Target *target = candidate->target;
    Attempt attempt = try_candidate(planner, candidate);
    if (!attempt.code)
        return attempt;
    const int stage_bytes = attempt.form->roles->stage_bytes;
    const int rest = attempt.code->shared_bytes - candidate->stages * stage_bytes;
    int blocks = blocks_for_roles(attempt.form, attempt.registers);
    while (blocks > 1 &&
           rest + wanted_stages(candidate->survey) * stage_bytes > shared_bytes_for_blocks(target, blocks))
        blocks--;
    const int stages = maximum(minimum((target->shared_bytes - rest) / stage_bytes, MAX_RING_STAGES), MIN_STAGES);
    const bool is_right = stages == candidate->stages && blocks == candidate->blocks && !attempt.form->tuned;
    candidate->registers = attempt.registers;
    candidate->stages = stages;
    candidate->blocks = blocks;
    /* A store by TMA is kept only if the ring leaves room for its tile. */
    Candidate storing = *candidate;
    storing.has_box_store = planner->techniques.is_tuned && !planner->is_sketch && blocks == 1 &&
                            attempt.form->has_async_multiplies && is_large_matmul(candidate->survey);
    const Attempt with_store = storing.has_box_store ? try_candidate(planner, &storing) : (Attempt){0};
    if (with_store.code && !with_store.refusal.reason)
        attempt = with_store;
    else if (!is_right)
        attempt = try_candidate(planner, candidate);
    /* ptxas would then make each wgmma wait for the one before. */
    const int needed = attempt.registers - TOLERATED_REGISTERS;
    if (attempt.code && planner->techniques.is_tuned && needed > register_limit(attempt.form) &&
        needed <= MAX_REGISTERS)
        attempt.refusal = (Refusal){planner->span, "the consumers need the registers that a producer would take"};
    if (attempt.code) {
        /* Three blocks that fetch further ahead were measured to be slower. */
        const int crowded = minimum((shared_bytes_for_blocks(target, blocks) - rest) / stage_bytes,
                                    blocks > 2 ? GOOD_STAGES + 1 : MAX_RING_STAGES);
        attempt.code->least_shared_bytes =
            attempt.code->shared_bytes - (stages - minimum(crowded, stages)) * stage_bytes;
    }
    return attempt;
}

static void add_attempt(const Planner *planner, ScheduleOutcome *outcome, const Attempt *attempt)
{
    if (attempt->code)
        outcome->excess_bytes =
            maximum(outcome->excess_bytes, attempt->code->shared_bytes - attempt->form->target->shared_bytes);
    if (attempt->refusal.reason) {
        outcome->refusal = outcome->refusal.reason ? outcome->refusal : attempt->refusal;
        return;
    }
    const int spilled = attempt->registers - TOLERATED_REGISTERS - register_limit(attempt->form);
    outcome->spilled = maximum(outcome->spilled, spilled * attempt->form->survey->kernel->num_warps * WARP_THREADS);
    const DeviceFunction function = {attempt->form, attempt->code, attempt->registers, attempt->blocks,
                                     .spills = spilled > 0};
    PUSH(planner->arena, outcome->functions, function);
}

static Variants find_variants(const Planner *planner, const Survey *survey)
{
    if (planner->techniques.is_tuned)
        return choose_variants(survey, planner->promised, planner->is_open);
    const Assumption *assumptions = planner->techniques.has_vectors
                                        ? usual_assumptions(survey, planner->promised, planner->is_open)
                                        : planner->promised;
    return (Variants){{{VARIANT_SHARED, assumptions}}, 1};
}

static const Survey *survey_schedule(const Planner *planner, const Kernel *kernel, const Schedule *schedule)
{
    Kernel *scheduled = schedule_kernel(planner, kernel, schedule->num_warps, schedule->limits);
    if (schedule->has_producer && planner->techniques.is_tuned)
        pass_pair(scheduled);
    const Survey survey = survey_kernel(scheduled);
    return arena_copy(planner->arena, &survey, sizeof survey);
}

/* `usual`, unless the target's matrix unit needs the dots turned round for this order of their operands. */
static const Survey *survey_variant(const Planner *planner, const Kernel *kernel, const Schedule *schedule,
                                    const Survey *usual, Variant variant)
{
    const MatrixUnit *unit = schedule->target->matrix;
    const bool may_use_unit = unit->reads_shared_memory && schedule->num_warps * WARP_THREADS >= 1 << unit->thread_bits;
    const Kernel *swapped =
        may_use_unit && has_op(usual, OP_PIPELINE) ? swap_operands(kernel, variant.assumptions, unit) : NULL;
    return swapped ? survey_schedule(planner, swapped, schedule) : usual;
}

ScheduleOutcome try_schedule(const Planner *planner, const Kernel *kernel, const Schedule *schedule)
{
    const Survey *survey = survey_schedule(planner, kernel, schedule);
    ScheduleOutcome outcome = {.has_ring = has_op(survey, OP_PIPELINE)};
    if (schedule->has_producer && !outcome.has_ring) {
        outcome.refusal = (Refusal){planner->span, "no loop has tiles that could be fetched ahead"};
        return outcome;
    }
    const Variants variants = find_variants(planner, survey);
    Candidate candidate = {schedule->target, survey, .has_producer = schedule->has_producer, .stages = MIN_STAGES,
                           .blocks = 1};
    /* The general one goes last. If another order has no function here, it must leave those calls to portable code. */
    for (int i = 1; i <= variants.count; i++) {
        candidate.variant = variants.items[i % variants.count];
        candidate.serves_any_arguments = i == variants.count && !outcome.refusal.reason && !planner->techniques.level;
        if (candidate.variant.kind == VARIANT_REORDERED && (schedule->skips_other_orders || planner->is_sketch))
            continue;
        candidate.survey = survey_variant(planner, kernel, schedule, survey, candidate.variant);
        const Attempt attempt =
            schedule->has_producer ? try_with_producer(planner, &candidate) : try_candidate(planner, &candidate);
        add_attempt(planner, &outcome, &attempt);
    }
    FunctionList *functions = &outcome.functions;
    for (int i = functions->count - 1; i > 0 && functions->items[i].form->kind < functions->items[i - 1].form->kind;
         i--) {
        const DeviceFunction general = functions->items[i];
        functions->items[i] = functions->items[i - 1];
        functions->items[i - 1] = general;
    }
    return outcome;
}

/* The stages of the deepest ring, if other blocks would hide waits better than they do; else 0. That is so unless a
 * loop does nothing but multiply, or stores as a recurrence does, which has few programs. */
static int stages_to_trade(const Form *form)
{
    const Survey *survey = form->survey;
    int stages = 0;
    for (int i = 0; i < survey->ops.count && has_op(survey, OP_DOT); i++) {
        const Op *loop = survey->ops.items[i];
        if (loop->kind != OP_PIPELINE)
            continue;
        bool computes = false;
        FOR_EACH_OP (op, loop->regions[0]) {
            if (op->kind == OP_STORE)
                return 0;
            computes |= op_has(op, ELEMENTWISE) && is_block(result(op)) && surveyed(survey, result(op))->is_data;
        }
        stages = computes ? maximum(stages, loop->as.loop.num_stages) : stages;
    }
    return stages;
}

/* The most stages with which as many blocks share a multiprocessor as with the fewest. */
static ScheduleOutcome trade_stages(const Planner *planner, const Kernel *kernel, Schedule schedule,
                                    ScheduleOutcome asked)
{
    const DeviceFunction *usual = asked.functions.items;
    if (!asked.functions.count || !planner->techniques.is_tuned)
        return asked;
    const int registers = likely_registers(usual->form, usual->registers);
    if (usual->blocks >= count_resident_blocks(schedule.target, usual->form->threads, registers, 0))
        return asked;
    ScheduleOutcome best = asked;
    for (int stages = MIN_STAGES; stages < stages_to_trade(usual->form); stages++) {
        schedule.limits.most_stages = stages;
        const ScheduleOutcome outcome = try_schedule(planner, kernel, &schedule);
        if (outcome.functions.count < asked.functions.count ||
            outcome.functions.items[0].blocks < maximum(usual->blocks + 1, best.functions.items[0].blocks))
            break;
        best = outcome;
    }
    return best;
}

ScheduleOutcome shrink_to_fit(const Planner *planner, const Kernel *kernel, Schedule schedule)
{
    for (;;) {
        const ScheduleOutcome outcome = try_schedule(planner, kernel, &schedule);
        if (!outcome.has_ring || schedule.has_producer)
            return outcome;
        if (outcome.excess_bytes <= 0)
            return trade_stages(planner, kernel, schedule, outcome);
        schedule.limits.ring_bytes =
            maximum(schedule.limits.ring_bytes - maximum(outcome.excess_bytes, BUDGET_STEP_BYTES), 0);
    }
}
