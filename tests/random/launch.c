/* launch.c: runs compiled trials and compares their arrays. A crash takes only a child process with it. */
#define _GNU_SOURCE /* for anonymous mappings */

#include <dlfcn.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

/* An array lies between margins of MARGIN_BYTE. On the CPU, unmapped pages cut one of the margins short. */
enum { MARGIN = 256, MARGIN_BYTE = 0x5a, FENCE = 1 << 22 };

#define REFUSAL "the launcher refuses the arguments"

static const char GLUE[] =
    "namespace {\n"
    "struct Any { void *address; template <typename T> operator T *() const { return (T *)address; } };\n"
    "}\n"
    "extern \"C\" void *allocate(size_t bytes) { void *p = 0; cudaMalloc(&p, bytes); return p; }\n"
    "extern \"C\" void release(void *p) { cudaFree(p); }\n"
    "extern \"C\" void copy(void *to, const void *from, size_t bytes)\n"
    "{ cudaMemcpy(to, from, bytes, cudaMemcpyDefault); }\n"
    "static const char *finish(cudaError_t error)\n"
    "{ if (error == cudaErrorInvalidValue) return \"" REFUSAL "\";\n"
    "  error = error ? error : cudaDeviceSynchronize(); return error ? cudaGetErrorString(error) : 0; }\n"
    "extern \"C\" const char *launch(int kernel, const int *g, void *const *p, const int *n)\n"
    "{\n"
    "    const dim3 grid(g[0], g[1], g[2]);\n"
    "    reshapes = g[0] > 1;\n";

typedef struct Library {
    void *(*allocate)(size_t bytes);
    void (*release)(void *address);
    void (*copy)(void *to, const void *from, size_t bytes);
    const char *(*launch)(int kernel, const int *grid, void *const *arrays, const int *scalars);
    bool is_gpu;
} Library;

/* Shared with the child. */
typedef struct Progress {
    int trial, launch;
    Verdict verdict;
    char detail[256];
} Progress;

typedef struct Placed {
    unsigned char *start; /* of the first margin */
    size_t before, after; /* the margins' sizes */
    void *mapping;
    size_t mapped_bytes;
} Placed;

const char *launch_glue(Arena *arena, Trial *const *trials, int count)
{
    Text text = {.arena = arena};
    text_append(&text, GLUE);
    for (int i = 0; i < count; i++) {
        const Launch *launch = &trials[i]->launches.items[0];
        text_format(&text, "    if (kernel == %d) return finish(k%d_launch(0, grid", i, i);
        for (int j = 0; j < launch->arrays.count; j++)
            text_format(&text, ", Any{p[%d]}", j);
        for (int j = 0; j < launch->scalars.count; j++)
            text_format(&text, ", n[%d]", j);
        text_append(&text, "));\n");
    }
    text_append(&text, "    return finish(cudaErrorUnknown);\n}\n");
    return text_string(&text);
}

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) / unit * unit;
}

static Placed place_array(Arena *arena, const Library *library, const Extent *extent, bool ends_at_fence)
{
    const size_t bytes = extent_bytes(extent);
    const size_t skew = (size_t)((extent->low + extent->misalignment) * element_size(extent->element)) % 16;
    Placed placed = {.before = skew + MARGIN, .after = round_up(skew + bytes, 16) - skew - bytes + MARGIN};
    if (!library->is_gpu)
        *(ends_at_fence ? &placed.after : &placed.before) -= MARGIN;
    const size_t total = placed.before + bytes + placed.after;
    if (library->is_gpu) {
        placed.start = placed.mapping = library->allocate(total);
    } else {
        const size_t usable = round_up(total, (size_t)sysconf(_SC_PAGESIZE));
        placed.mapped_bytes = FENCE + usable + FENCE;
        placed.mapping = mmap(NULL, placed.mapped_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (placed.mapping == MAP_FAILED || mprotect((char *)placed.mapping + FENCE, usable, PROT_READ | PROT_WRITE))
            abort();
        placed.start = (unsigned char *)placed.mapping + FENCE + (ends_at_fence ? usable - total : 0);
    }
    unsigned char *image = memset(arena_allocate(arena, total), MARGIN_BYTE, total);
    memcpy(image + placed.before, extent->initial, bytes);
    library->copy(placed.start, image, total);
    return placed;
}

static const char *number_text(Arena *arena, Element element, const unsigned char *bytes)
{
    return element_is_float(element) ? string_format(arena, "%.10g", read_number(element, bytes))
                                     : string_format(arena, "%" PRId64, read_integer(element, bytes));
}

static const char *describe_difference(Arena *arena, const Extent *extent, const unsigned char *found)
{
    const Element element = extent->element;
    for (int index = extent->low, at = 0; extent->expected && index < extent->high; index++) {
        const bool differs = element_is_float(element)
                                 ? read_number(element, found + at) != read_number(element, extent->expected + at)
                                 : read_integer(element, found + at) != read_integer(element, extent->expected + at);
        if (differs)
            return string_format(arena, "p%d[%d] is %s, not %s", extent->number, index,
                                 number_text(arena, element, found + at),
                                 number_text(arena, element, extent->expected + at));
        at += element_size(element);
    }
    return string_format(arena, "p%d has another digest", extent->number);
}

/* Frees the array. Returns what is wrong with it, or NULL. */
static const char *check_array(Arena *arena, const Library *library, const Extent *extent, Placed placed)
{
    const size_t bytes = extent_bytes(extent), total = placed.before + bytes + placed.after;
    unsigned char *found = arena_allocate(arena, total);
    library->copy(found, placed.start, total);
    if (library->is_gpu)
        library->release(placed.mapping);
    else
        munmap(placed.mapping, placed.mapped_bytes);
    for (size_t at = 0; at < placed.before + placed.after; at++)
        if (found[at < placed.before ? at : at + bytes] != MARGIN_BYTE)
            return string_format(arena, "p%d is written outside its indices", extent->number);
    found += placed.before;
    if ((extent->expected && memcmp(found, extent->expected, bytes) == 0) || digest_of(extent, found) == extent->digest)
        return NULL;
    return describe_difference(arena, extent, found);
}

static _Noreturn void give_up(Progress *progress, Verdict verdict, const char *detail)
{
    progress->verdict = verdict;
    snprintf(progress->detail, sizeof progress->detail, "%s", detail);
    _exit(0);
}

/* The first of the launch's parameters that is given this one's array. */
static int first_with_array(const Launch *launch, int parameter)
{
    int first = 0;
    while (launch->arrays.items[first].number != launch->arrays.items[parameter].number)
        first++;
    return first;
}

/* Returns false if a level refuses the arguments, which must then leave the arrays as they were. */
static bool run_launch(const Library *library, const Trial *trial, int round, Progress *progress)
{
    const Launch *launch = &trial->launches.items[progress->launch];
    Arena arena = {0};
    Placed placed[MAX_ARRAYS];
    void *pointers[MAX_ARRAYS] = {0};
    const int count = launch->arrays.count;
    for (int i = 0; i < count; i++) {
        const Extent *extent = &launch->arrays.items[i];
        const int first = first_with_array(launch, i);
        const bool ends_at_fence = (round + progress->launch) % 4 != 3;
        placed[i] = first < i ? placed[first] : place_array(&arena, library, extent, ends_at_fence);
        pointers[i] =
            placed[i].start + placed[i].before + (extent->shift - extent->low) * element_size(extent->element);
    }
    const char *error = library->launch(progress->trial, launch->grid, pointers, launch->scalars.items);
    const bool is_refused = trial->setting.target >= TARGET_LEVEL_3 && string_equal(error, REFUSAL);
    if (error && !is_refused)
        give_up(progress, VERDICT_CRASHED, error);
    for (int i = 0; i < count; i++) {
        if (first_with_array(launch, i) < i)
            continue;
        Extent extent = launch->arrays.items[i];
        if (is_refused) {
            extent.expected = extent.initial;
            extent.digest = digest_of(&extent, extent.initial);
        }
        const char *difference = check_array(&arena, library, &extent, placed[i]);
        if (difference)
            give_up(progress, VERDICT_WRONG, difference);
    }
    arena_release(&arena);
    return !is_refused;
}

/* A lone launch is one that failed, so it gets every order of threads that all would have had. */
static void run_trial(const Library *library, const Trial *trial, Progress *progress)
{
    const int rounds = library->is_gpu ? 1 : NUM_LAUNCHES / trial->launches.count;
    bool has_run = false;
    for (progress->launch = 0; progress->launch < trial->launches.count; progress->launch++) {
        for (int round = 0; round < rounds; round++) {
            const char seed[] = {(char)('0' + (round + progress->launch) % NUM_LAUNCHES), '\0'};
            setenv("B2CU_SEED", seed, 1);
            has_run |= run_launch(library, trial, round, progress);
        }
    }
    if (!has_run)
        give_up(progress, VERDICT_REFUSED, REFUSAL);
}

static _Noreturn void run_child(const Bench *bench, const char *path, Trial *const *trials, int count,
                                Progress *progress)
{
    void *handle = dlopen(path, RTLD_NOW);
    if (!handle)
        give_up(progress, VERDICT_NOT_COMPILED, dlerror());
    Library library = {.is_gpu = bench->is_gpu};
    *(void **)&library.allocate = dlsym(handle, "allocate");
    *(void **)&library.release = dlsym(handle, "release");
    *(void **)&library.copy = dlsym(handle, "copy");
    *(void **)&library.launch = dlsym(handle, "launch");
    for (; progress->trial < count; progress->trial++) {
        alarm((unsigned)bench->timeout);
        run_trial(&library, trials[progress->trial], progress);
    }
    _exit(0);
}

void launch_trials(Arena *arena, const Bench *bench, const char *library, Trial *const *trials, int count)
{
    Progress *progress = mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const char *log = string_format(arena, "%s/log", bench->folder);
    if (progress == MAP_FAILED)
        abort();
    for (; progress->trial < count; progress->trial++) {
        progress->verdict = VERDICT_CRASHED;
        fflush(NULL);
        const pid_t child = fork();
        if (child == 0 && freopen(log, "w", stderr) && setvbuf(stderr, NULL, _IONBF, 0) == 0)
            run_child(bench, library, trials, count, progress);
        int status = 0;
        if (child <= 0 || waitpid(child, &status, 0) != child)
            abort();
        if (progress->trial == count)
            break;
        Trial *trial = trials[progress->trial];
        const char *said = read_file(arena, log);
        trial->verdict = progress->verdict;
        trial->failed_launch = progress->launch;
        trial->detail = *said                 ? string_copy(arena, said, strcspn(said, "\n"))
                        : WIFSIGNALED(status) ? string_format(arena, "%s", strsignal(WTERMSIG(status)))
                                              : string_format(arena, "%s", progress->detail);
    }
    munmap(progress, sizeof *progress);
}
