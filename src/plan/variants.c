/* variants.c: find the assumptions by trying them. Facts are cheap, so each candidate is put to the test: it stays
 * only if some access gets wider for it. Masks have no say, because their edges may fall anywhere,
 * except in the whole variant.
 */
#include "plan/variants.h"

#include <string.h>

#include "ir/view.h"

/* Beside DOT_LEFT and DOT_RIGHT: a left operand that comes through a ring. */
enum { FETCHED_LEFT = 4 };

/* A block access and the parameters that make it contiguous when they are 1, the last declared first. */
typedef struct TrialAccess {
    const Op *op;
    bool is_contiguous;
    bool is_minor; /* a short row that is spread over a block; its stride is not worth a block's vectors */
    int strides[2], num_strides;
    int quality;
    unsigned sides; /* of dots that it feeds */
} TrialAccess;

typedef struct VariantSearch {
    const Survey *survey;
    const Assumption *given;
    const bool *is_open;
    int num_parameters;
    Facts *facts;
    VECTOR(TrialAccess) accesses;
    bool weighs_masks, assumes_minor_strides;
} VariantSearch;

static const Value *parameter(const VariantSearch *search, int index)
{
    return search->survey->kernel->body->arguments.items[index];
}

int access_quality(const Facts *table, const Op *op, bool weighs_mask)
{
    const Value *pointer = operand(op, ACCESS_POINTER);
    const Facts *facts = &table[pointer->id];
    const int element = trailing_zeros((uint64_t)scalar_info[pointer->type.scalar].bytes);
    int8_t run[MAX_INDEX_BITS];
    const int width = minimum(contiguous_bits(facts, pointer, run), trailing_zeros(VECTOR_BYTES) - element);
    uint32_t vector = 0;
    for (int i = 0; i < width; i++)
        vector |= 1U << run[i];
    const bool is_aligned = width && alignment_apart_from(facts, vector) >= width + element;
    const Value *mask = weighs_mask ? operand(op, ACCESS_MASK) : NULL;
    return 2 * width + is_aligned + (is_aligned && mask && !(vector & ~constant_bits(&table[mask->id])));
}

static int quality(const VariantSearch *search, const Op *op)
{
    return access_quality(search->facts, op, search->weighs_masks && op->kind == OP_LOAD);
}

/* Whether it is repeated for each row of a larger block, so that a thread wants several of its elements. */
static bool is_spread_over_rows(const Survey *survey, const Value *value, int *budget)
{
    const OpList *users = &surveyed(survey, value)->users;
    for (int i = 0; i < users->count && --*budget > 0; i++) {
        const Op *user = users->items[i];
        if (user->kind == OP_VIEW ? user->as.view.from[0] != 0 : !op_has(user, ELEMENTWISE))
            continue;
        if (1 << value_bits(result(user)) > WARP_THREADS * survey->kernel->num_warps ||
            is_spread_over_rows(survey, result(user), budget))
            return true;
    }
    return false;
}

static bool is_minor_load(const Survey *survey, const Op *op)
{
    int budget = 16;
    return op->kind == OP_LOAD && is_block(result(op)) && value_bytes(result(op)) >= VECTOR_BYTES &&
           is_spread_over_rows(survey, result(op), &budget);
}

bool is_spread_load(const Survey *survey, const Op *op)
{
    return op->kind == OP_LOAD && surveyed(survey, result(op))->is_spread && value_bytes(result(op)) >= VECTOR_BYTES;
}

bool may_gain_vectors(const Survey *survey, const Op *op)
{
    if (!op_has(op, READS_MEMORY | WRITES_MEMORY) || !has_vector_form(survey, op))
        return false;
    /* With one element to a thread there is no vector to gain. */
    return op->kind == OP_FETCH ||
           1 << value_bits(operand(op, ACCESS_POINTER)) > WARP_THREADS * survey->kernel->num_warps;
}

static Assumption *assume_all_aligned(const VariantSearch *search)
{
    const size_t bytes = sizeof(Assumption) * (size_t)search->num_parameters;
    Assumption *assumptions = arena_copy(search->survey->kernel->arena, search->given, bytes);
    for (int i = 0; i < search->num_parameters; i++)
        if (search->is_open[i] && !type_is_float(parameter(search, i)->type) &&
            !type_is(parameter(search, i)->type, SCALAR_I1))
            assumptions[i].alignment = trailing_zeros(VECTOR_BYTES);
    return assumptions;
}

/* A size is compared, divided or counted up to. A stride is only multiplied, and only a stride is likely to be 1. */
static bool is_only_multiplied(const Survey *survey, const Value *value)
{
    const OpList *users = &surveyed(survey, value)->users;
    for (int i = 0; i < users->count; i++) {
        const Op *user = users->items[i];
        if (user->kind == OP_CAST ? !is_only_multiplied(survey, result(user))
                                  : user->kind != OP_MULTIPLY && user->kind != OP_ADD_POINTER)
            return false;
    }
    return users->count > 0;
}

static void find_strides(VariantSearch *search)
{
    Assumption *assumptions = assume_all_aligned(search);
    find_facts(search->survey, assumptions, search->facts);
    for (int i = 0; i < search->accesses.count; i++)
        search->accesses.items[i].is_contiguous = quality(search, search->accesses.items[i].op) > 0;
    for (int index = search->num_parameters - 1; index >= 0; index--) {
        const Value *stride = parameter(search, index);
        if (!search->is_open[index] || search->given[index].alignment || !type_is_integer(stride->type) ||
            !is_only_multiplied(search->survey, stride))
            continue;
        assumptions[index].is_one = true;
        find_facts(search->survey, assumptions, search->facts);
        assumptions[index].is_one = false;
        for (int i = 0; i < search->accesses.count; i++) {
            TrialAccess *access = &search->accesses.items[i];
            if (!access->is_contiguous && access->num_strides < 2 && quality(search, access->op) > 0)
                access->strides[access->num_strides++] = index;
        }
    }
}

/* In `(batch_stride, step_stride, lane_stride)`, the middle one is 1 only if the last is too. So nothing is assumed of
 * a stride of the same access that is declared right after the one guessed to be 1. */
static void close_later_strides(VariantSearch *search)
{
    bool *is_open = arena_copy(search->survey->kernel->arena, search->is_open, (size_t)search->num_parameters);
    for (int i = 0; i < search->accesses.count; i++) {
        const TrialAccess *access = &search->accesses.items[i];
        const int later = access->strides[0] + 1;
        if (access->num_strides != 1 || access->is_minor || later == search->num_parameters ||
            !type_is_integer(parameter(search, later)->type) ||
            !is_only_multiplied(search->survey, parameter(search, later)))
            continue;
        Assumption *assumptions = assume_all_aligned(search);
        assumptions[access->strides[0]].is_one = true;
        find_facts(search->survey, assumptions, search->facts);
        const int aligned = quality(search, access->op);
        assumptions[later] = search->given[later];
        find_facts(search->survey, assumptions, search->facts);
        is_open[later] &= quality(search, access->op) == aligned;
    }
    search->is_open = is_open;
}

static bool keeps_quality(const VariantSearch *search, const Assumption *assumptions)
{
    find_facts(search->survey, assumptions, search->facts);
    for (int i = 0; i < search->accesses.count; i++)
        if (quality(search, search->accesses.items[i].op) < search->accesses.items[i].quality)
            return false;
    return true;
}

static void weaken(VariantSearch *search, Assumption *assumptions)
{
    find_facts(search->survey, assumptions, search->facts);
    for (int i = 0; i < search->accesses.count; i++)
        search->accesses.items[i].quality = quality(search, search->accesses.items[i].op);
    for (int i = 0; i < search->num_parameters; i++) {
        const int strongest = assumptions[i].is_one ? 0 : assumptions[i].alignment;
        assumptions[i].alignment = search->given[i].alignment;
        while (assumptions[i].alignment < strongest && !keeps_quality(search, assumptions))
            assumptions[i].alignment = parameter(search, i)->type.is_pointer ? strongest : assumptions[i].alignment + 1;
    }
}

/* Strides are declared in the order of the axes, so the last is taken to be 1, except on the `flipped` sides of dots.
 */
static const Assumption *plan_variant(VariantSearch *search, unsigned flipped)
{
    Assumption *assumptions = assume_all_aligned(search);
    for (int i = 0; i < search->accesses.count; i++) {
        const TrialAccess *access = &search->accesses.items[i];
        if (access->num_strides && (!access->is_minor || search->assumes_minor_strides))
            assumptions[access->strides[access->num_strides == 2 && (access->sides & flipped)]].is_one = true;
    }
    /* The other stride of a two-dimensional access is not 1, whatever a one-dimensional one suggests. */
    for (int i = 0; i < search->accesses.count; i++) {
        const TrialAccess *access = &search->accesses.items[i];
        if (access->num_strides == 2 && assumptions[access->strides[0]].is_one)
            assumptions[access->strides[1]].is_one = false;
    }
    weaken(search, assumptions);
    return assumptions;
}

bool same_assumptions(const Assumption *left, const Assumption *right, int count)
{
    for (int i = 0; i < count; i++)
        if (left[i].alignment != right[i].alignment || left[i].is_one != right[i].is_one)
            return false;
    return true;
}

static void add_variant(const VariantSearch *search, Variants *variants, VariantKind kind,
                        const Assumption *assumptions)
{
    for (int i = 0; i < variants->count; i++)
        if (same_assumptions(variants->items[i].assumptions, assumptions, search->num_parameters))
            return;
    if (!variants->count || !same_assumptions(search->given, assumptions, search->num_parameters))
        variants->items[variants->count++] = (Variant){kind, assumptions};
}

/* Rows are aligned only if their stride is. A flat array nearly always is, and has just one ragged end. */
static bool works_on_rows(const VariantSearch *search, const Assumption *aligned)
{
    if (has_op(search->survey, OP_FETCH) || has_op(search->survey, OP_DOT))
        return false;
    for (int i = 0; i < search->num_parameters; i++)
        if (!parameter(search, i)->type.is_pointer && aligned[i].alignment > search->given[i].alignment)
            return true;
    return false;
}

/* What it takes, beyond `aligned`, for no mask to cut a load's vector. */
static const Assumption *whole_assumptions(VariantSearch *search, const Assumption *aligned)
{
    Assumption *whole = assume_all_aligned(search);
    for (int i = 0; i < search->num_parameters; i++)
        whole[i] = aligned[i].is_one ? aligned[i] : whole[i];
    search->given = aligned;
    search->weighs_masks = true;
    weaken(search, whole);
    return whole;
}

/* The code for cut vectors costs registers and keeps loads from overlapping. It pays only beside accesses that need
 * none, which would otherwise be narrow too. */
static void add_row_variants(VariantSearch search, Variants *variants, const Assumption *aligned)
{
    add_variant(&search, variants, VARIANT_NARROW, search.given);
    VariantSearch stronger = search;
    const Assumption *whole = whole_assumptions(&stronger, aligned);
    find_facts(search.survey, aligned, search.facts);
    bool has_uncut_load = same_assumptions(aligned, whole, search.num_parameters), has_minor_strides = false;
    for (int i = 0; i < search.accesses.count; i++) {
        const TrialAccess *access = &search.accesses.items[i];
        has_uncut_load |= access->op->kind == OP_LOAD && !access->is_minor && access->quality > 0 &&
                          quality(&stronger, access->op) == access->quality;
        has_minor_strides |= access->is_minor && access->num_strides && !aligned[access->strides[0]].is_one;
    }
    if (has_uncut_load || has_minor_strides)
        add_variant(&search, variants, VARIANT_ALIGNED, has_uncut_load ? aligned : whole);
    stronger = search;
    stronger.assumes_minor_strides = true;
    add_variant(&search, variants, VARIANT_WHOLE,
                has_minor_strides ? whole_assumptions(&stronger, plan_variant(&stronger, 0)) : whole);
}

/* In a loop, the branches round cut vectors keep the loads of one trip from overlapping those of the next. */
static void add_whole_variant_for_loops(VariantSearch search, Variants *variants, const Assumption *aligned)
{
    bool loads_in_loop = false;
    for (int i = 0; i < search.accesses.count; i++) {
        const Op *op = search.accesses.items[i].op, *loop = op->parent->parent;
        loads_in_loop |= op->kind == OP_LOAD && loop && loop->kind == OP_FOR;
    }
    if (loads_in_loop && !has_op(search.survey, OP_DOT) && !has_op(search.survey, OP_FETCH))
        add_variant(&search, variants, VARIANT_WHOLE, whole_assumptions(&search, aligned));
}

/* How many arrays on these sides of dots could lie either way round: none, one, or 2 for more. */
static int count_turnable(const VariantSearch *search, unsigned sides)
{
    int stride = -1;
    for (int i = 0; i < search->accesses.count; i++) {
        const TrialAccess *access = &search->accesses.items[i];
        if (!(access->sides & sides) || access->num_strides < 2)
            continue;
        if (stride >= 0 && stride != access->strides[0])
            return 2;
        stride = access->strides[0];
    }
    return stride >= 0;
}

/* A matrix product meets every order of its two operands. With more operands, only those on the right, the weights, and
 * a loop's one tile on the left are worth a variant; and none are where products are multiplied again, as in attention.
 */
static void add_reordered_variants(VariantSearch *search, Variants *variants)
{
    for (int i = 0; i < search->survey->ops.count; i++) {
        const Op *op = search->survey->ops.items[i];
        if (op->kind == OP_DOT && surveyed(search->survey, result(op))->feeds_dot)
            return;
    }
    const int left = count_turnable(search, DOT_LEFT), right = count_turnable(search, DOT_RIGHT);
    const bool is_product = left < 2 && right < 2;
    const unsigned flips[] = {is_product ? DOT_LEFT : FETCHED_LEFT, DOT_RIGHT, DOT_LEFT | DOT_RIGHT};
    const bool is_wanted[] = {count_turnable(search, flips[0]) == 1, right > 0, is_product && left && right};
    for (int i = 0; i < COUNT_OF(flips); i++)
        if (is_wanted[i])
            add_variant(search, variants, VARIANT_REORDERED, plan_variant(search, flips[i]));
}

static void find_accesses(VariantSearch *search, bool has_checks)
{
    const Survey *survey = search->survey;
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *op = survey->ops.items[i];
        unsigned sides = op->kind == OP_FETCHED || op->kind == OP_LOAD ? surveyed(survey, result(op))->feeds_dot : 0;
        sides |= op->kind == OP_FETCHED && sides == DOT_LEFT ? FETCHED_LEFT : 0;
        if (op->kind != OP_FETCH && may_gain_vectors(survey, op->kind == OP_FETCHED ? op->as.fetch : op))
            PUSH(survey->kernel->arena, search->accesses,
                 ((TrialAccess){.op = op->kind == OP_FETCHED ? op->as.fetch : op, .sides = sides}));
        else if (has_op(survey, OP_DOT) ? has_checks && is_spread_load(survey, op) : is_minor_load(survey, op))
            PUSH(survey->kernel->arena, search->accesses, ((TrialAccess){.op = op, .is_minor = true}));
    }
}

static VariantSearch start_search(const Survey *survey, const Assumption *given, const bool *is_open, bool has_checks)
{
    const Kernel *kernel = survey->kernel;
    VariantSearch search = {.survey = survey,
                            .given = given,
                            .is_open = is_open,
                            .num_parameters = kernel->body->arguments.count,
                            .facts = NEW_ARRAY(kernel->arena, Facts, kernel->num_values)};
    find_accesses(&search, has_checks);
    find_strides(&search);
    close_later_strides(&search);
    return search;
}

const Assumption *usual_assumptions(const Survey *survey, const Assumption *given, const bool *is_open)
{
    VariantSearch search = start_search(survey, given, is_open, false);
    return plan_variant(&search, 0);
}

Variants choose_variants(const Survey *survey, const Assumption *given, const bool *is_open)
{
    VariantSearch search = start_search(survey, given, is_open, true);
    Variants variants = {0};
    const Assumption *aligned = plan_variant(&search, 0);
    if (works_on_rows(&search, aligned)) {
        add_row_variants(search, &variants, aligned);
    } else {
        add_variant(&search, &variants, VARIANT_SHARED, aligned);
        add_whole_variant_for_loops(search, &variants, aligned);
    }
    add_reordered_variants(&search, &variants);
    return variants;
}
