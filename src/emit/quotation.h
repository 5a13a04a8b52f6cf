/* quotation.h: what generated code repeats of the source: statements, and the author's comments. */
#ifndef B2CU_EMIT_QUOTATION_H
#define B2CU_EMIT_QUOTATION_H

#include "emit/writer.h"

/* Call it before a function's body is written. */
void begin_quoting(Writer *writer, const Body *body);
/* With the comments above and beside it, and the lines above it that became no code of their own. */
void write_quotation(Writer *writer, Span statement);
/* Whether this function has already quoted it. */
bool was_quoted(const Writer *writer, Span statement);
/* The comments above a function and its docstring. `name` is the span of its name. */
void write_description(Writer *writer, Span name);

#endif
