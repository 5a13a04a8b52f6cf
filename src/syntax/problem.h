/* problem.h: syntax errors, in words that say what to change. Only the first of a statement is kept. */
#ifndef B2CU_SYNTAX_PROBLEM_H
#define B2CU_SYNTAX_PROBLEM_H

#include "syntax/state.h"

/* `note` may be NULL. */
void report_problem(Parser *parser, Span span, const char *message, const char *note);
void report_too_deep(Parser *parser, Span span);

/* `token` is one of parser->tokens; `expected` holds the grammar's names for those that could stand there. */
void report_unexpected(Parser *parser, const Token *token, const StringList *expected);

#endif
