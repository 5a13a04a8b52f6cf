#include "front/free.h"

#include <math.h>

#include "front/derived.h"
#include "front/evaluate.h"
#include "front/format.h"
#include "front/free_problem.h"
#include "front/parameters.h"

/* The search for one combination of the other choices. */
typedef struct FreeJob {
    FreeProblem problem; /* first, so that `build` can find the rest */
    Front *front;
    const InstanceOrder *order;
    SettingList constants;
    Combination base, candidate;
} FreeJob;

static SettingList free_constants(Arena *arena, const Settings *settings)
{
    SettingList constants = {0};
    for (int i = 0; i < settings->free.entries.count; i++)
        if (settings->free.entries.items[i].value)
            PUSH(arena, constants, settings->free.entries.items[i].value);
    return constants;
}

bool has_free_constants(const Settings *settings)
{
    for (int i = 0; i < settings->free.entries.count; i++)
        if (settings->free.entries.items[i].value)
            return true;
    return false;
}

static void check_options(Front *front, const InstanceOrder *order, SettingList constants)
{
    const Settings *settings = order->settings;
    const Span span = constants.items[0]->span;
    if (!settings->grid.source)
        fail_at(front, span,
                "--free needs --grid, since each block size has a grid of its own\n"
                "add one such as --grid \"cdiv(n, %s)\"",
                constants.items[0]->name);
    if (settings->autotune || settings->tuning)
        fail_at(front, span, "--free and %s exclude each other\nboth choose the block sizes",
                settings->autotune ? "--autotune" : "--tuning");
    if (constants.count > MAX_FREE_CONSTANTS)
        fail_at(front, constants.items[MAX_FREE_CONSTANTS]->span,
                "at most %d constants can be free, and this makes %d\nfix the others with -D", MAX_FREE_CONSTANTS,
                constants.count);
    for (int i = 0; i < constants.count; i++) {
        const Setting *constant = constants.items[i];
        const Function *kernel = order->kernel;
        const int position = formal_position(kernel, constant->name);
        if (position < 0 || !is_constexpr_annotation(front, kernel->site, kernel->formals->items[position].annotation))
            fail_at(front, constant->span,
                    "--free %s matches no constexpr parameter of '%s'\ncheck the spelling; --list shows the parameters",
                    constant->name, order->kernel_name);
    }
}

Settings with_open_constants(Front *front, const InstanceOrder *order)
{
    Settings settings = *order->settings;
    const SettingList constants = free_constants(front->arena, &settings);
    if (constants.count)
        check_options(front, order, constants);
    for (int i = 0; i < constants.count; i++) {
        const char *name = constants.items[i]->name;
        const Failure *failure = new_failure(front, FAILURE_MISSING, "'%s' has no value", name);
        fix_constant(front, &settings, name, unknown_object(front, failure));
    }
    return settings;
}

static Combination with_values(const FreeJob *job, const FreeValues *values)
{
    Combination combination = job->base;
    combination.picks.capacity = 0;
    for (int i = 0; i < job->constants.count; i++) {
        const Pick pick = {job->constants.items[i]->name, integer_object(job->front, 1 << values->exponents[i]),
                           .is_free = true};
        PUSH(job->front->arena, combination.picks, pick);
        fix_constant(job->front, &combination.settings, pick.name, pick.value);
    }
    return combination;
}

static void instantiate_candidate(Front *front, void *data)
{
    FreeJob *job = data;
    build_combination(front, job->order, &job->candidate);
}

static const double *known_arguments(Front *front, const Settings *settings, const Instance *instance)
{
    double *arguments = NEW_ARRAY(front->arena, double, instance->parameters.count);
    for (int i = 0; i < instance->parameters.count; i++) {
        Setting *given = map_get(&settings->known_values, instance->parameters.items[i].name);
        const Object *value = given ? setting_value(front, given) : NULL;
        arguments[i] = value && is_number(value) ? real_of(value) : NAN;
    }
    return arguments;
}

static const Instance *build_candidate(FreeProblem *problem, const FreeValues *values)
{
    FreeJob *job = (FreeJob *)problem;
    Front *front = job->front;
    job->candidate = with_values(job, values);
    /* Only the cases that are kept have their say, and count toward the limit on steps. */
    const bool was_quiet = front->is_quiet;
    const int64_t steps = front->steps;
    front->is_quiet = true;
    const Failure *failure = attempt_briefly(front, instantiate_candidate, job);
    front->is_quiet = was_quiet;
    front->steps = steps;
    front->inference = NULL;
    const Instance *instance = job->candidate.instance;
    if (failure)
        return NULL;
    if (!problem->arguments && job->base.settings.wants_one_case)
        problem->arguments = known_arguments(front, &job->base.settings, instance);
    return instance;
}

static void add_chosen(FreeJob *job, CombinationList *chosen)
{
    Arena *arena = job->front->arena;
    const FreeChooser *chooser = job->front->free_chooser;
    const FreeChoiceList choices = chooser->choose(chooser->context, &job->problem);
    /* Building it for good will say what is wrong. */
    if (!choices.count) {
        const FreeValues usual = equal_free_values(job->constants.count, USUAL_FREE_EXPONENT);
        PUSH(arena, *chosen, with_values(job, &usual));
    }
    for (int i = 0; i < choices.count; i++) {
        const FreeChoice *choice = &choices.items[i];
        Combination combination = with_values(job, &choice->values);
        Settings *settings = &combination.settings;
        settings->num_warps = job->problem.has_warps ? settings->num_warps : choice->num_warps;
        settings->num_stages = job->problem.has_stages ? settings->num_stages : choice->num_stages;
        combination.costs = &choice->costs;
        PUSH(arena, *chosen, combination);
    }
}

CombinationList choose_free_values(Front *front, const InstanceOrder *order, CombinationList combinations)
{
    const SettingList constants = free_constants(front->arena, order->settings);
    if (!constants.count)
        return combinations;
    if (combinations.count > MAX_CASES / MAX_FREE_COMBINATIONS)
        fail_at(front, constants.items[0]->span,
                "the other choices of '%s' make %d combinations, and --free serves at most %d\n"
                "list fewer values, or divide them among several '# b2cu:' lines",
                order->kernel_name, combinations.count, MAX_CASES / MAX_FREE_COMBINATIONS);
    CombinationList chosen = {0};
    for (int i = 0; i < combinations.count; i++) {
        const Settings *settings = &combinations.items[i].settings;
        const FreeProblem problem = {
            front->arena, constants.count, settings->num_warps || map_get(&settings->defines, "num_warps"),
            settings->num_stages || map_get(&settings->defines, "num_stages"), .build = build_candidate};
        add_chosen(&(FreeJob){problem, front, order, constants, .base = combinations.items[i]}, &chosen);
    }
    return chosen;
}

static bool has_loop(Arena *arena, const Instance *instance)
{
    const OpList ops = region_ops(arena, instance->specialisations.items[0].kernel->body);
    for (int i = 0; i < ops.count; i++)
        if (is_loop(ops.items[i]))
            return true;
    return false;
}

void warn_of_doubtful_freedom(Front *front, const Combination *combination)
{
    const Settings *settings = &combination->settings;
    const SettingList constants = free_constants(front->arena, settings);
    if (!constants.count || has_loop(front->arena, combination->instance))
        return;
    const StringList names = names_in_setting(front, new_setting(front, NULL, settings->grid, false));
    for (int i = 0; i < names.count; i++)
        if (map_get(&settings->defines, names.items[i]))
            return;
    warn_once(front, constants.items[0]->span,
              "the grid does not follow '%s' and the kernel has no loop, so a small value may leave work undone\n"
              "if one block must hold a whole row, derive its size instead: -D \"%s=next_power_of_2(n)\"",
              constants.items[0]->name, constants.items[0]->name);
}
