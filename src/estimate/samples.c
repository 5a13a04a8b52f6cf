/* samples.c: sizes are spread evenly by their logarithms. The first that the grid names is most often a number of
 * tokens or elements, and may be anything. Other sizes that are cut into blocks are taken for the widths of a model,
 * and those that count whole programs or trips for batches and heads. */
#include "estimate/samples.h"

#include <math.h>

#include "device/estimate.cuh"

enum { NUM_SAMPLES = 256, MOST_DRAWS = 8 * NUM_SAMPLES, USUAL_SIZE = 1024 };
/* Sizes are 4, 5, 6 and 7 times a power of two, since a partial wave shows only between the powers. */
enum { SIZE_STEPS = 4, LARGEST_SIZE = 1 << 28 };
/* Launches that take longer, some 10 ms, are too rare to build for. */
enum { MOST_CYCLES = 1 << 24 };

typedef enum SizeKind { SIZE_UNUSED, SIZE_COUNT, SIZE_WIDTH, SIZE_FIRST } SizeKind;

static const Interval LIKELY_SIZES[] = {
    [SIZE_COUNT] = {1, 256}, [SIZE_WIDTH] = {512, 16384}, [SIZE_FIRST] = {1, LARGEST_SIZE}};

typedef VECTOR(double) SizeList;

static void note_sizes(const HostExpression *expression, SizeKind kind, SizeKind *kinds, bool *has_first)
{
    if (!expression)
        return;
    if (expression->kind == HOST_ARGUMENT) {
        kind = *has_first ? kind : SIZE_FIRST;
        kinds[expression->integer] = kind > kinds[expression->integer] ? kind : kinds[expression->integer];
        *has_first = true;
    }
    const bool divides = expression->kind == HOST_FLOOR_DIVIDE || expression->kind == HOST_CEILING_DIVIDE;
    for (int i = 0; i < COUNT_OF(expression->operands); i++)
        note_sizes(expression->operands[i], divides && i == 0 ? SIZE_WIDTH : kind, kinds, has_first);
}

static Domain open_domain(Arena *arena, const Instance *instance)
{
    const Domain domain = {arena, NEW_ARRAY(arena, ArgumentRange, instance->parameters.count), {0}};
    for (int i = 0; i < instance->parameters.count; i++)
        domain.arguments[i] = (ArgumentRange){.interval = {-INFINITY, INFINITY},
                                              .is_integer = !type_is_float(instance->parameters.items[i].type)};
    return domain;
}

static Domain required_domain(Arena *arena, const Instance *instance)
{
    Domain domain = open_domain(arena, instance);
    for (int i = 0; i < instance->requirements.count; i++)
        domain = with_condition(domain, instance->requirements.items[i].condition);
    for (int i = 0; i < instance->derived.count; i++)
        domain = with_condition(domain, decision_condition(arena, &instance->derived.items[i]));
    return domain;
}

/* Those that are likely, if the requirements allow any; else all that they allow. */
static SizeList possible_sizes(const Domain *required, int argument, Interval likely)
{
    Arena *arena = required->arena;
    SizeList allowed = {0}, usual = {0};
    int64_t stated = USUAL_SIZE;
    const bool is_stated = has_stated_value(required, argument, &stated);
    const Interval open = required->arguments[argument].interval;
    for (int64_t size = 1, step = 1; !is_stated && size <= LARGEST_SIZE; size += step) {
        step *= size == step * 2 * SIZE_STEPS ? 2 : 1;
        required->arguments[argument].interval = (Interval){(double)size, (double)size};
        if (!may_be_met(required))
            continue;
        PUSH(arena, allowed, (double)size);
        if ((double)size >= likely.low && (double)size <= likely.high)
            PUSH(arena, usual, (double)size);
    }
    required->arguments[argument].interval = open;
    if (!allowed.count)
        PUSH(arena, allowed, (double)stated);
    return usual.count ? usual : allowed;
}

/* Knuth's linear congruential generator, so that the choice is the same on every host. */
static int draw(uint64_t *state, int count)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (int)((*state >> 33) % (uint64_t)count);
}

SampleList likely_arguments(Arena *arena, const GpuModel *gpu, const Instance *instance, const CaseCosts *costs)
{
    const int count = instance->parameters.count;
    SizeKind *kinds = NEW_ARRAY(arena, SizeKind, count);
    bool has_first = false;
    for (int axis = 0; axis < COUNT_OF(instance->grid); axis++)
        note_sizes(instance->grid[axis], SIZE_COUNT, kinds, &has_first);
    note_sizes(costs->trips, SIZE_COUNT, kinds, &has_first);

    const Domain required = required_domain(arena, instance);
    SizeList *sizes = NEW_ARRAY(arena, SizeList, count);
    for (int i = 0; i < count; i++)
        if (kinds[i] != SIZE_UNUSED)
            sizes[i] = possible_sizes(&required, i, LIKELY_SIZES[kinds[i]]);

    SampleList samples = {0};
    uint64_t state = 0;
    for (int draws = 1; draws <= MOST_DRAWS && samples.count < NUM_SAMPLES; draws++) {
        const Domain sample = open_domain(arena, instance);
        for (int i = 0; i < count; i++) {
            const double size = sizes[i].count ? sizes[i].items[draw(&state, sizes[i].count)] : USUAL_SIZE;
            sample.arguments[i].interval = (Interval){size, size};
        }
        if (sample_cycles(gpu, instance, costs, &sample) <= MOST_CYCLES || (draws == MOST_DRAWS && !samples.count))
            PUSH(arena, samples, sample);
    }
    return samples;
}

Domain given_arguments(Arena *arena, const Instance *instance, const double *values)
{
    const Domain sample = open_domain(arena, instance);
    for (int i = 0; i < instance->parameters.count; i++) {
        const double value = isnan(values[i]) ? USUAL_SIZE : values[i];
        sample.arguments[i].interval = (Interval){value, value};
    }
    return sample;
}

static double value_in(const Domain *sample, const HostExpression *expression)
{
    const double value = expression ? values_within(sample, expression).high : 1;
    return isfinite(value) ? value : 1;
}

double sample_cycles(const GpuModel *gpu, const Instance *instance, const CaseCosts *costs, const Domain *sample)
{
    LaunchEstimate launch = {1,
                             value_in(sample, costs->trips),
                             costs->busy.trip,
                             costs->busy.rest,
                             costs->alone.trip,
                             costs->alone.rest,
                             .at_once = costs->at_once,
                             .adding = costs->adding};
    for (int axis = 0; axis < COUNT_OF(instance->grid); axis++)
        launch.programs *= fmax(value_in(sample, instance->grid[axis]), 0);
    return estimated_cycles(&launch, gpu->multiprocessors);
}
