/* ir.h: the block IR, which is SSA with loops and branches as regions. ops.def describes each op. */
#ifndef B2CU_IR_IR_H
#define B2CU_IR_IR_H

#include "base/source.h"
#include "base/text.h"
#include "ir/type.h"

typedef enum OpKind {
#define OP(name, spelling, flags) OP_##name,
#include "ir/ops.def"
#undef OP
    NUM_OP_KINDS
} OpKind;

enum OpFlag {
    PURE = 1 << 0,
    ELEMENTWISE = 1 << 1,
    COMPARISON = 1 << 2,
    READS_MEMORY = 1 << 3,
    WRITES_MEMORY = 1 << 4,
    HAS_EFFECT = 1 << 5,
    TERMINATOR = 1 << 6,
};

typedef struct OpInfo {
    const char *spelling;
    unsigned flags;
} OpInfo;

extern const OpInfo op_info[NUM_OP_KINDS];

/* Operand positions. */
enum { ACCESS_POINTER, ACCESS_MASK, ACCESS_VALUE, ACCESS_EXPECTED };
enum { LOOP_START, LOOP_STOP, LOOP_STEP, LOOP_INITIAL };

typedef struct Op Op;
typedef struct Region Region;

typedef struct Value {
    Type type;
    int id;           /* dense within the kernel, for side tables */
    int index;        /* among the op's results or the region's arguments */
    Op *op;           /* NULL for an argument */
    Region *region;   /* set for an argument only */
    const char *name; /* from the source, or NULL */
    int run_bits;     /* the author promises that aligned groups of 2^run_bits elements count up by one */
} Value;

typedef VECTOR(Value *) ValueList;
typedef VECTOR(Op *) OpList;

struct Region {
    ValueList arguments;
    Op *first, *last;
    Op *parent; /* NULL for the kernel's body, which alone has no terminator */
};

/* For each index bit of the source: the result's index bit that it equals, or a fixed value. */
enum { VIEW_ZERO = -1, VIEW_ONE = -2 };
typedef struct View {
    int8_t from[MAX_INDEX_BITS];
} View;

typedef enum CacheHint {
    CACHE_DEFAULT,
    CACHE_CA,
    CACHE_CG,
    CACHE_CS,
    CACHE_CV,
    CACHE_WB,
    CACHE_WT,
    CACHE_EVICT_FIRST,
    CACHE_EVICT_LAST,
    CACHE_VOLATILE,
} CacheHint;

typedef enum AtomicKind {
    ATOMIC_ADD,
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_EXCHANGE,
    ATOMIC_COMPARE_AND_SWAP,
} AtomicKind;

typedef enum AtomicScope { SCOPE_GPU, SCOPE_BLOCK, SCOPE_SYSTEM } AtomicScope;

enum { ANY_DEPTH = 1 << 30 };
typedef struct DotPrecision {
    bool allow_tf32;     /* for fp32 operands */
    bool allow_tf32x3;   /* the same, with each operand split into a tf32 and its rest */
    int imprecise_depth; /* for fp8 operands: the most products that may be summed in fewer bits than fp32 has */
    bool is_transposed;  /* it is the source's dot turned round; see plan/swap.h */
} DotPrecision;

typedef union Attributes {
    int64_t integer;      /* CONSTANT: sign- or zero-extended as its type asks */
    double real;          /* CONSTANT: already rounded to its type */
    int axis;             /* PROGRAM_ID, NUM_PROGRAMS, GATHER */
    int site;             /* WATCH */
    bool is_end;          /* SHARE */
    const char *function; /* CALL */
    const char *message;  /* ASSERT */
    const char **texts;   /* PRINT: what stands before each operand, and after the last; a line end is added */
    View view;
    CacheHint cache; /* LOAD, STORE */
    DotPrecision dot;
    Op *fetch; /* FETCHED */
    struct {
        int axis; /* REDUCE drops it */
        bool reverse;
    } fold; /* REDUCE, SCAN */
    struct {
        AtomicKind kind;
        AtomicScope scope;
        bool acquires, releases;
    } atomic;
    struct {
        int num_stages; /* 0: the kernel's */
        bool is_split;  /* it runs only its block's share of the trips, so its sums are partial */
    } loop;
    struct {
        const char *text, *constraints; /* as Triton takes them */
        int pack;
        bool is_pure;
    } assembly;
} Attributes;

struct Op {
    OpKind kind;
    int id; /* dense within the kernel, for side tables */
    ValueList operands, results;
    Region *regions[2];
    Attributes as;
    Span span;      /* the expression, for diagnostics */
    Span statement; /* the source statement that the generated code quotes; of a compound one, its header */
    Region *parent;
    Op *previous, *next;
};

/* Triton's launch options, other than warps and stages. Zero is the default of each. */
typedef struct LaunchOptions {
    bool forbids_fusion; /* enable_fp_fusion=False: a product is rounded before it is added */
    bool is_cooperative; /* launch_cooperative_grid=True: all programs run at once */
    int most_registers;  /* maxnreg */
} LaunchOptions;

typedef enum PackKind {
    PACK_NONE,
    PACK_ALONG_AXES, /* neighbours along the grid's axes run as one */
    PACK_IN_ORDER,   /* likewise, with the grid taken as one row */
    PACK_BY_WARPS,   /* the same programs, but each runs by itself on one warp */
} PackKind;

/* Which programs share a CUDA block; see plan/pack.h. */
typedef struct Packing {
    PackKind kind;
    uint8_t bits[3]; /* the logarithm of their number along each axis */
} Packing;

static inline int packed_bits(Packing packing)
{
    return packing.bits[0] + packing.bits[1] + packing.bits[2];
}

typedef struct Kernel {
    Arena *arena;
    Region *body; /* its arguments are the run-time parameters */
    int num_values, num_ops;
    int num_warps, num_stages;
    LaunchOptions options;
    Packing packing;
    Span span;
} Kernel;

/* The current op may be removed or moved. */
#define FOR_EACH_OP(op, region)                                                                                        \
    for (Op *op = (region)->first, *op##_next = NULL; (op) && (op##_next = (op)->next, true); (op) = op##_next)

Kernel *kernel_create(Arena *arena, Span span);
Kernel *kernel_clone(const Kernel *kernel);
/* Every op, each before those in its regions. */
OpList region_ops(Arena *arena, const Region *region);

Region *region_create(Kernel *kernel, Op *parent, int index);
Value *region_add_argument(Kernel *kernel, Region *region, Type type, const char *name);
/* `before` may be NULL, for the end. */
void region_insert(Region *region, Op *before, Op *op);
bool region_contains(const Region *region, const Op *op);
bool region_defines(const Region *region, const Value *value);

Op *op_create(Kernel *kernel, OpKind kind);
void op_add_operand(Kernel *kernel, Op *op, Value *operand);
Value *op_add_result(Kernel *kernel, Op *op, Type type);
void op_remove(Op *op);
/* `mapping`, indexed by value id, gives replacements for operands (NULL keeps one) and gains the copies. */
Op *op_clone(Kernel *kernel, const Op *op, Value **mapping);

static inline bool op_has(const Op *op, unsigned flags)
{
    return op_info[op->kind].flags & flags;
}

/* A constant, an arange or a fact about the grid. */
static inline bool op_is_leaf(const Op *op)
{
    return op_has(op, PURE) && !op->operands.count;
}

/* Any thread can compute any element of its result from its operands' elements. */
static inline bool op_is_formula(const Op *op)
{
    return op_has(op, ELEMENTWISE) || op->kind == OP_VIEW || op_is_leaf(op);
}

static inline bool is_counted_loop(const Op *op)
{
    return op->kind == OP_FOR || op->kind == OP_PIPELINE;
}

static inline bool is_loop(const Op *op)
{
    return is_counted_loop(op) || op->kind == OP_WHILE;
}

/* NULL if absent. */
static inline Value *operand(const Op *op, int index)
{
    return index < op->operands.count ? op->operands.items[index] : NULL;
}

static inline Value *result(const Op *op)
{
    return op->results.items[0];
}

static inline bool is_block(const Value *value)
{
    return value->type.shape.rank > 0;
}

static inline bool is_parameter(const Value *value)
{
    return value->region && !value->region->parent;
}

static inline bool is_made_by(const Value *value, OpKind kind)
{
    return value->op && value->op->kind == kind;
}

/* Whether it is `low < high` or `low <= high` of integers, written either way round. */
bool is_integer_ordering(const Value *value, Value **low, Value **high);
/* A cast from i32 to i64. */
bool is_widening(const Op *op);
/* Whether the op matters even if its results are unused. Its regions are not looked into. */
bool op_has_effect(const Op *op);
/* The scalar that fills a block, the value itself if it is a scalar, or NULL. */
Value *uniform_source(Value *value);
/* Whether every element is one constant of that kind, and which. */
bool is_integer_constant(Value *value, int64_t *number);
bool is_real_constant(Value *value, double *number);
/* Whether every element is zero; for floats, +0. */
bool is_zero_constant(Value *value);
/* The op, if the region of a reduction or a scan is one commutative op of its two arguments; else NULL. */
const Op *simple_combiner(const Op *fold);
/* Whether a counted loop's bounds and step are small constants, and how many trips they make. */
bool has_constant_trips(const Op *loop, int64_t *trips);

#endif
