/* statement.c: prints the statements of thread code. */
#include <ctype.h>
#include <string.h>

#include "emit/quotation.h"

static const char *spell(const Writer *writer, const Expression *expression)
{
    return expression_text(writer->text.arena, expression);
}

/* A note on a declaration, a test or a loop explains an idiom, so a function needs it only once. */
static const char *new_note(Writer *writer, const Statement *statement)
{
    if (!statement->comment || map_get(&writer->said, statement->comment))
        return NULL;
    map_put(writer->text.arena, &writer->said, statement->comment, writer);
    return statement->comment;
}

static const char *tile_declaration(Writer *writer, const Statement *statement)
{
    Arena *arena = writer->text.arena;
    const Variable *pointer = statement->variable;
    const Tile *tile = pointer->tile;
    CType element = pointer->type;
    element.depth--;
    const int length = tile->buffer->bytes / tile->shape.element_bytes, width = 1 << tile->shape.column_bits;
    const char *declarator = declarator_text(arena, &(Variable){.type = element, .name = pointer->name});
    if (!has_array_rows(&tile->shape))
        return string_format(arena, "__shared__ %s[%d];", declarator, length);
    if (tile->buffer->is_declared)
        return string_format(arena, "__shared__ %s[%d][%d];", declarator, length / width, width);
    return string_format(arena, "auto %s = (%s (*)[%d])%s;", pointer->name, c_type_text(arena, element), width,
                         spell(writer, statement->value->operands[0]));
}

static void write_declaration(Writer *writer, const Statement *statement)
{
    const Variable *variable = statement->variable;
    Text code = {.arena = writer->text.arena};
    const char *declarator = declarator_text(code.arena, variable);
    if (variable->tile && (variable->tile->buffer->is_declared || has_array_rows(&variable->tile->shape))) {
        text_append(&code, tile_declaration(writer, statement));
    } else if (variable->length) {
        const Expression *length = statement->start ? statement->start : make_integer(code.arena, variable->length);
        text_format(&code, "%s%s[%s]%s;", variable->is_aligned ? "__align__(16) " : "", declarator,
                    spell(writer, length), statement->value ? " = {}" : "");
    } else if (statement->value) {
        const bool is_const = !variable->is_reassigned && !variable->type.depth;
        text_format(&code, "%s%s = %s;", is_const ? "const " : "", declarator, spell(writer, statement->value));
    } else {
        text_format(&code, "%s;", declarator);
    }
    write_commented(writer, text_string(&code), new_note(writer, statement));
}

static void write_assignment(Writer *writer, const Statement *statement)
{
    const Expression *value = statement->value;
    const char *target = spell(writer, statement->target);
    const bool has_short_form =
        is_binary(value, "<<") || is_binary(value, ">>") ||
        (value->kind == EXPRESSION_BINARY && strchr("+-*/%^&|", value->text[0]) && !value->text[1]);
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
    const Span origin = writer->origin;
    writer->depth++;
    write_body(writer, body);
    writer->depth--;
    writer->origin = origin;
}

static void mark(Writer *writer, const Statement *statement, size_t begin)
{
    PUSH(writer->text.arena, writer->marks, ((Mark){statement, NULL, begin, writer->text.length}));
}

/* The test, if that and perhaps its quotation are all that an `else` holds. */
static const Statement *chained_if(const Body *otherwise)
{
    const Statement *first = otherwise->first;
    const Statement *test = first && first->kind == STATEMENT_SOURCE ? first->next : first;
    return test && test->kind == STATEMENT_IF && !test->next ? test : NULL;
}

static void write_else(Writer *writer, const Body *otherwise)
{
    const Statement *test = chained_if(otherwise);
    if (test) {
        const size_t begin = writer->text.length;
        const bool is_quoted = test != otherwise->first;
        writer->origin = is_quoted ? otherwise->first->source : writer->origin;
        write_line(writer, "} else if (%s) {", spell(writer, test->value));
        writer->depth++;
        const char *note = new_note(writer, test);
        if (note)
            write_remark(writer, "%c%s.", toupper((unsigned char)note[0]), note + 1);
        if (is_quoted)
            write_quotation(writer, writer->origin);
        writer->depth--;
        write_indented(writer, &test->body);
        write_else(writer, &test->otherwise);
        mark(writer, test, begin);
    } else if (!body_is_idle(otherwise)) {
        write_line(writer, "} else {");
        write_indented(writer, otherwise);
    }
}

static bool is_one_line(const Body *body)
{
    return sole_statement(body) && body->first->kind != STATEMENT_LOOP && body->first->kind != STATEMENT_IF;
}

static void write_if(Writer *writer, const Statement *statement)
{
    const bool has_short_arms = is_one_line(&statement->body) && is_one_line(&statement->otherwise);
    const bool has_braces = !is_short_if(statement) && !has_short_arms;
    const char *test = spell(writer, statement->value);
    write_commented(writer, string_format(writer->text.arena, "if (%s)%s", test, has_braces ? " {" : ""),
                    new_note(writer, statement));
    write_indented(writer, &statement->body);
    if (has_short_arms) {
        write_line(writer, "else");
        write_indented(writer, &statement->otherwise);
        return;
    }
    write_else(writer, &statement->otherwise);
    if (has_braces)
        write_line(writer, "}");
}

static void write_loop(Writer *writer, const Statement *loop)
{
    const char *brace = sole_statement(&loop->body) ? "" : " {", *count = spell(writer, loop->unroll_count);
    const char *note = new_note(writer, loop);
    if (note)
        write_remark(writer, "%s", note);
    if (loop->is_unrolled || loop->asks_to_unroll)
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
    write_commented(writer, string_format(writer->text.arena, "%s;", code), comment);
}

const char *barrier_reason(Arena *arena, const Statement *barrier)
{
    const Effect *earlier = barrier->effect;
    if (!earlier)
        return barrier->comment;
    const char *name = earlier->buffer->tile ? earlier->buffer->tile->pointer->name : NULL;
    if (earlier->buffer->stage_bytes)
        return "all threads are done with the ring, so its bytes can be reused";
    name = name ? name : "a tile";
    return earlier->writes ? string_format(arena, "all threads have written their parts of %s", name)
                           : string_format(arena, "all threads have read %s, so its bytes can be reused", name);
}

static void write_barrier(Writer *writer, const Statement *barrier)
{
    const char *call = writer->barrier ? spell(writer, writer->barrier) : "__syncthreads()";
    const char *reason = barrier_reason(writer->text.arena, barrier);
    if (barrier->value)
        write_line(writer, "if (%s)", spell(writer, barrier->value));
    writer->depth += barrier->value != NULL;
    write_simple(writer, call, reason);
    writer->depth -= barrier->value != NULL;
}

static void write_effect(Writer *writer, const Effect *effect)
{
    const Tile *tile = effect->buffer ? effect->buffer->tile : NULL;
    const char *place = effect->buffer ? "the ring" : "global memory";
    write_line(writer, "[%s %s]", effect->writes ? "writes" : "reads", tile ? tile->pointer->name : place);
}

static void write_scope(Writer *writer, const Statement *scope)
{
    write_line(writer, "{");
    writer->depth++;
    write_body(writer, &scope->body);
    close_block(writer);
}

static void write_statement(Writer *writer, const Statement *statement)
{
    switch (statement->kind) {
    case STATEMENT_SOURCE:
        write_quotation(writer, statement->source);
        break;
    case STATEMENT_COMMENT:
        write_remark(writer, "%s", statement->comment);
        break;
    case STATEMENT_BARRIER:
        write_barrier(writer, statement);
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
        write_line(writer, "return%s%s;", statement->value ? " " : "", spell(writer, statement->value));
        break;
    case STATEMENT_CONTINUE:
        write_line(writer, "continue;");
        break;
    case STATEMENT_GROUP:
        write_scope(writer, statement);
        break;
    case STATEMENT_EFFECT:
        write_effect(writer, statement->effect);
        break;
    }
}

/* Code that goes back and forth between a call and its function need not be quoted where it has nothing to show. */
static bool is_needless_quotation(const Writer *writer, const Statement *statement)
{
    return statement->kind == STATEMENT_SOURCE && statement->next && statement->next->kind == STATEMENT_SOURCE &&
           was_quoted(writer, statement->source);
}

void write_body(Writer *writer, const Body *body)
{
    const Statement *previous = NULL;
    FOR_EACH_STATEMENT (statement, body) {
        if ((statement->kind == STATEMENT_EFFECT && !writer->shows_effects) || is_needless_quotation(writer, statement))
            continue;
        if (statement->source.source)
            writer->origin = statement->source;
        if (previous && previous->kind != STATEMENT_SOURCE && (statement->source.source || previous->region))
            write_gap(writer);
        const size_t begin = writer->text.length;
        write_statement(writer, statement);
        mark(writer, statement, begin);
        previous = statement;
    }
}
