/* scanner.h: the state of grammar/lexer.l: the tokens so far, and the f-strings that are open. */
#ifndef B2CU_SYNTAX_SCANNER_H
#define B2CU_SYNTAX_SCANNER_H

#include "syntax/characters.h"
#include "syntax/token.h"

enum { MAX_ENDLESS_STRINGS = 16 };

typedef enum Mode { MODE_CODE, MODE_TEXT, MODE_FORMAT } Mode;

/* An open f-string (MODE_TEXT), or an open field of one, which repeats the f-string's quotes. */
typedef struct OpenString {
    Mode mode;
    char quote;
    int num_quotes;
    bool is_raw;
    int num_brackets; /* open in the field */
} OpenString;

typedef struct Scanner {
    Arena *arena;
    Span span;
    const char *buffer; /* a copy of the span's text; every `text` below points into it */
    int line_begin;     /* -1 once the line has a token */
    int num_endless_strings;
    VECTOR(OpenString) strings;
    Scan scan;
} Scanner;

void scanner_emit(Scanner *scanner, int kind, const char *text, int length);
void scanner_emit_fault(Scanner *scanner, const char *message, const char *text, int length);
/* Also gives up on the open f-strings, whose ends can no longer be trusted. */
void scanner_fault(Scanner *scanner, const char *message, const char *text, int length);
void scanner_start_line(Scanner *scanner, const char *text);
void scanner_directive(Scanner *scanner, const char *text, int length);

Mode scanner_mode(const Scanner *scanner);
/* The innermost; there must be one. */
OpenString *scanner_fstring(const Scanner *scanner);
void scanner_leave_fstrings(Scanner *scanner);
/* How many of these quotes close the innermost f-string, or 0. */
int scanner_closing_quotes(const Scanner *scanner, const char *text, int length);
/* At a colon: whether it starts a field's format, which is then the mode. */
bool scanner_start_format(Scanner *scanner);

/* Each emits its token. */
void scanner_open_fstring(Scanner *scanner, const char *text, int length);
void scanner_close_fstring(Scanner *scanner, const char *text, int length);
void scanner_open_field(Scanner *scanner, const char *text);
void scanner_open_bracket(Scanner *scanner, const char *text);
void scanner_close_bracket(Scanner *scanner, const char *text);

#endif
