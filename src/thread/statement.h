/* statement.h: thread code, which is what one CUDA thread runs, as a small tree of C statements. */
#ifndef B2CU_THREAD_STATEMENT_H
#define B2CU_THREAD_STATEMENT_H

#include "ir/host_expression.h"
#include "layout/arrangement.h"
#include "layout/footprint.h"
#include "thread/expression.h"

typedef enum TilePurpose {
    TILE_OF_BLOCK,      /* a block on its way to other threads */
    TILE_OF_WARPS,      /* each warp's partial result */
    TILE_OF_THREADS,    /* a value from each thread, in place of a shuffle */
    TILE_OF_ONE_THREAD, /* what one thread got, for the others to see */
} TilePurpose;

/* A piece of shared memory. thread/shared.c places it. */
typedef struct Buffer {
    int bytes, alignment;
    Expression *offset;   /* an integer, in the pointer's declaration */
    bool is_within_warps; /* each warp has bytes of its own, and orders its accesses itself */
    int stage_bytes;      /* of a ring, whose loop orders its stages itself; else 0 */
    bool is_elastic;      /* a ring that has as many stages as the launch leaves room for */
    bool is_declared;     /* as a __shared__ array of its own; its offset then only keeps it apart from the others */
    int least_bytes;      /* of an elastic ring */
    int first, last;      /* its live range, in statement positions */
    const Value *value;   /* that it holds; NULL for a ring and its barriers */
    const struct Tile *tile;
    TilePurpose purpose;
} Buffer;

/* A value in shared memory. */
typedef struct Tile {
    Buffer *buffer; /* NULL in a producer's ring */
    Variable *pointer;
    Arrangement shape;
} Tile;

/* What the statements after an EFFECT do to memory that other threads may touch. */
typedef struct Effect {
    Buffer *buffer; /* shared memory; or else */
    Roots roots;    /* global memory */
    bool writes;
    bool orders_all; /* it acquires or releases, so it keeps its place among all accesses to global memory */
    bool is_fetch;
    const Footprint *footprint; /* NULL if its elements are not known */
    bool is_ordered_in_place;   /* a barrier has followed it, if some parameters are one array */
    bool is_by_first_thread, has_warp_barrier;
    bool restarts_ring; /* from its first stage, whichever was last in use */
    int commutes;       /* atomics of one nonzero class need no order among them */
    bool is_repeated; /* marked once before, ahead of barriers of its own, so it calls for none but must stay pending */
} Effect;

typedef struct Body {
    struct Statement *first, *last;
} Body;

/* A group of wgmmas. Until it is waited for, its variables and tiles must be left alone. */
typedef struct Multiply {
    Variable *sums, *fragments;
    bool accumulates, reads_buffer;
} Multiply;

/* A role's arrival at the mbarrier `barriers[stage]`, which leaves that stage to the other role. */
typedef struct Release {
    HelperKind helper;
    Expression *barriers, *stage;
    Expression *paired; /* whether the other block of a pair must hear of it too; NULL if there never is one */
} Release;

typedef enum StatementKind {
    STATEMENT_GROUP,   /* a place to add to later; flatten_groups removes them. After naming, a scope */
    STATEMENT_SOURCE,  /* quotes `source` */
    STATEMENT_COMMENT, /* prints `comment` */
    STATEMENT_EFFECT,
    STATEMENT_BARRIER, /* value?: it is only made if that holds */
    STATEMENT_DECLARE, /* variable, value?; an array with a value starts as zeros. In a shared text,
                          `start` may give its length */
    STATEMENT_ASSIGN,  /* target, value; both may be whole arrays */
    STATEMENT_EVALUATE,
    STATEMENT_IF,   /* value, body, otherwise */
    STATEMENT_LOOP, /* for (variable = start; value; step) body; any of the four may be missing */
    STATEMENT_BREAK,
    STATEMENT_RETURN,   /* value?, in a launcher */
    STATEMENT_CONTINUE, /* with the next program */
} StatementKind;

typedef struct Statement {
    StatementKind kind;
    Variable *variable;
    Expression *target, *value, *start, *step;
    Body body, otherwise;
    bool is_unrolled;         /* a loop of ours over a thread's elements or lanes */
    bool asks_to_unroll;      /* one of the source's */
    Expression *unroll_count; /* NULL: wholly */
    const Region *region;     /* that a loop repeats, if it is one of the source's */
    Span source;
    const char *comment;
    Effect *effect;                     /* also what a BARRIER waits for in shared memory */
    const Multiply *multiply;           /* that it helps to start */
    const Release *release;             /* at the end of a trip */
    bool runs_programs;                 /* a loop in which a block runs one program after another */
    bool is_spliced;                    /* a GROUP in a shared text that is no scope */
    int position;                       /* in the order of the text */
    const struct Statement **originals; /* in a shared text: what it stands for in each member, or NULL */
    Body *parent;
    struct Statement *next;
} Statement;

/* Where element `i` of thread `t` lies, for a comment. */
typedef struct LayoutNote {
    Shape shape;
    Layout layout;
    Variable *example;
    Expression *coordinates[MAX_RANK];
} LayoutNote;

/* What the launcher tells TMA of an array. */
typedef struct TensorMap {
    int base; /* the parameter */
    const HostExpression *row_stride;
    int element_bytes, box_rows, box_columns;
    const Assumption *assumptions; /* without which the kernel does not use it; NULL if there are none */
    Variable *variable;
} TensorMap;

/* These two are kept for explaining the code. A layout here may cover only the bits on which the value depends. */
typedef struct HeldValue {
    const Value *value;
    Layout layout;
    Variable *variable;
} HeldValue;

typedef struct Access {
    const Op *op;     /* a load, store, atomic or fetch; or NULL */
    const Tile *tile; /* in shared memory; or NULL */
    Layout layout;
    int bytes; /* that one instruction of a thread moves, at best */
    bool writes;
} Access;

typedef struct ThreadKernel {
    Arena *arena;
    VECTOR(Variable *) parameters; /* the source's; then the grid, the maps, in_place and the range, if it has them */
    Variable *thread;
    Variable *aligned;   /* the template parameter, or NULL */
    Expression **checks; /* the variable of each of the form's checks */
    Variable *in_place;  /* whether any of `ordered` are one array */
    RootPairs ordered;
    Body body;
    VECTOR(Buffer *) buffers;
    VECTOR(LayoutNote) notes;
    const struct Layouts *layouts;
    VECTOR(HeldValue) held;
    VECTOR(Access) accesses;
    int num_threads, shared_bytes;
    int least_shared_bytes; /* with elastic rings at their smallest; on Hopper, with all the blocks of a multiprocessor
                             */
    bool declares_tiles;    /* so the launch asks for no shared memory */
    bool has_assembly;
    Variable *warpgroup; /* a consumer's number, or that of any warpgroup if there are no roles */
    Variable *grid;      /* of programs, unless it is the launch's own */
    Expression *barrier; /* of a program's threads, unless they are the whole block */
    /* With roles. */
    VECTOR(TensorMap) maps;
    Variable *range; /* of the programs that this launch runs, if a launcher may split the others */
    bool may_take_turns, takes_turns;
} ThreadKernel;

#define FOR_EACH_STATEMENT(statement, body)                                                                            \
    for (Statement *statement = (body)->first; statement; (statement) = (statement)->next)

Statement *append_statement(Arena *arena, Body *body, Statement statement);
/* Puts `statement` in front of `next`, which moves to the node that this returns. */
Statement *insert_statement(Arena *arena, Statement *next, Statement statement);
/* Splices in the contents of each GROUP. An emptied GROUP is how passes delete a statement. */
void flatten_groups(Body *body);
/* What the threads that compute run: the consumers' branch, if there are roles. */
Body *computing_body(ThreadKernel *kernel);
/* The same arrival, for this stage. */
Expression *arrival_call(Arena *arena, const Release *release, Expression *stage);
/* Whether nothing in it is printed but comments. */
bool body_is_idle(const Body *body);
/* Sets each statement's position and parent. Returns the position after the last. */
int number_statements(Body *body, int position);
/* Of the last statement within it, or its own. */
int last_position(const Statement *statement);

typedef void ExpressionVisitor(void *context, Expression *expression);
/* Visits every node of the statement's own expressions; not those of its bodies. */
void visit_expressions(Statement *statement, ExpressionVisitor *visit, void *context);
/* The variable that an assignment to `target` changes, or NULL for memory. */
Variable *assigned_variable(const Expression *target);

#endif
