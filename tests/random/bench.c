#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/source.h"
#include "print.h"

void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0) {
        perror(path);
        exit(2);
    }
}

const char *read_file(Arena *arena, const char *path)
{
    const Source *source = source_read(arena, path);
    if (!source) {
        perror(path);
        exit(2);
    }
    return source->text;
}

/* Runs a command in the bench's folder, where "$B2CU" is the translator. Returns NULL, or what it said if it failed. */
static const char *shell(Arena *arena, const Bench *bench, const char *command)
{
    setenv("B2CU", bench->translator, 1);
    setenv("B2CU_BENCH", bench->folder, 1);
    if (system(string_format(arena, "cd \"$B2CU_BENCH\" && { %s; } >log 2>&1", command)) == 0)
        return NULL;
    const char *log = read_file(arena, string_format(arena, "%s/log", bench->folder)), *error = strstr(log, "error");
    return error ? error : log;
}

static const char *translate(Arena *arena, const Bench *bench, Target target, Trial *const *trials, int count)
{
    Text kernels = {.arena = arena};
    for (int i = 0; i < count; i++)
        text_format(&kernels, "%s\n\n", trial_source(arena, trials[i], string_format(arena, "k%d", i)));
    write_file(string_format(arena, "%s/kernels.blk", bench->folder),
               string_format(arena, "%s%s", print_combiners(arena, text_string(&kernels)), text_string(&kernels)));
    return shell(arena, bench,
                 string_format(arena, "ulimit -t 60; \"$B2CU\" kernels.blk %s -o kernels.cu", TARGET_OPTIONS[target]));
}

/* Signed overflow is trapped on the CPU, since it would seldom change a result that was not optimised. */
static const char *compile(Arena *arena, const Bench *bench, Trial *const *trials, int count)
{
    write_file(string_format(arena, "%s/library.cu", bench->folder),
               string_format(arena,
                             "static bool reshapes;\n#define B2CU_ALWAYS_RESHAPE reshapes\n#include \"kernels.cu\"\n%s",
                             launch_glue(arena, trials, count)));
    const char *command =
        bench->is_gpu ? "%s -shared -Xcompiler -fPIC library.cu -o library.so"
                      : "eval \"set -- $(\"$B2CU\" --cpu-flags)\"; %s -std=c++17 -pipe -shared -fPIC "
                        "-fsanitize=signed-integer-overflow -fno-sanitize-recover "
                        "-DB2CU_CHECK_SHARED -Wp,-fsanitize=thread -x c++ library.cu -x none \"$@\" -o library.so";
    return shell(arena, bench, string_format(arena, command, bench->compiler));
}

/* The trials have one target. If they fail to build together, halving finds those at fault. */
static void run_together(Arena *arena, const Bench *bench, Trial *const *trials, int count)
{
    Verdict verdict = VERDICT_NOT_TRANSLATED;
    const char *complaint = translate(arena, bench, trials[0]->setting.target, trials, count);
    if (!complaint) {
        verdict = VERDICT_NOT_COMPILED;
        complaint = compile(arena, bench, trials, count);
    }
    if (!complaint) {
        launch_trials(arena, bench, string_format(arena, "%s/library.so", bench->folder), trials, count);
    } else if (count > 1) {
        run_together(arena, bench, trials, count / 2);
        run_together(arena, bench, trials + count / 2, count - count / 2);
    } else {
        /* If the plain code fits, it was an optimisation that made the kernel too large. */
        const bool is_too_large =
            strstr(complaint, "KiB of shared memory") && translate(arena, bench, TARGET_PLAIN, trials, 1);
        trials[0]->verdict = is_too_large ? VERDICT_TOO_LARGE : verdict;
        trials[0]->detail = string_copy(arena, complaint, strcspn(complaint, "\n"));
    }
}

void run_trials(Arena *arena, const Bench *bench, Trial *trials, int count)
{
    for (int target = 0; target < NUM_TARGETS; target++) {
        VECTOR(Trial *) group = {0};
        for (int i = 0; i < count; i++)
            if (trials[i].setting.target == (Target)target)
                PUSH(arena, group, &trials[i]);
        if (group.count)
            run_together(arena, bench, group.items, group.count);
    }
}
