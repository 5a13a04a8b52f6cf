#include "emit/kernel.h"

#include <string.h>

#include "base/bits.h"
#include "emit/launcher.h"
#include "emit/quotation.h"

static void write_layout_note(Writer *writer, const LayoutNote *note)
{
    Arena *arena = writer->text.arena;
    const Variable *example = variable_now(note->example);
    if (!example->name)
        return;
    Text place = {.arena = arena};
    for (int axis = 0; axis < note->shape.rank; axis++)
        text_format(&place, "%s%s", axis ? ", " : "", expression_text(arena, note->coordinates[axis]));
    const char *line = string_format(arena, "%s%s is element [%s] of %s%s", example->name, example->length ? "[i]" : "",
                                     text_string(&place), shape_text(arena, note->shape),
                                     layout_copies(&note->layout, ~0U) ? ", as in some other threads" : "");
    write_code_remark(writer, " ", line);
}

/* `threads` is a sentence that says what a CUDA block is made of. */
static void write_layout_notes(Writer *writer, const ThreadKernel *code, const char *threads)
{
    bool has_notes = false;
    for (int i = 0; i < code->notes.count; i++)
        has_notes |= variable_now(code->notes.items[i].example)->name != NULL;
    if (!code->thread->name)
        code->thread->name = "threadIdx.x";
    if (has_notes)
        write_remark(writer, "%s In thread %s, for these blocks and those like them:", threads, code->thread->name);
    else
        write_remark(writer, "%s", threads);
    for (int i = 0; i < code->notes.count; i++)
        write_layout_note(writer, &code->notes.items[i]);
}

/* What tells ptxas how many registers it may use. */
static const char *bounds_text(Arena *arena, const Form *form, const Variable *aligned)
{
    const int registers = form->survey->kernel->options.most_registers;
    const bool is_portable = !form->target->generation;
    if (registers)
        return string_format(arena, "%s(%d, %d)", is_portable ? "REGISTER_BOUNDS" : "HOPPER_REGISTER_BOUNDS",
                             form->threads, registers);
    const Roles *roles = form->roles;
    const int least[2] = {roles ? roles->unaligned_blocks : form->least_blocks[false],
                          roles ? roles->blocks : form->least_blocks[true]};
    const char *blocks = "";
    if (aligned && least[true] != least[false])
        blocks = string_format(arena, ", %s ? %d : %d", aligned->name, least[true], least[false]);
    else if (least[true])
        blocks = string_format(arena, ", %d", least[true]);
    return string_format(arena, is_portable ? "__launch_bounds__(%d%s)" : "__launch_bounds__(HOPPER_THREADS(%d)%s)",
                         form->threads, blocks);
}

static void write_definition(Writer *writer, const DeviceFunction *function)
{
    Arena *arena = writer->text.arena;
    const ThreadKernel *code = function->code;
    const bool may_be_stub = function->form->target->generation != NULL;
    Text parameters = {.arena = arena};
    for (int i = 0; i < code->parameters.count; i++) {
        Variable parameter = *code->parameters.items[i];
        if (!parameter.num_reads)
            parameter.name = string_format(arena, "/* %s */", parameter.name);
        text_format(&parameters, "%s%s", i ? ", " : "", declarator_text(arena, &parameter));
    }
    const Body *body = function->text ? &function->text->body : &code->body;
    begin_quoting(writer, body);
    write_line(writer, "static __global__ void %s %s(%s)", bounds_text(arena, function->form, code->aligned),
               function->name, text_string(&parameters));
    write_line(writer, "{");
    writer->depth++;
    writer->barrier = code->barrier;
    if (may_be_stub)
        write_line(writer, "#if HAS_HOPPER");
    if (code->shared_bytes && !code->declares_tiles)
        write_line(writer, "extern __shared__ __align__(1024) char shared_memory[];");
    write_body(writer, body);
    if (may_be_stub)
        write_line(writer, "#endif");
    close_block(writer);
    writer->barrier = NULL;
    writer->origin = writer->kernel;
}

static int widest_access(const ThreadKernel *code)
{
    int bytes = 0;
    for (int i = 0; i < code->accesses.count; i++)
        bytes = maximum(bytes, code->accesses.items[i].op ? code->accesses.items[i].bytes : 0);
    return bytes;
}

static void write_portable_choice(Writer *writer, const Family *family, const DeviceFunction *function,
                                  const char *assumed)
{
    const DeviceFunction *general = function;
    while (general > family->functions.items && general[-1].form->survey == function->form->survey)
        general--;
    const int bytes = widest_access(function->code);
    if (function->form->kind == VARIANT_REORDERED)
        write_remark(writer,
                     "Chosen instead of %s if %s. The arrays then lie in another order in memory. Here the threads "
                     "follow that order, so that one instruction still moves up to %d bytes.",
                     general->name, assumed, bytes);
    else if (function != general)
        write_remark(writer, "Chosen instead of %s if %s. It is faster: an access moves up to %d bytes%s.",
                     general->name, assumed, bytes,
                     function->form->kind == VARIANT_WHOLE ? ", and no load's mask can cut such a vector" : "");
    else if (form_packing(function->form).kind)
        write_remark(writer,
                     "Chosen instead of %s for a large grid. Programs this small end faster than a GPU can start CUDA "
                     "blocks, so here they are packed.",
                     family->functions.items[0].name);
    else if (family->has_spare)
        write_remark(writer, "For GPUs other than Hopper. It is short and fetches no tiles ahead; name such a GPU in "
                             "--arch for a faster one.");
    else if (function->is_fallback)
        write_remark(writer, "Chosen instead of %s %s. It fetches no tiles ahead.", family->functions.items[0].name,
                     family->functions.items[0].device_bytes
                         ? "where that cannot run, as on a GPU with less shared memory"
                         : "if one array is passed both for tiles that it fetches ahead and for a result");
}

static void write_target_choice(Writer *writer, const Family *family, const DeviceFunction *function,
                                const char *assumed)
{
    const Form *form = function->form;
    Text reason = {.arena = writer->text.arena};
    if (form->roles)
        text_format(&reason, "a producer warpgroup fetches tiles%s, so the consumers need not stop to copy%s",
                    function->code->maps.count ? " by TMA" : "", form->has_async_multiplies ? ", and they " : "");
    if (form->has_async_multiplies)
        text_format(&reason, "%smultiply with wgmma, straight from shared memory", form->roles ? "" : "its warps ");
    if (form->roles && form->roles->is_persistent)
        text_append(
            &reason,
            ". A CUDA block runs many programs in turn, and fetches for the next while it stores this one's results");
    write_remark(writer, "Chosen instead of %s on Hopper%s%s. It is faster because %s.",
                 family->functions.items[0].name, assumed[0] ? ", if " : "", assumed, text_string(&reason));
    if (form->roles && form->roles->is_mirrored)
        write_remark(writer, "Programs grow longer along the grid, so a block takes them from its two ends by turns.");
    if (form->roles && form->roles->paired_loop)
        write_remark(
            writer,
            "Blocks run in pairs where they can. A tile that both want is read once, and TMA writes it to both.");
    if (form->roles && form->roles->split_loop)
        write_remark(
            writer,
            "Programs too few to fill a wave are split: a cluster's blocks share the loop, and add up their sums.");
}

/* NULL if it serves any arguments. */
static const char *level_assumptions(Arena *arena, const Launcher *launcher, const DeviceFunction *function)
{
    const char *assumed = assumptions_text(arena, launcher, function, function->form->required);
    if (!has_root_pairs(&function->form->apart))
        return assumed[0] ? assumed : NULL;
    return string_format(arena, "%s%sno array is passed both for tiles that are fetched ahead and for a result",
                         assumed, assumed[0] ? "; " : "");
}

const char *launcher_assumptions(Arena *arena, const Launcher *launcher)
{
    const char *all = NULL;
    for (int i = 0; i < launcher->families.count; i++) {
        const Family *family = &launcher->families.items[i];
        const char *one = family->asked_level ? level_assumptions(arena, launcher, family->functions.items) : NULL;
        if (one && !(all && strstr(all, one)))
            all = all ? string_format(arena, "%s; or, with the heuristics' other outcome, that %s", all, one) : one;
    }
    return all;
}

static void write_level(Writer *writer, const Launcher *launcher, const Family *family)
{
    const Form *form = family->functions.items[0].form;
    const Level asked = family->asked_level, level = form->techniques.level;
    if (family->idle_reason)
        write_remark(writer, "Level %d (%s) adds nothing to this kernel: %s.", asked, level_idea(asked),
                     family->idle_reason);
    write_remark(writer, "This is level %d of %d: %s.", level, LAST_LEVEL, level_idea(level));
    const char *assumed = level_assumptions(writer->text.arena, launcher, family->functions.items);
    if (assumed)
        write_remark(writer, "It assumes that %s.", assumed);
    if (form->target->generation)
        write_remark(writer, "It runs only on Hopper, and must be compiled for %s.", form->target->name);
}

static const char *threads_text(Arena *arena, const Form *form)
{
    const Packing packing = form_packing(form);
    if (form->roles)
        return string_format(arena, "A CUDA block has %d consumers and %d producers.",
                             form->threads - WARPGROUP_THREADS, WARPGROUP_THREADS);
    if (packing.kind == PACK_BY_WARPS)
        return string_format(arena, "One program is one warp, and a CUDA block has %d.", 1 << packed_bits(packing));
    if (packing.kind)
        return string_format(arena,
                             "A CUDA block of %d threads runs %d programs as one, and each value has a first axis for "
                             "them. The last block moves back to fit the grid, and masks the programs that it repeats.",
                             form->threads, 1 << packed_bits(packing));
    return string_format(arena, "One program is one CUDA block of %d threads.", form->threads);
}

static void write_template_line(Writer *writer, const DeviceFunction *function)
{
    Text flags = {.arena = writer->text.arena};
    for (int i = 0; function->text && i < function->text->flags.count; i++)
        text_format(&flags, ", bool %s = false", function->text->flags.items[i]->name);
    if (flags.length)
        write_remark(writer,
                     "The other parameters are for the instances named after this function, whose layouts may differ.");
    write_line(writer, "template <bool %s%s>", function->code->aligned->name, text_string(&flags));
}

/* A function whose text is that of an earlier one. */
static void write_instance(Writer *writer, const DeviceFunction *function)
{
    Arena *arena = writer->text.arena;
    const SharedText *text = function->text;
    const DeviceFunction *first = function;
    while (first->code != text->members[0].code)
        first--;
    Text flags = {.arena = arena};
    for (int i = 0; i < text->flags.count; i++)
        text_append(&flags, has_bit(text->members[function->member].flags, i) ? ", true" : ", false");
    if (function->member == 1)
        write_remark(writer, "For arrays that lie in another order in memory, and are aligned for it.");
    write_line(writer, "static const auto %s = %s<true%s>;", function->name, first->name, text_string(&flags));
}

static void write_function(Writer *writer, const Launcher *launcher, int index, const DeviceFunction *function)
{
    Arena *arena = writer->text.arena;
    const Family *family = &launcher->families.items[index];
    const Form *form = function->form;
    const ThreadKernel *code = function->code;
    const size_t begin = writer->text.length;
    const char *description = launcher->instance->specialisations.items[index].description;
    if (description)
        write_remark(writer, "For %s.", description);
    const char *assumed = assumptions_text(arena, launcher, function, form->required);
    if (family->asked_level)
        write_level(writer, launcher, family);
    else if (form->target->generation)
        write_target_choice(writer, family, function, assumed);
    else
        write_portable_choice(writer, family, function, assumed);
    if (!form->techniques.is_brief)
        write_layout_notes(writer, code, threads_text(arena, form));
    if (code->in_place->num_reads)
        write_remark(writer, "%s says that the caller passed one array for two parameters.", code->in_place->name);
    if (code->aligned) {
        write_remark(writer, "%s is chosen if %s. It is faster: an access moves up to %d bytes.", code->aligned->name,
                     assumptions_text(arena, launcher, function, form->tuned), widest_access(code));
        write_template_line(writer, function);
    }
    write_definition(writer, function);
    PUSH(arena, writer->marks, ((Mark){NULL, code, begin, writer->text.length}));
}

bool write_kernels(Writer *writer, const Launcher *launcher)
{
    bool has_assembly = false;
    /* Launchers have no line of their own in the source, so they count as the `def`. */
    writer->origin = writer->kernel = launcher->instance->span;
    writer->directed = NULL;
    for (int i = 0; i < launcher->families.count; i++) {
        const FunctionList *functions = &launcher->families.items[i].functions;
        for (int j = 0; j < functions->count; j++) {
            const DeviceFunction *function = &functions->items[j];
            if (function->text && function->member > 0)
                write_instance(writer, function);
            else
                write_function(writer, launcher, i, function);
            if (!function->text || !function->member || function->member + 1 == function->text->num_members)
                write_gap(writer);
            has_assembly |= functions->items[j].code->has_assembly;
        }
    }
    return has_assembly;
}
