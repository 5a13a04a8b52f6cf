/* join.c: tries a member on a copy of the text, and keeps the copy if most of the member found a place in it. */
#include "thread/shared_text/joiner.h"
#include "thread/tidy.h"

/* Leaves out what is not printed, and opens the groups that fitting made. */
static void copy_body(Arena *arena, const Body *body, Body *copy)
{
    FOR_EACH_STATEMENT (statement, body) {
        if (statement->is_spliced)
            copy_body(arena, &statement->body, copy);
        if (statement->is_spliced || statement->kind == STATEMENT_EFFECT)
            continue;
        Statement *added = append_statement(arena, copy, *statement);
        added->next = NULL;
        added->variable = variable_now(statement->variable);
        added->body = added->otherwise = (Body){0};
        added->originals = NEW_ARRAY(arena, const Statement *, MAX_MEMBERS);
        for (int i = 0; statement->originals && i < MAX_MEMBERS; i++)
            added->originals[i] = statement->originals[i];
        copy_body(arena, &statement->body, &added->body);
        copy_body(arena, &statement->otherwise, &added->otherwise);
    }
}

static void note_originals(Body *copy, const Body *body)
{
    Statement *copied = copy->first;
    FOR_EACH_STATEMENT (statement, body) {
        if (statement->kind == STATEMENT_EFFECT)
            continue;
        copied->originals[0] = statement;
        note_originals(&copied->body, &statement->body);
        note_originals(&copied->otherwise, &statement->otherwise);
        copied = copied->next;
    }
}

static void note_mention(void *statement, Expression *expression)
{
    if (expression->variable)
        variable_now(expression->variable)->last_mention = ((const Statement *)statement)->position;
}

/* Notes each variable's name, declaration and last mention. Returns how many statements there are. */
static int survey_body(SharedText *text, Body *body)
{
    int count = 0;
    FOR_EACH_STATEMENT (statement, body) {
        Variable *variable = variable_now(statement->variable);
        if (variable) {
            /* A copy, since fitting moves statements. */
            variable->declaration = arena_copy(text->members[0].code->arena, statement, sizeof *statement);
            variable->last_mention = statement->position;
            map_put(text->members[0].code->arena, &text->names, variable->name, variable);
        }
        visit_expressions(statement, note_mention, statement);
        count += (statement->kind != STATEMENT_EFFECT) + survey_body(text, &statement->body);
        count += survey_body(text, &statement->otherwise);
    }
    return count;
}

static int survey_code(SharedText *text, Body *body)
{
    number_statements(body, 0);
    return survey_body(text, body);
}

SharedText *start_shared_text(ThreadKernel *first, const Map *reserved)
{
    Arena *arena = first->arena;
    SharedText *text = NEW(arena, SharedText);
    *text = (SharedText){.members = {{first, 0}}, .num_members = 1, .names = map_copy(arena, reserved)};
    copy_body(arena, &first->body, &text->body);
    note_originals(&text->body, &first->body);
    for (int i = 0; i < first->parameters.count; i++)
        map_put(arena, &text->names, first->parameters.items[i]->name, first);
    map_put(arena, &text->names, first->aligned->name, first);
    survey_code(text, &text->body);
    return text;
}

const char *take_text_name(SharedText *text, const char *wanted)
{
    return unique_name(text->members[0].code->arena, &text->names, wanted);
}

/* The launcher passes its arguments by position. */
static bool pair_parameters(const ThreadKernel *first, const ThreadKernel *code)
{
    bool agree = first->parameters.count == code->parameters.count;
    for (int i = 0; agree && i < code->parameters.count; i++) {
        first->parameters.items[i]->declaration = NULL;
        code->parameters.items[i]->counterpart = first->parameters.items[i];
        agree = c_type_equal(code->parameters.items[i]->type, first->parameters.items[i]->type);
    }
    return agree;
}

static bool have_same_barrier(const ThreadKernel *first, const ThreadKernel *code)
{
    return first->barrier && code->barrier ? expression_equal(first->barrier, code->barrier)
                                           : first->barrier == code->barrier;
}

bool join_shared_text(SharedText *text, Member member)
{
    ThreadKernel *first = text->members[0].code, *code = member.code;
    if (text->num_members == MAX_MEMBERS || code->aligned || code->declares_tiles || first->declares_tiles ||
        !code->shared_bytes != !first->shared_bytes || !have_same_barrier(first, code) || !pair_parameters(first, code))
        return false;
    Joiner joiner = {first->arena, text, text->num_members, false};
    text->members[joiner.member] = member;
    Body trial = {0}, joined = {0};
    copy_body(joiner.arena, &text->body, &trial);
    const int before = survey_code(text, &trial), own = survey_code(text, &code->body);
    fit_body(&joiner, &trial, &code->body, (1U << joiner.member) - 1);
    copy_body(joiner.arena, &trial, &joined);
    if (!joiner.has_failed)
        settle_names(&joiner, &joined);
    if (joiner.has_failed || survey_code(text, &joined) - before > own / 2)
        return false;
    text->body = joined;
    text->num_members++;
    for (int i = 0; i < code->parameters.count; i++)
        first->parameters.items[i]->num_reads += code->parameters.items[i]->num_reads;
    return true;
}

bool serves_member(const Statement *statement, int member)
{
    for (int side = 0; side < 2; side++)
        FOR_EACH_STATEMENT (inner, side ? &statement->otherwise : &statement->body)
            if (serves_member(inner, member))
                return true;
    return statement->originals[member] != NULL;
}
