/* statements.c: fits a member's statements into the text's. Those that cannot be paired go under a test. */
#include "base/bits.h"
#include "thread/rewrite.h"
#include "thread/shared_text/joiner.h"

static void find_slots(const Joiner *joiner, Slots *slots, Body *body, int depth, unsigned reach)
{
    FOR_EACH_STATEMENT (statement, body) {
        const Verdict verdict =
            statement->kind == STATEMENT_IF ? member_verdict(joiner, joiner->member, statement->value) : VERDICT_OPEN;
        if (verdict == VERDICT_OPEN) {
            PUSH(joiner->arena, *slots, ((Slot){statement, body, depth, reach}));
            continue;
        }
        find_slots(joiner, slots, verdict == VERDICT_TRUE ? &statement->body : &statement->otherwise, depth + 1,
                   reach_beside(joiner, reach, statement->value));
    }
}

static Expression *use_counterpart(Arena *arena, void *unused, Expression *expression)
{
    (void)unused;
    const Variable *variable = variable_now(expression->variable);
    return variable && variable->counterpart ? make_variable(arena, variable->counterpart) : NULL;
}

/* The member's statement in the text's variables, without its bodies. */
static Statement translated(const Joiner *joiner, const Statement *own)
{
    Statement copy = *own;
    copy.next = NULL;
    copy.body = copy.otherwise = (Body){0};
    rewrite_statements(joiner->arena, &copy, use_counterpart, NULL);
    return copy;
}

static bool prints_alike(const Variable *old, const Variable *own)
{
    const bool is_array_of_rows =
        (old->tile && has_array_rows(&old->tile->shape)) || (own->tile && has_array_rows(&own->tile->shape));
    return c_type_equal(old->type, own->type) && !old->length == !own->length && !is_array_of_rows &&
           old->is_reassigned == own->is_reassigned && (old->is_aligned || !own->is_aligned);
}

static bool unroll_alike(const Statement *old, const Statement *own)
{
    if (old->is_unrolled != own->is_unrolled || old->asks_to_unroll != own->asks_to_unroll)
        return false;
    return old->unroll_count && own->unroll_count ? expression_equal(old->unroll_count, own->unroll_count)
                                                  : old->unroll_count == own->unroll_count;
}

/* Makes the slot's own expressions serve the member too, if they can. */
static bool fit_head(const Joiner *joiner, const Slot *slot, const Statement *own)
{
    Statement fitted = *slot->statement;
    Variable *variable = variable_now(own->variable);
    if (!unroll_alike(&fitted, own) || !fitted.variable != !variable ||
        (variable && !prints_alike(fitted.variable, variable)))
        return false;
    /* Branches on a check that ALIGNED settles have been entered for the member, so it must stay settled. */
    if (variable &&
        member_verdict(joiner, joiner->member, make_variable(joiner->arena, fitted.variable)) != VERDICT_OPEN)
        return false;
    if (variable)
        variable->counterpart = fitted.variable;
    Statement wanted = translated(joiner, own);
    if (variable && variable->length) {
        fitted.start = fitted.start ? fitted.start : make_integer(joiner->arena, fitted.variable->length);
        wanted.start = make_integer(joiner->arena, variable->length);
    }
    const bool is_test_or_pointer =
        fitted.kind == STATEMENT_IF || (fitted.kind == STATEMENT_DECLARE && variable &&
                                        (variable->type.depth || c_type_equal(variable->type, C_BOOL)));
    Expression **const olds[] = {&fitted.value, &fitted.target, &fitted.start, &fitted.step};
    Expression *const owns[] = {wanted.value, wanted.target, wanted.start, wanted.step};
    for (int i = 0; i < COUNT_OF(olds); i++) {
        if (!*olds[i] != !owns[i])
            return false;
        if (owns[i] && !(*olds[i] = fit_expression(joiner, slot->reach, *olds[i], owns[i], is_test_or_pointer && !i)))
            return false;
    }
    fitted.originals[joiner->member] = own;
    *slot->statement = fitted;
    return true;
}

static Statement *bring_statement(const Joiner *joiner, const Statement *own)
{
    Arena *arena = joiner->arena;
    Variable *variable = variable_now(own->variable);
    if (variable) {
        variable->counterpart = arena_copy(arena, variable, sizeof *variable);
        variable->counterpart->counterpart = NULL;
        variable->counterpart->member = joiner->member;
    }
    Statement copy = translated(joiner, own);
    copy.variable = variable ? variable->counterpart : NULL;
    copy.originals = NEW_ARRAY(arena, const Statement *, MAX_MEMBERS);
    copy.originals[joiner->member] = own;
    for (int side = 0; side < 2; side++)
        FOR_EACH_STATEMENT (inner, side ? &own->otherwise : &own->body)
            if (inner->kind != STATEMENT_EFFECT)
                append_statement(arena, side ? &copy.otherwise : &copy.body, *bring_statement(joiner, inner));
    Statement *brought = arena_copy(arena, &copy, sizeof copy);
    if (variable)
        brought->variable->declaration = brought;
    return brought;
}

static bool is_safe_divisor(const Expression *divisor)
{
    const Statement *declaration = divisor->variable ? variable_now(divisor->variable)->declaration : NULL;
    if (declaration && declaration->value && !declaration->variable->is_reassigned)
        divisor = declaration->value;
    return divisor->kind == EXPRESSION_INTEGER || string_equal(divisor->text, "nonzero");
}

/* Whether any member may evaluate it: it reads no memory, nor a variable that only some of them set. */
static bool is_harmless(const Expression *expression)
{
    if (is_unary(expression, "&") && expression->operands[0]->kind == EXPRESSION_INDEX)
        expression = expression->operands[0];
    else if (expression->kind == EXPRESSION_INDEX || is_unary(expression, "*") || expression->helper != HELPER_NONE ||
             expression->kind == EXPRESSION_ASSEMBLY)
        return false;
    if ((is_binary(expression, "/") || is_binary(expression, "%")) && !is_safe_divisor(expression->operands[1]))
        return false;
    const Variable *variable = variable_now(expression->variable);
    if (variable && (variable->length || (variable->declaration && !variable->declaration->value)))
        return false;
    for (int i = 0; i < expression->count; i++)
        if (!is_harmless(expression->operands[i]))
            return false;
    return true;
}

static bool is_remark(const Statement *statement)
{
    return statement->kind == STATEMENT_SOURCE || statement->kind == STATEMENT_COMMENT;
}

/* Statements of one side that the other must not run. */
typedef struct Unpaired {
    Body before; /* declarations that later code needs, and guarded statements between them */
    Body last;   /* still without its guard */
} Unpaired;

static void append_guarded(Arena *arena, Body *body, Expression *test, Body guarded, Body otherwise)
{
    if (guarded.first)
        append_statement(arena, body,
                         (Statement){.kind = STATEMENT_IF, .value = test, .body = guarded, .otherwise = otherwise});
}

/* `test` holds for the side that is to run them. Their positions are those of that side's code. */
static Unpaired guard_run(Joiner *joiner, const StatementList *run, Expression *test)
{
    Arena *arena = joiner->arena;
    bool *stays_outside = NEW_ARRAY(arena, bool, run->count);
    for (int i = run->count - 1, end = -1; i >= 0; i--) {
        const Statement *statement = run->items[i];
        const bool is_needed_later =
            statement->kind == STATEMENT_DECLARE && (end < 0 || statement->variable->last_mention > end);
        stays_outside[i] = is_needed_later || statement->kind == STATEMENT_SOURCE || (end < 0 && is_remark(statement));
        end = stays_outside[i] ? -1 : maximum(end, last_position(statement));
        joiner->has_failed |= is_needed_later && statement->value && !is_harmless(statement->value);
    }
    Unpaired unpaired = {0};
    for (int i = 0; i < run->count; i++) {
        Statement statement = *run->items[i];
        statement.next = NULL;
        if (stays_outside[i]) {
            append_guarded(arena, &unpaired.before, test, unpaired.last, (Body){0});
            unpaired.last = (Body){0};
        }
        append_statement(arena, stays_outside[i] ? &unpaired.before : &unpaired.last, statement);
    }
    return unpaired;
}

/* What takes the place of `olds`, and runs `owns` instead for the new member. */
static Statement make_choice(Joiner *joiner, const StatementList *olds, const StatementList *owns, unsigned reach)
{
    Arena *arena = joiner->arena;
    Expression *test = member_test(joiner, reach), *opposite = make_unary(arena, "!", test);
    const Unpaired old = guard_run(joiner, olds, opposite), own = guard_run(joiner, owns, test);
    Statement group = {.kind = STATEMENT_GROUP, .is_spliced = true, .body = old.before};
    append_statement(arena, &group.body, (Statement){.kind = STATEMENT_GROUP, .is_spliced = true, .body = own.before});
    if (own.last.first)
        append_guarded(arena, &group.body, test, own.last, old.last);
    else
        append_guarded(arena, &group.body, opposite, old.last, (Body){0});
    return group;
}

static void replace_statement(Statement *statement, Statement replacement)
{
    replacement.next = statement->next;
    *statement = replacement;
}

/* The first that does something, to be its alternative. But declarations must be in scope for what follows the last. */
static int slot_for_owns(const Slots *slots, int first, int end, const StatementList *owns)
{
    for (int i = 0; i < owns->count; i++)
        if (owns->items[i]->kind == STATEMENT_DECLARE)
            return end - 1;
    while (first + 1 < end &&
           (is_remark(slots->items[first].statement) || slots->items[first].statement->kind == STATEMENT_DECLARE))
        first++;
    return first;
}

/* Slots `first` to `end` - 1 have no pair, and nor have `owns`. Only neighbours can go under one test. */
static void replace_slots(Joiner *joiner, const Slots *slots, int first, int end, const StatementList *owns)
{
    const int beside = slot_for_owns(slots, first, end, owns);
    StatementList olds = {0};
    for (int i = first; i < end; i++) {
        const Slot *slot = &slots->items[i];
        PUSH(joiner->arena, olds, slot->statement);
        if (i + 1 < end && slot->statement->next == slot[1].statement)
            continue;
        const bool takes_owns = i >= beside && i - olds.count < beside;
        const Statement choice = make_choice(joiner, &olds, takes_owns ? owns : &(StatementList){0}, slot->reach);
        for (int j = 0; j < olds.count; j++)
            replace_statement(olds.items[j], j ? (Statement){.kind = STATEMENT_GROUP, .is_spliced = true} : choice);
        olds.count = 0;
    }
}

/* Puts them after the slot before `next`, or in front of `next`, whichever is under fewer tests. */
static void insert_between(Joiner *joiner, Slots *slots, int next, const Slot *whole, const StatementList *owns)
{
    Arena *arena = joiner->arena;
    Slot *after = next < slots->count ? &slots->items[next] : NULL;
    const Slot *before = next > 0 ? &slots->items[next - 1] : NULL;
    const bool follows = before && after && before->depth < after->depth;
    const Slot *neighbour = follows ? before : after ? after : whole;
    Statement choice = make_choice(joiner, &(StatementList){0}, owns, neighbour->reach);
    if (follows) {
        choice.next = before->statement->next;
        before->statement->next = arena_copy(arena, &choice, sizeof choice);
    } else if (after) {
        after->statement = insert_statement(arena, after->statement, choice);
    } else {
        Statement **link = &whole->body->first;
        while (*link)
            link = &(*link)->next;
        *link = arena_copy(arena, &choice, sizeof choice);
    }
}

static void close_gap(Joiner *joiner, Slots *slots, int first, int end, const Slot *whole, StatementList *owns)
{
    if (first < end)
        replace_slots(joiner, slots, first, end, owns);
    else if (owns->count)
        insert_between(joiner, slots, end, whole, owns);
    owns->count = 0;
}

void fit_body(Joiner *joiner, Body *body, const Body *own, unsigned reach)
{
    Arena *arena = joiner->arena;
    const Slot whole = {NULL, body, 0, reach};
    Slots slots = {0};
    find_slots(joiner, &slots, body, 0, reach);
    StatementList owns = {0}, brought = {0};
    FOR_EACH_STATEMENT (statement, own)
        if (statement->kind != STATEMENT_EFFECT)
            PUSH(arena, owns, statement);
    const int *pairs = align_statements(joiner, &slots, &owns);
    int first_unpaired = 0;
    for (int i = 0; i < owns.count && !joiner->has_failed; i++) {
        const Statement *statement = owns.items[i];
        const Slot *slot = pairs[i] < 0 ? NULL : &slots.items[pairs[i]];
        if (!slot || !fit_head(joiner, slot, statement)) {
            PUSH(arena, brought, bring_statement(joiner, statement));
            continue;
        }
        close_gap(joiner, &slots, first_unpaired, pairs[i], &whole, &brought);
        first_unpaired = pairs[i] + 1;
        fit_body(joiner, &slot->statement->body, &statement->body, slot->reach);
        fit_body(joiner, &slot->statement->otherwise, &statement->otherwise, slot->reach);
    }
    close_gap(joiner, &slots, first_unpaired, slots.count, &whole, &brought);
}
