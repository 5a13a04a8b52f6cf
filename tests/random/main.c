/* main.c: the command that runs random programs. docs/testing.md describes it. */
#define _GNU_SOURCE /* for anonymous mappings */

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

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
    "  --jobs N        batches at a time; default 1\n"
    "  --timeout N     seconds for the launches of one program; default 120\n"
    "  --batch N       programs in one file; default 20\n"
    "  --settings N    translate each program in this many ways; default 3\n"
    "  --way N         the first of those: 0 is the fastest code, 1 portable code, 2 --plain, 3 some --level;\n"
    "                  default 0\n"
    "  --compiler CMD  default c++, or nvcc for sm_90a with --gpu\n"
    "  --dots          give every program a loop of dots; the seeds then mean other programs\n"
    "  --trait NAME    give every program this trait and no other, or none; likewise\n"
    "  --gpu           run on the GPU\n"
    "  --shrink        cut each failure down\n"
    "  --print         only print the programs\n";

/* Shared by the jobs. */
typedef struct Tally {
    atomic_int started, programs, verdicts[NUM_VERDICTS];
} Tally;

typedef struct Campaign {
    Bench bench;
    const char *folder, *trait;
    int seed, count, seconds, jobs, batch, settings, way;
    Wishes wishes;
    bool shrinks, prints;
    StringList files;
    Tally *tally;
} Campaign;

/* The first setting has the fastest code that the program can have, the third is --plain, and the fourth a level. */
static Setting choose_setting(const Tree *tree, int seed, int index)
{
    static const Target targets[] = {TARGET_HOPPER, TARGET_PORTABLE, TARGET_PLAIN, TARGET_LEVEL_1};
    Dice dice = {scramble((uint64_t)seed) + (uint64_t)index * 1000};
    Setting setting = {targets[index % COUNT_OF(targets)], ONE_OF(&dice, 1, 2, 2, 4, 4, 4, 8, 8, 16), 0};
    setting.stages = ONE_OF(&dice, 1, 2, 2, 3, 3, 3, 4, 5);
    const bool has_dot = mentions(&tree->body, NODE_DOT, ANY_NUMBER);
    /* The higher levels have little for a program without a dot. */
    if (setting.target == TARGET_LEVEL_1)
        setting.target = (Target)between(&dice, TARGET_LEVEL_1, has_dot ? TARGET_LEVEL_6 : TARGET_LEVEL_3);
    if (has_dot && (setting.target == TARGET_HOPPER || setting.target == TARGET_LEVEL_6))
        setting.warps = tree->wants_many_warps ? 8 : ONE_OF(&dice, 4, 8);
    return setting;
}

static const char *program_name(Arena *arena, const Tree *tree, int seed)
{
    Text name = {.arena = arena};
    text_format(&name, "seed %d", seed);
    for (int trait = 0; trait < NUM_TRAITS; trait++)
        if (tree->traits >> trait & 1)
            text_format(&name, ", %s", TRAIT_NAMES[trait]);
    return text_string(&name);
}

static void judge_alone(Arena *arena, const void *bench, Trial *trial)
{
    run_trials(arena, bench, trial, 1);
}

static bool record(Campaign *campaign, const char *name, const Trial *trial)
{
    campaign->tally->verdicts[trial->verdict]++;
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
    write_file(string_format(tree->arena, "%s/%d.blk", campaign->folder, seed),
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
        trees[i] = generate_tree(&arena, (uint64_t)first_seed + (uint64_t)i, campaign->wishes);
        if (!prepare_trial(&arena, trees[i], -1, &trial))
            abort();
        for (int j = campaign->settings - 1; j >= 0; j--) {
            trial.setting = choose_setting(trees[i], first_seed + i, campaign->way + j);
            trials[i * campaign->settings + j] = trial;
        }
        if (campaign->prints)
            printf("# %s\n%s\n", program_name(&arena, trees[i], first_seed + i), write_trial(&arena, &trial));
    }
    if (!campaign->prints)
        run_trials(&arena, &campaign->bench, trials, count * campaign->settings);
    for (int i = 0; i < count; i++) {
        const Trial *failed = NULL;
        for (const Trial *trial = &trials[i * campaign->settings]; trial < &trials[(i + 1) * campaign->settings];
             trial++)
            if (!record(campaign, program_name(&arena, trees[i], first_seed + i), trial))
                failed = trial;
        if (failed)
            keep_failure(campaign, trees[i], first_seed + i, *failed);
    }
    campaign->tally->programs += count;
    arena_release(&arena);
}

static void run_batches(Campaign *campaign)
{
    for (const time_t start = time(NULL); time(NULL) - start < campaign->seconds;) {
        const int first = atomic_fetch_add(&campaign->tally->started, campaign->batch);
        if (first >= campaign->count)
            break;
        run_batch(campaign, campaign->seed + first, minimum(campaign->batch, campaign->count - first));
    }
}

/* Each job is a process with a folder of its own. Returns whether all of them came to their end. */
static bool run_jobs(Arena *arena, Campaign *campaign)
{
    for (int job = 0; job < campaign->jobs; job++) {
        const pid_t child = fork();
        if (child < 0)
            abort();
        if (child > 0)
            continue;
        campaign->bench.folder = string_format(arena, "%s/job%d", campaign->folder, job);
        mkdir(campaign->bench.folder, 0777);
        run_batches(campaign);
        exit(0);
    }
    bool have_finished = true;
    for (int status = 0; wait(&status) > 0;)
        have_finished &= status == 0;
    if (!have_finished)
        fputs("a job stopped early, and its batch was not run\n", stderr);
    return have_finished;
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
    campaign->tally->programs = campaign->files.count;
}

static bool read_trait(const char *name, Wishes *wishes)
{
    wishes->has_traits = true;
    for (int trait = 0; trait < NUM_TRAITS; trait++)
        if (string_equal(name, TRAIT_NAMES[trait]))
            wishes->traits = 1U << trait;
    return wishes->traits || string_equal(name, "none");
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
        {"--folder", .text = &campaign->folder},
        {"--seed", .number = &campaign->seed},
        {"--count", .number = &campaign->count},
        {"--seconds", .number = &campaign->seconds},
        {"--batch", .number = &campaign->batch},
        {"--settings", .number = &campaign->settings},
        {"--compiler", .text = &campaign->bench.compiler},
        {"--gpu", .flag = &campaign->bench.is_gpu},
        {"--shrink", .flag = &campaign->shrinks},
        {"--print", .flag = &campaign->prints},
        {"--dots", .flag = &campaign->wishes.needs_dots},
        {"--trait", .text = &campaign->trait},
        {"--jobs", .number = &campaign->jobs},
        {"--timeout", .number = &campaign->bench.timeout},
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
    if (campaign->trait && !read_trait(campaign->trait, &campaign->wishes))
        return false;
    return campaign->jobs > 0 && campaign->batch > 0 && campaign->settings > 0 &&
           (campaign->prints || (campaign->bench.translator && campaign->folder));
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
    Campaign campaign = {
        .bench.timeout = 120, .seed = 1, .count = 100, .seconds = INT32_MAX, .jobs = 1, .batch = 20, .settings = 3};
    Bench *bench = &campaign.bench;
    if (count < 2 || !read_arguments(&arena, &campaign, words + 1)) {
        fprintf(stderr, "%sTraits:", USAGE);
        for (int trait = 0; trait < NUM_TRAITS; trait++)
            fprintf(stderr, " %s", TRAIT_NAMES[trait]);
        fputc('\n', stderr);
        return 2;
    }
    if (!campaign.prints) {
        mkdir(campaign.folder, 0777);
        bench->folder = campaign.folder = absolute_path(&arena, campaign.folder);
        bench->translator = absolute_path(&arena, bench->translator);
    }
    if (!bench->compiler)
        bench->compiler = bench->is_gpu ? "nvcc -gencode arch=compute_90a,code=sm_90a" : "c++";
    Tally *tally = mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (tally == MAP_FAILED)
        abort();
    campaign.tally = tally;
    bool has_finished = true;
    if (campaign.files.count)
        replay(&arena, &campaign);
    else if (campaign.jobs > 1 && !campaign.prints)
        has_finished = run_jobs(&arena, &campaign);
    else
        run_batches(&campaign);
    int failures = 0;
    for (int verdict = VERDICT_TOO_LARGE + 1; verdict < NUM_VERDICTS; verdict++)
        failures += tally->verdicts[verdict];
    if (!campaign.prints)
        printf("%d programs: %d translations passed, %d refused all launches, %d were too large, %d failed\n",
               tally->programs, tally->verdicts[VERDICT_PASSED], tally->verdicts[VERDICT_REFUSED],
               tally->verdicts[VERDICT_TOO_LARGE], failures);
    arena_release(&arena);
    return failures > 0 || !has_finished || 2 * tally->verdicts[VERDICT_REFUSED] > tally->programs;
}
