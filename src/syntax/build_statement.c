/* build_statement.c: statement nodes, and the `# b2cu:` lines that belong to them. */
#include "syntax/build.h"
#include "syntax/problem.h"

Statement *new_simple(Parser *parser, StatementKind kind, Span span, Expression *value)
{
    Statement *statement = NEW(parser->arena, Statement);
    statement->kind = kind;
    statement->span = statement->header = span;
    statement->value = as_single_value(parser, value);
    return statement;
}

static Expression *as_single_target(Parser *parser, Expression *target)
{
    if (target->kind == EXPRESSION_TUPLE || target->kind == EXPRESSION_LIST)
        report_problem(parser, target->span, "this kind of assignment takes a single target",
                       "write a statement for each");
    return as_target(parser, target);
}

Statement *new_augmented(Parser *parser, Span span, Expression *target, Span symbol, Expression *value)
{
    Statement *statement = new_simple(parser, STATEMENT_AUGMENTED, span, value);
    statement->target = as_single_target(parser, target);
    symbol.end--;
    const char *spelling = span_text(parser->arena, symbol);
    while (!string_equal(operator_spelling(statement->operation), spelling))
        statement->operation++;
    return statement;
}

Statement *new_annotated(Parser *parser, Span span, Expression *target, Expression *annotation, Expression *value)
{
    Statement *statement = new_simple(parser, STATEMENT_ANNOTATED, span, value);
    statement->target = as_single_target(parser, target);
    statement->annotation = annotation;
    return statement;
}

Statement *new_delete(Parser *parser, Span span, Expression *targets)
{
    Statement *statement = new_simple(parser, STATEMENT_DELETE, span, NULL);
    as_target(parser, targets);
    if (targets->kind == EXPRESSION_TUPLE && !targets->is_parenthesised)
        statement->targets = targets->items;
    else
        PUSH(parser->arena, statement->targets, targets);
    return statement;
}

Statement *new_import_from(Parser *parser, Span span, int level, const char *module, AliasList aliases)
{
    Statement *statement = new_simple(parser, STATEMENT_IMPORT_FROM, span, NULL);
    statement->level = level;
    statement->name = module;
    statement->aliases = aliases;
    return statement;
}

Statement *new_branch(Parser *parser, StatementKind kind, Span span, Span colon, Expression *value, StatementList body,
                      StatementList otherwise)
{
    Statement *statement = new_simple(parser, kind, span, value);
    statement->header = span_through(span, colon);
    statement->body = body;
    statement->otherwise = otherwise;
    return statement;
}

Statement *new_definition(Parser *parser, StatementKind kind, Span span, Span colon, Span name, StatementList body)
{
    Statement *statement = new_branch(parser, kind, span, colon, NULL, body, (StatementList){0});
    statement->name = span_text(parser->arena, name);
    statement->name_span = name;
    return statement;
}

Statement *new_opaque_statement(Parser *parser, Span span, Span colon, const char *description)
{
    Statement *statement = new_simple(parser, STATEMENT_OPAQUE, span, NULL);
    statement->header = span_through(span, colon);
    statement->name = description;
    return statement;
}

Statement *new_async(Parser *parser, Span span, const char *description, const Statement *inner)
{
    Statement *statement = new_opaque_statement(parser, span, inner->header, description);
    collect_bound_names(parser->arena, inner, &statement->names);
    return statement;
}

static int offset_after(const Scan *scan, int directive)
{
    return scan->tokens.items[scan->directives.items[directive].next_token].begin;
}

void claim_directives(Parser *parser, Statement *statement, int end)
{
    const Scan *scan = &parser->scan;
    int low = 0, high = scan->directives.count;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (offset_after(scan, middle) < statement->span.begin)
            low = middle + 1;
        else
            high = middle;
    }
    for (int i = low; i < scan->directives.count && offset_after(scan, i) <= end; i++) {
        Directive *directive = &scan->directives.items[i];
        if (directive->is_alone_on_line || directive->text.begin > statement->span.begin) {
            directive->is_claimed = true;
            PUSH(parser->arena, statement->directives, directive->text);
        }
    }
}

Statement *decorate(Parser *parser, Span span, ExpressionList decorators, Statement *definition)
{
    definition->span = span;
    definition->decorators = decorators;
    if (definition->kind == STATEMENT_DEF)
        claim_directives(parser, definition, definition->header.begin);
    return definition;
}

Statement *add_with_item(Parser *parser, Statement *with, Expression *item, Expression *target)
{
    if (!with)
        with = new_simple(parser, STATEMENT_WITH, item->span, NULL);
    PUSH(parser->arena, with->items, item);
    PUSH(parser->arena, with->targets, target);
    return with;
}

Statement *finish_with(Parser *parser, Span span, Span colon, Statement *with, StatementList body)
{
    /* `with (a, b):` was read as a tuple, but has two items. */
    const Expression *first = with->items.items[0];
    if (with->items.count == 1 && !with->targets.items[0] && first->kind == EXPRESSION_TUPLE && first->items.count) {
        with->items.count = with->targets.count = 0;
        for (int i = 0; i < first->items.count; i++)
            add_with_item(parser, with, first->items.items[i], NULL);
    }
    with->span = span;
    with->header = span_through(span, colon);
    with->body = body;
    return with;
}

StatementList join_statements(Parser *parser, StatementList first, StatementList second)
{
    for (int i = 0; i < second.count; i++)
        PUSH(parser->arena, first, second.items[i]);
    return first;
}

const char *dotted_name(Parser *parser, Span span)
{
    Text text = {.arena = parser->arena};
    for (int at = span.begin; at < span.end; at++)
        if (!strchr(" \t\f\\\n", span.source->text[at]))
            text_append_char(&text, span.source->text[at]);
    return text_string(&text);
}

StringList join_names(Parser *parser, StringList first, StringList second)
{
    for (int i = 0; i < second.count; i++)
        PUSH(parser->arena, first, second.items[i]);
    return first;
}

StringList add_capture(Parser *parser, StringList names, Span name)
{
    const char *text = span_text(parser->arena, name);
    if (!string_equal(text, "_"))
        PUSH(parser->arena, names, text);
    return names;
}

StringList add_bound_names(Parser *parser, StringList names, StatementList body)
{
    for (int i = 0; i < body.count; i++)
        collect_bound_names(parser->arena, body.items[i], &names);
    return names;
}
