/* token.h: the tokens of a source, as grammar/lexer.l finds them. */
#ifndef B2CU_SYNTAX_TOKEN_H
#define B2CU_SYNTAX_TOKEN_H

#include "grammar/parser.h"

typedef struct Token {
    int kind; /* a character, or a TOKEN_ of the grammar */
    int begin, end;
    int line_begin;    /* where its line starts if it is the first token there, else -1 */
    const char *fault; /* the message of a TOKEN_FAULT */
} Token;

typedef VECTOR(Token) TokenList;

/* A `# b2cu:` comment. */
typedef struct Directive {
    Span text;
    int next_token; /* an index */
    bool is_alone_on_line, is_claimed;
} Directive;

/* Scanning stops after this many, which bounds the memory of a syntax tree. */
enum { MAX_TOKENS = 500 * 1000 };

typedef struct Scan {
    TokenList tokens; /* the last is a TOKEN_END */
    VECTOR(Directive) directives;
} Scan;

Scan scan_source(Arena *arena, Span span);

static inline bool scan_is_too_long(const Scan *scan)
{
    return scan->tokens.count + scan->directives.count > MAX_TOKENS;
}

static inline bool starts_line(const Token *token)
{
    return token->line_begin >= 0;
}

static inline bool is_keyword(const Token *token)
{
    return token->kind >= TOKEN_FALSE && token->kind <= TOKEN_YIELD;
}

/* Whether it carries on a compound statement. */
static inline bool is_continuation(const Token *token)
{
    return token->kind == TOKEN_ELSE || token->kind == TOKEN_ELIF || token->kind == TOKEN_EXCEPT ||
           token->kind == TOKEN_FINALLY;
}

static inline bool opens_bracket(const Token *token)
{
    return token->kind == '(' || token->kind == '[' || token->kind == '{' || token->kind == TOKEN_FSTRING_START;
}

static inline bool closes_bracket(const Token *token)
{
    return token->kind == ')' || token->kind == ']' || token->kind == '}' || token->kind == TOKEN_FSTRING_END;
}

#endif
