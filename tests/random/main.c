/* main.c: the command that runs random programs. docs/testing.md describes it. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include "base/bits.h"
#include "bench.h"
#include "generator.h"
#include "shrink.h"

static const char USAGE[] =
    "usage: random_programs --b2cu PATH --folder DIR [OPTIONS] [FILE.blk...]\n"
    "Runs random programs, or else the shrunk ones in the files. A failure leaves DIR/SEED.blk.\n"
    "  --seed N        the first seed; default 1\n"
    "  --count N       how many programs; default 100\n"
    "  --seconds N     start no batch after this time\n"
    "  --batch N       programs in one file; default 20\n"
    "  --settings N    translate each program in this many ways; default 3\n"
    "  --way N         the first of those: 0 is the fastest code, 1 portable code, 2 --plain; default 0\n"
    "  --compiler CMD  default c++, or nvcc for sm_90a with --gpu\n"
    "  --dots          give every program a loop of dots; the seeds then mean other programs\n"
    "  --gpu           run on the GPU\n"
    "  --shrink        cut each failure down\n"
    "  --print         only print the programs\n";

typedef struct Campaign {
    Bench bench;
    int seed, count, seconds, batch, settings, way;
    bool needs_dots, shrinks, prints;
    StringList files;
    int programs, verdicts[NUM_VERDICTS];
} Campaign;

/* The first setting has the fastest code that the program can have, and the third is --plain. */
static Setting choose_setting(const Tree *tree, int seed, int index)
{
    Dice dice = {scramble((uint64_t)seed) + (uint64_t)index * 1000};
    Setting setting = {TARGET_PORTABLE, ONE_OF(&dice, 1, 2, 2, 4, 4, 4, 8, 8, 16), 0};
    setting.stages = ONE_OF(&dice, 1, 2, 2, 3, 3, 3, 4, 5);
    if (index % 3 == 0 && tree->has_dot_loop)
        setting = (Setting){TARGET_HOPPER, ONE_OF(&dice, 4, 8), maximum(setting.stages, 2)};
    if (index % 3 == 2)
        setting.target = TARGET_PLAIN;
    return setting;
}

static void judge_alone(Arena *arena, const void *bench, Trial *trial)
{
    run_trials(arena, bench, trial, 1);
}

static bool record(Campaign *campaign, const char *name, const Trial *trial)
{
    campaign->verdicts[trial->verdict]++;
    if (trial->verdict <= VERDICT_TOO_LARGE)
        return true;
    printf("%s, %d warps, %d stages %s: %s: %s\n", name, trial->setting.warps, trial->setting.stages,
           TARGET_OPTIONS[trial->setting.target], VERDICT_NAMES[trial->verdict], trial->detail);
    fflush(stdout);
    return false;
}

static void keep_failure(const Campaign *campaign, Tree *tree, int seed, Trial trial)
{
    if (campaign->shrinks)
        trial = shrink(tree, &trial, judge_alone, &campaign->bench);
    write_file(string_format(tree->arena, "%s/%d.blk", campaign->bench.folder, seed),
               string_format(tree->arena, "# %s: %s\n%s", VERDICT_NAMES[trial.verdict],
                             trial.detail ? trial.detail : "", write_trial(tree->arena, &trial)));
}

static void run_batch(Campaign *campaign, int first_seed, int count)
{
    Arena arena = {0};
    Tree **trees = NEW_ARRAY(&arena, Tree *, count);
    Trial *trials = NEW_ARRAY(&arena, Trial, count * campaign->settings);
    for (int i = 0; i < count; i++) {
        Trial trial;
        trees[i] = generate_tree(&arena, (uint64_t)first_seed + (uint64_t)i, campaign->needs_dots);
        if (!prepare_trial(&arena, trees[i], -1, &trial))
            abort();
        for (int j = campaign->settings - 1; j >= 0; j--) {
            trial.setting = choose_setting(trees[i], first_seed + i, campaign->way + j);
            trials[i * campaign->settings + j] = trial;
        }
        if (campaign->prints)
            printf("# seed %d\n%s\n", first_seed + i, write_trial(&arena, &trial));
    }
    if (!campaign->prints)
        run_trials(&arena, &campaign->bench, trials, count * campaign->settings);
    for (int i = 0; i < count; i++) {
        const Trial *failed = NULL;
        for (const Trial *trial = &trials[i * campaign->settings]; trial < &trials[(i + 1) * campaign->settings];
             trial++)
            if (!record(campaign, string_format(&arena, "seed %d", first_seed + i), trial))
                failed = trial;
        if (failed)
            keep_failure(campaign, trees[i], first_seed + i, *failed);
    }
    campaign->programs += count;
    arena_release(&arena);
}

static void replay(Arena *arena, Campaign *campaign)
{
    Trial *trials = NEW_ARRAY(arena, Trial, campaign->files.count);
    for (int i = 0; i < campaign->files.count; i++) {
        if (!read_trial(arena, read_file(arena, campaign->files.items[i]), &trials[i])) {
            fprintf(stderr, "%s holds no kernel with a launch\n", campaign->files.items[i]);
            exit(2);
        }
    }
    run_trials(arena, &campaign->bench, trials, campaign->files.count);
    for (int i = 0; i < campaign->files.count; i++)
        record(campaign, campaign->files.items[i], &trials[i]);
    campaign->programs = campaign->files.count;
}

static bool read_arguments(Arena *arena, Campaign *campaign, char **words)
{
    const struct {
        const char *name;
        bool *flag;
        int *number;
        const char **text;
    } options[] = {
        {"--b2cu", .text = &campaign->bench.translator},
        {"--folder", .text = &campaign->bench.folder},
        {"--seed", .number = &campaign->seed},
        {"--count", .number = &campaign->count},
        {"--seconds", .number = &campaign->seconds},
        {"--batch", .number = &campaign->batch},
        {"--settings", .number = &campaign->settings},
        {"--compiler", .text = &campaign->bench.compiler},
        {"--gpu", .flag = &campaign->bench.is_gpu},
        {"--shrink", .flag = &campaign->shrinks},
        {"--print", .flag = &campaign->prints},
        {"--dots", .flag = &campaign->needs_dots},
        {"--way", .number = &campaign->way},
    };
    for (; *words; words++) {
        int i = 0;
        while (i < COUNT_OF(options) && !string_equal(*words, options[i].name))
            i++;
        if (i == COUNT_OF(options) && **words != '-')
            PUSH(arena, campaign->files, *words);
        else if (i == COUNT_OF(options) || (!options[i].flag && !*++words))
            return false;
        else if (options[i].flag)
            *options[i].flag = true;
        else if (options[i].number)
            *options[i].number = (int)strtol(*words, NULL, 10);
        else
            *options[i].text = *words;
    }
    return campaign->batch > 0 && campaign->settings > 0 &&
           (campaign->prints || (campaign->bench.translator && campaign->bench.folder));
}

/* Commands run in the bench's folder, so the paths must hold from anywhere. */
static const char *absolute_path(Arena *arena, const char *path)
{
    char *resolved = realpath(path, NULL);
    if (!resolved) {
        perror(path);
        exit(2);
    }
    const char *copy = string_format(arena, "%s", resolved);
    free(resolved);
    return copy;
}

int main(int count, char **words)
{
    Arena arena = {0};
    Campaign campaign = {.seed = 1, .count = 100, .seconds = INT32_MAX, .batch = 20, .settings = 3};
    Bench *bench = &campaign.bench;
    if (count < 2 || !read_arguments(&arena, &campaign, words + 1)) {
        fputs(USAGE, stderr);
        return 2;
    }
    if (!campaign.prints) {
        mkdir(bench->folder, 0777);
        bench->folder = absolute_path(&arena, bench->folder);
        bench->translator = absolute_path(&arena, bench->translator);
    }
    if (!bench->compiler)
        bench->compiler = bench->is_gpu ? "nvcc -gencode arch=compute_90a,code=sm_90a" : "c++";
    const time_t start = time(NULL);
    if (campaign.files.count)
        replay(&arena, &campaign);
    while (!campaign.files.count && campaign.programs < campaign.count && time(NULL) - start < campaign.seconds)
        run_batch(&campaign, campaign.seed + campaign.programs,
                  minimum(campaign.batch, campaign.count - campaign.programs));
    int failures = 0;
    for (int verdict = VERDICT_TOO_LARGE + 1; verdict < NUM_VERDICTS; verdict++)
        failures += campaign.verdicts[verdict];
    if (!campaign.prints)
        printf("%d programs: %d translations passed, %d were too large, %d failed\n", campaign.programs,
               campaign.verdicts[VERDICT_PASSED], campaign.verdicts[VERDICT_TOO_LARGE], failures);
    arena_release(&arena);
    return failures > 0;
}
