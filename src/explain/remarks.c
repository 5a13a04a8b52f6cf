/* remarks.c: the findings as lines for a terminal, in the order of the source. */
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "emit/writer.h"
#include "explain/explain.h"
#include "explain/findings.h"

typedef struct Remark {
    Span span;
    int order;
    const char *text;
    StringList notes;
} Remark;

typedef struct Remarks {
    const Findings *findings;

    VECTOR(Remark) list;
} Remarks;

/* The result is good until the next call. */
static StringList *add_remark(Remarks *remarks, Span span, const char *text)
{
    const Span kernel = remarks->findings->launcher->instance->span;
    const Remark remark = {span.source ? span : kernel, remarks->list.count, text, {0}};
    PUSH(remarks->findings->arena, remarks->list, remark);
    return &remarks->list.items[remark.order].notes;
}

/* Which bit of the thread's number `t`, or of the register's number `i`, selects an index bit. */
typedef struct Selector {
    char letter;
    int bit, count; /* of that number's bits */
} Selector;

static Selector selector_of(const Layout *layout, int bit)
{
    const int8_t *thread = memchr(layout->thread, bit, (size_t)layout->num_thread_bits);
    const int8_t *held = memchr(layout->registers.bits, bit, (size_t)layout->registers.count);
    return thread ? (Selector){'t', (int)(thread - layout->thread), layout->num_thread_bits}
                  : (Selector){'i', (int)(held - layout->registers.bits), layout->registers.count};
}

/* "i / 4 * 512 + t * 4 + i % 4" */
static void write_coordinate(Text *text, const Layout *layout, int first, int count)
{
    text_append(text, count ? "" : "0");
    for (int end = first + count, low = end - 1; end > first; end = low--) {
        const Selector top = selector_of(layout, end - 1);
        while (low > first && selector_of(layout, low - 1).letter == top.letter &&
               selector_of(layout, low - 1).bit == top.bit - (end - low))
            low--;
        const int skipped = selector_of(layout, low).bit;
        text_format(text, "%s%c", end < first + count ? " + " : "", top.letter);
        if (skipped)
            text_format(text, " / %d", 1 << skipped);
        if (top.bit + 1 < top.count)
            text_format(text, " %% %d", 1 << (end - low));
        if (low > first)
            text_format(text, " * %d", 1 << (low - first));
    }
}

static void remark_on_block(Remarks *remarks, const BlockFinding *block)
{
    Arena *arena = remarks->findings->arena;
    const Shape shape = block->type.shape;
    for (int i = 0; i < block->holdings.count; i++) {
        const Holding *holding = &block->holdings.items[i];
        Text place = {.arena = arena};
        text_format(&place, "thread t's element%s is [", holding->layout.registers.count ? " i" : "");
        for (int axis = 0; axis < shape.rank; axis++) {
            text_append(&place, axis ? ", " : "");
            write_coordinate(&place, &holding->layout, axis_first_bit(shape, axis), shape.bits[axis]);
        }
        text_append(&place, "]");
        StringList *notes = add_remark(
            remarks, block->statement,
            string_format(arena, "`%s` is %s: %s", block->name, type_text(arena, block->type), holding->note));
        PUSH(arena, *notes, text_string(&place));
    }
}

static void remark_on_access(Remarks *remarks, const AccessFinding *access)
{
    Arena *arena = remarks->findings->arena;
    StringList *notes =
        add_remark(remarks, access->op->statement,
                   string_format(arena, "%s is %s wide", access->title, counted(arena, access->bytes, "byte")));
    for (int i = 0; i < access->facts.count; i++)
        PUSH(arena, *notes, access->facts.items[i]);
    if (access->why)
        PUSH(arena, *notes, string_format(arena, "why narrow: %s", access->why));
    if (access->advice)
        PUSH(arena, *notes, string_format(arena, "to widen it: %s", access->advice));
}

static void remark_on_buffer(Remarks *remarks, const BufferFinding *finding)
{
    Arena *arena = remarks->findings->arena;
    const int offset = (int)finding->buffer->offset->integer;
    StringList *notes = add_remark(
        remarks, finding->statement,
        string_format(arena, "`%s` takes bytes %d to %d of shared memory, in CUDA lines %d to %d", finding->name,
                      offset, offset + finding->buffer->bytes - 1, finding->first, finding->last));
    PUSH(arena, *notes, finding->purpose);
    for (int i = 0; i < finding->uses.count; i++) {
        const BufferUse *use = &finding->uses.items[i];
        const char *verdict = !use->cycles                       ? ""
                              : use->cycles > use->fewest_cycles ? "bank conflict: "
                                                                 : "no bank conflict: ";
        PUSH(arena, *notes, string_format(arena, "%s%s", verdict, use->text));
    }
}

static int by_place(const void *left, const void *right)
{
    const Remark *one = left, *other = right;
    const int files = strcmp(one->span.source->path, other->span.source->path);
    return files                                  ? files
           : one->span.begin != other->span.begin ? one->span.begin - other->span.begin
                                                  : one->order - other->order;
}

/* Diagnostics quote with apostrophes. */
static void write_clause(Text *text, const char *clause)
{
    for (const char *at = comment_text(text->arena, clause); *at; at++)
        text_append_char(text, (char)(*at == '`' ? '\'' : *at));
    text_append_char(text, '\n');
}

static const char *remark_text(Arena *arena, const Remark *remark)
{
    Text text = {.arena = arena};
    text_format(&text, "%s:%d:%d: remark: ", remark->span.source->path, span_line(remark->span),
                span_column(remark->span));
    write_clause(&text, remark->text);
    for (int i = 0; i < remark->notes.count; i++) {
        text_append(&text, "    ");
        write_clause(&text, remark->notes.items[i]);
    }
    return text_string(&text);
}

static void write_heading(Text *text, const Findings *findings)
{
    Arena *arena = findings->arena;
    Text heading = {.arena = arena};
    text_format(&heading, "in `%s`", findings->name);
    for (int i = 0; i < findings->facts.count; i++)
        text_format(&heading, "%s%s", i ? "; " : ": ", findings->facts.items[i]);
    Remark remark = {findings->launcher->instance->span, 0, text_string(&heading), {0}};
    if (findings->is_reordered)
        PUSH(arena, remark.notes,
             "it is for another order in memory, so only narrow accesses and bank conflicts are listed");
    text_append(text, remark_text(arena, &remark));
}

static bool has_conflict(const BufferFinding *finding)
{
    for (int i = 0; i < finding->uses.count; i++)
        if (finding->uses.items[i].cycles > finding->uses.items[i].fewest_cycles)
            return true;
    return false;
}

static void remark_on_refusals(Remarks *remarks)
{
    const Findings *findings = remarks->findings;
    const Form *form = findings->function->form;
    Arena *arena = findings->arena;
    for (int i = 0; findings->function == findings->family->functions.items && i < findings->family->rejections.count;
         i++) {
        const Rejection *rejection = &findings->family->rejections.items[i];
        add_remark(
            remarks, rejection->refusal.span,
            string_format(arena, "there is no function with %s: %s", rejection->what, rejection->refusal.reason));
    }
    for (int i = 0; i < form->survey->ops.count; i++) {
        const DotForm *dot = form->dots[form->survey->ops.items[i]->id];
        if (dot && dot->refusal.reason)
            add_remark(remarks, dot->refusal.span,
                       string_format(arena, "this dot uses %s: %s", dot->unit->name, dot->refusal.reason));
    }
}

static void write_remarks(Text *text, const Findings *findings)
{
    Arena *arena = findings->arena;
    const bool says_all = !findings->is_reordered;
    Remarks remarks = {.findings = findings};
    write_heading(text, findings);
    remark_on_refusals(&remarks);
    for (int i = 0; i < findings->accesses.count; i++)
        if (says_all || findings->accesses.items[i].why)
            remark_on_access(&remarks, &findings->accesses.items[i]);
    for (int i = 0; says_all && i < findings->blocks.count; i++)
        remark_on_block(&remarks, findings->blocks.items[i]);
    for (int i = 0; i < findings->buffers.count; i++)
        if (says_all || has_conflict(&findings->buffers.items[i]))
            remark_on_buffer(&remarks, &findings->buffers.items[i]);
    for (int i = 0; says_all && i < findings->barriers.count; i++) {
        const BarrierFinding *barrier = &findings->barriers.items[i];
        add_remark(&remarks, barrier->statement,
                   string_format(arena, "`%s` in CUDA line %d: %s", barrier->call, barrier->line, barrier->reason));
    }
    if (remarks.list.count)
        qsort(remarks.list.items, (size_t)remarks.list.count, sizeof(Remark), by_place);
    for (int i = 0; i < remarks.list.count; i++)
        text_append(text, remark_text(arena, &remarks.list.items[i]));
}

static void write_estimates(Text *text, const Launcher *launcher)
{
    Arena *arena = text->arena;
    Remark remark = {launcher->instance->span,
                     0,
                     string_format(arena, "`%s_run` chooses the free constants whose estimated time is the shortest",
                                   launcher->instance->name),
                     {0}};
    PUSH(arena, remark.notes,
         "that is the longer of a multiprocessor's programs times the cycles that each keeps it busy, and its waves "
         "times the cycles of a program alone");
    for (int i = 0; i < launcher->cases.count; i++) {
        const Case *within = launcher->cases.items[i].selected_by;
        const CaseCosts *costs = within->costs;
        if (costs)
            PUSH(arena, remark.notes,
                 string_format(arena, "%s: busy for %d + %d a trip; alone, %d + %d a trip; %d to a wave%s",
                               within->description, costs->busy.rest, costs->busy.trip, costs->alone.rest,
                               costs->alone.trip, costs->at_once,
                               costs->adding ? string_format(arena, "; %d to add up a split", costs->adding) : ""));
    }
    text_append(text, remark_text(arena, &remark));
}

const char *explain_remarks(Arena *arena, const Translation *translation)
{
    const FindingsList list = gather_findings(arena, translation, NULL);
    Text text = {.arena = arena};
    const LauncherList *launchers = &translation->program->launchers;
    for (int i = 0; i < launchers->count; i++)
        if (launchers->items[i].instance->free_names.count)
            write_estimates(&text, &launchers->items[i]);
    for (int i = 0; i < list.count; i++)
        if (list.items[i]->is_aligned || !list.items[i]->code->aligned)
            write_remarks(&text, list.items[i]);
    return text_string(&text);
}
