#include "emit/dispatch.h"

#include "base/bits.h"
#include "emit/host_code.h"
#include "emit/launcher.h"

/* The launcher's tests for one family. `aligned` is the part that they share, made once; NULL if there is none. */
typedef struct Tests {
    const Launcher *launcher;
    const Assumption *known; /* once `aligned` holds */
    Expression *aligned;
} Tests;

static Tests write_shared_test(Writer *writer, const Launcher *launcher, const Family *family)
{
    Arena *arena = writer->text.arena;
    const int count = launcher->instance->parameters.count;
    Assumption *known = arena_copy(arena, launcher->promised, sizeof(Assumption) * (size_t)count);
    int tested = 0;
    for (int i = 0; i < family->count; i++) {
        const DeviceFunction *function = &family->functions[i];
        if (i == 0 && !function->code->aligned && !function->hopper)
            continue;
        for (int j = 0; j < count; j++) {
            const int alignment = function->assumptions[j].alignment;
            if (launcher->instance->parameters.items[j].type.is_pointer)
                known[j].alignment = tested ? minimum(known[j].alignment, alignment) : alignment;
        }
        tested++;
    }
    Expression *shared = guard(arena, launcher, known, launcher->promised);
    if (!shared)
        return (Tests){launcher, launcher->promised, NULL};
    write_line(writer, "const bool aligned = %s;", expression_text(arena, shared));
    return (Tests){launcher, known, make_literal(arena, "aligned")};
}

/* NULL if the function serves any arguments. */
static Expression *test_for(Arena *arena, const Tests *tests, const DeviceFunction *function)
{
    return make_and(arena, tests->aligned, guard(arena, tests->launcher, function->assumptions, tests->known));
}

/* Returns the expression that names the chosen function. */
static const char *write_choice(Writer *writer, const Tests *tests, const Family *family)
{
    Arena *arena = writer->text.arena;
    const DeviceFunction *general = &family->functions[0];
    const bool is_template = general->code->aligned != NULL;
    if (family->count == 1 && family_shared_bytes(family) <= DEFAULT_SHARED_BYTES) {
        if (!is_template)
            return general->name;
        if (test_for(arena, tests, general) == tests->aligned)
            return string_format(arena, "aligned ? %s<true> : %s<false>", general->name, general->name);
    }
    write_line(writer, "auto kernel = %s%s;", general->name, is_template ? "<false>" : "");
    for (int i = !is_template; i < family->count; i++) {
        write_line(writer, "if (%s)", expression_text(arena, test_for(arena, tests, &family->functions[i])));
        write_line(writer, "    kernel = %s%s;", family->functions[i].name, i == 0 ? "<true>" : "");
    }
    return "kernel";
}

/* Falls through to the portable kernels if the device has no sm_90a image, or TMA cannot describe an array. */
static void write_hopper_launch(Writer *writer, const Tests *tests, const DeviceFunction *function)
{
    const Launcher *launcher = tests->launcher;
    Arena *arena = writer->text.arena;
    const ThreadKernel *code = function->hopper;
    Expression *condition = test_for(arena, tests, function);
    write_line(writer, "if (%s) {",
               expression_text(arena, make_and(arena, condition, make_literal(arena, "programs > 0"))));
    writer->depth++;
    write_line(writer, "const unsigned blocks = resident_blocks(%s, %d, %d);", function->hopper_name, code->num_threads,
               code->least_shared_bytes);
    if (code->maps.count)
        write_line(writer, "CUtensorMap maps[%d];", code->maps.count);
    Text described = {.arena = arena}, maps = {.arena = arena};
    for (int i = 0; i < code->maps.count; i++) {
        const TensorMap *map = &code->maps.items[i];
        text_format(&described, " && describe_rows(&maps[%d], %s, %d, %s, %d, %d)", i,
                    launcher->parameters[map->base]->name, map->element_bytes,
                    expression_text(arena, host_code(arena, launcher, map->row_stride)), map->box_rows,
                    map->box_columns);
        text_format(&maps, ", maps[%d]", i);
    }
    write_line(writer, "if (blocks > 0%s) {", text_string(&described));
    writer->depth++;
    write_line(writer, "cudaLaunchConfig_t config = {dim3(%s), dim3(%d), %d, stream, NULL, 0};",
               code->is_persistent ? "programs < blocks ? programs : blocks" : "programs", code->num_threads,
               code->least_shared_bytes);
    if (code->shared_bytes > code->least_shared_bytes) {
        write_line(writer,
                   "if (programs <= blocks / %d) // a block that has a multiprocessor to itself gets more stages",
                   code->blocks_per_multiprocessor);
        write_line(writer, "    config.dynamicSmemBytes = %d;", code->shared_bytes);
    }
    write_line(writer, "return launch_early(config, %s%s, grid%s);", function->hopper_name,
               parameter_list(arena, launcher, false), text_string(&maps));
    close_block(writer);
    close_block(writer);
}

int family_least_shared_bytes(const Family *family)
{
    int bytes = 0;
    for (int i = 0; i < family->count; i++)
        bytes = maximum(bytes, family->functions[i].code->least_shared_bytes);
    return bytes;
}

void write_family(Writer *writer, const Launcher *launcher, const Family *family)
{
    const Tests tests = write_shared_test(writer, launcher, family);
    for (int i = 0, written = 0; i < family->count; i++) {
        if (family->functions[i].hopper && !written++) {
            write_remark(writer, "Hopper's kernels come first. On other GPUs, resident_blocks gives 0.");
            write_line(writer, "const unsigned programs = count_programs(grid);");
        }
        if (family->functions[i].hopper)
            write_hopper_launch(writer, &tests, &family->functions[i]);
    }
    const char *choice = write_choice(writer, &tests, family);
    const int shared_bytes = family_shared_bytes(family);
    Arena *arena = writer->text.arena;
    write_commented(writer,
                    string_format(arena, "cudaLaunchConfig_t config = {grid, dim3(%d), %d, stream, NULL, 0};",
                                  family->functions[0].code->num_threads, shared_bytes),
                    shared_bytes ? string_format(arena, "with %d bytes of shared memory", shared_bytes) : NULL);
    if (shared_bytes > DEFAULT_SHARED_BYTES) {
        write_line(writer, "if (const cudaError_t error = fit_shared_memory(&config, kernel, %d))",
                   family_least_shared_bytes(family));
        write_line(writer, "    return error;");
    }
    write_line(writer, "return cudaLaunchKernelEx(&config, %s%s);", choice, parameter_list(arena, launcher, false));
}
