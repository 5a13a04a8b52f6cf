#include "emit/launcher.h"

#include "base/bits.h"
#include "emit/dispatch.h"
#include "emit/host_code.h"

const char *const launcher_words[] = {"stream", "grid", "config",   "kernel",    "aligned", "error",
                                      "blocks", "maps", "programs", "candidate", NULL};

static const struct {
    const char *suffix, *parameter;
} ENTRIES[NUM_ENTRIES] = {
    [ENTRY_LAUNCH] = {"launch", ", dim3 grid"},
    [ENTRY_RUN] = {"run", ""},
    [ENTRY_RUN_CONFIG] = {"run_config", ", int config"},
    [ENTRY_TUNE] = {"tune", ", int *config"},
};

static const char *join_words(Arena *arena, const StringList *words)
{
    Text text = {.arena = arena};
    for (int i = 0; i < words->count; i++)
        text_format(&text, "%s%s", i == 0 ? "" : i + 1 < words->count ? ", " : " and ", words->items[i]);
    return text_string(&text);
}

const char *assumptions_text(Arena *arena, const Launcher *launcher, const DeviceFunction *function)
{
    Text text = {.arena = arena};
    for (int alignment = trailing_zeros(VECTOR_BYTES); alignment >= 0; alignment--) {
        StringList names = {0};
        for (int i = 0; i < launcher->instance->parameters.count; i++) {
            const Assumption *assumption = &function->assumptions[i];
            if (alignment ? assumption->alignment == alignment && alignment > launcher->promised[i].alignment
                          : assumption->is_one)
                PUSH(arena, names, function->code->parameters.items[i]->name);
        }
        if (!names.count)
            continue;
        text_format(&text, "%s%s %s ", text.length ? "; " : "", join_words(arena, &names),
                    names.count > 1 ? "are" : "is");
        text_format(&text, "%s%d",
                    !alignment        ? ""
                    : names.count > 1 ? "multiples of "
                                      : "a multiple of ",
                    1 << alignment);
    }
    return text_string(&text);
}

StringList instance_facts(Arena *arena, const Instance *instance)
{
    StringList facts = {0}, fixed = {0}, inferred = {0};
    for (int i = 0; i < instance->fixed.count; i++)
        PUSH(arena, fixed,
             string_format(arena, "%s = %s", instance->fixed.items[i].name, instance->fixed.items[i].text));
    for (int i = 0; i < instance->parameters.count; i++) {
        const Parameter *parameter = &instance->parameters.items[i];
        if (parameter->is_inferred)
            PUSH(arena, inferred, string_format(arena, "%s=%s", parameter->name, type_text(arena, parameter->type)));
    }
    PUSH(arena, facts,
         string_format(arena, "The kernel %s%s%s.", instance->kernel_name, fixed.count ? ", with " : "",
                       join_words(arena, &fixed)));
    if (inferred.count)
        PUSH(arena, facts,
             string_format(arena, "Inferred types, which -T overrides: %s.", join_words(arena, &inferred)));
    return facts;
}

int family_shared_bytes(const Family *family)
{
    int bytes = 0;
    for (int i = 0; i < family->count; i++)
        bytes = maximum(bytes, family->functions[i].code->shared_bytes);
    return bytes;
}

int launcher_threads(const Launcher *launcher)
{
    return launcher->families.items[0].functions[0].code->num_threads;
}

int launcher_shared_bytes(const Launcher *launcher)
{
    int bytes = 0;
    for (int i = 0; i < launcher->families.count; i++)
        bytes = maximum(bytes, family_shared_bytes(&launcher->families.items[i]));
    return bytes;
}

const char *parameter_list(Arena *arena, const Launcher *launcher, bool with_types)
{
    Text text = {.arena = arena};
    for (int i = 0; i < launcher->instance->parameters.count; i++)
        text_format(&text, ", %s",
                    with_types ? declarator_text(arena, launcher->parameters[i]) : launcher->parameters[i]->name);
    return text_string(&text);
}

bool has_entry(const Instance *instance, Entry entry)
{
    return entry == ENTRY_LAUNCH || (entry == ENTRY_RUN ? instance->grid[0] != NULL : instance->configs.count > 0);
}

const char *entry_suffix(Entry entry)
{
    return ENTRIES[entry].suffix;
}

const char *entry_name(Arena *arena, const Instance *instance, Entry entry)
{
    return string_format(arena, "%s_%s", instance->name, ENTRIES[entry].suffix);
}

const char *entry_signature(Arena *arena, const Launcher *launcher, Entry entry)
{
    return string_format(arena, "cudaError_t %s(cudaStream_t stream%s%s)", entry_name(arena, launcher->instance, entry),
                         ENTRIES[entry].parameter, parameter_list(arena, launcher, true));
}

void open_function(Writer *writer, const Launcher *launcher, Entry entry, bool is_external)
{
    write_gap(writer);
    write_line(writer, "%s %s", is_external ? "extern \"C\"" : "static",
               entry_signature(writer->text.arena, launcher, entry));
    write_line(writer, "{");
    writer->depth++;
}

/* A negative count is an empty grid. */
static const char *extent_text(Arena *arena, const Launcher *launcher, const HostExpression *host)
{
    Expression *extent = host_code(arena, launcher, host);
    if (extent->kind == EXPRESSION_INTEGER && extent->integer >= 0 && extent->integer <= INT32_MAX)
        return expression_text(arena, extent);
    /* The usual ones, `n` and `cdiv(n, BLOCK)` of an int, need no helper. */
    const bool divides = host->kind == HOST_CEILING_DIVIDE && host->operands[1]->kind == HOST_INTEGER &&
                         host->operands[1]->integer > 0 && host->operands[1]->integer <= INT32_MAX;
    const HostExpression *count = divides ? host->operands[0] : host;
    if (count->kind != HOST_ARGUMENT || !type_is(launcher->instance->parameters.items[count->integer].type, SCALAR_I32))
        return expression_text(arena, MAKE_CALL(arena, "grid_extent", extent));
    const char *name = launcher->parameters[count->integer]->name;
    return divides ? string_format(arena, "%s > 0 ? (%s - 1) / %d + 1 : 0", name, name, (int)host->operands[1]->integer)
                   : string_format(arena, "%s > 0 ? %s : 0", name, name);
}

static void write_run(Writer *writer, const Launcher *launcher, bool is_external)
{
    Arena *arena = writer->text.arena;
    open_function(writer, launcher, ENTRY_RUN, is_external);
    Text grid = {.arena = arena};
    for (int axis = 0; axis < 3 && launcher->instance->grid[axis]; axis++) {
        write_divisor_checks(writer, launcher, launcher->instance->grid[axis]);
        text_format(&grid, "%s%s", axis ? ", " : "", extent_text(arena, launcher, launcher->instance->grid[axis]));
    }
    write_line(writer, "const dim3 grid(%s);", text_string(&grid));
    write_line(writer, "return %s_launch(stream, grid%s);", launcher->instance->name,
               parameter_list(arena, launcher, false));
    close_block(writer);
}

void write_launchers(Writer *writer, const Launcher *launcher, bool is_external)
{
    Arena *arena = writer->text.arena;
    open_function(writer, launcher, ENTRY_LAUNCH, is_external);
    write_line(writer, "if (grid.x == 0 || grid.y == 0 || grid.z == 0)");
    write_line(writer, "    return cudaSuccess;");
    Expression *promise = guard(arena, launcher, launcher->promised, NULL);
    if (promise) {
        write_line(writer, "if (%s)", expression_text(arena, make_unary(arena, "!", promise)));
        write_line(writer, "    return cudaErrorInvalidValue;");
    }
    for (int i = 0; i < launcher->families.count; i++) {
        const HostExpression *condition = launcher->families.items[i].specialisation->condition;
        if (condition) {
            write_divisor_checks(writer, launcher, condition);
            write_line(writer, "if (%s) {", expression_text(arena, host_code(arena, launcher, condition)));
            writer->depth++;
        }
        write_family(writer, launcher, &launcher->families.items[i]);
        if (condition)
            close_block(writer);
    }
    close_block(writer);
    if (has_entry(launcher->instance, ENTRY_RUN))
        write_run(writer, launcher, is_external);
}
