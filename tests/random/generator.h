/* generator.h: makes the program of a seed, from the top down. What the oracle rejects is made again. */
#ifndef B2CU_TESTS_GENERATOR_H
#define B2CU_TESTS_GENERATOR_H

#include "dice.h"
#include "tree.h"

/* What few kernels do, and a program with the trait does often. */
typedef enum Trait {
    TRAIT_WRAPS,         /* `%` and `where` within each other in a tile's indices */
    TRAIT_EXTREMES,      /* masks whose bounds are near the ends of int32 */
    TRAIT_HASHES,        /* products that wrap, and whose bits also reach an address or a mask */
    TRAIT_FAR_OFFSETS,   /* two 32-bit offsets whose sum needs 64 bits */
    TRAIT_TYPED_LOOPS,   /* unsigned and 64-bit bounds */
    TRAIT_SIGNED_STEPS,  /* run-time steps of either sign */
    TRAIT_IN_PLACE,      /* one array for two parameters, and blocks that name an element twice */
    TRAIT_WRITTEN_TILES, /* a dot's operands that the kernel also writes, through another parameter */
    TRAIT_REPLACING_DOTS,
    TRAIT_LONG_SUMS, /* of fp8 products, with more bits than Hopper's accumulator has */
    TRAIT_ZERO_DIVISORS,
    TRAIT_NANS,           /* beside which a minimum or a maximum is sought */
    TRAIT_LARGE_BLOCKS,   /* whose middle axis is reduced */
    TRAIT_STAGED_LOOPS,   /* which ask for stages, and have no dot */
    TRAIT_SCANNED_ROWS,   /* a loaded matrix is scanned down its rows */
    TRAIT_SMALL_OPERANDS, /* a dot's loop loads scales, and keeps them for the next trip */
    TRAIT_MANY_PROGRAMS,  /* small ones, so that several share a CUDA block */
    TRAIT_PLAIN_SUMS,     /* a dot's loop that only adds up, so that a cluster can share it */
    TRAIT_NEIGHBOURS,     /* programs of a dot whose tiles are the same, or whose loops grow along the grid */
    TRAIT_PACKED_TILES,   /* neighbouring elements of a dot's operand come from one word */
    TRAIT_GATHERED_TILES, /* an index of a dot's operand is taken apart, as a convolution's pixels are */
    TRAIT_TURNED_TILES,   /* a dot's operands have a stride for each axis, and lie in many orders */
    TRAIT_LOOKUPS,        /* a loop gathers rows or columns, mostly from a block that it does not change */
    TRAIT_ATTENTION,      /* in a loop, one dot's scaled scores are reduced, and go into a second dot */
    NUM_TRAITS
} Trait;

extern const char *const TRAIT_NAMES[NUM_TRAITS];

typedef struct Wishes {
    bool needs_dots; /* otherwise about a third of the programs have a loop of dots */
    bool has_traits; /* otherwise each program draws its own */
    unsigned traits;
} Wishes;

Tree *generate_tree(Arena *arena, uint64_t seed, Wishes wishes);

/* The rest is between the generator's own files. */

/* What each launch's arguments are like. The last is like the first, but for one access's stride or one array's
 * address. */
enum { LAUNCH_EVEN, LAUNCH_RAGGED, LAUNCH_TRANSPOSED, LAUNCH_ANYTHING, LAUNCH_ONE_ODD };

enum { MAX_NESTING = 2 };

typedef struct Loop {
    Node *counter; /* as i32 */
    int step;
    NodeList *before;  /* where a pointer that the loop moves is defined */
    NodeList advances; /* the moves, and other statements for the end of the body */
    NodeList after;    /* statements to follow the loop */
} Loop;

typedef struct Generator {
    Dice dice;
    Tree *tree;
    NodeList *body;          /* where statements go */
    NodeList visible;        /* the variables in scope */
    Loop *loop;              /* the innermost one, or NULL */
    int nesting;             /* of branches and loops */
    Node *program;           /* the program's number in the grid */
    int regions[MAX_ARRAYS]; /* the elements that each program has to itself; 0 in an array that none writes */
    bool is_counter[MAX_VARIABLES];
    Node *moves[MAX_VARIABLES]; /* for a pointer that a loop has moved, its next value */
    Form factors[2];            /* of the last dot */
    int even_strides;           /* how many more accesses have them in LAUNCH_ONE_ODD, before the odd one */
    int odd_array;              /* which is misaligned in that launch, or -1 */
    Wishes wishes;
    /* The program's style. */
    int wildness; /* the chance of each twist in an index */
    int max_bits;
    Element elements[3];
} Generator;

/* Where an access goes. The pointer has the access's shape. */
typedef struct Place {
    Node *pointer, *mask;
} Place;

/* What the statements of a body start from, and the scope to return to. */
typedef struct Scope {
    NodeList *body;
    int num_visible;
} Scope;

/* generate_program.c */
/* Whether the program has the trait, and shows it this time. */
bool shows(Generator *generator, Trait trait, int percent);

/* generate_statement.c */
void append(Generator *generator, Node *statement);
Scope enter(Generator *generator, NodeList *body);
void leave(Generator *generator, Scope outer);
/* Puts the value in a new variable, and returns that. */
Node *define(Generator *generator, NodeList *body, Node *value);
Node *perhaps_named(Generator *generator, Node *value, int percent);
Node *make_update(Generator *generator, const Node *variable, Node *value);

/* A variable for a branch or a loop to change, and a statement that changes it. */
Node *carried_variable(Generator *generator);
void update(Generator *generator, Node *variable);
void store(Generator *generator, Node *value);
void add_atomic(Generator *generator, Node *value, bool may_use_result);
void add_statement(Generator *generator);

/* generate_loop.c */
void add_plain_loop(Generator *generator);
void add_total_loop(Generator *generator);
void add_staged_loop(Generator *generator);
void add_lookup_loop(Generator *generator);
void add_dot_loop(Generator *generator);
void add_attention_loop(Generator *generator);

/* generate_alias.c */
/* The same array as a parameter, or often another parameter that is given it. */
Node *perhaps_twin(Generator *generator, Node *array);
void add_in_place(Generator *generator);
/* The load of a dot's operand in a loop, and stores to its array around it. */
Node *written_tile(Generator *generator, Form form);

/* generate_corner.c */
/* Like random_scalar, for the bound of a mask. */
Node *random_bound(Generator *generator, int least, int most, int unit);
/* An index that starts again at some multiple of the extent, and at an edge. */
Node *wrapped_index(Generator *generator, Node *index, int extent);
/* The index as a row and a column of an image, whose rows are padded in some launches. */
Node *gathered_index(Generator *generator, Node *index);
/* base + first + second, where each offset is far too large and the base makes up for it. `second` may be NULL. */
Node *far_pointer(Generator *generator, Form form, Node *base, Node *first, Node *second);
void add_hash(Generator *generator);
void add_zero_division(Generator *generator);
void add_search_beside_nans(Generator *generator);
void add_large_reduction(Generator *generator);
void add_scan_down_rows(Generator *generator);

/* generate_value.c */
Form random_shape(Generator *generator, Element element, int bits);
Form random_form(Generator *generator);
/* A variable in scope that holds no pointer, or NULL. */
Node *random_variable(Generator *generator);
/* The same numbers, or some that follow from them, in another form. */
Node *adapt(Generator *generator, Node *value, Form form);
Node *random_value(Generator *generator, Form form, int depth);
Node *random_scan(Generator *generator, Node *value, int axis);
/* The result has the form of `left`. */
Node *random_arithmetic(Generator *generator, Node *left, int depth);

/* generate_dot.c */
Form random_product_form(Generator *generator);
/* `form` has two or three axes of fp32, fp64 or i32. The accumulator may be NULL. */
Node *random_dot(Generator *generator, Form form, Node *accumulator, int depth);
/* A load with one element for each row or each column of `form`, or one for all. */
Node *random_scales(Generator *generator, Form form);
/* A product whose rows, columns or whole are scaled by small loads. */
Node *scaled_dot(Generator *generator, Form form);
void add_lone_dot(Generator *generator);
/* Adds to `total` as attention does, but for the exponential, which is not exact. */
void accumulate_attention(Generator *generator, Node *total);

/* generate_place.c */
Node *new_scalar(Generator *generator, const int values[NUM_LAUNCHES]);
/* A scalar parameter within the range: a multiple of `unit` in LAUNCH_EVEN. */
Node *random_scalar(Generator *generator, int least, int most, int unit);
Node *new_array(Generator *generator, Element element, int region);
Node *random_load(Generator *generator, Form form, bool is_tile);
/* Its elements are distinct, and no other program's. */
Place random_private_place(Generator *generator, Form form);
/* The same in an array that is given; if *array is NULL, it is set to a new one. */
Place random_place_in(Generator *generator, Form form, Node **array);
/* Elements and programs may meet there. */
Place random_shared_place(Generator *generator, Form form);

#endif
