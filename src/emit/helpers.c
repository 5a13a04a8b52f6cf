/* helpers.c: a chunk starts at a line `// helper: NAMES`. One marked `// modelled helper:` is for nvcc alone, because
 * the CPU runtime's headers have a model of it.
 */
#include "emit/helpers.h"

#include <ctype.h>
#include <string.h>

#include "base/bits.h"
#include "base/embedded.h"

enum { MAX_SHORT_LINES = 12 };

typedef struct Chunk {
    const char *begin, *end;
    bool is_modelled;
    bool is_declared, is_defined;
    bool is_waiting; /* for its turn in the section that is being printed */
} Chunk;

typedef VECTOR(Chunk *) ChunkList;

/* All of a chunk, or its declaration, or its definition without the comment that the declaration has. */
typedef struct Passage {
    Chunk *chunk;
    const char *begin, *end;
    ChunkList needs;
} Passage;

/* Each passage follows those that it needs. */
typedef VECTOR(Passage) Section;

typedef struct Gatherer {
    Arena *arena;
    Map helpers;
    unsigned includes;
    bool may_follow;
    Section before, after;
    ChunkList declared;
} Gatherer;

static const struct {
    const char *header, *prefixes[3];
    const char *switches[3]; /* __CUDA_NO_*__ macros, which take conversions or operators out of the header */
} INCLUDES[] = {
    {.header = "assert.h", .prefixes = {"assert"}},
    {.header = "cuda.h", .prefixes = {"CUtensorMap"}},
    {.header = "cuda_bf16.h",
     .prefixes = {"__nv_bfloat16", "__float2bfloat16"},
     .switches = {"BFLOAT16_CONVERSIONS", "BFLOAT16_OPERATORS"}},
    {.header = "cuda_fp16.h",
     .prefixes = {"__half", "__float2half"},
     .switches = {"HALF_CONVERSIONS", "HALF_OPERATORS"}},
    {.header = "cuda_fp8.h", .prefixes = {"__nv_fp8"}, .switches = {"FP8_CONVERSIONS", "FP8_CONVERSION_OPERATORS"}},
    {.header = "cuda_runtime.h", .prefixes = {"cuda"}},
    {.header = "stdint.h", .prefixes = {"cuda"}},
    {.header = "stdio.h", .prefixes = {"printf"}},
    {.header = "string.h", .prefixes = {"memcpy"}},
};

static const char *next_line(const char *at)
{
    at += strcspn(at, "\n");
    return at + (*at == '\n');
}

Map load_helpers(Arena *arena)
{
    Map helpers = {0};
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        Chunk *chunk = NULL;
        for (const char *line = string_starts_with(file->path, "device/") ? file->text : ""; *line;
             line = next_line(line)) {
            const bool is_modelled = string_starts_with(line, "// modelled helper:");
            if (!is_modelled && !string_starts_with(line, "// helper:")) {
                if (chunk && *line != '\n')
                    chunk->end = next_line(line);
                continue;
            }
            chunk = NEW(arena, Chunk);
            *chunk = (Chunk){next_line(line), next_line(line), .is_modelled = is_modelled};
            for (const char *name = strchr(line, ':') + 1; *name == ' '; name += strcspn(name, " \n")) {
                name++;
                map_put(arena, &helpers, string_copy(arena, name, strcspn(name, " \n")), chunk);
            }
        }
    }
    return helpers;
}

static void note_identifier(Gatherer *gatherer, ChunkList *chunks, const char *name)
{
    for (int i = 0; i < COUNT_OF(INCLUDES); i++)
        for (const char *const *prefix = INCLUDES[i].prefixes; *prefix; prefix++)
            gatherer->includes |= (unsigned)(*name == **prefix && string_starts_with(name, *prefix)) << i;
    Chunk *chunk = map_get(&gatherer->helpers, name);
    if (chunk)
        PUSH(gatherer->arena, *chunks, chunk);
}

/* The chunks that the text mentions. The headers that it needs are noted too. */
static ChunkList scan(Gatherer *gatherer, const char *at, const char *end)
{
    ChunkList chunks = {0};
    while (at < end) {
        char name[64] = "";
        size_t length = 0;
        for (; isalnum((unsigned char)*at) || *at == '_'; at++)
            if (length + 1 < sizeof name)
                name[length++] = *at;
        if (length) {
            note_identifier(gatherer, &chunks, name);
        } else if (at[0] == '/' && at[1] == '/') {
            at = next_line(at);
        } else if (*at == '"' || *at == '\'') {
            const char quote = *at++;
            while (at < end && *at != quote)
                at += *at == '\\' ? 2 : 1;
            at++;
        } else {
            at++;
        }
    }
    return chunks;
}

static const char *after_comment(const Chunk *chunk)
{
    const char *line = chunk->begin;
    while (string_starts_with(line, "//"))
        line = next_line(line);
    return line;
}

/* Where the signature ends, if the chunk is just one function and can be declared apart; else NULL. */
static const char *end_of_signature(const Chunk *chunk)
{
    const char *line = after_comment(chunk);
    const char *body = strstr(line, ")\n{\n");
    if (!body || body >= chunk->end || strstr(body, "\n}\n") + strlen("\n}\n") != chunk->end)
        return NULL;
    /* These mark a directive, a default argument, or something else in front of the function. */
    return line + strcspn(line, "#={;") > body ? body + 1 : NULL;
}

/* Whether it is long, or needs one that is. */
static bool is_long(Gatherer *gatherer, const Chunk *chunk)
{
    int lines = 0;
    for (const char *line = chunk->begin; line < chunk->end; line = next_line(line))
        lines++;
    const ChunkList needs = lines > MAX_SHORT_LINES ? (ChunkList){0} : scan(gatherer, chunk->begin, chunk->end);
    for (int i = 0; i < needs.count; i++)
        if (needs.items[i] != chunk && !needs.items[i]->is_declared && is_long(gatherer, needs.items[i]))
            return true;
    return lines > MAX_SHORT_LINES;
}

static void declare_chunks(Gatherer *gatherer, ChunkList chunks)
{
    for (int i = 0; i < chunks.count; i++) {
        Chunk *chunk = chunks.items[i];
        if (chunk->is_declared)
            continue;
        chunk->is_declared = true;
        const char *signature = gatherer->may_follow && is_long(gatherer, chunk) ? end_of_signature(chunk) : NULL;
        chunk->is_defined = !signature;
        Passage passage = {chunk, chunk->begin, signature ? signature : chunk->end, {0}};
        passage.needs = scan(gatherer, passage.begin, passage.end);
        declare_chunks(gatherer, passage.needs);
        PUSH(gatherer->arena, gatherer->before, passage);
        PUSH(gatherer->arena, gatherer->declared, chunk);
    }
}

static void define_after(Gatherer *gatherer, ChunkList chunks)
{
    for (int i = 0; i < chunks.count; i++) {
        Chunk *chunk = chunks.items[i];
        if (chunk->is_defined)
            continue;
        chunk->is_defined = true;
        const Passage passage = {chunk, chunk->is_declared ? after_comment(chunk) : chunk->begin, chunk->end,
                                 scan(gatherer, chunk->begin, chunk->end)};
        define_after(gatherer, passage.needs);
        PUSH(gatherer->arena, gatherer->after, passage);
    }
}

/* Of the passages before it, since two that need each other keep their order. */
static bool needs_are_printed(const Section *section, int index)
{
    const ChunkList *needs = &section->items[index].needs;
    for (int i = 0; i < index; i++)
        for (int j = 0; section->items[i].chunk->is_waiting && j < needs->count; j++)
            if (needs->items[j] == section->items[i].chunk)
                return false;
    return true;
}

/* Prints all of one kind that can be printed now. Returns how many. */
static int write_passages(Text *text, const Section *section, bool are_modelled)
{
    int count = 0;
    for (int i = 0; i < section->count; i++) {
        const Passage *passage = &section->items[i];
        if (!passage->chunk->is_waiting || passage->chunk->is_modelled != are_modelled ||
            !needs_are_printed(section, i))
            continue;
        text_append_char(text, '\n');
        if (are_modelled && !count)
            text_append(text, "#ifdef __CUDACC__ // b2cu's CPU runtime has its own model of what follows\n");
        text_append_bytes(text, passage->begin, (size_t)(passage->end - passage->begin));
        text_append(text, passage->end == passage->chunk->end ? "" : ";\n");
        passage->chunk->is_waiting = false;
        count++;
    }
    text_append(text, are_modelled && count ? "#endif\n" : "");
    return count;
}

/* Modelled chunks stand together, under few #ifdefs. */
static const char *section_text(Arena *arena, const Section *section)
{
    Text text = {.arena = arena};
    for (int i = 0; i < section->count; i++)
        section->items[i].chunk->is_waiting = true;
    bool are_modelled = true;
    for (int printed = 0; printed < section->count; are_modelled = !are_modelled)
        printed += write_passages(&text, section, are_modelled);
    return text_string(&text);
}

static void write_includes(Text *text, unsigned includes)
{
    /* All switches go first, because these headers include one another. */
    const char *reason =
        "// PyTorch's builds define these, which would hide conversions and operators that are used here.\n";
    for (int i = 0; i < COUNT_OF(INCLUDES); i++)
        for (const char *const *name = INCLUDES[i].switches; has_bit(includes, i) && *name; name++) {
            text_format(text, "%s#undef __CUDA_NO_%s__\n", reason, *name);
            reason = "";
        }
    for (int i = 0; i < COUNT_OF(INCLUDES); i++)
        if (has_bit(includes, i))
            text_format(text, "#include <%s>\n", INCLUDES[i].header);
}

Surroundings surround_code(Arena *arena, const char *code, bool may_follow)
{
    Gatherer gatherer = {.arena = arena, .helpers = load_helpers(arena), .may_follow = may_follow};
    declare_chunks(&gatherer, scan(&gatherer, code, code + strlen(code)));
    define_after(&gatherer, gatherer.declared);
    Text before = {.arena = arena};
    write_includes(&before, gatherer.includes);
    text_append(&before, section_text(arena, &gatherer.before));
    const char *heading =
        gatherer.after.count ? "\n// The helpers that were only declared above, and those that they need.\n" : "";
    return (Surroundings){text_string(&before),
                          string_format(arena, "%s%s", heading, section_text(arena, &gatherer.after))};
}
