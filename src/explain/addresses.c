#include "explain/addresses.h"

#include <string.h>

/* Addresses in shared memory are small, so anything larger is given up before it can overflow. */
enum { MAX_EVALUATED_NODES = 2000, MAX_MAGNITUDE = INT32_MAX, MAX_SHIFT = 30 };

typedef struct Definition {
    const Expression *value;
    Pointee target;
    bool is_counter;
} Definition;

static const Definition *definition_of(const Evaluator *evaluator, const Expression *variable)
{
    return address_get(&evaluator->variables, variable_now(variable->variable));
}

Pointee place_pointee(const Evaluator *evaluator, const Expression *place)
{
    if (place->kind != EXPRESSION_INDEX && !is_unary(place, "*"))
        return (Pointee){0};
    const ThreadKernel *code = evaluator->code;
    for (int i = 0; place->kind == EXPRESSION_INDEX && i < code->buffers.count; i++)
        if (place->operands[1] == code->buffers.items[i]->offset)
            return (Pointee){code->buffers.items[i], 1, false};
    return address_pointee(evaluator, place->operands[0]);
}

Pointee address_pointee(const Evaluator *evaluator, const Expression *address)
{
    Pointee target = {0};
    if (address->kind == EXPRESSION_VARIABLE && definition_of(evaluator, address)) {
        target = definition_of(evaluator, address)->target;
    } else if (is_unary(address, "&")) {
        target = place_pointee(evaluator, address->operands[0]);
    } else if (address->kind == EXPRESSION_CAST) {
        target = address_pointee(evaluator, address->operands[0]);
        CType pointee = address->type;
        pointee.depth -= pointee.depth > 0;
        target.element_bytes = c_type_bytes(pointee);
    } else if (is_binary(address, "+") || has_effect(address, DESCRIBES_TILE)) {
        target = address_pointee(evaluator, address->operands[0]);
        target.is_descriptor |= address->kind == EXPRESSION_CALL;
    }
    return target;
}

void note_statement(Arena *arena, Evaluator *evaluator, const Statement *statement)
{
    const bool is_loop = statement->kind == STATEMENT_LOOP;
    const Expression *value = is_loop ? statement->start : statement->value;
    if ((!is_loop && statement->kind != STATEMENT_DECLARE) || !statement->variable || !value)
        return;
    /* A variable that starts as a literal counts something, and is alike in all lanes. Others may change any way. */
    Variable *variable = variable_now(statement->variable);
    if (variable->length ||
        (!is_loop && variable->is_reassigned && (value->kind != EXPRESSION_INTEGER || variable->is_from_source)))
        return;
    const Definition definition = {value, address_pointee(evaluator, value), is_loop};
    address_put(arena, &evaluator->variables, variable, arena_copy(arena, &definition, sizeof definition));
}

static bool apply_operator(const char *symbol, int64_t left, int64_t right, int64_t *number)
{
    const bool divides = right != 0, shifts = left >= 0 && right >= 0 && right <= MAX_SHIFT;
    const struct {
        const char *symbol;
        int64_t value;
        bool is_defined;
    } outcomes[] = {
        {"+", left + right, true},
        {"-", left - right, true},
        {"*", left * right, true},
        {"/", divides ? left / right : 0, divides},
        {"%", divides ? left % right : 0, divides},
        {"<<", shifts ? left << right : 0, shifts},
        {">>", shifts ? left >> right : 0, shifts},
        {"&", left & right, true},
        {"|", left | right, true},
        {"^", left ^ right, true},
        {"<", left < right, true},
        {"<=", left <= right, true},
        {">", left > right, true},
        {">=", left >= right, true},
        {"==", left == right, true},
        {"!=", left != right, true},
        {"&&", left && right, true},
        {"||", left || right, true},
    };
    for (int i = 0; i < COUNT_OF(outcomes); i++) {
        if (string_equal(outcomes[i].symbol, symbol)) {
            *number = outcomes[i].value;
            return outcomes[i].is_defined;
        }
    }
    return false;
}

static bool evaluate(Evaluator *evaluator, const Expression *expression, int thread, int64_t *number);

/* `base[index]`, or `base + index`; the index may be NULL. */
static bool step_address(Evaluator *evaluator, const Expression *base, const Expression *index, int thread,
                         int64_t *address)
{
    int64_t start = 0, count = 0;
    const bool is_origin = base->kind == EXPRESSION_LITERAL;
    if ((!is_origin && !evaluate(evaluator, base, thread, &start)) ||
        (index && !evaluate(evaluator, index, thread, &count)))
        return false;
    *address = start + count * (is_origin ? 1 : address_pointee(evaluator, base).element_bytes);
    return true;
}

static bool place_address(Evaluator *evaluator, const Expression *place, int thread, int64_t *address)
{
    return place_pointee(evaluator, place).buffer &&
           step_address(evaluator, place->operands[0], place->count > 1 ? place->operands[1] : NULL, thread, address);
}

static bool evaluate_tile_place(Evaluator *evaluator, const Expression *place, int thread, int64_t *offset)
{
    int64_t operands[MAX_PLACE_OPERANDS] = {0};
    for (int i = 0; i < place->count; i++)
        if (!evaluate(evaluator, place->operands[i], thread, &operands[i]))
            return false;
    *offset = place_offset(operands);
    return true;
}

static bool evaluate_operation(Evaluator *evaluator, const Expression *expression, int thread, int64_t *number)
{
    Expression *const *operands = expression->operands;
    int64_t left = 0, right = 0;
    if (is_unary(expression, "&"))
        return place_address(evaluator, operands[0], thread, number);
    if (is_binary(expression, "+") && address_pointee(evaluator, operands[0]).buffer)
        return step_address(evaluator, operands[0], operands[1], thread, number);
    if (expression->helper == HELPER_HIDE_COUNTER || expression->helper == HELPER_WHOLE_ADDRESS)
        return evaluate(evaluator, operands[0], thread, number);
    if (expression->helper == HELPER_SHUFFLE)
        return evaluate(evaluator, operands[1], thread, &right) &&
               evaluate(evaluator, operands[0], thread - thread % WARP_THREADS + (int)(right & (WARP_THREADS - 1)),
                        number);
    if (expression->count == 0 || !evaluate(evaluator, operands[0], thread, &left))
        return false;
    if (expression->kind == EXPRESSION_PLACE)
        return evaluate_tile_place(evaluator, expression, thread, number);
    if (expression->kind == EXPRESSION_SELECT)
        return evaluate(evaluator, operands[left ? 1 : 2], thread, number);
    if (expression->kind == EXPRESSION_CAST) {
        *number = left;
        const CType type = expression->type;
        return type.depth || c_type_equal(type, C_INT) || c_type_equal(type, C_INT64) ||
               (left >= 0 && c_type_equal(type, C_UINT32));
    }
    if (is_unary(expression, "!") || is_unary(expression, "-"))
        return apply_operator(is_unary(expression, "!") ? "==" : "-", 0, left, number);
    return expression->kind == EXPRESSION_BINARY && evaluate(evaluator, operands[1], thread, &right) &&
           apply_operator(expression->text, left, right, number);
}

static bool evaluate(Evaluator *evaluator, const Expression *expression, int thread, int64_t *number)
{
    if (evaluator->steps-- <= 0)
        return false;
    bool is_known = false;
    if (expression->kind == EXPRESSION_INTEGER) {
        *number = expression->integer;
        is_known = true;
    } else if (expression->kind == EXPRESSION_LITERAL) {
        *number = thread;
        is_known = string_equal(expression->text, "threadIdx.x");
    } else if (expression->kind == EXPRESSION_VARIABLE) {
        const Definition *definition = definition_of(evaluator, expression);
        is_known = definition && evaluate(evaluator, definition->value, thread, number);
        /* A pipelined loop counts its first fetches as trips below zero. */
        if (is_known && definition->is_counter && *number < 0)
            *number = 0;
    } else {
        is_known = evaluate_operation(evaluator, expression, thread, number);
    }
    return is_known && *number >= -MAX_MAGNITUDE && *number <= MAX_MAGNITUDE;
}

bool evaluate_number(Evaluator *evaluator, const Expression *expression, int thread, int64_t *number)
{
    evaluator->steps = MAX_EVALUATED_NODES;
    return evaluate(evaluator, expression, thread, number);
}

bool evaluate_place(Evaluator *evaluator, const Expression *place, int thread, int64_t *address)
{
    evaluator->steps = MAX_EVALUATED_NODES;
    return place_address(evaluator, place, thread, address);
}
