#include "emit/kernel.h"

#include "emit/launcher.h"
#include "layout/assign.h"

static void write_layout_note(Writer *writer, const LayoutNote *note)
{
    Arena *arena = writer->text.arena;
    const Variable *example = variable_now(note->example);
    if (!example->name)
        return;
    Text place = {.arena = arena};
    for (int axis = 0; axis < note->shape.rank; axis++)
        text_format(&place, "%s%s", axis ? ", " : "", expression_text(arena, note->coordinates[axis]));
    write_remark(writer, "%s blocks like %s: a thread's %s%s is element [%s]%s.", shape_text(arena, note->shape),
                 example->name, example->name, example->length ? "[i]" : "", text_string(&place),
                 layout_copies(&note->layout, ~0U) ? ", so threads hold copies" : "");
}

static void write_layout_notes(Writer *writer, const ThreadKernel *code)
{
    if (!code->thread->name)
        code->thread->name = "threadIdx.x";
    for (int i = 0; i < code->notes.count; i++)
        write_layout_note(writer, &code->notes.items[i]);
}

static void write_definition(Writer *writer, const ThreadKernel *code, const char *name, const char *bounds)
{
    Arena *arena = writer->text.arena;
    Text parameters = {.arena = arena};
    for (int i = 0; i < code->parameters.count; i++) {
        Variable parameter = *code->parameters.items[i];
        if (!parameter.num_reads)
            parameter.name = string_format(arena, "/* %s */", parameter.name);
        text_format(&parameters, "%s%s", i ? ", " : "", declarator_text(arena, &parameter));
    }
    writer->origin = code->layouts->survey->kernel->span;
    write_line(writer, "static __global__ void __launch_bounds__(%s) %s(%s)", bounds, name, text_string(&parameters));
    write_line(writer, "{");
    writer->depth++;
    writer->barrier = code->barrier;
    if (code->barrier)
        write_line(writer, "#if HAS_HOPPER");
    if (code->shared_bytes)
        write_line(writer, "extern __shared__ __align__(1024) char shared_memory[];");
    write_body(writer, &code->body);
    if (code->barrier)
        write_line(writer, "#endif");
    close_block(writer);
    writer->origin = (Span){0};
}

static void mark_function(Writer *writer, const ThreadKernel *code, size_t begin)
{
    PUSH(writer->text.arena, writer->marks, ((Mark){NULL, code, begin, writer->text.length}));
}

static void write_function(Writer *writer, const Launcher *launcher, const Family *family,
                           const DeviceFunction *function)
{
    Arena *arena = writer->text.arena;
    ThreadKernel *code = function->code;
    const size_t begin = writer->text.length;
    const char *assumed = assumptions_text(arena, launcher, function);
    if (family->specialisation->description)
        write_remark(writer, "For %s.", family->specialisation->description);
    if (function->kind == VARIANT_ALIGNED || function->kind == VARIANT_WHOLE)
        write_remark(writer,
                     "The same with up to 16 bytes to an access, which takes fewer instructions. It is chosen if %s.",
                     assumed);
    else if (function->kind == VARIANT_REORDERED)
        write_remark(writer, "The same for another order in memory: %s.", assumed);
    else
        write_remark(writer, "One program is one CUDA block of %d threads.", code->num_threads);
    write_layout_notes(writer, code);
    if (code->aligned) {
        write_remark(writer, "%s allows wide accesses: %s.", code->aligned->name, assumed);
        write_line(writer, "template <bool %s>", code->aligned->name);
    }
    write_definition(writer, code, function->name, string_format(arena, "%d", code->num_threads));
    mark_function(writer, code, begin);
}

static void write_hopper_function(Writer *writer, const Launcher *launcher, const DeviceFunction *function)
{
    Arena *arena = writer->text.arena;
    const ThreadKernel *code = function->hopper;
    const char *assumed = assumptions_text(arena, launcher, function);
    write_gap(writer);
    const size_t begin = writer->text.length;
    write_remark(writer, "The same for Hopper%s%s. A CUDA block has %d consumer threads and a producer warpgroup%s.",
                 assumed[0] ? ", if " : "", assumed, code->num_threads - 128,
                 code->is_persistent ? ", and runs many programs in turn" : "");
    write_layout_notes(writer, code);
    write_definition(
        writer, code, function->hopper_name,
        string_format(arena, "HOPPER_THREADS(%d), %d", code->num_threads, code->blocks_per_multiprocessor));
    mark_function(writer, code, begin);
}

bool write_kernels(Writer *writer, const Launcher *launcher)
{
    bool has_assembly = false;
    for (int i = 0; i < launcher->families.count; i++) {
        const Family *family = &launcher->families.items[i];
        for (int j = 0; j < family->count; j++) {
            write_function(writer, launcher, family, &family->functions[j]);
            if (family->functions[j].hopper)
                write_hopper_function(writer, launcher, &family->functions[j]);
            write_gap(writer);
            has_assembly |= family->functions[j].code->has_assembly;
        }
    }
    return has_assembly;
}
