/* literal.h: the values of numbers and strings, from the spans of their tokens. */
#ifndef B2CU_SYNTAX_LITERAL_H
#define B2CU_SYNTAX_LITERAL_H

#include "syntax/state.h"

Expression *new_integer(Parser *parser, Span span);
Expression *new_float(Parser *parser, Span span);

/* A whole token, with its prefix and quotes. */
Expression *new_string(Parser *parser, Span span);
/* Text without quotes. */
Expression *new_string_part(Parser *parser, Span span, bool is_raw);
/* `equals` and `conversion` are nowhere if the field has none. With `equals`, the result is an FSTRING. */
Expression *new_field(Parser *parser, Span span, Expression *value, Span equals, Span conversion, Expression *format);
Expression *new_fstring(Parser *parser, Span span, ExpressionList parts);
/* Neighbouring literals as one. */
Expression *join_strings(Parser *parser, Span span, ExpressionList strings);

#endif
