#include "thread/expression.h"

Variable *variable_create(Arena *arena, CType type, const char *wanted, int length)
{
    Variable *variable = NEW(arena, Variable);
    *variable = (Variable){.wanted = wanted, .type = type, .length = length};
    return variable;
}

Variable *variable_now(Variable *variable)
{
    while (variable && variable->merged)
        variable = variable->merged;
    return variable;
}

Expression *make_node(Arena *arena, ExpressionKind kind, const char *text, Expression *const *operands, int count)
{
    Expression *node = arena_allocate(arena, sizeof *node + sizeof(Expression *) * (size_t)count);
    node->kind = kind;
    node->text = text;
    node->count = count;
    for (int i = 0; i < count; i++)
        node->operands[i] = operands[i];
    return node;
}

Expression *make_integer(Arena *arena, int64_t number)
{
    Expression *node = make_node(arena, EXPRESSION_INTEGER, NULL, NULL, 0);
    node->integer = number;
    return node;
}

Expression *make_literal(Arena *arena, const char *text)
{
    return make_node(arena, EXPRESSION_LITERAL, text, NULL, 0);
}

Expression *make_string(Arena *arena, const char *text)
{
    Text quoted = {.arena = arena};
    text_append_char(&quoted, '"');
    for (const char *at = text; *at; at++) {
        const unsigned char byte = (unsigned char)*at;
        if (byte == '"' || byte == '\\' || (byte == '?' && at > text && at[-1] == '?'))
            text_format(&quoted, "\\%c", byte);
        else if (byte == '\n')
            text_append(&quoted, "\\n");
        else if (byte < ' ' || byte > '~')
            text_format(&quoted, "\\%03o", byte);
        else
            text_append_char(&quoted, *at);
    }
    text_append_char(&quoted, '"');
    return make_literal(arena, text_string(&quoted));
}

Expression *make_variable(Arena *arena, Variable *variable)
{
    Expression *node = make_node(arena, EXPRESSION_VARIABLE, NULL, NULL, 0);
    node->variable = variable;
    return node;
}

Expression *make_unary(Arena *arena, const char *symbol, Expression *operand)
{
    return make_node(arena, EXPRESSION_UNARY, symbol, &operand, 1);
}

Expression *make_binary(Arena *arena, Expression *left, const char *symbol, Expression *right)
{
    return make_node(arena, EXPRESSION_BINARY, symbol, (Expression *[]){left, right}, 2);
}

Expression *make_select(Arena *arena, Expression *condition, Expression *if_true, Expression *if_false)
{
    return make_node(arena, EXPRESSION_SELECT, NULL, (Expression *[]){condition, if_true, if_false}, 3);
}

Expression *make_cast(Arena *arena, CType type, Expression *operand)
{
    Expression *cast = make_node(arena, EXPRESSION_CAST, NULL, &operand, 1);
    cast->type = type;
    return cast;
}

Expression *make_helper_call(Arena *arena, HelperKind helper, const char *suffix, Expression *const *arguments,
                             int count)
{
    const char *spelling = helper_info[helper].spelling;
    const char *function = suffix ? string_format(arena, "%s%s", spelling, suffix) : spelling;
    Expression *call = make_node(arena, EXPRESSION_CALL, function, arguments, count);
    call->helper = helper;
    return call;
}

Expression *with_width(Expression *call, int width)
{
    call->integer = width;
    return call;
}

Expression *make_index(Arena *arena, Expression *array, Expression *index)
{
    return make_node(arena, EXPRESSION_INDEX, NULL, (Expression *[]){array, index ? index : make_integer(arena, 0)}, 2);
}

Expression *make_place(Arena *arena, int width, int vector, Expression *const *coordinates, int count)
{
    Expression *operands[MAX_PLACE_OPERANDS] = {make_integer(arena, width), make_integer(arena, vector)};
    for (int i = 0; i < count; i++)
        operands[PLACE_ROW + i] = coordinates[i] ? coordinates[i] : make_integer(arena, 0);
    return make_node(arena, EXPRESSION_PLACE, NULL, operands, PLACE_ROW + count);
}

/* As swizzle_at in runtime/device/copy.cuh. */
int64_t place_offset(const int64_t operands[MAX_PLACE_OPERANDS])
{
    const int64_t width = operands[PLACE_WIDTH], vector = operands[PLACE_VECTOR];
    const int64_t row = operands[PLACE_ROW] + operands[PLACE_DOWN],
                  column = operands[PLACE_COLUMN] + operands[PLACE_RIGHT];
    if (!vector)
        return row * width + column;
    const int64_t vectors = width / vector < 8 ? width / vector : 8;
    return row * width + (column ^ row / (8 / vectors) % vectors * vector);
}

static bool is_zero(const Expression *expression)
{
    return !expression || (expression->kind == EXPRESSION_INTEGER && expression->integer == 0);
}

static bool is_small_integer(const Expression *expression)
{
    return expression->kind == EXPRESSION_INTEGER && expression->integer > -(1 << 30) && expression->integer < 1 << 30;
}

Expression *make_sum(Arena *arena, Expression *left, Expression *right)
{
    if (is_zero(left) || is_zero(right))
        return is_zero(right) && left ? left : right;
    if (is_binary(right, "+"))
        return make_sum(arena, make_sum(arena, left, right->operands[0]), right->operands[1]);
    if (is_small_integer(left) && is_small_integer(right))
        return make_integer(arena, left->integer + right->integer);
    if (is_small_integer(right) && right->integer < 0)
        return make_binary(arena, left, "-", make_integer(arena, -right->integer));
    if (is_unary(right, "-"))
        return make_binary(arena, left, "-", right->operands[0]);
    return make_binary(arena, left, "+", right);
}

Expression *make_scaled(Arena *arena, Expression *term, int64_t factor)
{
    if (is_zero(term) || factor == 1)
        return term;
    Expression *number = make_integer(arena, factor);
    if (factor == 0)
        return number;
    if (is_small_integer(number) && is_small_integer(term) &&
        is_small_integer(make_integer(arena, term->integer * factor)))
        return make_integer(arena, term->integer * factor);
    return factor == -1 ? make_unary(arena, "-", term) : make_binary(arena, term, "*", number);
}

static bool has_conjunct(const Expression *all, const Expression *one)
{
    return expression_equal(all, one) ||
           (is_binary(all, "&&") && (has_conjunct(all->operands[0], one) || has_conjunct(all->operands[1], one)));
}

Expression *make_and(Arena *arena, Expression *left, Expression *right)
{
    if (!left || !right)
        return left ? left : right;
    if (is_binary(right, "&&"))
        return make_and(arena, make_and(arena, left, right->operands[0]), right->operands[1]);
    return has_conjunct(left, right) ? left : make_binary(arena, left, "&&", right);
}

Expression *make_dereference(Arena *arena, Expression *pointer)
{
    if (is_binary(pointer, "+"))
        return make_index(arena, pointer->operands[0], pointer->operands[1]);
    return make_unary(arena, "*", pointer);
}

Expression *make_address(Arena *arena, Expression *place)
{
    const bool is_dereference = is_unary(place, "*");
    if (is_dereference || (place->kind == EXPRESSION_INDEX && is_zero(place->operands[1])))
        return place->operands[0];
    return make_unary(arena, "&", place);
}

bool has_effect(const Expression *call, unsigned effects)
{
    return helper_info[call->helper].effects & effects;
}

bool is_unary(const Expression *expression, const char *symbol)
{
    return expression->kind == EXPRESSION_UNARY && string_equal(expression->text, symbol);
}

bool is_binary(const Expression *expression, const char *symbol)
{
    return expression && expression->kind == EXPRESSION_BINARY && string_equal(expression->text, symbol);
}

bool heads_equal(const Expression *left, const Expression *right)
{
    return left->kind == right->kind && left->count == right->count && left->integer == right->integer &&
           c_type_equal(left->type, right->type) && variable_now(left->variable) == variable_now(right->variable) &&
           string_equal(left->text, right->text);
}

bool expression_equal(const Expression *left, const Expression *right)
{
    if (!heads_equal(left, right))
        return false;
    for (int i = 0; i < left->count; i++)
        if (!expression_equal(left->operands[i], right->operands[i]))
            return false;
    return true;
}

bool expression_mentions(const Expression *expression, const Variable *variable)
{
    if (!expression)
        return false;
    for (int i = 0; i < expression->count; i++)
        if (expression_mentions(expression->operands[i], variable))
            return true;
    return variable_now(expression->variable) == variable;
}
