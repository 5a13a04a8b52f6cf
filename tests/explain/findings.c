/* findings.c: checks what `b2cu explain` says against what is known otherwise. Given files, it checks in each of their
 * kernels what must always hold. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "explain/addresses.h"
#include "explain/explain.h"

static Arena memory, *const arena = &memory;
static const char *subject = "";
static int failures;

#define CHECK(condition) check((condition), #condition, __LINE__)

static bool check(bool holds, const char *text, int line)
{
    if (!holds)
        printf("findings.c:%d: failed: %s\n    for %s\n", line, text, subject);
    failures += !holds;
    return holds;
}

static bool contains(const char *text, const char *part)
{
    return text && strstr(text, part);
}

static Translation translated(const Source *source, const char *options)
{
    Request request = {.front.source = source};
    StringList words = {0};
    for (char *word = strtok(string_copy(arena, options, strlen(options)), " "); word; word = strtok(NULL, " "))
        PUSH(arena, words, word);
    for (int i = 0; i < words.count;) {
        const char *problem = NULL;
        request.plain |= string_equal(words.items[i], "--plain");
        request.line_directives |= string_equal(words.items[i], "--line-directives");
        if (string_starts_with(words.items[i], "--level="))
            request.level = (Level)(words.items[i][strlen("--level=")] - '0');
        if (string_equal(words.items[i], "sm_90a"))
            PUSH(arena, request.architectures, "sm_90a");
        i +=
            maximum(read_instance_option(arena, &request.front.options, words.items + i, words.count - i, &problem), 1);
    }
    return translate(arena, &request);
}

/* `body` follows the line `i = tl.arange(0, B)`. */
static FindingsList all_explained(const char *body, const char *options)
{
    const char *text = string_format(arena,
                                     "@triton.jit\ndef f(x, y, n: tl.int32, B: tl.constexpr = 1024):\n"
                                     "    i = tl.arange(0, B)\n    %s\n",
                                     body);
    subject = string_format(arena, "%s  (%s)", body, options);
    const Translation translation = translated(source_create(arena, "f.blk", text, strlen(text)), options);
    if (!translation.succeeded) {
        printf("%s", diagnostics_text(arena, translation.diagnostics));
        exit(1);
    }
    return gather_findings(arena, &translation, NULL);
}

static const Findings *explained(const char *body, const char *options)
{
    return all_explained(body, options).items[0];
}

static AccessFinding last_access(const Findings *findings)
{
    return findings->accesses.items[findings->accesses.count - 1];
}

/* Each narrow store has its reason, and taking the advice makes it as wide as can be. */
static void advice_works(void)
{
    static const struct {
        const char *body, *options, *why, *advice, *better_body, *better_options;
    } cases[] = {
        {"tl.store(y + i, 1.0)", "-D B=128", "128 threads share 128 elements", "a block of 512", NULL, "-D B=512"},
        {"tl.store(y + i, 1.0)", "-D B=256", "only 2", "`--num-warps 2`", NULL, "-D B=256 --num-warps 2"},
        {"tl.store(y + i, 1.0)", "--plain", "--plain", "leave out", NULL, ""},
        {"tl.store(y + i, 1.0)", "--level=1", "`--level 1` moves one", "`--level 3`", NULL, "--level=3"},
        {"tl.store(y + i, 1.0)", "--level=3 -D B=128", "share 128 elements", "of 512", NULL, "--level=3 -D B=512"},
        {"tl.store(y + 2 * i, 1.0)", "--plain", "8 bytes apart", "tl.interleave", "tl.store(y + i, 1.0)", ""},
        {"tl.store(y + i * n, 1.0, mask=i < n + 2000)", "", "only if `n` is 1", "`-D n=1`", NULL, "-D n=1"},
        {"tl.store(y + 2 * i, 1.0)", "", "8 bytes apart, not 4", "tl.interleave",
         "tl.store(y + tl.arange(0, 2 * B), tl.interleave(i, -i))", ""},
        {"tl.store(y + B - 1 - i, i)", "", "downward", "tl.flip", "tl.store(y + i, tl.flip(i, 0))", ""},
        {"tl.store(y + tl.load(x + i), 1.0)", "-T x=*i32", "come from memory", "along the row",
         "tl.store(y + tl.load(x + i)[:, None] * 4 + tl.arange(0, 4)[None, :], 1.0)", "-T x=*i32"},
        {"tl.store(y + i[:, None] * 8 + tl.arange(0, 2)[None, :], 1.0)", "", "only 2 elements", "4 elements long",
         "tl.store(y + i[:, None] * 8 + tl.arange(0, 4)[None, :], 1.0)", ""},
        {"tl.store(y + i * i, 1.0)", "", "cannot prove", "tl.arange", "tl.store(y + i, 1.0)", ""},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const AccessFinding narrow = last_access(explained(cases[i].body, cases[i].options));
        CHECK(narrow.bytes < 16 && contains(narrow.why, cases[i].why) && contains(narrow.advice, cases[i].advice));
        const AccessFinding wide = last_access(
            explained(cases[i].better_body ? cases[i].better_body : cases[i].body, cases[i].better_options));
        CHECK(wide.bytes == 16 && !wide.why && !wide.advice);
    }
    CHECK(!last_access(explained("tl.store(y, 1.0)", "")).why);
}

static void each_variant_has_its_own_findings(void)
{
    FindingsList list = all_explained("tl.store(y + i, tl.load(x + i))", "");
    if (CHECK(list.count == 2 && list.items[0]->is_aligned && !list.items[1]->is_aligned)) {
        const AccessFinding narrow = last_access(list.items[1]);
        CHECK(last_access(list.items[0]).bytes == 16 && narrow.bytes == 4);
        CHECK(contains(narrow.why, "`ALIGNED` is false") && contains(narrow.advice, "x and y are multiples of 16"));
        CHECK(list.items[0]->off_path.count && list.items[1]->off_path.count &&
              list.items[0]->off_path.items[0].first != list.items[1]->off_path.items[0].first);
    }
    list = all_explained("tl.store(y + i[:, None] * n + i, tl.load(x + i[:, None] * n + i).T)", "-D B=32");
    if (CHECK(list.count > 1 && list.items[0]->function->form->kind == VARIANT_NARROW)) {
        const AccessFinding narrow = last_access(list.items[0]);
        CHECK(!contains(narrow.why, "--plain") && contains(narrow.advice, list.items[1]->name));
        CHECK(contains(narrow.advice, "n is a multiple of 4") && last_access(list.items[1]).bytes == 16);
    }
}

static void banks_serve_known_patterns(void)
{
    static const struct {
        int bytes, stride, cycles, fewest;
    } cases[] = {{4, 4, 1, 1}, {4, 0, 1, 1},  {4, 8, 2, 1},   {4, 128, 32, 1},  {4, 132, 1, 1}, {1, 1, 1, 1},
                 {8, 8, 2, 2}, {8, 16, 4, 2}, {16, 16, 4, 4}, {16, 128, 32, 4}, {16, 144, 4, 4}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        int64_t addresses[WARP_THREADS];
        for (int lane = 0; lane < WARP_THREADS; lane++)
            addresses[lane] = lane * cases[i].stride;
        Service use;
        serve_warp(addresses, cases[i].bytes, false, &use);
        subject = string_format(arena, "%d bytes, %d apart", cases[i].bytes, cases[i].stride);
        CHECK(use.cycles == cases[i].cycles && use.fewest_cycles == cases[i].fewest);
    }
}

static void addresses_are_evaluated(void)
{
    subject = "tile[t * 3 + 1], with tile at byte 256";
    Buffer buffer = {.offset = make_integer(arena, 256)}, *buffers[] = {&buffer};
    const ThreadKernel code = {.buffers = {buffers, 1, 1}};
    Evaluator evaluator = {.code = &code};
    Variable *tile = variable_create(arena, c_pointer_to(C_DOUBLE), "tile", 0),
             *unknown = variable_create(arena, C_INT, "n", 0);
    Expression *start = make_unary(arena, "&", make_index(arena, make_literal(arena, "shared_memory"), buffer.offset));
    note_statement(arena, &evaluator,
                   &(Statement){.kind = STATEMENT_DECLARE,
                                .variable = tile,
                                .value = make_cast(arena, c_pointer_to(C_DOUBLE), start)});
    Expression *index =
        make_sum(arena, make_scaled(arena, make_literal(arena, "threadIdx.x"), 3), make_integer(arena, 1));
    int64_t address = 0;
    CHECK(evaluate_place(&evaluator, make_index(arena, make_variable(arena, tile), index), 5, &address));
    CHECK(address == 256 + 16 * 8);
    CHECK(!evaluate_place(&evaluator, make_index(arena, make_variable(arena, tile), make_variable(arena, unknown)), 5,
                          &address));
}

static void gathers_are_not_guessed(void)
{
    const Findings *findings = explained("tl.store(y + i, tl.gather(i * i, tl.load(x + i), 0))", "-T x=*i32");
    if (!CHECK(findings->buffers.count == 1 && findings->buffers.items[0].uses.count == 2))
        return;
    const BufferUse *uses = findings->buffers.items[0].uses.items;
    CHECK(uses[0].writes && uses[0].cycles > 0 && uses[0].cycles == uses[0].fewest_cycles);
    CHECK(!uses[1].writes && uses[1].cycles == 0 && contains(uses[1].text, "only at run time"));
}

static const Holding *holding_of(const Findings *findings, const char *name)
{
    for (int i = 0; i < findings->blocks.count; i++)
        if (string_equal(findings->blocks.items[i]->name, name) && findings->blocks.items[i]->holdings.count)
            return &findings->blocks.items[i]->holdings.items[0];
    return NULL;
}

/* The variable `i` holds the index of each thread's first element, so the code itself says what the picture must be. */
static void layouts_match_the_code(const char *options)
{
    const Findings *findings =
        explained("inside = i < n\n    tl.store(y + i, tl.load(x + i, inside) * 2, inside)", options);
    Evaluator evaluator = {.code = findings->code};
    const Expression *first = NULL;
    FOR_EACH_STATEMENT (statement, &findings->code->body) {
        note_statement(arena, &evaluator, statement);
        if (statement->kind == STATEMENT_DECLARE && string_equal(statement->variable->name, "i"))
            first = statement->value;
    }
    const char *const names[] = {"i", "inside", "tl.load(x + i, inside)", "tl.load(x + i, inside) * 2"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        const Holding *holding = holding_of(findings, names[i]);
        CHECK(first && holding);
        for (int thread = 0; first && holding && thread < findings->code->num_threads; thread++) {
            int64_t drawn = 0, computed = -1;
            for (int bit = 0; bit < holding->layout.num_thread_bits; bit++)
                drawn |=
                    has_bit(thread, bit) && holding->layout.thread[bit] >= 0 ? 1 << holding->layout.thread[bit] : 0;
            if (!CHECK(evaluate_number(&evaluator, first, thread, &computed) && computed == drawn))
                break;
        }
    }
}

static const char *line_text(const Source *file, int line)
{
    const int begin = file->line_starts.items[line - 1];
    return span_text(arena, span_whole_line((Span){file, begin, begin}));
}

static bool is_on_path(const Findings *findings, int line)
{
    for (int i = 0; i < findings->off_path.count; i++)
        if (findings->off_path.items[i].first <= line && line <= findings->off_path.items[i].last)
            return false;
    return true;
}

static void check_lines(const Findings *findings, const Source *file)
{
    int waits = 0;
    for (int line = findings->first; line <= findings->last; line++) {
        const char *text = line_text(file, line);
        text += strspn(text, " ");
        char *rest = NULL;
        const long quoted = string_starts_with(text, "// ") ? strtol(text + strlen("// "), &rest, 10) : 0;
        if (quoted > 0 && (string_starts_with(rest, ": ") || string_starts_with(rest, ", in "))) {
            /* A line that became no code is quoted with the next statement that did. */
            const Span origin = line_origin(findings, line);
            const bool may_be_silent = contains(line_text(file, line + 1), "// ");
            CHECK(origin.source && (may_be_silent ? span_line(origin) >= quoted : span_line(origin) == quoted));
        }
        if (!is_on_path(findings, line))
            continue;
        waits += string_starts_with(text, "__syncthreads(") || string_starts_with(text, "named_barrier_sync(") ||
                 string_starts_with(text, "mbarrier_wait(") || string_starts_with(text, "__syncwarp(") ||
                 string_starts_with(text, "take_turn") || string_starts_with(text, "meet_other_role(") ||
                 string_starts_with(text, "sync_pair(") || string_starts_with(text, "add_across_cluster<");
    }
    CHECK(string_equal(line_text(file, findings->last), "}"));
    CHECK(waits == findings->barriers.count);
    for (int i = 0; i < findings->barriers.count; i++)
        CHECK(contains(line_text(file, findings->barriers.items[i].line), findings->barriers.items[i].call));
}

static void check_buffers(const Findings *findings)
{
    for (int i = 0; i < findings->buffers.count; i++) {
        const BufferFinding *one = &findings->buffers.items[i];
        const int64_t begin = one->buffer->offset->integer, end = begin + one->buffer->bytes;
        CHECK(findings->first < one->first && one->first <= one->last && one->last < findings->last);
        CHECK(one->uses.count > 0 || !one->buffer->value);
        for (int j = 0; j < i; j++) {
            const BufferFinding *other = &findings->buffers.items[j];
            const int64_t start = other->buffer->offset->integer;
            CHECK(other->last < one->first || end <= start || start + other->buffer->bytes <= begin);
        }
        /* Only a gather's indices are out of the evaluator's reach. */
        for (int j = 0; j < one->uses.count; j++)
            if (contains(one->uses.items[j].text, "only at run time"))
                CHECK(contains(span_text(arena, one->uses.items[j].statement), "gather"));
    }
    CHECK((findings->buffers.count > 0) == (findings->code->shared_bytes > 0));
}

static void check_blocks_and_accesses(const Findings *findings)
{
    for (int i = 0; i < findings->blocks.count; i++) {
        const BlockFinding *block = findings->blocks.items[i];
        for (int j = 0; j < block->holdings.count; j++) {
            const Layout *layout = &block->holdings.items[j].layout;
            CHECK((layout_thread_set(layout, 0, MAX_THREAD_BITS) ^ list_set(&layout->registers)) ==
                  bit_range(0, shape_bits(block->type.shape)));
        }
    }
    for (int i = 0; i < findings->accesses.count; i++) {
        const AccessFinding *access = &findings->accesses.items[i];
        CHECK((access->why != NULL) == (access->bytes < 16 && is_block(operand(access->op, ACCESS_POINTER))));
    }
}

/* Returns the number of functions. */
static int check_file(const char *path, const char *options)
{
    subject = path;
    const Source *source = source_read(arena, path);
    if (!CHECK(source != NULL))
        return 0;
    const Translation translation = translated(source, options);
    if (!translation.succeeded) {
        printf("left out, as it needs options: %s\n", path);
        return 0;
    }
    const Source *file = source_create(arena, "", translation.output, strlen(translation.output));
    const FindingsList list = gather_findings(arena, &translation, NULL);
    for (int i = 0; i < list.count; i++) {
        subject = string_format(arena, "%s in %s (%s)", list.items[i]->name, path, options);
        check_lines(list.items[i], file);
        check_buffers(list.items[i]);
        check_blocks_and_accesses(list.items[i]);
    }
    int definitions = 0;
    for (const char *at = translation.output; (at = strstr(at, ">\nstatic __global__ ")); at++)
        definitions++; /* a template counts twice */
    for (const char *at = translation.output; (at = strstr(at, "\nstatic __global__ ")); at++)
        definitions++;
    for (const char *at = translation.output; (at = strstr(at, "\nstatic const auto ")); at++)
        definitions++;
    CHECK(definitions == list.count);
    CHECK(contains(explain_remarks(arena, &translation), ": remark: "));
    CHECK(contains(explain_page(arena, &translation, NULL), "\"origins\":["));
    return list.count;
}

int main(int argc, char **argv)
{
    if (argc == 1) {
        advice_works();
        each_variant_has_its_own_findings();
        banks_serve_known_patterns();
        addresses_are_evaluated();
        gathers_are_not_guessed();
        layouts_match_the_code("");
        layouts_match_the_code("--plain");
        layouts_match_the_code("-D B=16");
        layouts_match_the_code("--dtype fp16 -D B=4096 --num-warps 8");
    }
    int functions = 0;
    for (int i = 1; i < argc; i++) {
        functions += check_file(argv[i], "--arch sm_90a") + check_file(argv[i], "--plain --line-directives");
        arena_release(arena);
    }
    subject = "all files";
    CHECK(functions >= argc - 1);
    printf("%d functions, %d failures\n", functions, failures);
    arena_release(arena);
    return failures > 0;
}
