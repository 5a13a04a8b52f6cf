/* generator.h: makes the program of a seed, from the top down. What the oracle rejects is made again. */
#ifndef B2CU_TESTS_GENERATOR_H
#define B2CU_TESTS_GENERATOR_H

#include "dice.h"
#include "tree.h"

/* Without `needs_dots`, about a third of the programs have a loop of dots. */
Tree *generate_tree(Arena *arena, uint64_t seed, bool needs_dots);

/* The rest is between the generator's own files. */

/* What each launch's arguments are like. */
enum { LAUNCH_EVEN, LAUNCH_RAGGED, LAUNCH_TRANSPOSED, LAUNCH_ANYTHING };

typedef struct Loop {
    Node *counter;
    int step;
    NodeList *before;  /* where a pointer that the loop moves is defined */
    NodeList advances; /* the moves, for the end of the body */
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
    bool needs_dots;
    /* The program's style. */
    int wildness; /* the chance of each twist in an index */
    int max_bits;
    Element elements[3];
} Generator;

/* Where an access goes. The pointer has the access's shape. */
typedef struct Place {
    Node *pointer, *mask;
} Place;

/* generate_statement.c */
/* Puts the value in a new variable, and returns that. */
Node *define(Generator *generator, NodeList *body, Node *value);
Node *perhaps_named(Generator *generator, Node *value, int percent);
Node *make_update(Generator *generator, const Node *variable, Node *value);

/* generate_value.c */
Form random_shape(Generator *generator, Element element, int bits);
Form random_form(Generator *generator);
/* A variable in scope that holds no pointer, or NULL. */
Node *random_variable(Generator *generator);
/* The same numbers, or some that follow from them, in another form. */
Node *adapt(Generator *generator, Node *value, Form form);
Node *random_value(Generator *generator, Form form, int depth);
/* The result has the form of `left`. */
Node *random_arithmetic(Generator *generator, Node *left, int depth);

/* generate_dot.c */
Form random_product_form(Generator *generator);
/* `form` has two or three axes of fp32, fp64 or i32. The accumulator may be NULL. */
Node *random_dot(Generator *generator, Form form, Node *accumulator, int depth);

/* generate_place.c */
Node *new_scalar(Generator *generator, const int values[NUM_LAUNCHES]);
/* A scalar parameter within the range: a multiple of `unit` in LAUNCH_EVEN. */
Node *random_scalar(Generator *generator, int least, int most, int unit);
Node *new_array(Generator *generator, Element element, int region);
Node *random_load(Generator *generator, Form form, bool is_tile);
/* Its elements are distinct, and no other program's. */
Place random_private_place(Generator *generator, Form form);
/* Elements and programs may meet there. */
Place random_shared_place(Generator *generator, Form form);

#endif
