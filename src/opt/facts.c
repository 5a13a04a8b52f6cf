#include "opt/facts.h"

#include <string.h>

#include "ir/carried.h"
#include "ir/view.h"

/* Zero is a multiple of everything; this stands for that. Larger steps than MAX_STEP count as unknown. */
enum { MAX_ALIGNMENT = 30, MAX_STEP = 1 << 28 };

int alignment_apart_from(const Facts *facts, uint32_t ignored)
{
    int alignment = facts->alignment;
    uint32_t steps = 0;
    for (uint32_t bits = facts->linear & ~ignored; bits; bits &= bits - 1)
        steps |= (uint32_t)facts->step[trailing_zeros(bits)];
    return steps ? minimum(alignment, trailing_zeros(steps)) : alignment;
}

uint32_t constant_bits(const Facts *facts)
{
    uint32_t bits = 0;
    for (int bit = 0; bit < MAX_INDEX_BITS; bit++)
        if (facts->step[bit] == 0)
            bits |= 1U << bit;
    return bits & facts->linear;
}

static int bit_with_step(const Facts *facts, int64_t step)
{
    for (int bit = 0; bit < MAX_INDEX_BITS; bit++)
        if (has_bit(facts->linear, bit) && facts->step[bit] == step)
            return bit;
    return -1;
}

int contiguous_bits(const Facts *facts, const Value *pointer, int8_t bits[MAX_INDEX_BITS])
{
    int count = 0;
    for (int64_t step = scalar_info[pointer->type.scalar].bytes; bit_with_step(facts, step) >= 0; step *= 2)
        bits[count++] = (int8_t)bit_with_step(facts, step);
    return count;
}

/* A scalar is constant in every bit, so it combines with a block of any shape. */
static Facts scalar_facts(int alignment)
{
    return (Facts){
        .linear = bit_range(0, MAX_INDEX_BITS), .alignment = minimum(alignment, MAX_ALIGNMENT), .is_known = true};
}

static Facts constant_facts(int64_t number)
{
    Facts facts = scalar_facts(trailing_zeros((uint64_t)number));
    facts.is_constant = true;
    facts.is_nonnegative = number >= 0;
    facts.constant = number;
    return facts;
}

/* Forgets every step but those of `kept`. */
static Facts restricted(Facts facts, uint32_t kept)
{
    facts.alignment = alignment_apart_from(&facts, kept);
    facts.linear &= kept;
    facts.conditional &= kept;
    for (uint32_t bits = bit_range(0, MAX_INDEX_BITS) & ~facts.linear; bits; bits &= bits - 1)
        facts.step[trailing_zeros(bits)] = 0;
    return facts;
}

static Facts unknown_facts(const Value *value)
{
    return restricted(
        scalar_facts(value->type.is_pointer ? trailing_zeros((uint64_t)scalar_info[value->type.scalar].bytes) : 0),
        ~all_bits(value));
}

/* The bits of steps 1, 2, 4, ... that never carry into the rest of the number, at most `limit` of them. */
static uint32_t carry_free_bits(const Facts *facts, int limit)
{
    uint32_t group = 0, best = 0;
    for (int count = 0; count < limit && bit_with_step(facts, INT64_C(1) << count) >= 0; count++) {
        group |= 1U << bit_with_step(facts, INT64_C(1) << count);
        if (alignment_apart_from(facts, group) > count)
            best = group;
    }
    return best;
}

bool may_wrap_along(const Survey *survey, const Facts *table, const Value *value, uint32_t bits)
{
    const Facts *facts = &table[value->id];
    const uint32_t moving = bits & all_bits(value) & ~constant_bits(facts);
    const ValueSurvey *known = surveyed(survey, value);
    /* Only an offset of data is covered, and no mask. */
    const Overflow tolerated = known->is_data ? OVERFLOW_NEVER : OVERFLOW_NOT_IN_ADDRESSES;
    return known->step_overflow > tolerated &&
           (moving & ~carry_free_bits(facts, scalar_info[value->type.scalar].bits - 1));
}

static Facts scaled(Facts facts, int64_t factor)
{
    const bool is_small = factor >= -MAX_STEP && factor <= MAX_STEP;
    uint32_t kept = constant_bits(&facts);
    for (int bit = 0; is_small && bit < MAX_INDEX_BITS; bit++)
        if (facts.step[bit] * factor >= -MAX_STEP && facts.step[bit] * factor <= MAX_STEP)
            kept |= 1U << bit;
    facts = restricted(facts, kept);
    for (int bit = 0; bit < MAX_INDEX_BITS; bit++)
        facts.step[bit] = (int32_t)(facts.step[bit] * factor);
    facts.alignment = minimum(facts.alignment + trailing_zeros((uint64_t)factor), MAX_ALIGNMENT);
    facts.is_nonnegative &= factor >= 0;
    facts.is_constant &= is_small && facts.constant >= -MAX_STEP && facts.constant <= MAX_STEP;
    facts.constant = facts.is_constant ? facts.constant * factor : 0;
    return facts;
}

static Facts sum(Facts left, Facts right)
{
    const uint32_t linear = left.linear & right.linear;
    left = restricted(left, linear);
    right = restricted(right, linear);
    for (int bit = 0; bit < MAX_INDEX_BITS; bit++)
        left.step[bit] += right.step[bit];
    left.conditional |= right.conditional;
    left.alignment = minimum(left.alignment, right.alignment);
    left.is_nonnegative &= right.is_nonnegative;
    left.is_constant = false;
    return scaled(left, 1);
}

/* Any function of the operands is constant where they all are. `grouped` bits count as constant too. */
static Facts opaque(const Facts *table, const Op *op, uint32_t grouped)
{
    Facts facts = scalar_facts(0);
    for (int i = 0; i < op->operands.count; i++) {
        if (!operand(op, i))
            continue;
        facts.linear &= constant_bits(&table[operand(op, i)->id]) | grouped;
        facts.conditional |= table[operand(op, i)->id].conditional;
    }
    facts.conditional &= facts.linear;
    return facts;
}

static Facts product(const Facts *table, const Op *op, Facts left, Facts right)
{
    if (left.is_constant || right.is_constant)
        return right.is_constant ? scaled(left, right.constant) : scaled(right, left.constant);
    Facts facts = opaque(table, op, 0);
    facts.alignment = minimum(alignment_apart_from(&left, 0) + alignment_apart_from(&right, 0), MAX_ALIGNMENT);
    facts.is_nonnegative = left.is_nonnegative && right.is_nonnegative;
    return facts;
}

/* The bits along which `left` stays between two neighbouring multiples of `right`, or on one side of it. */
static uint32_t group_below(const Facts *left, const Facts *right)
{
    const uint32_t group = carry_free_bits(left, alignment_apart_from(right, 0));
    return group & ~constant_bits(right) ? 0 : group;
}

/* Steps that are multiples of the divisor carry over to the quotient, as in `arange(0, 32) // 2`. Returns their bits.
 */
static uint32_t divide_steps(Facts *quotient, const Facts *left, int64_t divisor)
{
    uint32_t bits = 0;
    for (int bit = 0; bit < MAX_INDEX_BITS && left->is_nonnegative && !left->conditional; bit++) {
        if (has_bit(left->linear, bit) && left->step[bit] && left->step[bit] % divisor == 0) {
            quotient->step[bit] = (int32_t)(left->step[bit] / divisor);
            bits |= 1U << bit;
        }
    }
    quotient->linear |= bits;
    return bits;
}

static Facts quotient_or_remainder(const Facts *table, const Op *op, Facts left, Facts right)
{
    const bool keeps_low_part = op->kind == OP_REMAINDER || op->kind == OP_AND;
    const bool truncates = op->kind == OP_REMAINDER || op->kind == OP_DIVIDE;
    const uint32_t group = group_below(&left, &right);
    Facts facts = opaque(table, op, group);
    if (truncates && !left.is_nonnegative)
        facts.conditional |= group;
    if (keeps_low_part) {
        for (int bit = 0; bit < MAX_INDEX_BITS; bit++)
            facts.step[bit] = has_bit(group, bit) ? left.step[bit] : 0;
        facts.alignment = minimum(alignment_apart_from(&left, group), alignment_apart_from(&right, 0));
    } else if (right.is_constant && is_power_of_two(right.constant)) {
        const uint32_t stepping = op->kind == OP_DIVIDE ? divide_steps(&facts, &left, right.constant) : 0;
        /* An alignment outlives the steps, so it may not rest on a condition: a negative group has two quotients. */
        const uint32_t sure = stepping | (group & ~facts.conditional);
        facts.alignment = maximum(alignment_apart_from(&left, sure) - right.alignment, 0);
    }
    facts.is_nonnegative = op->kind == OP_AND || (left.is_nonnegative && (keeps_low_part || right.is_nonnegative));
    return facts;
}

static Facts met(Facts left, Facts right)
{
    if (!left.is_known || !right.is_known)
        return left.is_known ? left : right;
    uint32_t same = left.linear & right.linear & ~left.conditional & ~right.conditional;
    for (int bit = 0; bit < MAX_INDEX_BITS; bit++)
        if (left.step[bit] != right.step[bit])
            same &= ~(1U << bit);
    left = restricted(left, same);
    left.alignment = minimum(left.alignment, alignment_apart_from(&right, same));
    left.is_nonnegative &= right.is_nonnegative;
    left.is_constant = false;
    return left;
}

/* The result is one operand or the other, chosen alike wherever the bits in `steady` alone differ. */
static Facts choice(Facts left, Facts right, uint32_t steady)
{
    return restricted(met(left, right), steady);
}

/* The author's promise of runs counts only here, where nothing could be proved, and for no more than a vector. */
static Facts promised_choice(const Value *value, const Facts *left, const Facts *right)
{
    enum { MAX_RUN_BITS = 4 };
    const int bits = minimum(value->run_bits, MAX_RUN_BITS);
    Facts facts = unknown_facts(value);
    facts.linear |= bit_range(0, bits);
    for (int bit = 0; bit < bits; bit++)
        facts.step[bit] = 1 << bit;
    facts.alignment =
        minimum(alignment_apart_from(left, bit_range(0, bits)), alignment_apart_from(right, bit_range(0, bits)));
    return facts;
}

static Facts view_facts(const Op *op, Facts source)
{
    Facts facts = scalar_facts(source.alignment);
    facts.is_nonnegative = source.is_nonnegative;
    facts.is_constant = source.is_constant;
    facts.constant = source.constant;
    facts.linear &= ~view_forward(op, ~source.linear);
    facts.conditional = view_forward(op, source.conditional);
    for (int bit = 0; bit < value_bits(operand(op, 0)); bit++) {
        if (op->as.view.from[bit] >= 0)
            facts.step[op->as.view.from[bit]] = source.step[bit];
        else if (op->as.view.from[bit] == VIEW_ONE)
            facts.alignment = minimum(facts.alignment, trailing_zeros((uint64_t)source.step[bit]));
    }
    return facts;
}

static Facts cast_facts(const Facts *table, const Op *op, Facts source)
{
    const Type from = operand(op, 0)->type, to = result(op)->type;
    if (type_is_float(from) || type_is(to, SCALAR_I1))
        return opaque(table, op, 0);
    const bool keeps_value = type_bytes(to) > type_bytes(from) && (to.is_pointer || scalar_info[to.scalar].is_signed);
    if (keeps_value || (from.is_pointer && to.is_pointer))
        return source;
    source = restricted(source, constant_bits(&source) | carry_free_bits(&source, 7));
    source.is_nonnegative = source.is_constant = false;
    return source;
}

static Facts integer_facts(const Facts *table, const Op *op)
{
    const Facts left = table[operand(op, 0)->id], right = table[operand(op, op->operands.count > 1)->id];
    const bool is_small_constant = right.is_constant && right.constant >= 0 && right.constant < MAX_ALIGNMENT;
    switch (op->kind) {
    case OP_ADD:
        return sum(left, right);
    case OP_SUBTRACT:
        return sum(left, scaled(right, -1));
    case OP_ADD_POINTER:
        return sum(left, scaled(right, scalar_info[result(op)->type.scalar].bytes));
    case OP_MULTIPLY:
        return product(table, op, left, right);
    case OP_DIVIDE:
    case OP_REMAINDER:
        return quotient_or_remainder(table, op, left, right);
    case OP_SHIFT_LEFT:
        return is_small_constant ? scaled(left, INT64_C(1) << right.constant) : opaque(table, op, 0);
    case OP_SHIFT_RIGHT:
        return is_small_constant ? quotient_or_remainder(table, op, left, constant_facts(INT64_C(1) << right.constant))
                                 : opaque(table, op, 0);
    case OP_AND:
        return right.is_constant && right.constant < MAX_STEP && is_power_of_two(right.constant + 1)
                   ? quotient_or_remainder(table, op, left, constant_facts(right.constant + 1))
                   : opaque(table, op, 0);
    case OP_LESS:
    case OP_GREATER_EQUAL:
        return opaque(table, op, group_below(&left, &right));
    case OP_GREATER:
    case OP_LESS_EQUAL:
        return opaque(table, op, group_below(&right, &left));
    case OP_MINIMUM:
    case OP_MAXIMUM: {
        Facts extreme = choice(left, right, constant_bits(&left) & constant_bits(&right));
        extreme.is_nonnegative |= op->kind == OP_MAXIMUM && right.is_constant && right.constant >= 0;
        return extreme;
    }
    case OP_SELECT:
        if (result(op)->run_bits && type_is_integer(result(op)->type))
            return promised_choice(result(op), &right, &table[operand(op, 2)->id]);
        return choice(right, table[operand(op, 2)->id], constant_bits(&left) & ~left.conditional);
    case OP_CAST:
        return cast_facts(table, op, left);
    default:
        return opaque(table, op, 0);
    }
}

static Facts elementwise_facts(const Survey *survey, const Facts *table, const Op *op)
{
    const Value *value = result(op);
    if (type_is_float(value->type))
        return opaque(table, op, 0);
    Facts facts = integer_facts(table, op);
    if (surveyed(survey, value)->overflow != OVERFLOW_WRAPS)
        return facts;
    facts.is_nonnegative = facts.is_constant = false;
    /* Narrow and unsigned types wrap in ordinary use. A wide signed one wraps 2^31 elements away from its array. */
    if (type_bytes(value->type) < 4 || !scalar_info[value->type.scalar].is_signed)
        facts = restricted(facts,
                           constant_bits(&facts) | carry_free_bits(&facts, scalar_info[value->type.scalar].bits - 1));
    return facts;
}

static Facts result_facts(const Survey *survey, const Facts *table, const Op *op, const Value *value)
{
    Facts facts = scalar_facts(op->kind == OP_ARANGE ? MAX_ALIGNMENT : 0);
    switch (op->kind) {
    case OP_CONSTANT:
        return type_is_float(value->type) || (type_is(value->type, SCALAR_U64) && op->as.integer < 0)
                   ? facts
                   : constant_facts(op->as.integer);
    case OP_PROGRAM_ID:
    case OP_PARTNER_ID:
    case OP_NUM_PROGRAMS:
    case OP_SHARE:
    case OP_ARANGE:
        for (int bit = 0; bit < value_bits(value); bit++)
            facts.step[bit] = 1 << bit;
        facts.is_nonnegative = true;
        return facts;
    case OP_VIEW:
        return view_facts(op, table[operand(op, 0)->id]);
    case OP_LOAD:
        facts = opaque(table, op, 0);
        return restricted(facts, ~facts.conditional);
    default:
        return op_has(op, ELEMENTWISE) ? elementwise_facts(survey, table, op) : unknown_facts(value);
    }
}

static bool merge_into(Facts *target, Facts source)
{
    source = restricted(source, ~source.conditional);
    source.is_constant = false;
    const Facts merged = met(*target, source);
    const bool changed = merged.is_known != target->is_known || merged.linear != target->linear ||
                         merged.alignment != target->alignment || merged.is_nonnegative != target->is_nonnegative;
    *target = merged;
    return changed;
}

static bool merge_carried(Facts *table, const Op *op)
{
    bool changed = false;
    for (int index = 0; index < carried_count(op); index++) {
        const Carried carried = carried_at(op, index);
        for (int i = 0; i < carried.num_sources; i++)
            for (int j = 0; j < carried.num_targets; j++)
                changed |= merge_into(&table[carried.targets[j]->id], table[(*carried.sources[i])->id]);
    }
    return changed;
}

static Facts counter_facts(const Facts *table, const Op *loop)
{
    const Facts *start = &table[operand(loop, LOOP_START)->id], *step = &table[operand(loop, LOOP_STEP)->id];
    Facts facts = scalar_facts(minimum(start->alignment, step->alignment));
    facts.is_nonnegative = start->is_nonnegative && step->is_nonnegative;
    return facts;
}

static void renew(Facts *known, Facts found)
{
    found.is_as_before = known->is_known == found.is_known && known->linear == found.linear &&
                         known->conditional == found.conditional && known->alignment == found.alignment &&
                         known->is_nonnegative == found.is_nonnegative && known->is_constant == found.is_constant &&
                         known->constant == found.constant && memcmp(known->step, found.step, sizeof found.step) == 0;
    *known = found;
}

/* What a loop or a branch carries is solved anew each time. */
static bool has_same_operands(const Facts *table, const Op *op)
{
    for (int i = 0; i < op->operands.count; i++) {
        const Value *value = operand(op, i);
        const bool is_carried = value && (value->op ? value->op->regions[0] != NULL : !is_parameter(value));
        if (value && (is_carried || !table[value->id].is_as_before))
            return false;
    }
    return true;
}

static void visit_plain_op(const Survey *survey, Facts *table, const Op *op)
{
    for (int i = 0; i < op->results.count; i++) {
        Facts *known = &table[op->results.items[i]->id];
        if (known->is_known && has_same_operands(table, op))
            known->is_as_before = true;
        else
            renew(known, result_facts(survey, table, op, op->results.items[i]));
    }
}

static void forget(Facts *table, const ValueList *values)
{
    for (int i = 0; i < values->count; i++)
        table[values->items[i]->id] = (Facts){0};
}

/* A loop starts from what comes into it, so what its last trip yielded under other assumptions goes too. */
static void forget_carried(Facts *table, const Op *op)
{
    for (int i = 0; i < 2 && op->regions[i]; i++) {
        forget(table, &op->results);
        forget(table, &op->regions[i]->arguments);
    }
    for (int index = 0; index < carried_count(op); index++) {
        const Carried carried = carried_at(op, index);
        for (int i = 0; i < carried.num_sources; i++)
            table[(*carried.sources[i])->id] = (Facts){0};
    }
}

/* Returns whether a loop learnt something that its body has not seen. */
static bool visit_region(const Survey *survey, Facts *table, const Region *region)
{
    bool changed = false;
    FOR_EACH_OP (op, region) {
        if (!op->regions[0]) {
            visit_plain_op(survey, table, op);
            continue;
        }
        if (op->kind != OP_IF)
            merge_carried(table, op);
        for (int i = 0; i < 2 && op->regions[i] && !op_has(op, PURE); i++) {
            if (is_counted_loop(op))
                table[op->regions[i]->arguments.items[0]->id] = counter_facts(table, op);
            changed |= visit_region(survey, table, op->regions[i]);
        }
        changed |= merge_carried(table, op) && op->kind != OP_IF;
        for (int i = 0; i < op->results.count; i++)
            if (!carried_count(op) || !table[op->results.items[i]->id].is_known)
                table[op->results.items[i]->id] = result_facts(survey, table, op, op->results.items[i]);
    }
    return changed;
}

void find_facts(const Survey *survey, const Assumption *assumptions, Facts *facts)
{
    const Kernel *kernel = survey->kernel;
    for (int i = 0; i < survey->ops.count; i++)
        forget_carried(facts, survey->ops.items[i]);
    for (int i = 0; i < kernel->body->arguments.count; i++) {
        const Value *parameter = kernel->body->arguments.items[i];
        const int alignment = maximum(assumptions[i].alignment, unknown_facts(parameter).alignment);
        renew(&facts[parameter->id], assumptions[i].is_one ? constant_facts(1) : scalar_facts(alignment));
    }
    while (visit_region(survey, facts, kernel->body))
        for (int i = 0; i < kernel->body->arguments.count; i++)
            facts[kernel->body->arguments.items[i]->id].is_as_before = true;
}

const Facts *facts_under(const Survey *survey, const Assumption *assumptions)
{
    Facts *facts = NEW_ARRAY(survey->kernel->arena, Facts, survey->kernel->num_values);
    find_facts(survey, assumptions, facts);
    return facts;
}
