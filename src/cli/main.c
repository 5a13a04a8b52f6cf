/* main.c: the b2cu command: arguments and files in, files and an exit status out. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "cli/arguments.h"
#include "cli/cpu_flags.h"
#include "cli/depfile.h"
#include "cli/output.h"

typedef enum Status { STATUS_DONE, STATUS_FAULT, STATUS_USAGE } Status;

static Status fail(Status status, const char *problem)
{
    fprintf(stderr, "b2cu: error: %s\n", problem);
    if (status == STATUS_USAGE)
        fputs("note: 'b2cu --help' lists the options\n", stderr);
    return status;
}

static Status deliver(Arena *arena, const OutputList *outputs)
{
    const char *problem = write_outputs(arena, outputs);
    return problem ? fail(STATUS_FAULT, problem) : STATUS_DONE;
}

static Status print(Arena *arena, const char *text)
{
    Output output = {"-", text};
    return deliver(arena, &(OutputList){&output, 1, 1});
}

static Status print_cpu_flags(Arena *arena, const char *program)
{
    const char *flags = cpu_flags(arena, program);
    if (!flags)
        return fail(STATUS_FAULT, "cannot find the CPU runtime, libb2cu_cpu.a and its headers; build the target "
                                  "b2cu_cpu, or install b2cu with 'cmake --install'");
    return print(arena, flags);
}

/* Returns NULL, or how an output would overwrite `input` or another output. */
static const char *find_overwrite(Arena *arena, const Arguments *arguments, const char *input)
{
    const char *const paths[] = {arguments->output, arguments->header, arguments->depfile};
    for (int i = 0; i < COUNT_OF(paths); i++) {
        if (!paths[i])
            continue;
        if (is_same_file(arena, paths[i], input))
            return string_format(arena, "the output '%s' would overwrite the input '%s'", paths[i], input);
        for (int j = 0; j < i; j++)
            if (paths[j] && is_same_file(arena, paths[i], paths[j]))
                return string_format(arena, "two outputs would be written to '%s'", paths[i]);
    }
    return NULL;
}

static Status write_translation(Arena *arena, const Arguments *arguments, const Translation *translation)
{
    for (int i = 0; i < translation->files_read.count; i++) {
        const char *problem = find_overwrite(arena, arguments, translation->files_read.items[i]);
        if (problem)
            return fail(STATUS_USAGE, problem);
    }
    OutputList outputs = {0};
    PUSH(arena, outputs, ((Output){arguments->output ? arguments->output : "-", translation->output}));
    if (arguments->header)
        PUSH(arena, outputs, ((Output){arguments->header, translation->header}));
    if (arguments->depfile) {
        const char *rule = depfile_text(arena, arguments->output, arguments->input, &translation->files_read);
        if (!rule)
            return fail(STATUS_FAULT, "--depfile cannot name a path that holds a line end; rename the file");
        PUSH(arena, outputs, ((Output){arguments->depfile, rule}));
    }
    return deliver(arena, &outputs);
}

static Status translate_file(Arena *arena, const Arguments *arguments)
{
    const char *problem = find_overwrite(arena, arguments, arguments->input);
    if (problem)
        return fail(STATUS_USAGE, problem);
    Request request = arguments->request;
    request.front.source = source_read(arena, arguments->input);
    if (!request.front.source)
        return fail(STATUS_FAULT, string_format(arena, "cannot read '%s': %s", arguments->input, strerror(errno)));
    const Translation translation = translate(arena, &request);
    if (translation.diagnostics)
        fputs(translation.diagnostics, stderr);
    return translation.succeeded ? write_translation(arena, arguments, &translation) : STATUS_FAULT;
}

static Status run(Arena *arena, int count, const char *const *words)
{
    Arguments arguments = {0};
    const char *problem = read_arguments(arena, &arguments, words + 1, count - 1);
    if (problem)
        return fail(STATUS_USAGE, problem);
    switch (arguments.action) {
    case ACTION_HELP:
        return print(arena, help_text(arena));
    case ACTION_VERSION:
        return print(arena, "b2cu " B2CU_VERSION "\n");
    case ACTION_CPU_FLAGS:
        return print_cpu_flags(arena, words[0]);
    case ACTION_TRANSLATE:
        break;
    }
    return translate_file(arena, &arguments);
}

int main(int argc, char **argv)
{
    /* A closed pipe or a size limit must come back as an error, so that temporary files are removed. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    Arena arena = {0};
    const Status status = run(&arena, argc, (const char *const *)argv);
    arena_release(&arena);
    return (int)status;
}
