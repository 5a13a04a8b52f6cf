#include "host/entries.h"

#include "host/cases.h"
#include "host/launches.h"
#include "thread/assumptions.h"
#include "thread/tidy.h"

static const char *const launcher_words[] = {
    "stream",   "grid",      "config", "kernel",   "aligned",    "error",      "blocks",     "maps",
    "programs", "candidate", "packs",  "in_place", "tuned_keys", "tuned_gpus", "known_gpus", NULL};

static const struct {
    const char *suffix, *parameter, *argument;
} ENTRIES[NUM_ENTRIES] = {
    [ENTRY_LAUNCH] = {"launch", ", dim3 grid", ", grid"},
    [ENTRY_RUN] = {"run", "", ""},
    [ENTRY_RUN_CONFIG] = {"run_config", ", int config", ", config"},
    [ENTRY_TUNE] = {"tune", ", int *config", ", config"},
};

Map launcher_scope(Arena *arena, const Instance *instance, const Map *reserved)
{
    Map taken = map_copy(arena, reserved);
    for (const char *const *word = launcher_words; *word; word++)
        map_put(arena, &taken, *word, arena);
    map_put(arena, &taken, entry_name(arena, instance, ENTRY_LAUNCH), arena);
    return taken;
}

bool has_entry(const Instance *instance, Entry entry)
{
    if (entry == ENTRY_LAUNCH || entry == ENTRY_RUN)
        return entry == ENTRY_LAUNCH ? !instance->free_names.count : instance->grid[0] != NULL;
    return (instance->cases.count ? instance->cases.items[0].instance : instance)->configs.count > 0;
}

const char *entry_suffix(Entry entry)
{
    return ENTRIES[entry].suffix;
}

const char *entry_name(Arena *arena, const Instance *instance, Entry entry)
{
    return string_format(arena, "%s_%s", instance->name, ENTRIES[entry].suffix);
}

const char *entry_parameter(Entry entry)
{
    return ENTRIES[entry].parameter;
}

const char *entry_argument(Entry entry)
{
    return ENTRIES[entry].argument;
}

/* A negative count is an empty grid. */
static Expression *grid_extent(const HostWriter *writer, const HostExpression *host)
{
    Arena *arena = writer->arena;
    const Launcher *launcher = writer->launcher;
    Expression *extent = host_code(arena, launcher, host);
    if (extent->kind == EXPRESSION_INTEGER && extent->integer >= 0 && extent->integer <= INT32_MAX)
        return extent;
    /* The usual ones, `n` and `cdiv(n, BLOCK)` of an int, need no helper. */
    const bool divides = host->kind == HOST_CEILING_DIVIDE && host->operands[1]->kind == HOST_INTEGER &&
                         host->operands[1]->integer > 0 && host->operands[1]->integer <= INT32_MAX;
    const HostExpression *count = divides ? host->operands[0] : host;
    if (count->kind != HOST_ARGUMENT || !type_is(launcher->instance->parameters.items[count->integer].type, SCALAR_I32))
        return MAKE_CALL(arena, "grid_extent", extent);
    Expression *size = make_variable(arena, launcher->parameters[count->integer]);
    Expression *zero = make_integer(arena, 0), *one = make_integer(arena, 1);
    extent = size;
    if (divides) {
        Expression *whole = make_binary(arena, make_binary(arena, size, "-", one), "/",
                                        make_integer(arena, host->operands[1]->integer));
        extent = make_binary(arena, whole, "+", one);
    }
    return make_select(arena, make_binary(arena, size, ">", zero), extent, zero);
}

static void build_run(const HostWriter *writer)
{
    Arena *arena = writer->arena;
    const Instance *instance = writer->launcher->instance;
    Expression *extents[3];
    int axes = 0;
    for (; axes < 3 && instance->grid[axes]; axes++) {
        refuse_zero_divisors(writer, instance->grid[axes]);
        extents[axes] = grid_extent(writer, instance->grid[axes]);
    }
    VECTOR(Expression *) arguments = {0};
    PUSH(arena, arguments, make_literal(arena, "stream"));
    PUSH(arena, arguments,
         host_declare(writer, c_other(C_BASE_DIM3), "grid", make_node(arena, EXPRESSION_CALL, "dim3", extents, axes)));
    for (int i = 0; i < instance->parameters.count; i++)
        PUSH(arena, arguments, make_variable(arena, writer->launcher->parameters[i]));
    host_return(writer, make_node(arena, EXPRESSION_CALL, entry_name(arena, instance, ENTRY_LAUNCH), arguments.items,
                                  arguments.count));
}

static void refuse_unmet_requirements(const HostWriter *writer)
{
    const Instance *instance = writer->launcher->instance;
    for (int i = 0; i < instance->requirements.count; i++) {
        const HostExpression *condition = instance->requirements.items[i].condition;
        refuse_zero_divisors(writer, condition);
        Expression *is_met = host_code(writer->arena, writer->launcher, condition);
        host_return_if(writer, make_unary(writer->arena, "!", is_met), "cudaErrorInvalidValue");
    }
}

/* What the requirements add to `promised` has been tested with them. */
static void refuse_broken_promises(const HostWriter *writer)
{
    const Launcher *launcher = writer->launcher;
    const int count = launcher->instance->parameters.count;
    Assumption *required = NEW_ARRAY(writer->arena, Assumption, count);
    for (int i = 0; i < count; i++)
        required[i].alignment = launcher->instance->parameters.items[i].required_alignment;
    Expression *promise = assumptions_test(writer->arena, launcher->parameters, count, launcher->promised, required);
    if (promise)
        host_return_if(writer, make_unary(writer->arena, "!", promise), "cudaErrorInvalidValue");
}

static void build_launch(const HostWriter *writer)
{
    Arena *arena = writer->arena;
    const Launcher *launcher = writer->launcher;
    refuse_unmet_requirements(writer);
    host_return_if(writer, make_literal(arena, "grid.x == 0 || grid.y == 0 || grid.z == 0"), "cudaSuccess");
    refuse_broken_promises(writer);
    for (int i = 0; i < launcher->families.count; i++) {
        const Guards guards = {.condition = launcher->instance->specialisations.items[i].condition};
        if (guards.condition)
            refuse_zero_divisors(writer, guards.condition);
        const HostWriter arm = host_if(writer, guards_test(writer, &guards, NULL));
        launch_family(&arm, &launcher->families.items[i]);
    }
}

void build_entries(Arena *arena, Launcher *launcher)
{
    if (has_entry(launcher->instance, ENTRY_LAUNCH))
        build_launch(&(HostWriter){arena, launcher, &launcher->launch});
    if (picks_case(launcher, ENTRY_RUN))
        refuse_unmet_requirements(&(HostWriter){arena, launcher, &launcher->run});
    else if (has_entry(launcher->instance, ENTRY_RUN))
        build_run(&(HostWriter){arena, launcher, &launcher->run});
}
