/* oracle.h: runs a tree on whole blocks, and rejects it unless every correct translation must give the same bits.
 *
 * It rejects races, quotients by zero that are used, long shifts, overflow that an address may assume away, and floats
 * that depend on the order of a sum or on fusing a product. So the generator may guess, and the shrinker may cut
 * anything.
 */
#ifndef B2CU_TESTS_ORACLE_H
#define B2CU_TESTS_ORACLE_H

#include <setjmp.h>

#include "tree.h"

/* A pointer is an integer: POINTER_SPACING times the parameter's number, plus an index. */
typedef union Number {
    int64_t integer;
    double real;
} Number;

#define POINTER_SPACING (INT64_C(1) << 40)

typedef struct Block {
    Form form;
    Number *items;
    bool is_data;    /* something that it depends on was loaded */
    bool is_varying; /* it depends on more than aranges and constants */
    bool overflowed; /* in a way that an address, a mask or a bound may assume not to happen */
} Block;

typedef struct Cell {
    Number value;
    uint8_t program; /* the last that touched it */
    bool is_shared;  /* with another */
    uint8_t uses;    /* the set of the ways in which they did */
    int last_write;  /* the number of that access, or 0 */
    /* Only a barrier orders accesses through pointers that differ. These describe the accesses since the last one. */
    int barriers;
    uint8_t views; /* bit 0: through the owner's pointer; bit 1: through a shifted one */
    bool is_written;
} Cell;

typedef struct Memory {
    Cell *cells;
    int first, capacity; /* the indices that have cells */
    int low, high;       /* from the least index touched to one past the greatest; 0 is included */
} Memory;

/* One launch. Its programs take turns, one statement of the kernel's top level at a time. */
typedef struct Oracle {
    const Tree *tree;
    int launch, program, num_programs;
    int done; /* statements of the top level */
    Memory memories[MAX_ARRAYS];
    Block variables[MAX_PROGRAMS][MAX_VARIABLES];
    bool has_returned[MAX_PROGRAMS];
    int barriers[MAX_PROGRAMS]; /* how many each has passed */
    int accesses;
    int64_t work;
    Arena scratch; /* for the blocks of one statement */
    jmp_buf escape;
    const char *objection;
} Oracle;

Oracle *oracle_create(const Tree *tree, int launch);
void oracle_destroy(Oracle *oracle);
/* Runs the statements that were added since the last call. After `false`, only `objection` has a meaning. */
bool oracle_advance(Oracle *oracle);
Number initial_value(Element element, bool is_wide, int array, int index);
Number final_value(const Oracle *oracle, int array, int index);

/* Between the oracle's own files. */
_Noreturn void reject(Oracle *oracle, const char *objection);
/* Applies a binary Operation. Sets *overflowed if a signed result of 32 or 64 bits wraps. */
Number apply_binary_operation(Oracle *oracle, Operation operation, Element element, Number left, Number right,
                              bool *overflowed);
Number apply_unary_operation(Oracle *oracle, const Node *node, Number operand, bool *overflowed);
bool is_less(Element element, Number left, Number right);
/* The largest power of two, up to 1, of which all the block's floats are multiples. */
double block_grain(const Block *block);
/* Rejects a sum of floats unless it is exact in every order. `magnitude` is the sum of the terms' magnitudes. */
void require_exact_sum(Oracle *oracle, Element element, double magnitude, double grain);
Block evaluate(Oracle *oracle, const Node *node);
/* Both fill `result`, whose items are allocated. */
void evaluate_fold(Oracle *oracle, const Node *node, const Block *operands, Block *result);
void evaluate_access(Oracle *oracle, const Node *node, const Block *operands, Block *result, bool is_result_used);
/* Evaluates an access whose result nothing reads. */
void evaluate_effect(Oracle *oracle, const Node *node);

#endif
