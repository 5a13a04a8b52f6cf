/* expression.c: prints expressions with the parentheses that C needs, and the few more that readers expect. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "emit/writer.h"

typedef enum Precedence {
    BINDS_ASSIGNMENT,
    BINDS_SELECT,
    BINDS_OR,
    BINDS_AND,
    BINDS_BITWISE,
    BINDS_COMPARISON,
    BINDS_SHIFT,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_PREFIX,
    BINDS_POSTFIX,
} Precedence;

static Precedence binary_precedence(const char *symbol)
{
    static const struct {
        const char *symbols;
        Precedence precedence;
    } levels[] = {{" || ", BINDS_OR},         {" && ", BINDS_AND},
                  {" & | ^ ", BINDS_BITWISE}, {" < <= > >= == != ", BINDS_COMPARISON},
                  {" << >> ", BINDS_SHIFT},   {" + - ", BINDS_SUM},
                  {" * / % ", BINDS_PRODUCT}};
    char word[sizeof " <<= "] = " ";
    size_t length = 1;
    while (*symbol && length + 2 < sizeof word)
        word[length++] = *symbol++;
    word[length] = ' ';
    for (int i = 0; i < COUNT_OF(levels); i++)
        if (strstr(levels[i].symbols, word))
            return levels[i].precedence;
    return BINDS_ASSIGNMENT;
}

/* `(p + a)[b]` is written `*(p + a + b)`. Not `p[a + b]`: the sum of two offsets may need more than 32 bits.
 * So is `(c ? p : q)[b]`, whose index g++ leaves unset in one arm under -fsanitize=undefined. */
static bool indexes_sum(const Expression *expression)
{
    return expression->kind == EXPRESSION_INDEX &&
           (is_binary(expression->operands[0], "+") || expression->operands[0]->kind == EXPRESSION_SELECT);
}

static bool is_address_of_sum(const Expression *expression)
{
    return is_unary(expression, "&") && indexes_sum(expression->operands[0]);
}

static Precedence precedence(const Expression *expression)
{
    if (indexes_sum(expression) || is_address_of_sum(expression))
        return indexes_sum(expression) ? BINDS_PREFIX : BINDS_SUM;
    switch (expression->kind) {
    case EXPRESSION_BINARY:
        return binary_precedence(expression->text);
    case EXPRESSION_SELECT:
        return BINDS_SELECT;
    case EXPRESSION_UNARY:
        return expression->text[1] ? BINDS_POSTFIX : BINDS_PREFIX;
    case EXPRESSION_CAST:
        return BINDS_PREFIX;
    default:
        return expression->kind == EXPRESSION_INTEGER && expression->integer < 0 ? BINDS_PREFIX : BINDS_POSTFIX;
    }
}

static void print(Text *text, const Expression *expression, Precedence least);

static void print_list(Text *text, const Expression *expression, int first, int end)
{
    for (int i = first; i < end; i++) {
        text_append(text, i > first ? ", " : "");
        print(text, expression->operands[i], BINDS_SELECT);
    }
}

static void print_binary(Text *text, const Expression *expression)
{
    const Precedence own = precedence(expression);
    Precedence left = own, right = own + 1;
    if (own == BINDS_BITWISE || own == BINDS_SHIFT)
        left = right = BINDS_PREFIX;
    else if (own == BINDS_COMPARISON)
        left = right = BINDS_SUM;
    else if (own == BINDS_OR || own == BINDS_AND)
        left = right = BINDS_COMPARISON;
    if (own != BINDS_COMPARISON && own != BINDS_SHIFT && is_binary(expression->operands[0], expression->text))
        left = own;
    print(text, expression->operands[0], left);
    text_append(text, " ");
    text_append(text, expression->text);
    text_append(text, " ");
    print(text, expression->operands[1], right);
}

static void print_address(Text *text, const Expression *place)
{
    print(text, place->operands[0], BINDS_SUM);
    text_append(text, " + ");
    print(text, place->operands[1], BINDS_PRODUCT);
}

static void print_index(Text *text, const Expression *place)
{
    if (indexes_sum(place)) {
        text_append(text, "*(");
        print_address(text, place);
        text_append_char(text, ')');
        return;
    }
    print(text, place->operands[0], BINDS_POSTFIX);
    text_append_char(text, '[');
    print(text, place->operands[1], BINDS_SELECT);
    text_append_char(text, ']');
}

/* It stands between an index's brackets. */
static void print_place(Text *text, const Expression *place)
{
    const int64_t vector = place->operands[PLACE_VECTOR]->integer;
    if (!vector) {
        print(text, place->operands[PLACE_ROW], BINDS_SELECT);
        text_append(text, "][");
        print(text, place->operands[PLACE_COLUMN], BINDS_SELECT);
        return;
    }
    text_format(text, "%s<%" PRId64 ", %" PRId64 ">(", place->count > PLACE_DOWN ? "swizzle_from" : "swizzle_at",
                place->operands[PLACE_WIDTH]->integer, vector);
    print_list(text, place, PLACE_ROW, place->count);
    text_append_char(text, ')');
}

static void print_unary(Text *text, const Expression *expression)
{
    const Expression *inner = expression->operands[0];
    if (is_address_of_sum(expression)) {
        print_address(text, inner);
        return;
    }
    const bool is_postfix = expression->text[1] != '\0';
    text_append(text, is_postfix ? "" : expression->text);
    print(text, inner, expression->text[0] == '-' && inner->kind != EXPRESSION_CAST ? BINDS_POSTFIX : BINDS_PREFIX);
    text_append(text, is_postfix ? expression->text : "");
}

static void print_call(Text *text, const Expression *call)
{
    const int count = call->count - call->num_template_arguments;
    text_append(text, call->text);
    if (count < call->count) {
        text_append_char(text, '<');
        print_list(text, call, count, call->count);
        text_append_char(text, '>');
    }
    text_append_char(text, '(');
    print_list(text, call, 0, count);
    text_append_char(text, ')');
}

static void print_bare(Text *text, const Expression *expression)
{
    Expression *const *operands = expression->operands;
    switch (expression->kind) {
    case EXPRESSION_INTEGER:
        text_format(text, "%" PRId64, expression->integer);
        break;
    case EXPRESSION_LITERAL:
        text_append(text, expression->text);
        break;
    case EXPRESSION_VARIABLE:
        text_append(text, variable_now(expression->variable)->name);
        break;
    case EXPRESSION_UNARY:
        print_unary(text, expression);
        break;
    case EXPRESSION_BINARY:
        print_binary(text, expression);
        break;
    case EXPRESSION_SELECT:
        print(text, operands[0], precedence(operands[0]) == BINDS_BITWISE ? BINDS_PREFIX : BINDS_OR);
        text_append(text, " ? ");
        print(text, operands[1], BINDS_OR);
        text_append(text, " : ");
        print(text, operands[2], BINDS_SELECT);
        break;
    case EXPRESSION_CAST:
        text_format(text, "(%s)", c_type_text(text->arena, expression->type));
        print(text, operands[0], BINDS_PREFIX);
        break;
    case EXPRESSION_INDEX:
        print_index(text, expression);
        break;
    case EXPRESSION_PLACE:
        print_place(text, expression);
        break;
    case EXPRESSION_CALL:
        print_call(text, expression);
        break;
    case EXPRESSION_ASSEMBLY:
        text_format(text, "%s : ", expression->text);
        print_list(text, expression, 0, (int)expression->integer);
        text_append(text, " : ");
        print_list(text, expression, (int)expression->integer, expression->count);
        text_append(text, string_starts_with(expression->text, "asm volatile") ? " : \"memory\")" : ")");
        break;
    }
}

static void print(Text *text, const Expression *expression, Precedence least)
{
    const bool encloses = precedence(expression) < least;
    text_append(text, encloses ? "(" : "");
    print_bare(text, expression);
    text_append(text, encloses ? ")" : "");
}

const char *expression_text(Arena *arena, const Expression *expression)
{
    Text text = {.arena = arena};
    if (expression)
        print(&text, expression, BINDS_ASSIGNMENT);
    return text_string(&text);
}

const char *declarator_text(Arena *arena, const Variable *variable)
{
    return string_format(arena, "%s%s%s", c_type_text(arena, variable->type), variable->type.depth ? "" : " ",
                         variable->name);
}
