/* alignment.c: pairs the statements of two bodies, as a diff pairs lines. A poor pairing costs only length. */
#include "base/bits.h"
#include "thread/shared_text/joiner.h"

/* Longer bodies are left unpaired, since the table grows with the product of their lengths. */
enum { MAX_CELLS = 1 << 16 };
enum { QUOTATION_SCORE = 32, DECLARATION_SCORE = 4 };

static bool are_alike(Variable *old, Variable *own)
{
    old = variable_now(old);
    own = variable_now(own);
    if (!old || !own)
        return old == own;
    return string_equal(old->name, own->name) || string_equal(old->wanted, own->wanted) ||
           (old->held && own->held && old->held->value == own->held->value);
}

/* How many nodes they have in common, from the top. */
static int common_nodes(const Joiner *joiner, const Expression *old, const Expression *own)
{
    if (!old || !own)
        return 0;
    const int settled = settled_operand(joiner, old);
    if (settled >= 0)
        return common_nodes(joiner, old->operands[settled], own);
    if (old->variable || own->variable)
        return are_alike(old->variable, own->variable);
    int count = heads_equal(old, own);
    for (int i = 0; count && i < old->count; i++)
        count += common_nodes(joiner, old->operands[i], own->operands[i]);
    return count;
}

static int length_of(const Body *body)
{
    int length = 0;
    FOR_EACH_STATEMENT (statement, body)
        length++;
    return length;
}

static int likeness(const Joiner *joiner, const Statement *old, const Statement *own)
{
    if (!old || !own || old->kind != own->kind)
        return 0;
    const int common = common_nodes(joiner, old->value, own->value);
    switch (old->kind) {
    case STATEMENT_SOURCE:
        return old->source.source == own->source.source && old->source.begin == own->source.begin ? QUOTATION_SCORE : 0;
    case STATEMENT_COMMENT:
        return string_equal(old->comment, own->comment);
    case STATEMENT_DECLARE:
        if (!are_alike(old->variable, own->variable) || !old->variable->length != !own->variable->length)
            return 0;
        return DECLARATION_SCORE * (1 + string_equal(old->variable->name, own->variable->name)) + common;
    case STATEMENT_ASSIGN:
        return common_nodes(joiner, old->target, own->target) ? common_nodes(joiner, old->target, own->target) + common
                                                              : 0;
    case STATEMENT_EVALUATE:
        return common;
    default:
        break;
    }
    const int first = likeness(joiner, old->body.first, own->body.first);
    /* Loops over a thread's elements all look the same from outside. */
    if (old->is_unrolled && !first)
        return 0;
    return 1 + common + first + minimum(length_of(&old->body), length_of(&own->body));
}

int *align_statements(const Joiner *joiner, const Slots *slots, const StatementList *own)
{
    int *pairs = NEW_ARRAY(joiner->arena, int, own->count);
    for (int j = 0; j < own->count; j++)
        pairs[j] = -1;
    if ((int64_t)slots->count * own->count > MAX_CELLS)
        return pairs;
    /* best[i * width + j] is the score of the best pairing from slot i and statement j on. */
    Arena scratch = {0};
    const int width = own->count + 1;
    int *best = NEW_ARRAY(&scratch, int, (slots->count + 1) * width);
    for (int i = slots->count - 1; i >= 0; i--)
        for (int j = own->count - 1; j >= 0; j--) {
            const int at = i * width + j, score = likeness(joiner, slots->items[i].statement, own->items[j]);
            best[at] = maximum(maximum(best[at + width], best[at + 1]), score + best[at + width + 1]);
        }
    for (int i = 0, j = 0; i < slots->count && j < own->count;) {
        const int at = i * width + j, score = likeness(joiner, slots->items[i].statement, own->items[j]);
        if (score && best[at] == score + best[at + width + 1])
            pairs[j++] = i++;
        else if (best[at] == best[at + width])
            i++;
        else
            j++;
    }
    arena_release(&scratch);
    return pairs;
}
