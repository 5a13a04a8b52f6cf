/* findings.c: finds each function in the generated file, and the source statement behind each of its lines. */
#include "explain/findings.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "base/bits.h"
#include "emit/kernel.h"
#include "layout/assign.h"

enum { ADDRESS_CHARACTERS = 32 };

void *address_get(const Map *map, const void *address)
{
    char key[ADDRESS_CHARACTERS];
    snprintf(key, sizeof key, "%p", address);
    return map_get(map, key);
}

void address_put(Arena *arena, Map *map, const void *address, void *value)
{
    map_put(arena, map, string_format(arena, "%p", address), value);
}

const char *counted(Arena *arena, int count, const char *noun)
{
    return string_format(arena, "%d %s%s", count, noun, count == 1 ? "" : "s");
}

Lines statement_lines(const Findings *findings, const Statement *statement)
{
    const Lines *lines = address_get(&findings->lines, statement);
    return lines ? *lines : (Lines){0};
}

Span line_origin(const Findings *findings, int line)
{
    return line >= findings->first && line <= findings->last ? findings->origins[line - findings->first] : (Span){0};
}

/* A quotation speaks for what follows it, to the end of its body; a scope's braces do not end it. */
static Span find_origins(Findings *findings, const Body *body, Span origin)
{
    FOR_EACH_STATEMENT (statement, body) {
        if (statement->source.source)
            origin = statement->source;
        const Lines lines = statement_lines(findings, statement);
        for (int line = lines.first; line && line <= lines.last; line++)
            findings->origins[line - findings->first] = origin;
        const Span last = find_origins(findings, &statement->body, origin);
        find_origins(findings, &statement->otherwise, origin);
        origin = statement->kind == STATEMENT_GROUP ? last : origin;
    }
    return origin;
}

/* The generated file, and the kernels of one launcher printed again for their marks. */
typedef struct Printing {
    const Source *file;
    const Counts *counts;
    int searched; /* the bytes of the file that earlier functions took */
    Writer writer;
} Printing;

static Lines marked_lines(const Printing *printing, const Mark *mark, int shift)
{
    const int begin = (int)mark->begin + shift, last = (int)mark->end + shift - 1;
    return (Lines){span_line((Span){printing->file, begin, begin}), span_line((Span){printing->file, last, last})};
}

static void locate(Findings *findings, Printing *printing)
{
    Arena *arena = findings->arena;
    const Mark *marks = printing->writer.marks.items, *own = marks;
    const DeviceFunction *function = findings->function;
    while (own->function != (function->text ? function->text->members[0].code : function->code))
        own++;
    const char *text = string_copy(arena, printing->writer.text.data + own->begin, own->end - own->begin);
    const char *found = strstr(printing->file->text + printing->searched, text);
    assert(found);
    printing->searched = (int)(found - printing->file->text);
    const int shift = printing->searched - (int)own->begin;
    const Lines whole = marked_lines(printing, own, shift);
    findings->first = whole.first;
    findings->last = whole.last;
    int first_in_body = whole.last;
    for (const Mark *mark = marks; mark < own; mark++) {
        if (mark->begin < own->begin || mark->begin == mark->end)
            continue;
        const Lines lines = marked_lines(printing, mark, shift);
        first_in_body = minimum(first_in_body, lines.first);
        const Statement *statement = function->text ? mark->statement->originals[function->member] : mark->statement;
        if (statement)
            address_put(arena, &findings->lines, statement, arena_copy(arena, &lines, sizeof lines));
        else if (!serves_member(mark->statement, function->member))
            PUSH(arena, findings->off_path, lines);
    }
    findings->origins = NEW_ARRAY(arena, Span, whole.last - whole.first + 1);
    const Span kernel = findings->launcher->instance->span;
    for (int line = whole.first; line < first_in_body; line++)
        findings->origins[line - whole.first] = kernel;
    find_origins(findings, &findings->code->body, kernel);
}

static void state_facts(Findings *findings)
{
    Arena *arena = findings->arena;
    const Instance *instance = findings->launcher->instance;
    const ThreadKernel *code = findings->code;
    const int warps = code->layouts->survey->kernel->num_warps, helpers = (code->num_threads >> LANE_BITS) - warps;
    const char *threads = string_format(arena, "%s of 32 threads", counted(arena, warps, "warp"));
    PUSH(arena, findings->facts,
         helpers ? string_format(arena, "%s, and %d that fetch tiles", threads, helpers) : threads);
    const int bytes = findings->counts ? findings->counts->shared_bytes : code->shared_bytes;
    PUSH(arena, findings->facts,
         !bytes         ? "no shared memory"
         : bytes % 1024 ? string_format(arena, "%d bytes of shared memory", bytes)
                        : string_format(arena, "%d KiB of shared memory", bytes / 1024));
    Text fixed = {.arena = arena};
    for (int i = 0; i < instance->fixed.count; i++)
        text_format(&fixed, "%s%s = %s", i ? ", " : "", instance->fixed.items[i].name, instance->fixed.items[i].text);
    if (fixed.length)
        PUSH(arena, findings->facts, text_string(&fixed));
    const char *description =
        instance->specialisations.items[findings->family - findings->launcher->families.items].description;
    if (description)
        PUSH(arena, findings->facts, description);
}

static Findings *examine(Findings start, Printing *printing)
{
    Findings *findings = arena_copy(start.arena, &start, sizeof start);
    findings->counts = counts_of(printing->counts, findings->function, findings->is_aligned);
    locate(findings, printing);
    find_path(findings);
    state_facts(findings);
    find_blocks(findings);
    find_accesses(findings);
    find_buffers(findings);
    find_barriers(findings);
    return findings;
}

static void examine_launcher(Arena *arena, const Launcher *launcher, Printing *printing, FindingsList *list)
{
    printing->writer.text.length = 0;
    printing->writer.marks.count = 0;
    write_kernels(&printing->writer, launcher);
    for (int i = 0; i < launcher->families.count; i++) {
        const Family *family = &launcher->families.items[i];
        for (int j = 0; j < family->functions.count; j++) {
            const DeviceFunction *function = &family->functions.items[j];
            Findings start = {arena,
                              launcher,
                              family,
                              function,
                              function->code,
                              function->name,
                              .is_aligned = function->code->aligned != NULL,
                              .is_reordered =
                                  function->form->kind != VARIANT_SHARED && function->form->kind != VARIANT_NARROW};
            PUSH(arena, *list, examine(start, printing));
            if (start.is_aligned) {
                start.is_aligned = false;
                PUSH(arena, *list, examine(start, printing));
            }
        }
    }
}

FindingsList gather_findings(Arena *arena, const Translation *translation, const Counts *counts)
{
    const Program *program = translation->program;
    Printing printing = {
        .file = source_create(arena, "", translation->output, strlen(translation->output)),
        .counts = counts,
        .writer = {.text = {.arena = arena},
                   .source = program->source,
                   .has_line_directives = program->has_line_directives},
    };
    FindingsList list = {0};
    for (int i = 0; i < program->launchers.count; i++) {
        const Launcher *launcher = &program->launchers.items[i];
        examine_launcher(arena, launcher, &printing, &list);
        for (int j = 0; j < launcher->configs.count; j++)
            if (launcher->configs.items[j].instance != launcher->instance)
                examine_launcher(arena, &launcher->configs.items[j], &printing, &list);
    }
    return list;
}
