/* build.h: the grammar's actions. Each returns a whole node even when it reports a problem, so parsing goes on.
 * `span` is that of the whole construct, and `colon` ends its header. */
#ifndef B2CU_SYNTAX_BUILD_H
#define B2CU_SYNTAX_BUILD_H

#include "syntax/state.h"

/* In build_expression.c. */
Expression *new_expression(Parser *parser, ExpressionKind kind, Span span);
Expression *new_wrapper(Parser *parser, ExpressionKind kind, Span span, const char *name, Expression *value);
Expression *new_pair(Parser *parser, ExpressionKind kind, Span span, Expression *left, Expression *right);
Expression *new_opaque(Parser *parser, Span span, const char *description);
Expression *new_unary(Parser *parser, Span span, Operator operation, Expression *value);
Expression *new_binary(Parser *parser, Span span, Expression *left, Operator operation, Expression *right);
/* `last` may be NULL. */
Expression *new_tuple(Parser *parser, Span span, ExpressionList items, Expression *last);
Expression *new_comprehension(Parser *parser, ExpressionKind kind, Span span, Expression *value, ClauseList clauses);
Expression *start_comparison(Parser *parser, Expression *first);
Expression *add_comparison(Parser *parser, Span span, Expression *comparison, Operator operation, Expression *right);
Expression *parenthesise(Parser *parser, Expression *expression);
/* Reports a starred expression, where nothing would take its items. `expression` may be NULL. */
Expression *as_single_value(Parser *parser, Expression *expression);
/* Reports what cannot be assigned to. */
Expression *as_target(Parser *parser, Expression *expression);
ExpressionList check_arguments(Parser *parser, ExpressionList arguments);
FormalList finish_formals(Parser *parser, FormalList formals);

/* In build_statement.c. */
Statement *new_simple(Parser *parser, StatementKind kind, Span span, Expression *value);
Statement *new_augmented(Parser *parser, Span span, Expression *target, Span symbol, Expression *value);
Statement *new_annotated(Parser *parser, Span span, Expression *target, Expression *annotation, Expression *value);
Statement *new_delete(Parser *parser, Span span, Expression *targets);
Statement *new_import_from(Parser *parser, Span span, int level, const char *module, AliasList aliases);
Statement *new_branch(Parser *parser, StatementKind kind, Span span, Span colon, Expression *value, StatementList body,
                      StatementList otherwise);
Statement *new_definition(Parser *parser, StatementKind kind, Span span, Span colon, Span name, StatementList body);
Statement *new_opaque_statement(Parser *parser, Span span, Span colon, const char *description);
Statement *new_async(Parser *parser, Span span, const char *description, const Statement *inner);
Statement *decorate(Parser *parser, Span span, ExpressionList decorators, Statement *definition);
/* Gives the statement the directives from just above its span up to the offset `end`. */
void claim_directives(Parser *parser, Statement *statement, int end);
/* `with` is NULL for the first item. */
Statement *add_with_item(Parser *parser, Statement *with, Expression *item, Expression *target);
Statement *finish_with(Parser *parser, Span span, Span colon, Statement *with, StatementList body);
StatementList join_statements(Parser *parser, StatementList first, StatementList second);
const char *dotted_name(Parser *parser, Span span);
StringList join_names(Parser *parser, StringList first, StringList second);
StringList add_capture(Parser *parser, StringList names, Span name);
StringList add_bound_names(Parser *parser, StringList names, StatementList body);

#endif
