/* lines.h: from scanned tokens to those that the grammar reads: brackets matched, line ends and indentation made into
 * tokens, soft keywords marked. */
#ifndef B2CU_SYNTAX_LINES_H
#define B2CU_SYNTAX_LINES_H

#include "syntax/state.h"

/* Fills parser->tokens with the top-level statement that starts at `first`, and returns the token after it. If it
 * reports a problem, it returns the token at fault. */
const Token *gather_statement(Parser *parser, const Token *first);

/* Fills parser->tokens with all the scanned tokens, in which line ends mean nothing. */
void gather_expression(Parser *parser);

/* The column, from 0, of a token that starts a line. */
int indentation_of(const Parser *parser, const Token *token);

#endif
