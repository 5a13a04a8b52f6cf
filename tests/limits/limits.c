/* limits.c: input past each limit is refused with the right message, in bounded memory. Usage: limits B2CU [CASE] */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/source.h"
#include "base/text.h"

#define KERNEL "@triton.jit\ndef kernel(x: '*fp32', n: 'i32'):\n"
#define USES_N KERNEL "    tl.store(x + n, N)\n"

/* The file is `before`, then `count` times `repeated`, then `after`. In `repeated`, $ is the count so far, ` is the
 * next count, and ~ is as many spaces. */
typedef struct Case {
    const char *name, *message, *before, *repeated;
    int count;
    const char *after;
} Case;

// clang-format off
static const Case CASES[] = {
    {"large_file", "File too large", "", "#234567890123456\n", 1 << 20, KERNEL " pass\n"},
    {"many_tokens", "too many tokens", "x = [", "1,", 8000000, "]\n" KERNEL " pass\n"},
    {"many_statements", "too many tokens", "", "a\n", 8000000, KERNEL " pass\n"},
    {"most_statements", "input.blk:", "", "a\n", 499000, USES_N},
    {"most_errors", "is not defined", "", "$\n?\n", 249000, USES_N},
    {"many_lines", "is not defined", "", "\n\n\n\n\n\n\n\n", 2000000, USES_N},
    {"deep_brackets", "too many brackets", KERNEL " y = ", "(", 100000, "\n"},
    {"deep_blocks", "too many blocks", KERNEL, "~ if n > $:\n", 200, ""},
    {"long_sum", "nested too deeply", KERNEL " y = n", " + n", 100000, "\n"},
    {"recursion", "nest too deeply", "@triton.jit\ndef f(n):\n return f(n)\n" KERNEL " f(n)\n", "", 0, ""},
    {"mutual_recursion", "nest too deeply",
     "@triton.jit\ndef f(n):\n return g(n)\n@triton.jit\ndef g(n):\n return f(n)\n" KERNEL " f(n)\n", "", 0, ""},
    {"host_recursion", "nest too deeply", "def f():\n return f()\nN = f()\n" USES_N, "", 0, ""},
    {"doubling_calls", "grows past", "@triton.jit\ndef f0(n):\n return n + 1\n",
     "@triton.jit\ndef f`(n):\n return f$(f$(n))\n", 40, KERNEL " tl.store(x, f40(n))\n"},
    {"doubling_empty_calls", "takes too long", "@triton.jit\ndef f0():\n pass\n",
     "@triton.jit\ndef f`():\n f$()\n f$()\n", 40, KERNEL " f40()\n"},
    {"import_cycle", "import", "from cycle import N\n" USES_N, "", 0, ""},
    {"huge_power", "more than 126 bits", KERNEL " tl.store(x, 2 ** 10 ** 10)\n", "", 0, ""},
    {"huge_shift", "more than 126 bits", KERNEL " tl.store(x, 1 << 10 ** 10)\n", "", 0, ""},
    {"huge_static_range", "too many items", KERNEL " for i in tl.static_range(10 ** 9):\n  pass\n", "", 0, ""},
    {"long_static_range", "grows past", KERNEL " for i in tl.static_range(999999):\n  tl.store(x, i)\n", "", 0, ""},
    {"nested_static_ranges", "takes too long", KERNEL, "~ for i in tl.static_range(1000):\n", 4, "      pass\n"},
    {"endless_host_loop", "takes too long", "N = 0\nwhile True:\n N += 1\n" USES_N, "", 0, ""},
    {"endless_kernel_loop", "never ends", KERNEL " while True:\n  pass\n", "", 0, ""},
    {"huge_list", "takes too long", "N = len([0] * 10 ** 10)\n" USES_N, "", 0, ""},
    {"huge_string", "takes too long", "N = len('ab' * 10 ** 10)\n" USES_N, "", 0, ""},
    {"doubling_string", "takes too long", "s = 'ab'\n", "s = s + s\n", 60, "N = len(s)\n" USES_N},
    {"doubling_tuple", "takes too long", KERNEL " t = n\n", " t = (t, t)\n", 60, ""},
    {"huge_product", "takes too long",
     "import itertools\nN = len(list(itertools.product(*[range(99)] * 9)))\n" USES_N, "", 0, ""},
    {"huge_format", "format", "N = len(f'{1:2000000000}')\n" USES_N, "", 0, ""},
    {"large_block", "is over 1048576", KERNEL " tl.arange(0, 1 << 21)\n", "", 0, ""},
    {"large_broadcast", "more than 1048576", KERNEL " tl.arange(0, 2048)[:, None] + tl.arange(0, 2048)\n", "", 0, ""},
    {"many_axes", "at most 23 axes", KERNEL " y = n\n", " y = y[None]\n", 30, ""},
    {"large_tiles", "KiB of shared memory",
     KERNEL " p = x + tl.arange(0, 512)[:, None] * 512 + tl.arange(0, 512)\n tl.store(p, tl.dot(tl.load(p), tl.load(p)))\n",
     "", 0, ""},
};
// clang-format on

static void write_case(const Case *test)
{
    FILE *file = fopen("input.blk", "w"), *cycle = fopen("cycle.blk", "w");
    if (!file || !cycle)
        abort();
    fputs("from input import N\n", cycle);
    fputs(test->before, file);
    for (int i = 0; i < test->count; i++) {
        for (const char *at = test->repeated; *at; at++) {
            if (*at == '$' || *at == '`')
                fprintf(file, "%d", i + (*at == '`'));
            else if (*at == '~')
                fprintf(file, "%*s", i, "");
            else
                putc(*at, file);
        }
    }
    fputs(test->after, file);
    if (fclose(file) != 0 || fclose(cycle) != 0)
        abort();
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static bool is_refused(Arena *arena, const Case *test)
{
    struct rusage before, after;
    write_case(test);
    getrusage(RUSAGE_CHILDREN, &before);
    const int status = system("\"$B2CU\" input.blk >output 2>messages; [ $? = 1 ] && [ ! -s output ]");
    getrusage(RUSAGE_CHILDREN, &after);
    const Source *messages = source_read(arena, "messages");
    const bool passes = status == 0 && messages && strstr(messages->text, test->message);
    const double seconds = seconds_of(after.ru_utime) - seconds_of(before.ru_utime) + seconds_of(after.ru_stime) -
                           seconds_of(before.ru_stime);
    printf("%-22s %5.2f s, at most %ld MiB so far\n", test->name, seconds, after.ru_maxrss / 1024);
    if (!passes)
        printf("FAIL: wanted status 1 and '%s', but b2cu said: %.500s\n", test->message,
               messages ? messages->text : "");
    return passes;
}

int main(int count, char **words)
{
    Arena arena = {0};
    if (count < 2 || setenv("B2CU", words[1], 1) != 0)
        return 2;
#ifndef B2CU_SANITIZED /* AddressSanitizer reserves terabytes */
    const rlim_t bytes = (rlim_t)512 << 20;
    if (setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}) != 0)
        return 2;
#endif
    int failures = 0;
    for (int i = 0; i < COUNT_OF(CASES); i++)
        if (count == 2 || string_equal(words[2], CASES[i].name))
            failures += !is_refused(&arena, &CASES[i]);
    remove("input.blk");
    arena_release(&arena);
    return failures > 0;
}
