#include "plan/family.h"

#include <assert.h>

#include "base/bits.h"
#include "ir/validate.h"
#include "plan/distinct.h"
#include "plan/ideas.h"
#include "plan/pack.h"
#include "plan/split.h"
#include "plan/warps.h"

enum { MAX_PACKED_REGISTERS = 128 };

typedef struct FamilySearch {
    const Planner *planner;
    const Kernel *kernel;
    Survey source;
    Family family;
} FamilySearch;

static void reject(FamilySearch *search, const char *what, Refusal refusal)
{
    for (int i = 0; i < search->family.rejections.count; i++) {
        const Rejection *known = &search->family.rejections.items[i];
        if (string_equal(known->what, what) && string_equal(known->refusal.reason, refusal.reason))
            return;
    }
    if (refusal.reason)
        PUSH(search->planner->arena, search->family.rejections, ((Rejection){what, refusal}));
}

static const char *warps_text(const FamilySearch *search, const Schedule *schedule)
{
    return string_format(search->planner->arena, "%d warp%s on %s", schedule->num_warps,
                         schedule->num_warps > 1 ? "s" : "",
                         schedule->target->generation ? schedule->target->name : "any GPU");
}

static int first_warps(const FamilySearch *search)
{
    return search->planner->techniques.is_tuned ? fitting_warps(&search->source) : search->kernel->num_warps;
}

/* Warps that were added go again if they make the kernel too large. More come while they spare it spills. */
static ScheduleOutcome settle_warps(FamilySearch *search, Schedule *schedule)
{
    ScheduleOutcome best = shrink_to_fit(search->planner, search->kernel, *schedule);
    while (best.excess_bytes > 0 && schedule->num_warps > search->kernel->num_warps) {
        reject(search, warps_text(search, schedule), best.refusal);
        schedule->num_warps /= 2;
        best = shrink_to_fit(search->planner, search->kernel, *schedule);
    }
    const bool may_grow = search->planner->techniques.is_tuned && may_add_warps(&search->source);
    while (may_grow && best.spilled > 0 && schedule->num_warps * WARP_THREADS < 1 << MAX_THREAD_BITS) {
        Schedule wider = *schedule;
        wider.num_warps *= 2;
        const ScheduleOutcome outcome = shrink_to_fit(search->planner, search->kernel, wider);
        if (outcome.functions.count < best.functions.count || outcome.excess_bytes > 0 ||
            outcome.spilled >= best.spilled)
            break;
        reject(search, warps_text(search, schedule),
               (Refusal){search->planner->span, "a thread's values would not fit its registers"});
        *schedule = wider;
        best = outcome;
    }
    return best;
}

static void add_functions(FamilySearch *search, const FunctionList *functions, int device_bytes, bool is_fallback)
{
    for (int i = 0; i < functions->count; i++) {
        DeviceFunction function = functions->items[i];
        function.device_bytes = device_bytes;
        function.is_fallback = is_fallback;
        PUSH(search->planner->arena, search->family.functions, function);
    }
}

/* What a device must have to run them all. */
static int least_bytes(const FunctionList *functions)
{
    int least = 0;
    for (int i = 0; i < functions->count; i++)
        least = maximum(least, functions->items[i].code->least_shared_bytes);
    return least;
}

/* The named GPU with the least shared memory, or with `sign` -1 the most. */
static const Target *smallest_target(const Planner *planner, int sign)
{
    const Target *found = planner->targets.count ? planner->targets.items[0] : &portable_target;
    for (int i = 1; i < planner->targets.count; i++)
        if (sign * planner->targets.items[i]->shared_bytes < sign * found->shared_bytes)
            found = planner->targets.items[i];
    return found;
}

static _Noreturn void refuse_size(const Planner *planner, const ScheduleOutcome *outcome)
{
    diag_error(planner->diagnostics, planner->span, "'%s' needs %d KiB of shared memory, and no GPU has more than %d",
               planner->name, (MAX_SHARED_BYTES + outcome->excess_bytes + 1023) / 1024, MAX_SHARED_BYTES / 1024);
    diag_note(planner->diagnostics, "use smaller blocks%s", planner->techniques.level ? ", or leave out --level" : "");
    diag_abort(planner->diagnostics);
}

static void warn_unless_fits(const Planner *planner, const FunctionList *functions)
{
    const Target *smallest = smallest_target(planner, 1);
    if (least_bytes(functions) <= smallest->shared_bytes)
        return;
    diag_warning(planner->diagnostics, planner->span, "'%s' needs %d KiB of shared memory, and %s has %d",
                 planner->name, (least_bytes(functions) + 1023) / 1024, smallest->name, smallest->shared_bytes / 1024);
    diag_note(planner->diagnostics, "its launcher returns cudaErrorLaunchOutOfResources there; use smaller blocks");
}

/* Pipelined functions may be wrong for one array passed twice, or too large for a named GPU. */
static void plan_portable(FamilySearch *search)
{
    const Planner *planner = search->planner;
    Schedule schedule = {&portable_target, first_warps(search), .limits.ring_bytes = MAX_SHARED_BYTES};
    const ScheduleOutcome usual = settle_warps(search, &schedule);
    if (usual.refusal.reason)
        refuse_size(planner, &usual);
    assert(usual.functions.count > 0);
    const int least = least_bytes(&usual.functions);
    const bool is_too_large = usual.has_ring && least > smallest_target(planner, 1)->shared_bytes;
    const bool is_picky = has_root_pairs(&usual.functions.items[0].form->apart);
    if (planner->techniques.level || (!is_too_large && !is_picky)) {
        add_functions(search, &usual.functions, 0, false);
        warn_unless_fits(planner, &usual.functions);
        return;
    }
    schedule.limits.ring_bytes = 0;
    schedule.skips_other_orders = !is_too_large;
    const ScheduleOutcome fallback = try_schedule(search->planner, search->kernel, &schedule);
    if (fallback.refusal.reason)
        refuse_size(planner, &fallback);
    const Target *largest = smallest_target(planner, -1);
    const bool keeps_usual = least <= largest->shared_bytes;
    if (keeps_usual)
        add_functions(search, &usual.functions, is_too_large ? least : 0, false);
    else
        reject(search, string_format(planner->arena, "a pipelined loop on %s", largest->name),
               (Refusal){planner->span, string_format(planner->arena, "two stages need %d KiB of shared memory",
                                                      (least + 1023) / 1024)});
    add_functions(search, &fallback.functions, 0, keeps_usual);
    warn_unless_fits(planner, &fallback.functions);
}

/* No named GPU is meant to run it, so it is kept short: one function that fetches nothing ahead. */
static void plan_spare(FamilySearch *search)
{
    const Planner *planner = search->planner;
    Planner brief = *planner;
    brief.techniques.is_brief = true;
    search->planner = &brief;
    Schedule schedule = {&portable_target, first_warps(search), .skips_other_orders = true};
    const ScheduleOutcome outcome = settle_warps(search, &schedule);
    search->planner = planner;
    if (outcome.refusal.reason)
        refuse_size(search->planner, &outcome);
    add_functions(search, &outcome.functions, 0, false);
}

static Refusal refuse_packed(const Kernel *kernel, const ScheduleOutcome *outcome)
{
    const char *reason = outcome->refusal.reason;
    for (int i = 0; i < outcome->functions.count && !reason; i++) {
        const DeviceFunction *function = &outcome->functions.items[i];
        if (function->registers > MAX_PACKED_REGISTERS || function->code->shared_bytes > DEFAULT_SHARED_BYTES)
            reason = "too few packed blocks would share a multiprocessor";
        else if (function->code->shared_bytes && kernel->packing.kind == PACK_BY_WARPS)
            reason = "each would need a warp of its own, and shared memory too";
    }
    return (Refusal){kernel->span, reason};
}

static void plan_packed(FamilySearch *search)
{
    Refusal refusal = {0};
    const Kernel *kernel = pack_kernel(search->planner, &search->source, &refusal);
    if (kernel) {
        validate_kernel(search->planner->diagnostics, kernel, "packing");
        const ScheduleOutcome outcome =
            try_schedule(search->planner, kernel, &(Schedule){&portable_target, kernel->num_warps, .limits = {0}});
        refusal = refuse_packed(kernel, &outcome);
        if (!refusal.reason)
            add_functions(search, &outcome.functions, 0, false);
    }
    reject(search, "several programs to a block", refusal);
}

/* Returns whether the target has functions now. */
static bool plan_generation(FamilySearch *search, const Target *target, bool has_producer)
{
    Arena *arena = search->planner->arena;
    const PipelineLimits limits = {target->shared_bytes, .least_stages = has_producer ? MIN_STAGES : 0};
    Schedule schedule = {target, first_warps(search), limits, .has_producer = has_producer};
    const ScheduleOutcome outcome = settle_warps(search, &schedule);
    reject(search, string_format(arena, "%s on %s", has_producer ? "a producer" : target->matrix->name, target->name),
           outcome.refusal);
    /* Other orders alone would leave the usual one to portable code. */
    if (!outcome.functions.count || (has_producer && outcome.functions.items[0].form->kind == VARIANT_REORDERED))
        return false;
    add_functions(search, &outcome.functions, 0, false);
    return true;
}

/* The same, with a producer, and a loop that clusters can share if it allows that. */
static bool plan_with_producer(FamilySearch *search, const Target *target)
{
    if (!search->planner->techniques.is_tuned)
        return plan_generation(search, target, true);
    const Kernel *whole = search->kernel;
    Kernel *split = kernel_clone(whole);
    const Refusal refusal = pass_split(split);
    search->kernel = split;
    const bool has_functions = plan_generation(search, target, true);
    search->kernel = whole;
    if (has_functions)
        reject(search, "a loop shared among a cluster", refusal);
    return has_functions;
}

/* With a producer if it can have one, and else for the sake of the target's matrix unit alone. */
static void plan_for_target(FamilySearch *search, const Target *target)
{
    if (!target->has_roles || !plan_with_producer(search, target))
        plan_generation(search, target, false);
}

static bool may_use_hopper(const Planner *planner)
{
    for (int i = 0; i < planner->targets.count; i++)
        if (planner->targets.items[i]->generation)
            return true;
    return planner->targets.count == 0;
}

/* Returns why the level has nothing for this kernel, or NULL. */
static const char *try_level(FamilySearch *search)
{
    const Level level = search->planner->techniques.level;
    const Family *family = &search->family;
    if (level != LEVEL_HOPPER) {
        plan_portable(search);
        return why_idea_is_unused(level, &family->functions.items[0]);
    }
    if (!has_op(&search->source, OP_DOT))
        return "it has no dot";
    if (!may_use_hopper(search->planner))
        return "--arch does not name sm_90a";
    plan_for_target(search, find_target("sm_90a"));
    if (family->functions.count)
        return NULL;
    assert(family->rejections.count > 0);
    return family->rejections.items[family->rejections.count - 1].refusal.reason;
}

/* One function. Where a level's idea finds no use, it is that of the level before. */
static Family plan_level(const Planner *asked, const Kernel *kernel)
{
    Planner planner = *asked;
    const char *first_reason = NULL;
    for (Level level = asked->techniques.level;; level--) {
        planner.techniques = level_techniques(level);
        FamilySearch search = {&planner, kernel, survey_kernel(kernel),
                               .family = {.asked_level = asked->techniques.level}};
        const char *reason = try_level(&search);
        search.family.idle_reason = first_reason;
        if (!reason)
            return search.family;
        first_reason = first_reason ? first_reason : reason;
    }
}

/* Whether the one GPU that is named has a function for any arguments. */
static bool serves_named_gpu(const Planner *planner, const FunctionList *functions)
{
    if (planner->targets.count != 1 || !functions->count || !planner->techniques.is_tuned)
        return false;
    const Form *general = functions->items[0].form;
    return same_assumptions(general->required, planner->promised, general->survey->kernel->body->arguments.count);
}

Family plan_family(const Planner *planner, const Kernel *kernel)
{
    if (planner->techniques.level)
        return plan_level(planner, kernel);
    if (planner->techniques.is_tuned)
        kernel = load_distinct_elements(kernel, planner->promised);
    FamilySearch search = {planner, kernel, survey_kernel(kernel), .family = {.asked_level = LEVEL_NONE}};
    for (int i = 0; i < planner->targets.count; i++)
        if (planner->targets.items[i]->generation && planner->techniques.has_generations &&
            has_op(&search.source, OP_DOT))
            plan_for_target(&search, planner->targets.items[i]);
    const FunctionList own = search.family.functions;
    search.family.functions = (FunctionList){0};
    search.family.has_spare = serves_named_gpu(planner, &own);
    (search.family.has_spare ? plan_spare : plan_portable)(&search);
    if (planner->techniques.is_tuned && !planner->is_sketch && !search.family.has_spare)
        plan_packed(&search);
    add_functions(&search, &own, 0, false);
    return search.family;
}
