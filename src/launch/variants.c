/* variants.c: find the assumptions by trying them. Facts are cheap, so each candidate is put to the test: it stays
 * only if some access gets wider for it. Masks have no say, because their edges may fall anywhere,
 * except in one last variant.
 */
#include "launch/variants.h"

#include <string.h>

#include "ir/view.h"

/* A block access and the parameters that make it contiguous when they are 1, the last declared first. */
typedef struct Access {
    const Op *op;
    bool is_contiguous;
    int strides[2], num_strides;
    int quality;
} Access;

typedef struct Search {
    const Survey *survey;
    const Assumption *given;
    const bool *is_open;
    int num_parameters;
    Facts *facts;
    VECTOR(Access) accesses;
    bool weighs_masks;
} Search;

static const Value *parameter(const Search *search, int index)
{
    return search->survey->kernel->body->arguments.items[index];
}

/* The widest vector that the addresses allow, as a logarithm; doubled, and one more if it is known to be aligned;
 * and one more again if masks count, and this is a load whose mask cannot cut the vector. */
static int quality(const Search *search, const Op *op)
{
    const Value *pointer = operand(op, ACCESS_POINTER);
    const Facts *facts = &search->facts[pointer->id];
    const int element = trailing_zeros((uint64_t)scalar_info[pointer->type.scalar].bytes);
    int8_t run[MAX_INDEX_BITS];
    const int width = minimum(contiguous_bits(facts, pointer, run), trailing_zeros(VECTOR_BYTES) - element);
    uint32_t vector = 0;
    for (int i = 0; i < width; i++)
        vector |= 1U << run[i];
    const bool is_aligned = width && alignment_apart_from(facts, vector) >= width + element;
    const Value *mask = search->weighs_masks && op->kind == OP_LOAD ? operand(op, ACCESS_MASK) : NULL;
    return 2 * width + is_aligned + (is_aligned && mask && keeps_whole(&search->facts[mask->id], vector));
}

static Assumption *assume_all_aligned(const Search *search)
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

static void find_strides(Search *search)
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
            Access *access = &search->accesses.items[i];
            if (!access->is_contiguous && access->num_strides < 2 && quality(search, access->op) > 0)
                access->strides[access->num_strides++] = index;
        }
    }
}

static bool keeps_quality(const Search *search, const Assumption *assumptions)
{
    find_facts(search->survey, assumptions, search->facts);
    for (int i = 0; i < search->accesses.count; i++)
        if (quality(search, search->accesses.items[i].op) < search->accesses.items[i].quality)
            return false;
    return true;
}

static void weaken(Search *search, Assumption *assumptions)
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

/* Strides are declared in the order of the axes, so the last is taken to be 1, unless it is among `flipped`. */
static const Assumption *plan_variant(Search *search, const int *choices, unsigned flipped)
{
    Assumption *assumptions = assume_all_aligned(search);
    for (int i = 0; i < search->accesses.count; i++) {
        const Access *access = &search->accesses.items[i];
        bool flips = false;
        for (int choice = 0; choice < 2; choice++)
            flips |= has_bit(flipped, choice) && choices[choice] == access->strides[0] && access->num_strides == 2;
        if (access->num_strides)
            assumptions[access->strides[flips]].is_one = true;
    }
    /* The other stride of a two-dimensional access is not 1, whatever a one-dimensional one suggests. */
    for (int i = 0; i < search->accesses.count; i++) {
        const Access *access = &search->accesses.items[i];
        if (access->num_strides == 2 && assumptions[access->strides[0]].is_one)
            assumptions[access->strides[1]].is_one = false;
    }
    weaken(search, assumptions);
    return assumptions;
}

/* The code for cut vectors costs registers, and keeps loads from overlapping. That shows where a program holds rows;
 * a flat array has one ragged end, and beside a pipelined dot other loads are few. */
static const Assumption *plan_whole_variant(Search *search, const Assumption *aligned)
{
    bool holds_rows = false;
    for (int i = 0; i < search->survey->ops.count; i++) {
        const Op *op = search->survey->ops.items[i];
        if (op->kind == OP_FETCH)
            return NULL;
        holds_rows |= op->kind == OP_REDUCE || op->kind == OP_SCAN;
    }
    Assumption *whole = assume_all_aligned(search);
    for (int i = 0; i < search->num_parameters; i++) {
        holds_rows |= type_is_integer(parameter(search, i)->type) && aligned[i].alignment > 0;
        whole[i] = aligned[i].is_one ? aligned[i] : whole[i];
    }
    search->given = aligned;
    search->weighs_masks = true;
    weaken(search, whole);
    for (int i = 0; holds_rows && i < search->num_parameters; i++)
        if (whole[i].alignment > aligned[i].alignment)
            return whole;
    return NULL;
}

Variants choose_variants(const Survey *survey, const Assumption *given, const bool *is_open)
{
    const Kernel *kernel = survey->kernel;
    Search search = {.survey = survey,
                     .given = given,
                     .is_open = is_open,
                     .num_parameters = kernel->body->arguments.count,
                     .facts = NEW_ARRAY(kernel->arena, Facts, kernel->num_values)};
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *op = survey->ops.items[i];
        const bool is_access = has_vector_form(survey, op);
        /* With one element to a thread there is no vector to gain. */
        if (op->kind == OP_FETCH ||
            (is_access && 1 << value_bits(operand(op, ACCESS_POINTER)) > 32 * kernel->num_warps))
            PUSH(kernel->arena, search.accesses, ((Access){.op = op}));
    }
    find_strides(&search);

    int choices[2] = {-1, -1}, num_choices = 0;
    for (int i = 0; i < search.accesses.count; i++) {
        const Access *access = &search.accesses.items[i];
        const Op *op = access->op;
        const bool feeds_dot = op->kind == OP_FETCH || (op->kind == OP_LOAD && surveyed(survey, result(op))->feeds_dot);
        if (feeds_dot && access->num_strides == 2 && access->strides[0] != choices[0] &&
            access->strides[0] != choices[1] && num_choices++ < 2)
            choices[num_choices - 1] = access->strides[0];
    }
    /* A matrix product meets every order of its two operands. Kernels with more operands keep to one. */
    Variants variants = {.count = num_choices <= 2 ? 1 << num_choices : 1};
    for (int i = 0; i < variants.count; i++)
        variants.assumptions[i] = plan_variant(&search, choices, (unsigned)i);
    variants.whole = plan_whole_variant(&search, variants.assumptions[0]);
    return variants;
}
