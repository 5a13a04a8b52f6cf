#include "ir/validate.h"

typedef struct Validator {
    Diagnostics *diagnostics;
    const char *pass;
    bool *is_visible; /* by value id */
} Validator;

static void require(const Validator *validator, const Op *op, bool holds, const char *rule)
{
    if (holds)
        return;
    diag_error(validator->diagnostics, op->span, "internal error after %s: in '%s', %s", validator->pass,
               op_info[op->kind].spelling, rule);
    diag_note(validator->diagnostics, "this is a fault in b2cu; please report it with this file");
    diag_abort(validator->diagnostics);
}

static bool same_element(const Value *left, const Value *right)
{
    return type_equal(element_type(left->type), element_type(right->type));
}

static void check_shapes(const Validator *validator, const Op *op, Shape shape)
{
    for (int i = 0; i < op->operands.count; i++) {
        const Value *value = operand(op, i);
        require(validator, op, !value || !is_block(value) || shape_equal(value->type.shape, shape), "shapes differ");
    }
}

static void check_elementwise(const Validator *validator, const Op *op)
{
    check_shapes(validator, op, result(op)->type.shape);
    if (op->kind == OP_SELECT) {
        require(validator, op, type_is(operand(op, 0)->type, SCALAR_I1), "the condition is not i1");
        require(validator, op, same_element(operand(op, 1), operand(op, 2)), "the arms' types differ");
    } else if (op->kind == OP_ADD_POINTER) {
        require(validator, op, operand(op, 0)->type.is_pointer && type_is_integer(operand(op, 1)->type),
                "the operands are not a pointer and an integer");
    } else if (op->kind != OP_CALL && op->operands.count == 2) {
        require(validator, op, same_element(operand(op, 0), operand(op, 1)), "the operands' types differ");
    }
}

static void check_access(const Validator *validator, const Op *op)
{
    const Type pointer = operand(op, ACCESS_POINTER)->type;
    const Value *mask = operand(op, ACCESS_MASK), *value = operand(op, ACCESS_VALUE);
    require(validator, op, pointer.is_pointer && pointer.scalar != SCALAR_I1, "the address has a wrong type");
    require(validator, op, !mask || type_is(mask->type, SCALAR_I1), "the mask is not i1");
    require(validator, op, !value || type_is(value->type, pointer.scalar), "the value has a wrong type");
    check_shapes(validator, op, pointer.shape);
}

/* The values from `first` on must have the types of the op's results. */
static void check_like_results(const Validator *validator, const Op *op, const ValueList *values, int first)
{
    require(validator, op, values->count - first == op->results.count, "the number of values is wrong");
    for (int i = 0; i < op->results.count; i++)
        require(validator, op, type_equal(values->items[first + i]->type, op->results.items[i]->type),
                "a carried value changes type");
}

static void check_control(const Validator *validator, const Op *op)
{
    if (op->kind == OP_IF) {
        require(validator, op, type_equal(operand(op, 0)->type, scalar_type(SCALAR_I1)), "the condition is not i1");
        for (int i = 0; i < 2 && op->regions[i]; i++)
            if (op->regions[i]->last->kind == OP_YIELD)
                check_like_results(validator, op, &op->regions[i]->last->operands, 0);
    } else if ((op->kind == OP_FOR && op->regions[0]) || (op->kind == OP_WHILE && op->regions[1])) {
        const bool is_for = op->kind == OP_FOR;
        const Region *body = is_for ? op->regions[0] : op->regions[1];
        check_like_results(validator, op, &op->operands, is_for ? LOOP_INITIAL : 0);
        check_like_results(validator, op, &body->arguments, is_for);
        check_like_results(validator, op, &body->last->operands, 0);
        for (int i = 0; is_for && i < LOOP_INITIAL; i++)
            require(validator, op, type_equal(operand(op, i)->type, body->arguments.items[0]->type),
                    "a bound's type is not the counter's");
    }
}

static void set_visible(const Validator *validator, const ValueList *values, bool is_visible)
{
    for (int i = 0; i < values->count; i++)
        validator->is_visible[values->items[i]->id] = is_visible;
}

static void check_region(const Validator *validator, const Region *region)
{
    set_visible(validator, &region->arguments, true);
    FOR_EACH_OP (op, region) {
        for (int i = 0; i < op->operands.count; i++)
            require(validator, op,
                    operand(op, i) ? validator->is_visible[operand(op, i)->id]
                                   : op_has(op, READS_MEMORY | WRITES_MEMORY) || op->kind == OP_HISTOGRAM,
                    "an operand is not defined here");
        require(validator, op, !op_has(op, TERMINATOR) || !op->next, "ops follow a terminator");
        for (int i = 0; i < 2 && op->regions[i]; i++) {
            const Op *last = op->regions[i]->last;
            require(validator, op, last && op_has(last, TERMINATOR), "a region has no terminator");
            check_region(validator, op->regions[i]);
        }
        if (op_has(op, ELEMENTWISE))
            check_elementwise(validator, op);
        else if (op_has(op, READS_MEMORY | WRITES_MEMORY))
            check_access(validator, op);
        else
            check_control(validator, op);
        set_visible(validator, &op->results, true);
    }
    set_visible(validator, &region->arguments, false);
    FOR_EACH_OP (op, region)
        set_visible(validator, &op->results, false);
}

void validate_kernel(Diagnostics *diagnostics, const Kernel *kernel, const char *pass)
{
    const Validator validator = {diagnostics, pass, NEW_ARRAY(kernel->arena, bool, kernel->num_values)};
    check_region(&validator, kernel->body);
}
