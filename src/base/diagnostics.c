#include "base/diagnostics.h"

#include "base/bits.h"
#include "base/encoding.h"

/* How much of a very long line is shown on each side of the place. */
enum { CONTEXT_BYTES = 160 };

static bool starts_character(char byte)
{
    return (byte & 0xC0) != 0x80;
}

static void quote_line(Text *text, Span span)
{
    const char *source = span.source->text;
    const Span line = span_whole_line(span);
    int begin = maximum(line.begin, span.begin - CONTEXT_BYTES), end = minimum(line.end, span.begin + CONTEXT_BYTES);
    while (begin < span.begin && !starts_character(source[begin]))
        begin++;
    while (end > span.begin && !starts_character(source[end]))
        end--;
    /* Control characters would act on the terminal. */
    append_printable(text, source + begin, end - begin);
    text_append_char(text, '\n');
    for (int at = begin; at < span.begin; at++)
        if (starts_character(source[at]))
            text_append_char(text, source[at] == '\t' ? '\t' : ' ');
    text_append_char(text, '^');
    for (int at = span.begin + 1; at < minimum(span.end, end); at++)
        if (starts_character(source[at]))
            text_append_char(text, '~');
    text_append_char(text, '\n');
}

static void report(Text *text, const char *severity, Span span, const char *format, va_list arguments)
{
    if (span.source)
        text_format(text, "%s:%d:%d: %s: ", span.source->path, span_line(span), span_column(span), severity);
    else
        text_format(text, "b2cu: %s: ", severity);
    text_format_list(text, format, arguments);
    text_append_char(text, '\n');
    if (span.source)
        quote_line(text, span);
}

void diag_error(Diagnostics *diagnostics, Span span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(&diagnostics->text, "error", span, format, arguments);
    va_end(arguments);
    diagnostics->num_errors++;
}

void diag_warning(Diagnostics *diagnostics, Span span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(&diagnostics->text, "warning", span, format, arguments);
    va_end(arguments);
}

void diag_note_at(Diagnostics *diagnostics, Span span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(&diagnostics->text, "note", span, format, arguments);
    va_end(arguments);
}

void diag_note(Diagnostics *diagnostics, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_append(&diagnostics->text, "note: ");
    text_format_list(&diagnostics->text, format, arguments);
    text_append_char(&diagnostics->text, '\n');
    va_end(arguments);
}

void diag_abort(Diagnostics *diagnostics)
{
    longjmp(*diagnostics->escape, 1);
}
