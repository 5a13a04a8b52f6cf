/* expression.h: the C expressions of thread code. They are never changed once made, so they may be shared. */
#ifndef B2CU_THREAD_EXPRESSION_H
#define B2CU_THREAD_EXPRESSION_H

#include <stdint.h>

#include "base/text.h"
#include "thread/c_type.h"
#include "thread/helpers.h"

typedef struct Variable {
    const char *wanted; /* its name if that is free; for one of ours, alternatives follow after `|` */
    const char *name;
    CType type;
    int length;     /* of an array; 0 for a scalar */
    int range_bits; /* of a counter: it is below 2 to this power */
    bool is_from_source;
    bool is_aligned;         /* to 16 bytes, for vector moves */
    bool is_rolled;          /* a counter whose loop is not unrolled, so it must not index registers */
    bool holds_indices;      /* which depend on no data */
    bool is_pinned;          /* shares its storage with no other */
    const struct Tile *tile; /* that it points to, if that has a buffer of its own */

    /* Kept by the passes of this folder. */
    struct Variable *merged; /* into this one */
    struct Statement *declaration;
    int last_mention, num_reads;
    int first_alive, last_alive;
    bool is_in_scope;
    bool is_reassigned;
    struct Variable *earlier_namesake, *later_namesake; /* the nearest that want its name within its scope */
    struct Variable *sink;                              /* that its value flows into */
    const struct HeldValue *held;
    bool is_renamed;              /* `wanted` is no longer the source's name */
    struct Variable *counterpart; /* in a shared text */
    int member;                   /* of such a text, that brought it */
} Variable;

typedef enum ExpressionKind {
    EXPRESSION_INTEGER,
    EXPRESSION_LITERAL, /* text */
    EXPRESSION_VARIABLE,
    EXPRESSION_UNARY,  /* text is the operator; one of two characters follows its operand */
    EXPRESSION_BINARY, /* likewise */
    EXPRESSION_SELECT,
    EXPRESSION_CAST,
    EXPRESSION_INDEX,
    EXPRESSION_PLACE,    /* an index into a tile, as a row and a column; make_place has the operands */
    EXPRESSION_CALL,     /* text is the function. It may write to the arrays and addresses that it is given */
    EXPRESSION_ASSEMBLY, /* text runs up to the first colon. The operands are calls whose text is the constraint,
                            and `integer` of them are outputs */
} ExpressionKind;

typedef struct Expression {
    ExpressionKind kind;
    CType type; /* of a cast, or of a matrix multiply's left factors */
    const char *text;
    int64_t integer; /* of a helper's call: see with_width */
    Variable *variable;
    int count;
    HelperKind helper;              /* of a call */
    uint8_t num_template_arguments; /* of a call: they are its last operands */
    struct Expression *operands[];
} Expression;

Variable *variable_create(Arena *arena, CType type, const char *wanted, int length);
/* Follows merges. */
Variable *variable_now(Variable *variable);

Expression *make_node(Arena *arena, ExpressionKind kind, const char *text, Expression *const *operands, int count);
Expression *make_integer(Arena *arena, int64_t number);
Expression *make_literal(Arena *arena, const char *text);
/* A C string literal. */
Expression *make_string(Arena *arena, const char *text);
Expression *make_variable(Arena *arena, Variable *variable);
Expression *make_unary(Arena *arena, const char *symbol, Expression *operand);
Expression *make_binary(Arena *arena, Expression *left, const char *symbol, Expression *right);
Expression *make_select(Arena *arena, Expression *condition, Expression *if_true, Expression *if_false);
Expression *make_cast(Arena *arena, CType type, Expression *operand);
Expression *make_index(Arena *arena, Expression *array, Expression *index);
/* Rows have `width` elements. They are swizzled in units of `vector` elements, unless that is 0. `coordinates` has a
 * row and a column, and for a swizzled tile perhaps a step down and one to the right; NULL is zero. */
enum { PLACE_WIDTH, PLACE_VECTOR, PLACE_ROW, PLACE_COLUMN, PLACE_DOWN, PLACE_RIGHT, MAX_PLACE_OPERANDS };
Expression *make_place(Arena *arena, int width, int vector, Expression *const *coordinates, int count);
/* What a place gives, if its operands have these values. Those that it lacks are zero. */
int64_t place_offset(const int64_t operands[MAX_PLACE_OPERANDS]);
#define MAKE_CALL(arena, function, ...)                                                                                \
    make_node((arena), EXPRESSION_CALL, (function), (Expression *[]){__VA_ARGS__},                                     \
              COUNT_OF(((Expression *[]){__VA_ARGS__})))
/* `suffix` follows the helper's spelling, and may be NULL. */
Expression *make_helper_call(Arena *arena, HelperKind helper, const char *suffix, Expression *const *arguments,
                             int count);
#define CALL_HELPER(arena, helper, suffix, ...)                                                                        \
    make_helper_call((arena), (helper), (suffix), (Expression *[]){__VA_ARGS__},                                       \
                     COUNT_OF(((Expression *[]){__VA_ARGS__})))
/* Notes on a new call the width that its suffix spells: the bytes or elements that a lane moves, or wgmma's columns. */
Expression *with_width(Expression *call, int width);

/* These take NULL as zero, or as true, and leave out what a person would. Sums must not overflow in any order. */
Expression *make_sum(Arena *arena, Expression *left, Expression *right);
Expression *make_scaled(Arena *arena, Expression *term, int64_t factor);
Expression *make_and(Arena *arena, Expression *left, Expression *right);
/* `p + i` gives `p[i]`, and `p[i]` gives `&p[i]`. */
Expression *make_dereference(Arena *arena, Expression *pointer);
Expression *make_address(Arena *arena, Expression *place);

bool has_effect(const Expression *call, unsigned effects);
bool is_unary(const Expression *expression, const char *symbol);
bool is_binary(const Expression *expression, const char *symbol);
/* Whether they are equal but for their operands. */
bool heads_equal(const Expression *left, const Expression *right);
bool expression_equal(const Expression *left, const Expression *right);
bool expression_mentions(const Expression *expression, const Variable *variable);

#endif
