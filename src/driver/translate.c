#include "driver/translate.h"

#include "driver/compile.h"
#include "emit/helpers.h"
#include "ir/print.h"
#include "ir/validate.h"
#include "opt/passes.h"

static const struct {
    const char *name;
    void (*run)(Kernel *kernel);
} PASSES[] = {
    {"front", NULL},         {"simplify", pass_simplify}, {"advance", pass_advance},
    {"tidy", pass_simplify}, {"pipeline", NULL}, /* compile_instance runs it, perhaps more than once */
};

const char *pass_name(int index)
{
    return index < COUNT_OF(PASSES) ? PASSES[index].name : NULL;
}

/* Returns the kernel as it stands after the pass named `last`, or after all. */
static const Kernel *run_passes(const Compiler *compiler, Kernel *kernel, const char *last)
{
    for (int i = 0; i + 1 < COUNT_OF(PASSES); i++) {
        if (PASSES[i].run) {
            PASSES[i].run(kernel);
            pass_remove_dead(kernel);
        }
        validate_kernel(compiler->diagnostics, kernel, PASSES[i].name);
        if (string_equal(PASSES[i].name, last))
            return kernel;
    }
    return last ? schedule_kernel(compiler, kernel, MAX_SHARED_BYTES) : kernel;
}

static void run_stages(Arena *arena, Diagnostics *diagnostics, const Request *request, Translation *translation)
{
    Text listing = {.arena = arena};
    if (request->list) {
        front_list(arena, diagnostics, &request->front, &translation->files_read, &listing);
        translation->output = text_string(&listing);
        return;
    }
    const InstanceList instances = front_translate(arena, diagnostics, &request->front, &translation->files_read);
    Compiler compiler = {arena, diagnostics, request->plain || request->watch, false, load_helpers(arena)};
    for (int i = 0; i < request->architectures.count; i++)
        compiler.has_hopper |= !compiler.is_plain && string_equal(request->architectures.items[i], "sm_90a");
    Program *program = NEW(arena, Program);
    *program =
        (Program){.arena = arena, .source = request->front.source, .has_line_directives = request->line_directives};
    for (int i = 0; i < instances.count; i++) {
        const Instance *instance = instances.items[i];
        for (int j = 0; j < instance->specialisations.count; j++) {
            if (request->watch)
                pass_watch(instance->specialisations.items[j].kernel, &translation->watched);
            const Kernel *kernel =
                run_passes(&compiler, instance->specialisations.items[j].kernel, request->dump_after);
            if (request->dump_after)
                print_kernel(&listing, instance->name, kernel);
        }
        if (!request->dump_after) {
            const Launcher launcher = compile_instance(&compiler, instance);
            PUSH(arena, program->launchers, launcher);
        }
    }
    translation->program = request->dump_after ? NULL : program;
    translation->output = request->dump_after ? text_string(&listing) : emit_source_file(program);
    translation->header = request->dump_after ? "" : emit_header(program);
}

Translation translate(Arena *arena, const Request *request)
{
    /* These live in the arena, since locals are indeterminate after a longjmp. */
    Translation *translation = NEW(arena, Translation);
    Diagnostics *diagnostics = NEW(arena, Diagnostics);
    jmp_buf escape;
    *translation = (Translation){.output = "", .header = ""};
    *diagnostics = (Diagnostics){.text = {.arena = arena}, .escape = &escape};
    if (setjmp(escape) == 0)
        run_stages(arena, diagnostics, request, translation);
    translation->succeeded = diagnostics->num_errors == 0;
    translation->diagnostics = text_string(&diagnostics->text);
    return *translation;
}
