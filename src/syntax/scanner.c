#include "syntax/scanner.h"

#include <string.h>

static int offset_of(const Scanner *scanner, const char *text)
{
    return scanner->span.begin + (int)(text - scanner->buffer);
}

void scanner_emit(Scanner *scanner, int kind, const char *text, int length)
{
    const int begin = offset_of(scanner, text);
    const Token token = {.kind = kind, .begin = begin, .end = begin + length, .line_begin = scanner->line_begin};
    PUSH(scanner->arena, scanner->scan.tokens, token);
    scanner->line_begin = -1;
}

void scanner_emit_fault(Scanner *scanner, const char *message, const char *text, int length)
{
    scanner_emit(scanner, TOKEN_FAULT, text, length);
    scanner->scan.tokens.items[scanner->scan.tokens.count - 1].fault = message;
}

void scanner_fault(Scanner *scanner, const char *message, const char *text, int length)
{
    if (scanner->strings.count > 0 && scanner_mode(scanner) == MODE_CODE && (*text == '"' || *text == '\''))
        message = "expected '}' before the end of the f-string";
    scanner_emit_fault(scanner, message, text, length);
    scanner_leave_fstrings(scanner);
}

void scanner_start_line(Scanner *scanner, const char *text)
{
    scanner->line_begin = offset_of(scanner, text);
}

void scanner_directive(Scanner *scanner, const char *text, int length)
{
    const char *begin = strchr(text, ':') + 1, *end = text + length;
    begin += strspn(begin, " \t");
    while (end > begin && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    const Directive directive = {.text = {scanner->span.source, offset_of(scanner, begin), offset_of(scanner, end)},
                                 .next_token = scanner->scan.tokens.count,
                                 .is_alone_on_line = scanner->line_begin >= 0};
    PUSH(scanner->arena, scanner->scan.directives, directive);
}

OpenString *scanner_fstring(const Scanner *scanner)
{
    return &scanner->strings.items[scanner->strings.count - 1];
}

Mode scanner_mode(const Scanner *scanner)
{
    return scanner->strings.count > 0 ? scanner_fstring(scanner)->mode : MODE_CODE;
}

void scanner_leave_fstrings(Scanner *scanner)
{
    scanner->strings.count = 0;
}

int scanner_closing_quotes(const Scanner *scanner, const char *text, int length)
{
    const OpenString *string = scanner_fstring(scanner);
    return *text == string->quote && length >= string->num_quotes ? string->num_quotes : 0;
}

bool scanner_start_format(Scanner *scanner)
{
    if (scanner->strings.count == 0 || scanner_fstring(scanner)->num_brackets > 0)
        return false;
    scanner_fstring(scanner)->mode = MODE_FORMAT;
    return true;
}

void scanner_open_fstring(Scanner *scanner, const char *text, int length)
{
    const int prefix_length = (int)strcspn(text, "'\"");
    const OpenString string = {.mode = MODE_TEXT,
                               .quote = text[prefix_length],
                               .num_quotes = length - prefix_length,
                               .is_raw = prefix_length == 2};
    PUSH(scanner->arena, scanner->strings, string);
    scanner_emit(scanner, TOKEN_FSTRING_START, text, length);
}

void scanner_close_fstring(Scanner *scanner, const char *text, int length)
{
    if (scanner_mode(scanner) == MODE_FORMAT) {
        scanner_fault(scanner, "expected '}' before the end of the f-string", text, length);
        return;
    }
    scanner->strings.count--;
    scanner_emit(scanner, TOKEN_FSTRING_END, text, length);
}

void scanner_open_field(Scanner *scanner, const char *text)
{
    OpenString field = *scanner_fstring(scanner);
    field.mode = MODE_CODE;
    PUSH(scanner->arena, scanner->strings, field);
    scanner_emit(scanner, '{', text, 1);
}

void scanner_open_bracket(Scanner *scanner, const char *text)
{
    if (scanner->strings.count > 0)
        scanner_fstring(scanner)->num_brackets++;
    scanner_emit(scanner, *text, text, 1);
}

void scanner_close_bracket(Scanner *scanner, const char *text)
{
    if (scanner->strings.count > 0 && scanner_fstring(scanner)->num_brackets-- == 0)
        scanner->strings.count--;
    scanner_emit(scanner, *text, text, 1);
}
