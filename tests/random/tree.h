/* tree.h: a random program, as a typed tree. It shares nothing with the translator's IR. */
#ifndef B2CU_TESTS_TREE_H
#define B2CU_TESTS_TREE_H

#include "../kernels/elements.h"
#include "base/text.h"

enum { MAX_AXES = 4, NUM_LAUNCHES = 5, MAX_PROGRAMS = 160, MAX_VARIABLES = 256, MAX_ARRAYS = 48 };

/* An element type and a shape. Axis a has 1 << bits[a] elements. */
typedef struct Form {
    Element element;
    bool is_pointer;
    int rank, bits[MAX_AXES];
} Form;

/* The comments give the operands, with `?` after one that may be NULL, and then the meaning of `number`. */
typedef enum Operation {
    NODE_CONSTANT,     /* the value; for a float, twice the value */
    NODE_VARIABLE,     /* which one */
    NODE_ARGUMENT,     /* which scalar parameter */
    NODE_ARRAY,        /* which pointer parameter */
    NODE_PROGRAM_ID,   /* the grid's axis */
    NODE_NUM_PROGRAMS, /* likewise */
    NODE_ARANGE,       /* the first value */

    /* Two operands that broadcast. Only a pointer's offset has another element type than the left one. */
    NODE_ADD,
    NODE_SUBTRACT,
    NODE_MULTIPLY,
    NODE_DIVIDE,    /* `flag`: the divisor may be 0, and a `where` then drops the result for 0 */
    NODE_REMAINDER, /* likewise */
    NODE_AND,
    NODE_OR,
    NODE_XOR,
    NODE_SHIFT_LEFT,
    NODE_SHIFT_RIGHT,
    NODE_MINIMUM,
    NODE_MAXIMUM,
    NODE_LESS,
    NODE_LESS_EQUAL,
    NODE_GREATER,
    NODE_GREATER_EQUAL,
    NODE_EQUAL,
    NODE_NOT_EQUAL,

    NODE_NEGATE,
    NODE_INVERT,
    NODE_ABSOLUTE,
    NODE_CAST,
    NODE_BITCAST,
    NODE_WHERE,

    NODE_RESHAPE,
    NODE_BROADCAST,
    NODE_PERMUTE, /* the source's axis for each of the result's, as digits in base MAX_AXES from the lowest */
    NODE_JOIN,
    NODE_SPLIT, /* which half */
    NODE_FLIP,
    NODE_GATHER,    /* source, indices */
    NODE_SORT,      /* `flag`: descending */
    NODE_HISTOGRAM, /* values, mask? */
    NODE_REDUCE,    /* values, the places where NaN replaces them?; a Combiner */
    NODE_SCAN,      /* values, factors for COMBINE_RECURRENCE; a Combiner. `flag`: in reverse */
    NODE_DOT,       /* left, right, accumulator?; a DotPrecision. `flag`: the accumulator is added with +.
                     * `axis`: one more than max_num_imprecise_acc, or 0 */

    NODE_LOAD,   /* pointer, mask?, other?; a cache hint */
    NODE_STORE,  /* pointer, mask?, value; a cache hint */
    NODE_ATOMIC, /* pointer, mask?, value; a binary Operation, or NODE_STORE to exchange. `flag`: relaxed */

    /* Statements. So are stores, and atomics whose result is not used. */
    NODE_DEFINE, /* value; the variable */
    NODE_UPDATE, /* likewise */
    NODE_IF,     /* condition */
    NODE_FOR,    /* start, stop, step; the counter's variable. `axis`: the number of stages, or 0 */
    NODE_WHILE,  /* likewise, but the stop is evaluated on each trip */
    NODE_BARRIER,
    NODE_RETURN,
} Operation;

typedef enum DotPrecision { DOT_IEEE, DOT_TF32, DOT_TF32X3 } DotPrecision;

typedef enum Combiner {
    COMBINE_SUM,
    COMBINE_PRODUCT,
    COMBINE_MINIMUM,
    COMBINE_MAXIMUM,
    COMBINE_XOR,
    COMBINE_OR,
    COMBINE_ARGMIN,
    COMBINE_ARGMAX,
    COMBINE_LAST_NONZERO, /* these two do not commute */
    COMBINE_RECURRENCE,
} Combiner;

typedef struct Node Node;
typedef VECTOR(Node *) NodeList;

struct Node {
    Operation operation;
    Form form;
    Node *operands[3];
    int64_t number;
    int axis;
    bool flag;
    NodeList bodies[2];
};

/* An array has no ends: a launch allocates the part that the oracle touched. */
typedef struct ArrayParameter {
    Element element;
    bool is_wide;                   /* its values use the type's range, rather than lie near zero */
    int misalignment[NUM_LAUNCHES]; /* in elements */
    /* A twin is a second parameter for an earlier one's array, in the launches where it is joined to that. */
    bool is_joined[NUM_LAUNCHES];
    int owner;
    int shift; /* how many elements further on it points */
} ArrayParameter;

typedef struct ScalarParameter {
    Element element;
    int values[NUM_LAUNCHES];
} ScalarParameter;

typedef struct Tree {
    Arena *arena;
    NodeList body;
    VECTOR(ArrayParameter) arrays;
    VECTOR(ScalarParameter) scalars;
    int grids[NUM_LAUNCHES][3];
    int num_variables;
    bool has_dot_loop, wants_many_warps;
    unsigned traits; /* a set of Trait */
} Tree;

Form scalar_form(Element element);
Form line_form(Element element, int bits);
Form with_element(Form form, Element element);
Form with_axis(Form form, int axis, int bits);
Form without_axis(Form form, int axis);
int form_bits(Form form);
int form_size(Form form);
/* The distance between neighbours on an axis, in row-major order. */
int axis_step(Form form, int axis);
bool same_shape(Form left, Form right);
bool same_form(Form left, Form right);
bool broadcasts_to(Form from, Form to);
bool is_fp8_element(Element element);
int element_bits(Element element);
int64_t wrapped(Element element, int64_t value);
bool may_divide_by_zero(const Node *node);
int permuted_axis(const Node *permute, int axis);

Node *make_node(Tree *tree, Operation operation, Form form, Node *first, Node *second, Node *third);
Node *make_leaf(Tree *tree, Operation operation, Form form, int64_t number);
Node *make_constant(Tree *tree, Element element, int64_t number);
Node *make_binary(Tree *tree, Operation operation, Node *left, Node *right);
/* The right operand is a constant of the left one's type. */
Node *make_binary_with(Tree *tree, Operation operation, Node *left, int64_t number);
/* These three return the operand if it is already as wanted. */
Node *make_cast(Tree *tree, Node *operand, Element element);
Node *make_reshape(Tree *tree, Node *operand, Form shape);
Node *make_broadcast(Tree *tree, Node *operand, Form shape);
/* 0, 1, 2, ... in row-major order, as i32. */
Node *make_iota(Tree *tree, Form shape);

/* The parameter that owns the array to which this one points, and the index at which it points. */
int array_owner(const Tree *tree, int launch, int parameter);
int array_shift(const Tree *tree, int launch, int parameter);
/* The type of a `for` loop's variable, as its bounds decide it. */
Element counter_element(const Node *loop);

int count_nodes(const Node *node);
/* Whether the list holds this operation with this number, or with ANY_NUMBER, at any depth. */
enum { ANY_NUMBER = -1 };
bool mentions(const NodeList *list, Operation operation, int64_t number);

#endif
