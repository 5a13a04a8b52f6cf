#include "plan/pairs.h"

#include "ir/builder.h"
#include "ir/carried.h"
#include "ir/view.h"
#include "plan/variance.h"

enum { MAX_FORMULA_OPS = 64 };
/* Paired blocks wait for each other in every trip, which pays only if this part of a stage is common. */
enum { COMMON_FRACTION = 4, MIN_LARGE_WARPS = 8 };

/* What one fetch's tile depends on. */
typedef struct Dependence {
    const Kernel *kernel;
    const ProgramVariance *variance;
    bool *is_visited;  /* by value id */
    ValueList scalars; /* that differ between programs, from before the loops */
    bool is_unknown;
} Dependence;

static bool is_varying(const Dependence *dependence, const Value *value)
{
    return dependence->variance->values[value->id];
}

/* Whether it follows from the arguments and the program's id alone. `budget` bounds the ops that say how. */
static bool is_formula_of_ids(const Value *value, int *budget)
{
    if (!value->op)
        return is_parameter(value);
    if (--*budget < 0 || is_block(value) || !op_is_formula(value->op) || value->op->kind == OP_ASSEMBLY)
        return false;
    for (int i = 0; i < value->op->operands.count; i++)
        if (!is_formula_of_ids(operand(value->op, i), budget))
            return false;
    return true;
}

static bool merely_moves_one(const Dependence *dependence, const Op *op)
{
    if (op->kind == OP_ADD || op->kind == OP_MULTIPLY)
        return is_varying(dependence, operand(op, 0)) != is_varying(dependence, operand(op, 1));
    return op->kind == OP_ADD_POINTER || op->kind == OP_CAST;
}

static void add_dependence(Dependence *dependence, Value *value);

static void add_sources(Dependence *dependence, const Value *argument)
{
    const Op *loop = argument->region->parent;
    for (int index = 0; loop && index < carried_count(loop); index++) {
        const Carried carried = carried_at(loop, index);
        for (int i = 0; i < carried.num_sources && carried.targets[0] == argument; i++)
            add_dependence(dependence, *carried.sources[i]);
    }
}

static void add_dependence(Dependence *dependence, Value *value)
{
    if (!value || dependence->is_visited[value->id])
        return;
    dependence->is_visited[value->id] = true;
    const Op *op = value->op;
    int budget = MAX_FORMULA_OPS;
    const bool is_formula = op && op_is_formula(op) && op->kind != OP_ASSEMBLY;
    if (!op)
        add_sources(dependence, value);
    else if (is_formula && is_varying(dependence, value) && !op->parent->parent && type_is_integer(value->type) &&
             !merely_moves_one(dependence, op) && is_formula_of_ids(value, &budget))
        PUSH(dependence->kernel->arena, dependence->scalars, value);
    else if (!is_formula || op->kind == OP_PROGRAM_ID)
        dependence->is_unknown = true;
    else
        for (int i = 0; i < op->operands.count; i++)
            add_dependence(dependence, operand(op, i));
}

/* Only a quotient stays the same from one program to the next. A wrong guess costs only time. */
static bool changes_with_each_program(const Value *value)
{
    const Op *op = value->op;
    if (!op || op->kind == OP_DIVIDE || op->kind == OP_SHIFT_RIGHT)
        return false;
    for (int i = 0; i < op->operands.count; i++)
        if (changes_with_each_program(operand(op, i)))
            return true;
    return op->kind == OP_PROGRAM_ID && op->as.axis == 0;
}

typedef struct Pairer {
    Builder builder;
    const ProgramVariance *variance;
    Value **partners; /* by value id */
    int num_values;   /* before the pass */
} Pairer;

static Value *of_partner(Pairer *pairer, Value *value)
{
    Builder *builder = &pairer->builder;
    if (!pairer->variance->values[value->id])
        return value;
    if (!pairer->partners[value->id]) {
        for (int i = 0; i < value->op->operands.count; i++)
            of_partner(pairer, operand(value->op, i));
        Op *copy = op_clone(builder->kernel, value->op, pairer->partners);
        copy->kind = copy->kind == OP_PROGRAM_ID ? OP_PARTNER_ID : copy->kind;
        copy->statement = builder->statement;
        result(copy)->name = value->name ? string_format(builder->kernel->arena, "partner_%s", value->name) : NULL;
        region_insert(builder->region, builder->before, copy);
    }
    return pairer->partners[value->id];
}

static void pair_fetch(Pairer *pairer, Op *fetch)
{
    Builder *builder = &pairer->builder;
    Kernel *kernel = builder->kernel;
    Dependence dependence = {kernel, pairer->variance,
                             .is_visited = NEW_ARRAY(kernel->arena, bool, pairer->num_values)};
    add_dependence(&dependence, operand(fetch, ACCESS_POINTER));
    add_dependence(&dependence, operand(fetch, ACCESS_MASK));
    for (int i = 0; i < dependence.scalars.count; i++)
        dependence.is_unknown |= changes_with_each_program(dependence.scalars.items[i]);
    if (dependence.is_unknown)
        return;
    Value *all = NULL;
    for (int i = 0; i < dependence.scalars.count; i++) {
        Value *own = dependence.scalars.items[i];
        Value *equal = build_binary(builder, OP_EQUAL, own, of_partner(pairer, own));
        all = all ? build_binary(builder, OP_AND, all, equal) : equal;
    }
    all = all ? all : build_integer(builder, SCALAR_I1, 1);
    Op *common = build_op(builder, OP_IN_COMMON, &all, 1);
    common->as.fetch = fetch;
    op_add_result(kernel, common, scalar_type(SCALAR_I1));
}

/* Both blocks must go round their rings in step, so every program must make the same trips. */
static bool runs_alike(const Survey *survey, const ProgramVariance *variance)
{
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *op = survey->ops.items[i];
        if (op->kind == OP_RETURN || (op->kind == OP_PIPELINE && op->parent->parent))
            return false;
        for (int j = 0; op->kind == OP_PIPELINE && j < LOOP_INITIAL; j++) {
            int budget = MAX_FORMULA_OPS;
            if (variance->values[operand(op, j)->id] || !is_formula_of_ids(operand(op, j), &budget))
                return false;
        }
    }
    return true;
}

bool is_large_matmul(const Survey *survey)
{
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *op = survey->ops.items[i];
        if (op->kind == OP_DOT &&
            (!has_one_user(survey, result(op)) || surveyed(survey, result(op))->users.items[0]->kind != OP_YIELD))
            return false;
    }
    return survey->kernel->num_warps >= MIN_LARGE_WARPS;
}

void pass_pair(Kernel *kernel)
{
    const Survey survey = survey_kernel(kernel);
    const ProgramVariance variance = find_variance(kernel);
    if (!is_large_matmul(&survey) || !runs_alike(&survey, &variance))
        return;
    Pairer pairer = {.variance = &variance,
                     .partners = NEW_ARRAY(kernel->arena, Value *, kernel->num_values),
                     .num_values = kernel->num_values};
    for (int i = 0; i < survey.ops.count; i++) {
        Op *op = survey.ops.items[i];
        if (op->kind != OP_FETCH)
            continue;
        pairer.builder = builder_before(kernel, op->parent->parent);
        pair_fetch(&pairer, op);
    }
}

void plan_pairs(const Form *form, Roles *roles)
{
    const OpList *ops = &form->survey->ops;
    if (!roles->is_persistent || roles->is_gated || form->reversed_axes || roles->blocks > 1 ||
        !form->has_async_multiplies)
        return;
    for (int i = 0, bytes = 0; i < ops->count; i++) {
        const Op *op = ops->items[i];
        if (op->kind == OP_IN_COMMON && access_form(form, op->as.fetch)->box)
            bytes += value_bytes(result(op->as.fetch));
        if (bytes * COMMON_FRACTION >= roles->stage_bytes && !roles->paired_loop)
            roles->paired_loop = op->as.fetch->parent->parent;
    }
    for (int i = 0; i < ops->count && roles->paired_loop; i++)
        if (ops->items[i]->kind == OP_IN_COMMON)
            form->accesses[ops->items[i]->as.fetch->id]->in_common = result(ops->items[i]);
}
