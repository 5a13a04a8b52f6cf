#include "emit/writer.h"

#include <ctype.h>
#include <string.h>

#include "base/bits.h"

enum { LINE_WIDTH = 120, INDENT = 4, CONTINUATION = 8 };

/* How bad a break at this space would be, or -1. Shallow places and weak operators are best. */
static int break_cost(const char *line, int at, int depth)
{
    static const char *const BEFORE[] = {"? ", ": ", "|| ", "&& ", "| ", "^ ", "+ ", "- ", "* ", "& "};
    if (line[at - 1] == ',' || line[at - 1] == ';')
        return 16 * depth;
    for (int i = 0; i < COUNT_OF(BEFORE); i++)
        if (string_starts_with(line + at + 1, BEFORE[i]))
            return 16 * depth + 1 + i / 2;
    return line[at - 1] == '=' && line[at - 2] == ' ' ? 16 * depth + 15 : -1;
}

/* The space at which to end a line that has `room` columns, or 0. */
static int find_break(const char *line, int room)
{
    int best = 0, best_cost = INT32_MAX, depth = 8;
    bool in_string = false;
    for (int at = 0; line[at] && (at <= room || !best); at++) {
        if (in_string) {
            in_string = line[at] != '"';
            at += line[at] == '\\' && line[at + 1];
            continue;
        }
        in_string = line[at] == '"';
        at += string_starts_with(line + at, " */") || string_starts_with(line + at, "/* ") ? 2 : 0;
        /* Only a template's brackets stand without spaces. */
        const bool is_bracket = at > 0 && isalnum((unsigned char)line[at - 1]);
        const int angle = is_bracket ? (line[at] == '<') - (line[at] == '>') : 0;
        depth += (line[at] == '(' || line[at] == '[') - (line[at] == ')' || line[at] == ']') + 2 * angle;
        const int cost = line[at] == ' ' && at > room / 4 && at > 2 ? break_cost(line, at, depth) : -1;
        if (cost >= 0 && cost <= best_cost)
            best = at, best_cost = cost;
    }
    return best;
}

static const char *formatted(Arena *arena, const char *format, va_list arguments)
{
    Text text = {.arena = arena};
    text_format_list(&text, format, arguments);
    return text_string(&text);
}

static void write_line_directive(Writer *writer)
{
    Arena *arena = writer->text.arena;
    const Source *source = writer->origin.source;
    if (!writer->has_line_directives || !source)
        return;
    text_format(&writer->text, "#line %d", span_line(writer->origin));
    if (source != writer->directed)
        text_format(&writer->text, " %s", expression_text(arena, make_string(arena, source->path)));
    text_append_char(&writer->text, '\n');
    writer->directed = source;
}

void write_line(Writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *line = formatted(writer->text.arena, format, arguments);
    va_end(arguments);
    /* The preprocessor may skip the directive that named a file. */
    const bool is_conditional = line[0] == '#' && !string_starts_with(line, "#pragma");
    writer->directed = is_conditional ? NULL : writer->directed;
    const int first_indent = is_conditional ? 0 : INDENT * writer->depth;
    for (int indent = first_indent;; indent = first_indent + CONTINUATION) {
        const int room = maximum(LINE_WIDTH - indent, LINE_WIDTH / 2), length = (int)strlen(line);
        const int end = length > room && line[0] != '#' ? find_break(line, room) : 0;
        if (line[0] != '#')
            write_line_directive(writer);
        text_format(&writer->text, "%*s%.*s\n", indent, "", end ? end : length, line);
        if (!end)
            return;
        line += end + 1;
    }
}

/* The length of the UTF-8 character here, or 0 if it is malformed, a control or one that reorders text. */
static int printable_length(const unsigned char *at)
{
    if (at[0] < 0x80)
        return at[0] >= ' ' && at[0] != 0x7F;
    const int length = at[0] < 0xC2 ? 0 : at[0] < 0xE0 ? 2 : at[0] < 0xF0 ? 3 : at[0] < 0xF5 ? 4 : 0;
    for (int i = 1; i < length; i++)
        if ((at[i] & 0xC0) != 0x80)
            return 0;
    const bool reorders = at[0] == 0xE2 && ((at[1] == 0x80 && at[2] >= 0xA8 && at[2] <= 0xAE) ||
                                            (at[1] == 0x81 && at[2] >= 0xA6 && at[2] <= 0xA9));
    return reorders ? 0 : length;
}

const char *comment_text(Arena *arena, const char *text)
{
    Text safe = {.arena = arena};
    for (const char *at = text; *at;) {
        const int length = printable_length((const unsigned char *)at);
        text_append_bytes(&safe, length ? at : " ", (size_t)maximum(length, 1));
        if (string_starts_with(at, "*/") || string_starts_with(at, "/*") || string_starts_with(at, "??"))
            text_append_char(&safe, ' ');
        at += maximum(length, 1);
    }
    return text_string(&safe);
}

/* The last space within `room` columns, or else the end. */
static int find_space(const char *text, int room)
{
    const int length = (int)strlen(text);
    for (int at = length > room ? room : 0; at > room / 4; at--)
        if (text[at] == ' ')
            return at;
    return length;
}

static void write_remark_line(Writer *writer, const char *lead, const char *text, int length)
{
    const char *line = string_format(writer->text.arena, " %s%.*s", lead, length, text);
    /* A backslash at the end would swallow the next line. */
    int shown = (int)strlen(line);
    while (shown > 0 && (line[shown - 1] == '\\' || line[shown - 1] == ' '))
        shown--;
    text_format(&writer->text, "%*s//%.*s\n", INDENT * writer->depth, "", shown, line);
}

static int room_in_remark(const Writer *writer, const char *lead)
{
    return maximum(LINE_WIDTH - INDENT * writer->depth - (int)strlen("// ") - (int)strlen(lead), LINE_WIDTH / 2);
}

void write_remark(Writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *rest = comment_text(writer->text.arena, formatted(writer->text.arena, format, arguments));
    va_end(arguments);
    do {
        const int end = find_space(rest, room_in_remark(writer, ""));
        write_remark_line(writer, "", rest, end);
        rest += end + (rest[end] == ' ');
    } while (*rest);
}

void write_code_remark(Writer *writer, const char *lead, const char *code)
{
    Arena *arena = writer->text.arena;
    lead = string_format(arena, "%s ", comment_text(arena, lead));
    const char *margin = string_format(arena, "%*s", (int)strlen(lead) + INDENT, "");
    for (const char *rest = comment_text(arena, code); *rest; lead = margin) {
        const int room = room_in_remark(writer, lead);
        int end = (int)strlen(rest) > room ? find_break(rest, room) : 0;
        end = end && end <= room ? end : find_space(rest, room);
        write_remark_line(writer, lead, rest, end);
        rest += end + strspn(rest + end, " ");
    }
}

void write_commented(Writer *writer, const char *code, const char *comment)
{
    const bool fits =
        comment && INDENT * writer->depth + (int)(strlen(code) + strlen(" // ") + strlen(comment)) <= LINE_WIDTH;
    if (comment && !fits)
        write_remark(writer, "%c%s.", toupper((unsigned char)comment[0]), comment + 1);
    write_line(writer, "%s%s%s", code, fits ? " // " : "", fits ? comment_text(writer->text.arena, comment) : "");
}

const char *file_name(const Source *source)
{
    const char *slash = strrchr(source->path, '/');
    return slash ? slash + 1 : source->path;
}

void write_gap(Writer *writer)
{
    const Text *text = &writer->text;
    if (text->length >= 2 && text->data[text->length - 2] != '\n' && text->data[text->length - 2] != '{')
        text_append_char(&writer->text, '\n');
}

void close_block(Writer *writer)
{
    writer->depth--;
    write_line(writer, "}");
}
