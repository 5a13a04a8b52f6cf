/* statement.c: prints the statements of thread code. */
#include <string.h>

#include "emit/writer.h"

static const char *spell(const Writer *writer, const Expression *expression)
{
    return expression_text(writer->text.arena, expression);
}

static void write_quotation(Writer *writer, Span span)
{
    Arena *arena = writer->text.arena;
    const char *path = span.source->path, *file = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const char *label = span.source == writer->source ? string_format(arena, "%d:", span_line(span))
                                                      : string_format(arena, "%s:%d:", file, span_line(span));
    const int width = (int)strlen(label);
    for (const char *line = span_text(arena, span); *line; label = "") {
        const int length = (int)strcspn(line, "\n");
        write_remark(writer, "%-*s %.*s", label[0] ? width : width + 4, label, length, line);
        line += length;
        line += strspn(line, "\n \t");
    }
}

static void write_declaration(Writer *writer, const Statement *statement)
{
    const Variable *variable = statement->variable;
    const char *declarator = declarator_text(writer->text.arena, variable);
    if (variable->length) {
        write_line(writer, "%s%s[%d]%s;", variable->is_aligned ? "__align__(16) " : "", declarator, variable->length,
                   statement->value ? " = {}" : "");
    } else if (statement->value) {
        const bool is_const = !variable->is_reassigned && !string_ends_with(variable->type, "*");
        write_line(writer, "%s%s = %s;", is_const ? "const " : "", declarator, spell(writer, statement->value));
    } else {
        write_line(writer, "%s;", declarator);
    }
}

static void write_assignment(Writer *writer, const Statement *statement)
{
    const Expression *value = statement->value;
    const char *target = spell(writer, statement->target);
    const bool has_short_form =
        value->kind == EXPRESSION_BINARY && strchr("+-*/%^&|", value->text[0]) && !value->text[1];
    if (has_short_form && expression_equal(value->operands[0], statement->target))
        write_line(writer, "%s %s= %s;", target, value->text, spell(writer, value->operands[1]));
    else
        write_line(writer, "%s = %s;", target, spell(writer, value));
}

static const Statement *sole_statement(const Body *body);

static bool is_short_if(const Statement *branch)
{
    return body_is_idle(&branch->otherwise) && sole_statement(&branch->body) &&
           branch->body.first->kind != STATEMENT_LOOP;
}

/* The statement, if the body needs no braces. */
static const Statement *sole_statement(const Body *body)
{
    const Statement *sole = body->first;
    if (!sole || sole->next)
        return NULL;
    if (sole->kind == STATEMENT_LOOP)
        return sole_statement(&sole->body) ? sole : NULL;
    if (sole->kind == STATEMENT_IF)
        return is_short_if(sole) ? sole : NULL;
    const bool is_simple =
        sole->kind == STATEMENT_ASSIGN || sole->kind == STATEMENT_EVALUATE || sole->kind >= STATEMENT_BREAK;
    return is_simple ? sole : NULL;
}

static void write_indented(Writer *writer, const Body *body)
{
    writer->depth++;
    write_body(writer, body);
    writer->depth--;
}

static void write_if(Writer *writer, const Statement *statement)
{
    const bool has_braces = !is_short_if(statement);
    write_line(writer, "if (%s)%s", spell(writer, statement->value), has_braces ? " {" : "");
    write_indented(writer, &statement->body);
    if (!body_is_idle(&statement->otherwise)) {
        write_line(writer, "} else {");
        write_indented(writer, &statement->otherwise);
    }
    if (has_braces)
        write_line(writer, "}");
}

static void write_loop(Writer *writer, const Statement *loop)
{
    const char *brace = sole_statement(&loop->body) ? "" : " {", *count = spell(writer, loop->unroll_count);
    if (loop->is_unrolled)
        write_line(writer,
                   strchr(count, ' ') ? "#pragma unroll (%s)"
                   : count[0]         ? "#pragma unroll %s"
                                      : "#pragma unroll%s",
                   count);
    if (loop->variable)
        write_line(writer, "for (%s = %s; %s; %s)%s", declarator_text(writer->text.arena, loop->variable),
                   spell(writer, loop->start), spell(writer, loop->value), spell(writer, loop->step), brace);
    else
        write_line(writer, "while (%s)%s", loop->value ? spell(writer, loop->value) : "true", brace);
    write_indented(writer, &loop->body);
    if (brace[0])
        write_line(writer, "}");
}

static void write_simple(Writer *writer, const char *code, const char *comment)
{
    write_line(writer, "%s;", code);
    if (comment) {
        writer->text.length--;
        text_format(&writer->text, " // %s\n", comment_text(writer->text.arena, comment));
    }
}

void write_body(Writer *writer, const Body *body)
{
    bool after_quotation = false;
    FOR_EACH_STATEMENT (statement, body) {
        if (statement->kind == STATEMENT_SOURCE && !after_quotation)
            write_gap(writer);
        const size_t begin = writer->text.length;
        switch (statement->kind) {
        case STATEMENT_SOURCE:
            write_quotation(writer, statement->source);
            writer->origin = statement->source;
            break;
        case STATEMENT_COMMENT:
            write_remark(writer, "%s", statement->comment);
            break;
        case STATEMENT_BARRIER:
            write_simple(writer, writer->barrier ? spell(writer, writer->barrier) : "__syncthreads()",
                         statement->comment);
            break;
        case STATEMENT_DECLARE:
            write_declaration(writer, statement);
            break;
        case STATEMENT_ASSIGN:
            write_assignment(writer, statement);
            break;
        case STATEMENT_EVALUATE:
            write_simple(writer, spell(writer, statement->value), statement->comment);
            break;
        case STATEMENT_IF:
            write_if(writer, statement);
            break;
        case STATEMENT_LOOP:
            write_loop(writer, statement);
            break;
        case STATEMENT_BREAK:
            write_line(writer, "break;");
            break;
        case STATEMENT_RETURN:
            write_line(writer, "return;");
            break;
        case STATEMENT_CONTINUE:
            write_line(writer, "continue;");
            break;
        case STATEMENT_GROUP:
        case STATEMENT_EFFECT:
            continue;
        }
        PUSH(writer->text.arena, writer->marks, ((Mark){statement, NULL, begin, writer->text.length}));
        after_quotation = statement->kind == STATEMENT_SOURCE;
    }
}
