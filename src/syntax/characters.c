#include "syntax/characters.h"

#include <ctype.h>

#include "base/encoding.h"

enum { FULL_WIDTH_OFFSET = 0xFEE0 };

typedef struct Stray {
    uint32_t first, last;
    const char *name; /* NULL: it is shown instead */
    const char *way_out;
    bool is_blank;
} Stray;

static const char use_space[] = "replace it with an ordinary space; it often comes with text copied from a web page";
static const char use_quote[] = "replace it with a straight quote, ' or \"";
static const char remove_it[] = "delete it, or type the line again";

/* The first row that matches counts. */
static const Stray strays[] = {
    {0x00A0, 0x00A0, "no-break space", use_space, true},
    {0x202F, 0x202F, "no-break space", use_space, true},
    {0x1680, 0x1680, "Unicode space", use_space, true},
    {0x2000, 0x200A, "Unicode space", use_space, true},
    {0x205F, 0x205F, "Unicode space", use_space, true},
    {0x3000, 0x3000, "ideographic space", use_space, true},
    {0x200B, 0x200F, "invisible character", remove_it, true},
    {0x2028, 0x202E, "invisible character", remove_it, true},
    {0x2060, 0x206F, "invisible character", remove_it, true},
    {0x00AD, 0x00AD, "soft hyphen", remove_it, true},
    {0xFEFF, 0xFEFF, "byte-order mark", remove_it, true},
    {0x0000, 0x001F, "control character", remove_it, true},
    {0x007F, 0x009F, "control character", remove_it, true},
    {0x2018, 0x201F, "curly quote", use_quote, false},
    {0x2010, 0x2015, "dash", "replace it with '-'", false},
    {0x2212, 0x2212, "minus sign", "replace it with '-'", false},
    {0x00D7, 0x00D7, "multiplication sign", "replace it with '*'", false},
    {0x00F7, 0x00F7, "division sign", "replace it with '/'", false},
    {0x2026, 0x2026, "ellipsis", "replace it with '...'", false},
    {0x2264, 0x2265, NULL, "write '<=' or '>='", false},
    {'?', '?', NULL, "write a choice as 'a if condition else b', or tl.where(condition, a, b)", false},
    {'`', '`', NULL, "if it is part of a Markdown fence, delete the line", false},
    {0x00A1, 0x00A9, NULL, NULL, false},
    {0x00AB, 0x00B4, NULL, NULL, false},
    {0x00B6, 0x00B6, NULL, NULL, false},
    {0x00B8, 0x00B9, NULL, NULL, false},
    {0x00BB, 0x00BF, NULL, NULL, false},
    {0x2016, 0x203E, NULL, NULL, false},
    {0x2041, 0x2053, NULL, NULL, false},
    {0x20A0, 0x20CF, NULL, NULL, false},
    {0x2190, 0x2BFF, NULL, NULL, false},
    {0x2E00, 0x2E7F, NULL, NULL, false},
    {0x3001, 0x3004, NULL, NULL, false},
    {0x3008, 0x3020, NULL, NULL, false},
    {0xD800, 0xF8FF, "character", remove_it, false},
    {0xFF01, 0xFF0F, NULL, NULL, false},
    {0xFF1A, 0xFF20, NULL, NULL, false},
    {0xFF3B, 0xFF3E, NULL, NULL, false},
    {0xFF5B, 0xFF64, NULL, NULL, false},
    {0xFFF0, 0xFFFF, "character", remove_it, false},
    {0x1F000, 0x1FAFF, NULL, NULL, false},
};

static const Stray *find_stray(uint32_t code)
{
    for (int i = 0; i < COUNT_OF(strays); i++)
        if (strays[i].first <= code && code <= strays[i].last)
            return &strays[i];
    return NULL;
}

int find_stray_character(const char *text, int length)
{
    int size = 0;
    for (int at = 0; at < length; at += size) {
        const uint32_t code = decode_utf8(text + at, &size);
        if (code < 0x80 ? !isalnum((int)code) && code != '_' : code >= NOT_UTF8 || find_stray(code))
            return at;
    }
    return -1;
}

bool is_stray_space(const char *text)
{
    int size = 0;
    const uint32_t code = decode_utf8(text, &size);
    const Stray *stray = find_stray(code);
    /* A lone 0xA0 is the no-break space of Latin-1. */
    return (unsigned char)*text == 0xA0 || (stray && stray->is_blank);
}

SyntaxError describe_stray_character(Arena *arena, Span span)
{
    const char *text = span.source->text;
    int size = 0;
    span.begin += find_stray_character(text + span.begin, span.end - span.begin);
    const uint32_t code = decode_utf8(text + span.begin, &size);
    span.end = span.begin + size;
    if (code >= NOT_UTF8)
        return (SyntaxError){span,
                             string_format(arena, "the byte 0x%02X is not UTF-8", (unsigned char)text[span.begin]),
                             "save the file as UTF-8"};
    const Stray *stray = find_stray(code);
    const char *name = stray && stray->name ? stray->name : string_format(arena, "'%s'", span_text(arena, span));
    const char *way_out = stray ? stray->way_out : NULL;
    if (code > 0xFF00 && code < 0xFF5F)
        way_out = string_format(arena, "replace it with '%c'", (char)(code - FULL_WIDTH_OFFSET));
    return (SyntaxError){span, string_format(arena, "stray %s (U+%04X) in the code", name, (unsigned)code), way_out};
}

SyntaxError check_pasted_options(Arena *arena, Span span)
{
    const char *text = span.source->text;
    char quote = 0;
    for (int size = 0; span.begin < span.end && (quote || text[span.begin] != '#'); span.begin += size) {
        const uint32_t code = decode_utf8(text + span.begin, &size);
        if (quote ? code == (uint32_t)quote : code == '"' || code == '\'')
            quote = (char)(quote ? 0 : code);
        else if (!quote && code >= 0x80 && (code >= NOT_UTF8 || find_stray(code)))
            return describe_stray_character(arena, span);
    }
    return (SyntaxError){0};
}
