/* quotation.c: the syntax tree has no comments, so they are read off the lines around a statement. A mistake here can
 * only add or lose a comment.
 */
#include "emit/quotation.h"

#include <ctype.h>
#include <string.h>

typedef struct Line {
    const char *text; /* without its indentation */
    int number, indent;
} Line;

static Line line_at(Arena *arena, const Source *source, int number)
{
    const char *start = source->text + source->line_starts.items[number - 1];
    const size_t indent = strspn(start, " \t\f");
    size_t length = strcspn(start + indent, "\n");
    while (length && isspace((unsigned char)start[indent + length - 1]))
        length--;
    return (Line){string_copy(arena, start + indent, length), number, (int)indent};
}

static const char *line_key(Arena *arena, const Source *source, int number)
{
    return string_format(arena, "%d %s", number, source->path);
}

static int last_line(Span span)
{
    return span_line((Span){span.source, span.end > span.begin ? span.end - 1 : span.end, span.end});
}

static void note_quotations(Writer *writer, const Body *body)
{
    Arena *arena = writer->text.arena;
    FOR_EACH_STATEMENT (statement, body) {
        const Span span = statement->source;
        if (statement->kind == STATEMENT_SOURCE)
            for (int number = span_line(span); number <= last_line(span); number++)
                map_put(arena, &writer->lines_with_code, line_key(arena, span.source, number), writer);
        note_quotations(writer, &statement->body);
        note_quotations(writer, &statement->otherwise);
    }
}

void begin_quoting(Writer *writer, const Body *body)
{
    writer->lines_with_code = writer->said = (Map){0};
    note_quotations(writer, body);
}

bool was_quoted(const Writer *writer, Span statement)
{
    return map_get(&writer->said, line_key(writer->text.arena, statement.source, span_line(statement)));
}

/* The `def` that the line is in; its number is 0 if there is none. */
static Line enclosing_definition(Arena *arena, const Source *source, Line line)
{
    for (int number = line.number - 1; number >= 1; number--) {
        const char *start = source->text + source->line_starts.items[number - 1];
        const int indent = (int)strspn(start, " \t\f");
        if (indent < line.indent && string_starts_with(start + indent, "def "))
            return line_at(arena, source, number);
    }
    return (Line){0};
}

/* "12:" in the kernel, "12, in helper:" in another function, and "other.py:12, in helper:" in another file. */
static const char *label(const Writer *writer, const Source *source, Line line)
{
    Arena *arena = writer->text.arena;
    const Line definition = enclosing_definition(arena, source, line);
    const bool is_in_kernel = source == writer->kernel.source && definition.number == span_line(writer->kernel);
    Text text = {.arena = arena};
    if (source != writer->source)
        text_format(&text, "%s:", file_name(source));
    text_format(&text, "%d", line.number);
    if (definition.number && !is_in_kernel) {
        const char *name = definition.text + strlen("def");
        name += strspn(name, " ");
        text_format(&text, ", in %.*s", (int)strcspn(name, "(["), name);
    }
    text_append_char(&text, ':');
    return text_string(&text);
}

static void write_comment_line(Writer *writer, const char *line)
{
    line += strspn(line, "#");
    write_remark(writer, "%s", line + (*line == ' '));
}

static bool is_assignment(const char *line)
{
    while (isalnum((unsigned char)*line) || (unsigned char)*line >= 0x80 || (*line && strchr("_, ", *line)))
        line++;
    return (line[0] == '=' && line[1] != '=') || (line[0] == ':' && strstr(line, " = "));
}

static bool is_header(const char *line)
{
    static const char *const KEYWORDS[] = {"if ", "elif ", "else:", "for "};
    for (int i = 0; i < COUNT_OF(KEYWORDS); i++)
        if (string_starts_with(line, KEYWORDS[i]))
            return true;
    return false;
}

/* Goes up over comments, assignments of constants and the headers of what was decided in translation. */
static int first_silent_line(const Writer *writer, const Source *source, Line line)
{
    Arena *arena = writer->text.arena;
    int first = line.number;
    for (int indent = line.indent; first > 1; first--) {
        const Line above = line_at(arena, source, first - 1);
        const char *key = line_key(arena, source, above.number);
        if (map_get(&writer->lines_with_code, key) || map_get(&writer->said, key))
            break;
        if (!above.text[0] || above.text[0] == '#')
            continue;
        if (above.indent == indent ? !is_assignment(above.text) : above.indent > indent || !is_header(above.text))
            break;
        indent = above.indent;
    }
    return first;
}

static void write_lines_above(Writer *writer, const Source *source, Line line)
{
    Arena *arena = writer->text.arena;
    for (int number = first_silent_line(writer, source, line); number < line.number; number++) {
        const Line above = line_at(arena, source, number);
        map_put(arena, &writer->said, line_key(arena, source, number), writer);
        if (above.text[0] == '#')
            write_comment_line(writer, above.text);
        else if (above.text[0] && !string_equal(above.text, "else:"))
            write_code_remark(writer, label(writer, source, above), above.text);
    }
}

void write_quotation(Writer *writer, Span statement)
{
    Arena *arena = writer->text.arena;
    const Source *source = statement.source;
    const Line line = line_at(arena, source, span_line(statement));
    if (!was_quoted(writer, statement)) {
        write_lines_above(writer, source, line);
        map_put(arena, &writer->said, line_key(arena, source, line.number), writer);
    }
    const char *after = source->text + statement.end;
    if (after[strspn(after, " \t")] == '#')
        statement.end += (int)strcspn(after, "\n");
    const char *lead = label(writer, source, line);
    const char *margin = string_format(arena, "%*s", (int)strlen(lead) + 4, "");
    for (const char *rest = span_text(arena, statement); *rest; lead = margin) {
        const size_t length = strcspn(rest, "\n");
        write_code_remark(writer, lead, string_copy(arena, rest, length));
        rest += length + strspn(rest + length, "\n \t");
    }
}

/* What follows the colon that ends a function's header. */
static const char *after_header(const char *at)
{
    for (int depth = 0; *at && (*at != ':' || depth > 0); at++) {
        if (*at == '#' || *at == '"' || *at == '\'')
            at += 1 + strcspn(at + 1, *at == '#' ? "\n" : *at == '"' ? "\"" : "'");
        if (!*at)
            break;
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    }
    return at + (*at == ':');
}

static void write_docstring(Writer *writer, const char *body)
{
    for (body += strspn(body, " \t\n"); *body == '#'; body += strspn(body, " \t\n"))
        body += strcspn(body, "\n");
    body += *body == 'r';
    const char quotes[] = {*body == '"' ? '"' : '\'', *body, *body, '\0'};
    const char *end = *body && string_starts_with(body, quotes) ? strstr(body + 3, quotes) : NULL;
    if (!end)
        return;
    const char *rest = string_copy(writer->text.arena, body + 3, (size_t)(end - body - 3));
    rest += strspn(rest, " \t\n");
    for (size_t margin = SIZE_MAX; rest[strspn(rest, " \t\n")];) {
        const size_t length = strcspn(rest, "\n");
        write_remark(writer, "%.*s", (int)length, rest);
        rest += length + (rest[length] == '\n');
        const size_t indent = strspn(rest, " \t");
        margin = rest[indent] != '\n' && indent < margin ? indent : margin;
        rest += indent < margin ? indent : margin;
    }
}

void write_description(Writer *writer, Span name)
{
    Arena *arena = writer->text.arena;
    const Line definition = line_at(arena, name.source, span_line(name));
    int first = definition.number;
    for (; first > 1; first--) {
        const Line above = line_at(arena, name.source, first - 1);
        const bool may_be_in_decorator = above.indent > definition.indent || strchr("@)]}", above.text[0]);
        if (!above.text[0] || (above.text[0] != '#' && !may_be_in_decorator))
            break;
    }
    for (int number = first; number < definition.number; number++) {
        const Line above = line_at(arena, name.source, number);
        const char *words = above.text + strspn(above.text, "# \t");
        if (above.text[0] == '#' && above.indent == definition.indent && !string_starts_with(words, "b2cu:"))
            write_comment_line(writer, above.text);
    }
    write_docstring(writer, after_header(name.source->text + name.end));
}
