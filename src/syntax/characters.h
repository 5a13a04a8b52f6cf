/* characters.h: the characters that get into code by pasting it from a web page or a document. */
#ifndef B2CU_SYNTAX_CHARACTERS_H
#define B2CU_SYNTAX_CHARACTERS_H

#include "syntax/ast.h"

/* The offset in `text` of the first character that cannot be part of a name, or -1. Outside ASCII, all but the known
 * blocks of spaces, punctuation and symbols pass for letters. */
int find_stray_character(const char *text, int length);

/* Whether the text starts with a character that looks like a space or like nothing, and is not ASCII. */
bool is_stray_space(const char *text);

/* Finds a pasted space, quote or dash in a `# b2cu:` line, before any comment and outside straight quotes. The message
 * is NULL if there is none. */
SyntaxError check_pasted_options(Arena *arena, Span span);

/* Names the first stray character of the span, which must hold one, and says what to type instead. */
SyntaxError describe_stray_character(Arena *arena, Span span);

#endif
