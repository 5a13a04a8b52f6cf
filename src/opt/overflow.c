/* overflow.c: integers wrap, with one exception: a sum or product of program ids, aranges, loop variables and
 * arguments may be assumed to fit where it forms an address, a mask or a loop bound. Its other uses still wrap.
 */
#include "opt/overflow.h"

#include <math.h>

#include "ir/carried.h"
#include "ir/view.h"

/* Where a value goes, through sums and products. */
enum IntegerUse {
    USE_OFFSET = 1, /* it is added to a pointer */
    USE_BOUND = 2,  /* in a mask, or a loop's range */
    USE_FOLDED = 4, /* one of those, after `//`, `%`, `min`, `max` or `where` */
    USE_OTHER = 8,
};

typedef struct Range {
    int low_zeros;       /* every element is a multiple of 2 to this power */
    bool is_nonnegative; /* whatever the arguments are */
    double own_size;     /* the most that its aranges and constants make of it, were every unknown scalar 1 */
    unsigned uses;
} Range;

typedef struct RangeFinder {
    const Survey *survey;
    Range *ranges; /* by value id */
} RangeFinder;

static bool is_sum_or_product(const Op *op)
{
    return op->kind == OP_ADD || op->kind == OP_SUBTRACT || op->kind == OP_MULTIPLY;
}

static bool is_wide_and_signed(Type type)
{
    return type_is(type, SCALAR_I32) || type_is(type, SCALAR_I64);
}

static int bit_length(int64_t number)
{
    int length = 0;
    for (uint64_t rest = number < 0 ? 0 - (uint64_t)number : (uint64_t)number; rest; rest >>= 1)
        length++;
    return length;
}

static int magnitude(const Survey *survey, const Op *op)
{
    const int left = operand(op, 0) ? surveyed(survey, operand(op, 0))->magnitude : 0;
    const int right = operand(op, 1) ? surveyed(survey, operand(op, 1))->magnitude : 0;
    int64_t number = 0;
    switch (op->kind) {
    case OP_CONSTANT:
        return op->as.integer < 0 && type_is(result(op)->type, SCALAR_U64) ? 64 : bit_length(op->as.integer);
    case OP_ARANGE:
        return value_bits(result(op));
    case OP_VIEW:
    case OP_DIVIDE:
    case OP_SHIFT_RIGHT:
        return scalar_info[result(op)->type.scalar].is_signed ? left : 64;
    case OP_CAST:
        return scalar_info[result(op)->type.scalar].is_signed && type_is_integer(operand(op, 0)->type) ? left : 64;
    case OP_ADD:
    case OP_SUBTRACT:
        return scalar_info[result(op)->type.scalar].is_signed ? maximum(left, right) + 1 : 64;
    case OP_MULTIPLY:
        return scalar_info[result(op)->type.scalar].is_signed ? left + right : 64;
    case OP_REMAINDER:
        return minimum(left, right);
    case OP_AND:
        return is_integer_constant(operand(op, 1), &number) && number >= 0 ? right : 64;
    default:
        return 64;
    }
}

static Range range_of(const RangeFinder *finder, const Op *op)
{
    const Range unknown = {.own_size = 1};
    const Range left = operand(op, 0) ? finder->ranges[operand(op, 0)->id] : unknown;
    const Range right = operand(op, 1) ? finder->ranges[operand(op, 1)->id] : unknown;
    const bool fits = surveyed(finder->survey, result(op))->magnitude < scalar_info[result(op)->type.scalar].bits;
    const bool stays_nonnegative = fits && left.is_nonnegative && right.is_nonnegative;
    switch (op->kind) {
    case OP_CONSTANT:
        return (Range){trailing_zeros((uint64_t)op->as.integer), op->as.integer >= 0, fabs((double)op->as.integer), 0};
    case OP_ARANGE:
        return (Range){0, true, all_bits(result(op)), 0};
    case OP_VIEW:
        return left;
    case OP_CAST:
        return is_widening(op) ? left : (Range){.own_size = left.own_size};
    case OP_ADD:
    case OP_SUBTRACT:
        return (Range){minimum(left.low_zeros, right.low_zeros), op->kind == OP_ADD && stays_nonnegative,
                       left.own_size + right.own_size, 0};
    case OP_MULTIPLY:
        return (Range){minimum(left.low_zeros + right.low_zeros, 64), stays_nonnegative, left.own_size * right.own_size,
                       0};
    case OP_SHIFT_LEFT:
        return (Range){.own_size = ldexp(left.own_size, (int)fmin(right.own_size, 64))};
    case OP_SHIFT_RIGHT:
        return (Range){.own_size = fmax(ldexp(left.own_size, -(int)fmin(right.own_size, 64)), 1)};
    case OP_DIVIDE:
    case OP_SHARE:
        return (Range){.own_size = fmax(left.own_size / fmax(right.own_size, 1), 1)};
    case OP_REMAINDER:
    case OP_AND:
        return (Range){.own_size = fmin(left.own_size, right.own_size)};
    case OP_SELECT:
        return (Range){.own_size = fmax(right.own_size, finder->ranges[operand(op, 2)->id].own_size)};
    default:
        return op_has(op, ELEMENTWISE) ? (Range){.own_size = fmax(left.own_size, right.own_size)} : unknown;
    }
}

static void know_nothing(const RangeFinder *finder, const ValueList *values)
{
    for (int i = 0; i < values->count; i++) {
        const Value *value = values->items[i];
        surveyed(finder->survey, value)->magnitude = value->type.is_pointer ? 64 : scalar_info[value->type.scalar].bits;
        finder->ranges[value->id] = (Range){.own_size = 1};
    }
}

/* Whether `value` is computed from `start` by way of a product or a shift. */
static bool multiplies_up(const Value *value, const Value *start, bool has_product, int *budget)
{
    if (value == start || !value->op || !type_is_integer(value->type))
        return value == start && has_product;
    const Op *op = value->op;
    if (--*budget < 0 || op->kind == OP_REMAINDER || !(op_has(op, ELEMENTWISE) || op->kind == OP_VIEW))
        return false;
    has_product |= op->kind == OP_MULTIPLY || op->kind == OP_SHIFT_LEFT;
    for (int i = 0; i < op->operands.count; i++)
        if (multiplies_up(operand(op, i), start, has_product, budget))
            return true;
    return false;
}

/* A variable starts as large as its first value. One that is multiplied in every trip soon fills its type. */
static void size_carried(const RangeFinder *finder, const Op *loop)
{
    enum { MAX_VISITED = 64 };
    for (int index = 0; index < carried_count(loop); index++) {
        const Carried carried = carried_at(loop, index);
        if (carried.num_sources < 2)
            continue;
        double size = fmax(finder->ranges[(*carried.sources[0])->id].own_size, 1);
        for (int i = 0, budget = MAX_VISITED; i < carried.num_targets; i++)
            size = multiplies_up(*carried.sources[1], carried.targets[i], false, &budget) ? INFINITY : size;
        for (int i = 0; i < carried.num_targets; i++)
            finder->ranges[carried.targets[i]->id].own_size = size;
    }
}

static void find_ranges(const RangeFinder *finder, const Op *op)
{
    know_nothing(finder, &op->results);
    for (int i = 0; i < 2 && op->regions[i]; i++) {
        know_nothing(finder, &op->regions[i]->arguments);
        if (!is_counted_loop(op))
            continue;
        const Range *start = &finder->ranges[operand(op, LOOP_START)->id];
        Range *counter = &finder->ranges[op->regions[i]->arguments.items[0]->id];
        counter->low_zeros = minimum(start->low_zeros, finder->ranges[operand(op, LOOP_STEP)->id].low_zeros);
        counter->own_size = fmax(start->own_size, finder->ranges[operand(op, LOOP_STOP)->id].own_size);
    }
    if (op->kind != OP_IF && carried_count(op)) {
        size_carried(finder, op);
        return;
    }
    if (op->results.count != 1 || !type_is_integer(result(op)->type))
        return;
    ValueSurvey *known = surveyed(finder->survey, result(op));
    known->magnitude = minimum(known->magnitude, magnitude(finder->survey, op));
    finder->ranges[result(op)->id] = range_of(finder, op);
}

/* As in a hash. Half the range is kept clear, so that a loop which adds such a constant a few times counts too. */
static bool overflows_by_itself(const RangeFinder *finder, const Value *value)
{
    return !(finder->ranges[value->id].own_size < ldexp(1, scalar_info[value->type.scalar].bits - 2));
}

/* How an op without regions uses one of its operands. */
static unsigned use_by(const RangeFinder *finder, const Op *op, int index)
{
    if (op_has(op, READS_MEMORY | WRITES_MEMORY) || op->kind == OP_WATCH)
        return index == ACCESS_MASK ? USE_BOUND : USE_OTHER;
    if (op->kind == OP_ADD_POINTER)
        return USE_OFFSET;
    if (op->kind == OP_SHARE || op->kind == OP_IN_COMMON)
        return USE_BOUND;
    if ((!op_has(op, ELEMENTWISE) && op->kind != OP_VIEW) || op->kind == OP_CONDITION)
        return USE_OTHER;
    const Value *value = result(op);
    const unsigned uses = finder->ranges[value->id].uses;
    const bool is_mask_logic = type_is(value->type, SCALAR_I1) && op->kind != OP_CAST && op->kind != OP_CALL;
    if (is_mask_logic || op->kind == OP_VIEW || is_widening(op))
        return uses;
    if (!is_wide_and_signed(value->type))
        return USE_OTHER;
    if (is_sum_or_product(op))
        return overflows_by_itself(finder, value) ? USE_OTHER : uses;
    const bool is_extreme = op->kind == OP_MINIMUM || op->kind == OP_MAXIMUM;
    /* `min(first + share, height)` is how a loop's bound is written. */
    if (is_extreme && !is_block(value))
        return uses;
    if (!is_extreme && op->kind != OP_DIVIDE && op->kind != OP_REMAINDER && op->kind != OP_SELECT)
        return USE_OTHER;
    return (uses & USE_OTHER) | (uses & ~USE_OTHER ? USE_FOLDED : 0);
}

static bool add_uses(const RangeFinder *finder, const Value *value, unsigned uses)
{
    unsigned *known = &finder->ranges[value->id].uses;
    const bool changed = uses & ~*known;
    *known |= uses;
    return changed;
}

static bool spread_uses(const RangeFinder *finder, const Op *op)
{
    bool changed = false;
    const int controls = op->kind == OP_YIELD && yields_carried(op) ? 0 : num_control_operands(op);
    for (int i = 0; i < controls; i++)
        if (operand(op, i))
            changed |= add_uses(finder, operand(op, i), is_counted_loop(op) ? USE_BOUND : use_by(finder, op, i));
    for (int index = 0; index < carried_count(op); index++) {
        const Carried carried = carried_at(op, index);
        for (int i = 0; i < carried.num_sources; i++)
            for (int j = 0; j < carried.num_targets; j++)
                changed |= add_uses(finder, *carried.sources[i], finder->ranges[carried.targets[j]->id].uses);
    }
    return changed;
}

/* `pid * BLOCK + arange(0, BLOCK)` only fills in low bits that were zero. */
static bool has_no_carry(const RangeFinder *finder, const Op *op)
{
    for (int side = 0; side < 2 && op->kind == OP_ADD; side++) {
        const Value *low = operand(op, side), *high = operand(op, !side);
        if (finder->ranges[low->id].is_nonnegative &&
            surveyed(finder->survey, low)->magnitude <= finder->ranges[high->id].low_zeros)
            return true;
    }
    return false;
}

/* A product that is then folded into a range may well be a hash, unless it is by a block size. So may a sum of it. */
static bool may_be_hash(const RangeFinder *finder, const Op *op)
{
    if (!(finder->ranges[result(op)->id].uses & USE_FOLDED))
        return false;
    for (int side = 0; side < 2; side++) {
        const Value *part = without_views(operand(op, side));
        if (part->op && is_sum_or_product(part->op) && surveyed(finder->survey, part)->overflow == OVERFLOW_WRAPS)
            return true;
    }
    if (op->kind != OP_MULTIPLY)
        return false;
    int64_t factor = 0;
    for (int side = 0; side < 2; side++)
        if (is_integer_constant(operand(op, side), &factor) && is_power_of_two(factor))
            return false;
    return true;
}

static Overflow overflow_of(const RangeFinder *finder, const Op *op)
{
    const Value *value = result(op);
    const ValueSurvey *known = surveyed(finder->survey, value);
    const unsigned uses = finder->ranges[value->id].uses;
    if (!is_wide_and_signed(value->type))
        return OVERFLOW_WRAPS;
    if (known->magnitude < scalar_info[value->type.scalar].bits || has_no_carry(finder, op))
        return OVERFLOW_NEVER;
    if (overflows_by_itself(finder, value) || may_be_hash(finder, op))
        return OVERFLOW_WRAPS;
    /* An offset of 64 bits wraps as the address does, wherever it came from. */
    const unsigned offsets_of_data = type_is(value->type, SCALAR_I64) ? USE_OFFSET : 0;
    const unsigned covered = known->is_data ? offsets_of_data : USE_OFFSET | USE_BOUND | USE_FOLDED;
    if (!(uses & ~covered))
        return OVERFLOW_NEVER;
    return uses & covered ? OVERFLOW_NOT_IN_ADDRESSES : OVERFLOW_WRAPS;
}

void find_overflows(const Survey *survey)
{
    const Kernel *kernel = survey->kernel;
    const RangeFinder finder = {survey, NEW_ARRAY(kernel->arena, Range, kernel->num_values)};
    know_nothing(&finder, &kernel->body->arguments);
    for (int i = 0; i < survey->ops.count; i++)
        find_ranges(&finder, survey->ops.items[i]);
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = survey->ops.count - 1; i >= 0; i--)
            changed |= spread_uses(&finder, survey->ops.items[i]);
    }
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *op = survey->ops.items[i];
        if (is_sum_or_product(op) && type_is_integer(result(op)->type))
            surveyed(survey, result(op))->overflow = overflow_of(&finder, op);
        else if (op->kind == OP_SHIFT_LEFT)
            surveyed(survey, result(op))->overflow = OVERFLOW_WRAPS;
    }
}
