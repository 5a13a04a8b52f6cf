#include "emit/launcher.h"

#include "base/bits.h"

enum { DEFAULT_SHARED_BYTES = 48 * 1024 };

const char *const launcher_words[] = {"stream", "grid",   "config", "kernel",   "aligned",
                                      "error",  "blocks", "maps",   "programs", NULL};

static bool is_real(const Launcher *launcher, const HostExpression *host)
{
    if (host->kind == HOST_ARGUMENT)
        return type_is_float(launcher->instance->parameters.items[host->integer].type);
    const bool keeps_kind = host->kind == HOST_ADD || host->kind == HOST_SUBTRACT || host->kind == HOST_MULTIPLY ||
                            host->kind == HOST_MINIMUM || host->kind == HOST_MAXIMUM || host->kind == HOST_SELECT;
    for (int i = host->kind == HOST_SELECT; keeps_kind && i < 3 && host->operands[i]; i++)
        if (is_real(launcher, host->operands[i]))
            return true;
    return host->kind == HOST_REAL || host->kind == HOST_TRUE_DIVIDE;
}

static Expression *argument(Arena *arena, const Launcher *launcher, int index)
{
    Expression *name = make_variable(arena, launcher->parameters[index]);
    return launcher->instance->parameters.items[index].type.is_pointer ? make_cast(arena, "uintptr_t", name) : name;
}

static Expression *host_code(Arena *arena, const Launcher *launcher, const HostExpression *host)
{
    static const char *const functions[HOST_SELECT + 1] = {[HOST_NEXT_POWER_OF_2] = "next_power_of_2",
                                                           [HOST_FLOOR_DIVIDE] = "floor_divide",
                                                           [HOST_CEILING_DIVIDE] = "cdiv",
                                                           [HOST_MODULO] = "floor_modulo"};
    static const char *const symbols[HOST_SELECT + 1] = {
        [HOST_ADD] = "+",         [HOST_SUBTRACT] = "-",    [HOST_MULTIPLY] = "*",
        [HOST_TRUE_DIVIDE] = "/", [HOST_SHIFT_LEFT] = "<<", [HOST_SHIFT_RIGHT] = ">>",
        [HOST_BIT_AND] = "&",     [HOST_BIT_OR] = "|",      [HOST_BIT_XOR] = "^",
        [HOST_MINIMUM] = "<",     [HOST_MAXIMUM] = ">",     [HOST_LESS] = "<",
        [HOST_LESS_EQUAL] = "<=", [HOST_GREATER] = ">",     [HOST_GREATER_EQUAL] = ">=",
        [HOST_EQUAL] = "==",      [HOST_NOT_EQUAL] = "!=",  [HOST_AND] = "&&",
        [HOST_OR] = "||"};
    Expression *parts[3] = {0};
    int count = 0;
    for (; count < 3 && host->operands[count]; count++)
        parts[count] = host_code(arena, launcher, host->operands[count]);
    if (functions[host->kind])
        return make_node(arena, EXPRESSION_CALL, functions[host->kind], parts, count);
    switch (host->kind) {
    case HOST_INTEGER:
        return make_integer(arena, host->integer);
    case HOST_REAL:
        return make_cast(arena, "double",
                         make_literal(arena, host->real - host->real == 0 ? string_format(arena, "%.17g", host->real)
                                             : host->real > 0             ? "INFINITY"
                                             : host->real < 0             ? "-INFINITY"
                                                                          : "NAN"));
    case HOST_ARGUMENT:
        parts[0] = argument(arena, launcher, (int)host->integer);
        return type_is(launcher->instance->parameters.items[host->integer].type, SCALAR_U32)
                   ? make_cast(arena, "int64_t", parts[0])
                   : parts[0];
    case HOST_NOT:
        return make_unary(arena, "!", parts[0]);
    case HOST_TO_INTEGER:
        return make_cast(arena, "int64_t", parts[0]);
    case HOST_SELECT:
        return make_select(arena, parts[0], parts[1], parts[2]);
    case HOST_MINIMUM:
    case HOST_MAXIMUM:
        return make_select(arena, make_binary(arena, parts[0], symbols[host->kind], parts[1]), parts[0], parts[1]);
    default:
        break;
    }
    /* Python's integers do not overflow at 32 bits. */
    const bool can_grow =
        host->kind <= HOST_SHIFT_LEFT && parts[0]->kind != EXPRESSION_CALL && !is_binary(parts[0], "*");
    if (can_grow || host->kind == HOST_TRUE_DIVIDE)
        parts[0] = make_cast(arena, is_real(launcher, host) ? "double" : "int64_t", parts[0]);
    return make_binary(arena, parts[0], symbols[host->kind], parts[1]);
}

/* Where Python would raise ZeroDivisionError, whatever else holds. */
static void write_divisor_checks(Writer *writer, const Launcher *launcher, const HostExpression *host)
{
    const bool is_conditional = host->kind == HOST_AND || host->kind == HOST_OR || host->kind == HOST_SELECT;
    for (int i = 0; i < (is_conditional ? 1 : 3) && host->operands[i]; i++)
        write_divisor_checks(writer, launcher, host->operands[i]);
    if (host->kind < HOST_TRUE_DIVIDE || host->kind > HOST_MODULO || host->operands[1]->kind <= HOST_REAL)
        return;
    Arena *arena = writer->text.arena;
    Expression *is_zero =
        make_binary(arena, host_code(arena, launcher, host->operands[1]), "==", make_integer(arena, 0));
    write_line(writer, "if (%s)", expression_text(arena, is_zero));
    write_line(writer, "    return cudaErrorInvalidValue;");
}

/* Tests what `assumptions` adds to `known`, which may be NULL. */
static Expression *guard(Arena *arena, const Launcher *launcher, const Assumption *assumptions, const Assumption *known)
{
    Expression *all = NULL;
    for (int alignment = trailing_zeros(VECTOR_BYTES); alignment >= 0; alignment--) {
        Expression *merged = NULL;
        for (int i = 0; i < launcher->instance->parameters.count; i++) {
            Expression *value = argument(arena, launcher, i);
            if (alignment == 0 && assumptions[i].is_one)
                all = make_and(arena, all, make_binary(arena, value, "==", make_integer(arena, 1)));
            else if (assumptions[i].alignment == alignment && alignment > (known ? known[i].alignment : 0))
                merged = merged ? make_binary(arena, merged, "|", value) : value;
        }
        if (merged)
            all = make_and(arena, all,
                           make_binary(arena, make_binary(arena, merged, "%", make_integer(arena, 1 << alignment)),
                                       "==", make_integer(arena, 0)));
    }
    return all;
}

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

static const char *parameter_list(Arena *arena, const Launcher *launcher, bool with_types)
{
    Text text = {.arena = arena};
    for (int i = 0; i < launcher->instance->parameters.count; i++)
        text_format(&text, ", %s",
                    with_types ? declarator_text(arena, launcher->parameters[i]) : launcher->parameters[i]->name);
    return text_string(&text);
}

const char *launcher_signature(Arena *arena, const Launcher *launcher, bool has_grid_argument)
{
    return string_format(arena, "cudaError_t %s_%s(cudaStream_t stream%s%s)", launcher->instance->name,
                         has_grid_argument ? "launch" : "run", has_grid_argument ? ", dim3 grid" : "",
                         parameter_list(arena, launcher, true));
}

/* Returns the expression that names the chosen function. */
static const char *write_choice(Writer *writer, const Launcher *launcher, const Family *family)
{
    Arena *arena = writer->text.arena;
    const DeviceFunction *general = &family->functions[0];
    const char *choice = general->name;
    if (general->code->aligned) {
        write_line(writer, "const bool aligned = %s;",
                   expression_text(arena, guard(arena, launcher, general->assumptions, launcher->promised)));
        choice = string_format(arena, "aligned ? %s<true> : %s<false>", general->name, general->name);
    }
    if (family->count == 1 && family_shared_bytes(family) <= DEFAULT_SHARED_BYTES)
        return choice;
    write_line(writer, "auto kernel = %s;", choice);
    for (int i = 1; i < family->count; i++) {
        write_line(
            writer, "if (%s)",
            expression_text(arena, guard(arena, launcher, family->functions[i].assumptions, launcher->promised)));
        write_line(writer, "    kernel = %s;", family->functions[i].name);
    }
    return "kernel";
}

static void close_block(Writer *writer)
{
    writer->depth--;
    write_line(writer, "}");
}

/* Falls through to the portable kernels if the device has no sm_90a image, or TMA cannot describe an array. */
static void write_hopper_launch(Writer *writer, const Launcher *launcher, const DeviceFunction *function)
{
    Arena *arena = writer->text.arena;
    const ThreadKernel *code = function->hopper;
    Expression *condition = guard(arena, launcher, function->assumptions, launcher->promised);
    write_line(writer, "if (%s) {",
               expression_text(arena, make_and(arena, condition, make_literal(arena, "programs > 0"))));
    writer->depth++;
    write_line(writer, "const unsigned blocks = resident_blocks(%s, %d, %d);", function->hopper_name, code->num_threads,
               code->shared_bytes);
    if (code->maps.count)
        write_line(writer, "CUtensorMap maps[%d];", code->maps.count);
    Text tests = {.arena = arena}, maps = {.arena = arena};
    for (int i = 0; i < code->maps.count; i++) {
        const TensorMap *map = &code->maps.items[i];
        text_format(&tests, " && describe_rows(&maps[%d], %s, %d, %s, %d, %d)", i,
                    launcher->parameters[map->base]->name, map->element_bytes,
                    expression_text(arena, host_code(arena, launcher, map->row_stride)), map->box_rows,
                    map->box_columns);
        text_format(&maps, ", maps[%d]", i);
    }
    write_line(writer, "if (blocks > 0%s) {", text_string(&tests));
    writer->depth++;
    write_line(writer, "cudaLaunchConfig_t config = {dim3(%s), dim3(%d), %d, stream, NULL, 0};",
               code->is_persistent ? "programs < blocks ? programs : blocks" : "programs", code->num_threads,
               code->shared_bytes);
    write_line(writer, "return cudaLaunchKernelEx(&config, %s%s, grid%s);", function->hopper_name,
               parameter_list(arena, launcher, false), text_string(&maps));
    close_block(writer);
    close_block(writer);
}

static void write_family(Writer *writer, const Launcher *launcher, const Family *family)
{
    for (int i = 0, written = 0; i < family->count; i++) {
        if (family->functions[i].hopper && !written++)
            write_line(writer, "const unsigned programs = count_programs(grid);");
        if (family->functions[i].hopper)
            write_hopper_launch(writer, launcher, &family->functions[i]);
    }
    const char *choice = write_choice(writer, launcher, family);
    const int shared_bytes = family_shared_bytes(family);
    if (shared_bytes > DEFAULT_SHARED_BYTES) {
        write_line(writer, "if (const cudaError_t error = allow_shared_memory(kernel, %d))", shared_bytes);
        write_line(writer, "    return error;");
    }
    write_line(writer, "cudaLaunchConfig_t config = {grid, dim3(%d), %d, stream, NULL, 0};",
               family->functions[0].code->num_threads, shared_bytes);
    write_line(writer, "return cudaLaunchKernelEx(&config, %s%s);", choice,
               parameter_list(writer->text.arena, launcher, false));
}

static void open_function(Writer *writer, const Launcher *launcher, bool has_grid_argument)
{
    write_gap(writer);
    write_line(writer, "extern \"C\" %s", launcher_signature(writer->text.arena, launcher, has_grid_argument));
    write_line(writer, "{");
    writer->depth++;
}

static void write_run(Writer *writer, const Launcher *launcher)
{
    Arena *arena = writer->text.arena;
    open_function(writer, launcher, false);
    Text grid = {.arena = arena};
    for (int axis = 0; axis < 3 && launcher->instance->grid[axis]; axis++) {
        write_divisor_checks(writer, launcher, launcher->instance->grid[axis]);
        Expression *extent = host_code(arena, launcher, launcher->instance->grid[axis]);
        if (extent->kind != EXPRESSION_INTEGER || extent->integer < 0 || extent->integer > INT32_MAX)
            extent = MAKE_CALL(arena, "grid_extent", extent);
        text_format(&grid, "%s%s", axis ? ", " : "", expression_text(arena, extent));
    }
    write_line(writer, "const dim3 grid = dim3(%s);", text_string(&grid));
    write_line(writer, "return %s_launch(stream, grid%s);", launcher->instance->name,
               parameter_list(arena, launcher, false));
    close_block(writer);
}

void write_launchers(Writer *writer, const Launcher *launcher)
{
    Arena *arena = writer->text.arena;
    open_function(writer, launcher, true);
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
    if (launcher->instance->grid[0])
        write_run(writer, launcher);
}
