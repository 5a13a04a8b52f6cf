/* buffers.c: what each piece of shared memory is for, when it is in use, and how its banks serve each access.
 *
 * The accesses are read off the thread code itself, so they are those of the printed text.
 */
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "explain/addresses.h"

/* The branches and loops around a statement, innermost first. */
typedef struct Nest {
    const Statement *statement;
    bool is_otherwise;
    const struct Nest *outer;
} Nest;

typedef struct Walker {
    Findings *findings;
    Evaluator evaluator;
    const Statement *statement;
    const Nest *nest;
} Walker;

/* An access as the text spells it: a place, or an address that a helper is given. */
typedef struct Mention {
    const Expression *place, *address;
    int lanes; /* that give an address */
} Mention;

static BufferFinding *finding_of(const Walker *walker, const Buffer *buffer)
{
    BufferFinding *finding = walker->findings->buffers.items;
    while (finding->buffer != buffer)
        finding++;
    return finding;
}

static bool enters(Walker *walker, const Nest *nest, int thread)
{
    int64_t holds = 0;
    return nest->statement->kind != STATEMENT_IF ||
           !evaluate_number(&walker->evaluator, nest->statement->value, thread, &holds) ||
           (holds != 0) != nest->is_otherwise;
}

/* The evaluator sees a loop's first round. A branch that no thread takes then is for a later one. */
static bool is_running(Walker *walker, int thread)
{
    for (const Nest *nest = walker->nest; nest; nest = nest->outer)
        for (int other = 0; !enters(walker, nest, thread) && other < walker->findings->code->num_threads; other++)
            if (enters(walker, nest, other))
                return false;
    return true;
}

/* Takes the first warp that has a part in it. A layout is linear in its bits, so the others conflict alike. */
static void count_cycles(Walker *walker, Mention mention, BufferUse *use)
{
    int first = 0;
    while (first < walker->findings->code->num_threads && !is_running(walker, first))
        first++;
    if (first == walker->findings->code->num_threads)
        return;
    int64_t addresses[WARP_THREADS];
    for (int lane = 0; lane < WARP_THREADS; lane++) {
        const int thread = first - first % WARP_THREADS + lane;
        addresses[lane] = IDLE_LANE;
        if (lane < mention.lanes && is_running(walker, thread) &&
            !(mention.place ? evaluate_place(&walker->evaluator, mention.place, thread, &addresses[lane])
                            : evaluate_number(&walker->evaluator, mention.address, thread, &addresses[lane])))
            return;
    }
    Service service;
    serve_warp(addresses, use->bytes, false, &service);
    use->cycles = service.cycles;
    use->fewest_cycles = service.fewest_cycles;
    for (int i = 0; i < service.num_words; i++)
        PUSH(walker->findings->arena, use->words, service.words[i]);
}

/* A buffer that is in use before a loop and inside it is in use until the loop ends. */
static void extend_life(const Walker *walker, BufferFinding *finding)
{
    const Lines lines = statement_lines(walker->findings, walker->statement);
    finding->first = finding->first ? finding->first : lines.first;
    finding->last = maximum(finding->last, lines.last);
    for (const Nest *nest = walker->nest; nest; nest = nest->outer) {
        const Lines around = statement_lines(walker->findings, nest->statement);
        if (nest->statement->kind == STATEMENT_LOOP && around.first > finding->first)
            finding->last = maximum(finding->last, around.last);
    }
}

/* Whether it repeats the last use, or is the way out of a branch that moves whole vectors. */
static bool adds_nothing(const Walker *walker, const BufferFinding *finding, const BufferUse *use)
{
    const BufferUse *last = finding->uses.count ? &finding->uses.items[finding->uses.count - 1] : NULL;
    if (!last || last->statement.source != use->statement.source || last->statement.begin != use->statement.begin)
        return false;
    for (const Nest *nest = walker->nest; nest; nest = nest->outer)
        if (nest->is_otherwise && last->line >= statement_lines(walker->findings, nest->statement).first &&
            last->writes == use->writes && last->bytes > use->bytes)
            return true;
    return string_equal(last->text, use->text);
}

static bool is_on_path(const Walker *walker)
{
    for (const Nest *nest = walker->nest; nest; nest = nest->outer) {
        const Statement *owner = nest->statement;
        if (is_off_path(walker->findings, owner, nest->is_otherwise ? &owner->otherwise : &owner->body))
            return false;
    }
    return true;
}

static void add_use(Walker *walker, const Buffer *buffer, BufferUse use)
{
    BufferFinding *finding = finding_of(walker, buffer);
    use.line = statement_lines(walker->findings, walker->statement).first;
    use.statement = line_origin(walker->findings, use.line);
    extend_life(walker, finding);
    if (use.text && is_on_path(walker) && !adds_nothing(walker, finding, &use))
        PUSH(walker->findings->arena, finding->uses, use);
}

static void add_lane_use(Walker *walker, Pointee target, Mention mention, BufferUse use, const char *actor)
{
    Arena *arena = walker->findings->arena;
    count_cycles(walker, mention, &use);
    const char *cost = "; which banks, is known only at run time";
    if (use.cycles > use.fewest_cycles)
        cost = string_format(arena, ", which takes a warp %d cycles instead of %d, as lanes meet in one bank",
                             use.cycles, use.fewest_cycles);
    else if (use.cycles)
        cost = string_format(arena, ", which takes a warp %s", counted(arena, use.cycles, "cycle"));
    use.text = string_format(arena, "%s %s %s a lane%s", actor, use.writes ? "writes" : "reads",
                             counted(arena, use.bytes, "byte"), cost);
    add_use(walker, target.buffer, use);
}

static void visit_argument(Walker *walker, const Expression *call, int index, Pointee target)
{
    Arena *arena = walker->findings->arena;
    const HelperInfo *helper = &helper_info[call->helper];
    const char *actor = string_format(arena, "`%s`", call->text);
    if (has_effect(call, MOVES) && helper->bytes) {
        add_lane_use(walker, target, (Mention){NULL, call->operands[index], helper->lanes},
                     (BufferUse){.bytes = helper->bytes, .writes = index == 0}, actor);
        return;
    }
    BufferUse use = {0};
    if (target.is_descriptor)
        use.text = "the tensor cores read whole tiles, with `wgmma`";
    else if ((has_effect(call, COPIES_BOX) && index == 0) || has_effect(call, STORES_BOX))
        use.text = "TMA moves whole tiles";
    else if (has_effect(call, UPDATES))
        use.text = string_format(arena, "%s updates it; lanes that meet in one bank take turns", actor);
    add_use(walker, target.buffer, use);
}

static void visit(Walker *walker, const Expression *expression, bool writes)
{
    if (!expression || is_unary(expression, "&"))
        return;
    const Pointee target = place_pointee(&walker->evaluator, expression);
    if (target.buffer)
        add_lane_use(walker, target, (Mention){expression, NULL, WARP_THREADS},
                     (BufferUse){.bytes = target.element_bytes, .writes = writes}, "the code");
    for (int i = 0; i < expression->count; i++) {
        const Expression *argument = expression->operands[i];
        const Pointee given =
            expression->kind == EXPRESSION_CALL ? address_pointee(&walker->evaluator, argument) : (Pointee){0};
        if (given.buffer)
            visit_argument(walker, expression, i, given);
        else
            visit(walker, argument, false);
    }
}

/* The first variable that points into a buffer names it. A ring is in use from there on, whichever stage is. */
static void name_buffer(const Walker *walker, const Statement *declaration)
{
    const Buffer *buffer = address_pointee(&walker->evaluator, declaration->value).buffer;
    BufferFinding *finding = buffer ? finding_of(walker, buffer) : NULL;
    if (!finding || finding->name)
        return;
    const int line = statement_lines(walker->findings, declaration).first;
    finding->name = variable_now(declaration->variable)->name;
    finding->statement = line_origin(walker->findings, line);
    if (!buffer->value)
        finding->first = line;
}

static void walk(Walker *walker, const Body *body, const Nest *nest)
{
    FOR_EACH_STATEMENT (statement, body) {
        walker->statement = statement;
        walker->nest = nest;
        if (statement->kind == STATEMENT_DECLARE && statement->value)
            name_buffer(walker, statement);
        visit(walker, statement->value, false);
        visit(walker, statement->target, true);
        note_statement(walker->findings->arena, &walker->evaluator, statement);
        walk(walker, &statement->body, &(Nest){statement, false, nest});
        walk(walker, &statement->otherwise, &(Nest){statement, true, nest});
    }
}

static const char *ring_purpose(const Findings *findings, const Buffer *ring)
{
    return string_format(findings->arena, "%s%d stages of tiles, %s%s", ring->is_elastic ? "up to " : "",
                         ring->bytes / ring->stage_bytes,
                         findings->code->barrier ? "which the producer fills and the consumers empty"
                                                 : "of which one is used while the next arrive",
                         ring->is_elastic ? "; a launch that gets less shared memory has fewer" : "");
}

static const char *purpose(const Findings *findings, const BufferFinding *finding)
{
    Arena *arena = findings->arena;
    const Value *value = finding->buffer->value;
    if (finding->buffer->stage_bytes)
        return ring_purpose(findings, finding->buffer);
    if (!value)
        return "an mbarrier for each stage, through which the two sides wait for each other";
    const char *name = value->name ? string_format(arena, "`%s`", value->name) : "a block";
    if (finding->buffer->purpose == TILE_OF_WARPS)
        return "each warp's partial result, for the other warps to combine";
    if (finding->buffer->purpose == TILE_OF_THREADS)
        return "a value from each thread, for its partner to read";
    if (is_made_by(value, OP_HISTOGRAM))
        return "the bins, which all threads add to";
    if (finding->buffer->purpose == TILE_OF_ONE_THREAD)
        return "what one thread read from global memory, for the others to see";
    if (finding->buffer->is_within_warps)
        return string_format(arena, "%s on its way to other lanes of the same warp; each warp has bytes of its own",
                             name);
    return string_format(arena, "%s on its way from the threads that hold it to those that need it", name);
}

static int by_first_line(const void *left, const void *right)
{
    const BufferFinding *one = left, *other = right;
    return one->first != other->first ? one->first - other->first
                                      : (int)(one->buffer->offset->integer - other->buffer->offset->integer);
}

void find_buffers(Findings *findings)
{
    Arena *arena = findings->arena;
    const ThreadKernel *code = findings->code;
    if (!code->buffers.count)
        return;
    for (int i = 0; i < code->buffers.count; i++)
        PUSH(arena, findings->buffers, ((BufferFinding){.buffer = code->buffers.items[i]}));
    Walker walker = {.findings = findings, .evaluator = {.code = code}};
    walk(&walker, &code->body, NULL);
    findings->buffers.count = 0;
    for (int i = 0; i < code->buffers.count; i++) {
        BufferFinding finding = findings->buffers.items[i];
        if (!finding.name || !finding.last)
            continue;
        finding.purpose = string_format(arena, "it holds %s%s", purpose(findings, &finding),
                                        finding.buffer->tile && is_swizzled(&finding.buffer->tile->shape)
                                            ? "; an xor in its index, a swizzle, spreads the lanes over the banks"
                                            : "");
        findings->buffers.items[findings->buffers.count++] = finding;
    }
    qsort(findings->buffers.items, (size_t)findings->buffers.count, sizeof(BufferFinding), by_first_line);
}
