/* rewrite.h: replaces parts of the expressions in thread code. */
#ifndef B2CU_THREAD_REWRITE_H
#define B2CU_THREAD_REWRITE_H

#include "thread/statement.h"

/* Returns what is to stand for the expression, or NULL to keep it. Its operands have had their turn. */
typedef Expression *Rewriter(Arena *arena, void *context, Expression *expression);

/* Goes from `first` to the end of its body, and into theirs. Expressions are shared, so changed ones are copies. */
void rewrite_statements(Arena *arena, Statement *first, Rewriter *rewrite, void *context);

#endif
