/* form.h: a form is every decision about one __global__ function. src/lower only writes it out.
 *
 * Take a matmul of fp16, in tiles of 128 x 256 on 8 warps, for sm_90a. One of its forms says:
 *
 *   the kernel    a producer warpgroup beside the 8 warps, a ring of 4 stages, one block to a multiprocessor
 *   load of a     fetched into the ring by TMA; relies on a_is_aligned: stride_ak is 1, stride_am a multiple of 8
 *   load of b     the same, relying on b_is_aligned
 *   the dot       wgmma, 256 columns at a time, both operands read from their tiles
 *   store of out  in vectors of 16 bytes if out_is_aligned, and else element by element
 *
 * These are separate choices. If stride_cm is odd, only the store changes its way. A candidate is a request for a
 * form, and the answer may instead be a refusal: "16 warps leave no registers for a producer".
 * `b2cu --dump-after plan` prints the forms that were chosen and the refusals.
 */
#ifndef B2CU_PLAN_FORM_H
#define B2CU_PLAN_FORM_H

#include "ir/host_expression.h"
#include "layout/assign.h"
#include "layout/matrices.h"
#include "opt/affine.h"
#include "opt/liveness.h"
#include "plan/level.h"
#include "plan/variants.h"

typedef struct Refusal {
    Span span;
    const char *reason; /* NULL if nothing was refused */
} Refusal;

/* A test of the arguments, made once in the kernel, on which the vectors of some accesses rely. */
typedef struct Check {
    const Op *access; /* the first of them, which names it; NULL for ALIGNED itself */
    const Assumption *assumptions;
    const Facts *facts; /* where it holds */
    bool is_tuned;      /* ALIGNED implies it */
    int index;
} Check;

typedef enum BoxTestKind {
    BOX_TEST_HOLDS,         /* the mask is true at `greatest`, where it is nearest to failing */
    BOX_TEST_NONNEGATIVE,   /* the index, at `least` */
    BOX_TEST_IN_ORDER,      /* the index does not overflow between `least` and `greatest` */
    BOX_TEST_BELOW_DIVISOR, /* the remainder leaves the index alone at `greatest` */
} BoxTestKind;

typedef struct BoxTest {
    BoxTestKind kind;
    Value *value;
    uint32_t least, greatest; /* indices of elements */
} BoxTest;

typedef VECTOR(BoxTest) BoxTests;

enum { STORED_ROW_BITS = 4 }; /* of the box that one warp stores */

/* A tile whose addresses are rows of a strided array, wherever its tests pass. */
typedef struct Box {
    int base;                         /* the pointer parameter */
    const HostExpression *row_stride; /* in elements */
    int row_axis, column_axis;
    BoxTests tests;
    bool is_aligned;     /* its first element is known to be */
    bool is_nearly_sure; /* the tests can hardly fail, so the other way need not be fast */
} Box;

/* What moves a whole vector between registers and global memory. */
typedef enum VectorWay {
    VECTOR_PLAIN,
    VECTOR_UNSPLIT,     /* a store that nvcc cannot take apart */
    VECTOR_TRANSPOSING, /* with the cache hints that suit short rows */
} VectorWay;

/* A way to fetch a tile element by element, with neighbouring lanes on neighbouring elements of one axis. */
typedef struct NarrowFetch {
    const Layout *layout;
    BitList batch;  /* its first register bits: evenly spaced elements, which are in flight together */
    bool has_steps; /* from the first address of a batch; else each is worked out from its index */
    /* If `stride` is not -1, this way is for an array that lies the other way round than its check hopes. That
     * parameter is then greater than the other axis's, or than 1 if `other_stride` is -1. */
    int stride, other_stride;
    bool is_unwrapped;
    BoxTests tests; /* then: that no `%` or `where` moves an element, so that a thread needs no address for each */
    /* That the mask leaves the tile whole, so that no load of a batch needs a test of its own. Empty if none has. */
    BoxTests whole_tests;
    MatrixStore matrices; /* if it has elements, a batch goes to the tile by stmatrix */
} NarrowFetch;

typedef enum PrefetchKind { PREFETCH_NONE, PREFETCH_LINES, PREFETCH_ELEMENTS } PrefetchKind;

typedef struct AccessForm {
    const Check *check; /* NULL if it relies on nothing more than the form does */
    const Facts *facts; /* on which it relies */
    VectorWay vector_way;
    /* Of a load: its mask is a predicate and not a branch, for single elements and for whole vectors. */
    bool predicates_elements, predicates_vectors;
    bool walks_short_rows; /* a trip takes only a part of each cache line, and the next trips take the rest */
    /* Of a load: what it asks the L2 cache for, how many trips ahead, and how many elements a trip moves it. */
    PrefetchKind prefetch;
    int prefetch_trips;
    int64_t trip_step;
    bool fills_tile; /* of a load that only dots read: it goes straight to their tile */
    /* Of a store: its value changes lanes a part at a time. If the check fails, lanes then take single elements. */
    bool is_in_parts, has_narrow_parts;
    /* Of a store that has a box: the tile of its parts, and the bits that tell those apart. */
    Arrangement box_tile;
    BitList box_parts;
    /* Of a fetch, but for the box. */
    int stage_offset;
    BitList vector;
    const Box *box;                 /* NULL unless TMA can copy it */
    Value *in_common;               /* whether the other block of a pair wants the same tile; or NULL */
    VECTOR(NarrowFetch) narrow;     /* if no vector fits: the first that applies, or else its usual layout */
    bool copies_elements;           /* those ways use cp.async too */
    bool is_often_unaligned;        /* its vectors' addresses are tested, so the way round them must be fast */
    bool may_roll, may_roll_vector; /* its loop over vectors, or within one, needs no array and so no unrolling */
    int unrolled_bits;              /* of the loop over vectors */
} AccessForm;

typedef enum OperandSource {
    FROM_REGISTERS,
    FROM_ELEMENTS,   /* of its tile, by each thread */
    FROM_MATRICES,   /* of its tile, by ldmatrix */
    FROM_DESCRIPTOR, /* the matrix unit reads the tile itself */
} OperandSource;

/* The left or right operand of a dot. Its index bits are K's, its own (M's or N's), and the batch's. */
typedef struct DotSide {
    Value *value;
    int8_t from_result[MAX_INDEX_BITS]; /* for each index bit of the result: the same bit here, or -1 */
    int first_k, num_k_bits, first_own;
    Layout layout;  /* of one slice of K */
    BitList k_bits; /* those of the loop over slices */
    OperandSource source;
    const Arrangement *tile; /* of the value under its views; NULL from registers */
    const Layout *writers;   /* in which threads fill that tile, unless it is fetched */
    bool transposes;         /* the tile's rows run along M or N */
    /* A fragment is made of words, each of 2^word_bits elements that are consecutive in K. */
    int word_bits;
    BitList words;        /* the index bits that select a word */
    int matrix_bits;      /* how many of those one ldmatrix covers */
    int next_panel_bytes; /* for a descriptor */
} DotSide;

typedef struct DotForm {
    const MatrixUnit *unit;
    DotSide sides[2];
    int n_bits;          /* the columns of one instruction */
    int unrolled_bits;   /* of the loop over slices */
    bool is_by_elements; /* one sum after another, with every factor read from its tile */
    bool zigzags;        /* without tensor cores: every other row of a thread's sums is taken backwards */
    /* The unit's sums of fp8 are narrow. If the source asks for more, this many slices go into a partial sum. */
    bool has_partial_sums;
    int partial_bits;
    Refusal refusal; /* of the target's own unit, if this is a lesser one */
} DotForm;

typedef struct ReductionForm {
    const Value *running_total; /* if threads finish it only after its loop: the loop's result */
    /* If its operand is `unscaled * factor`, and only the extreme is multiplied. That multiply has these too. */
    Value *unscaled, *factor;
    bool tests_factor; /* it may not be positive and finite, and is then applied at once */
} ReductionForm;

typedef struct LoopForm {
    bool asks_to_unroll;
    int unroll_count; /* 0: wholly */
    /* The rest is for a PIPELINE. */
    int stage_bytes;
    bool is_elastic;        /* it has as many stages as the launch leaves room for */
    bool has_async_readers; /* a matrix unit reads its tiles, so threads' copies need a fence */
    bool fences_copies;     /* the consumers make that fence, and not the producer */
    bool fences_reads;      /* threads read a tile that TMA will overwrite */
    bool reads_copies;      /* threads read a tile that only cp.async writes */
    const Op *product;      /* its dot, if it does nothing else, and holds back a slice over each barrier */
    bool has_two_sets;      /* of that dot's fragments */
    bool guards_count;      /* its fetching counter could overflow past the end */
} LoopForm;

/* One warpgroup fetches tiles while the others compute. Each runs the part of the kernel that its own effects depend
 * on, and they meet only at one ring of stages. */
typedef struct Roles {
    Liveness producer, consumer;
    const Layouts *producer_layouts;
    int stage_bytes;      /* of the largest loop's tiles */
    int stages, blocks;   /* in the ring; on a multiprocessor */
    int unaligned_blocks; /* where ALIGNED is false, and the producer needs more registers */
    /* For each thread, where ALIGNED is false and where it is true. Zeros if none need change hands. */
    int producer_registers[2], consumer_registers[2];
    bool is_persistent;      /* a CUDA block runs many programs in turn */
    bool is_mirrored;        /* and takes them from both ends of the grid, since their lengths rise along it */
    bool is_gated;           /* the producer starts no loop before the consumers have come to it */
    bool waits_late;         /* the producer works out its addresses before it waits for the stream's last kernel */
    bool arrives_by_threads; /* each consumer frees a stage itself, and not one lane for its warp */
    const Op *paired_loop;   /* for whose sake two blocks may fetch the tiles that they have in common once; or NULL */
    const Op *split_loop;    /* that the blocks of a cluster may share; or NULL */
    int split_cost;          /* of adding up their sums, in trips */
} Roles;

typedef struct Form {
    const Target *target;
    const Survey *survey; /* of the kernel as it was scheduled */
    Roots written;        /* the pointer parameters that are not const */
    Techniques techniques;
    int threads;
    bool may_declare_tiles; /* as __shared__ arrays of their own, if they are small enough for that */
    uint32_t reversed_axes; /* of the grid: their programs start from the far end */
    int least_blocks[2];    /* on a multiprocessor, for which ptxas is to save registers, by ALIGNED; or 0 */
    bool is_crowded;        /* its speed depends on how evenly its blocks are spread over the multiprocessors */
    bool bounds_thread;     /* nvcc is told the range of a thread's number, which it does not know */
    bool keeps_tables;      /* what a loop gathers from stays in shared memory for all its trips */
    bool starts_early;      /* while the stream's previous kernel is ending */

    VariantKind kind;
    const Assumption *required; /* the launcher sees to these */
    RootPairs apart;            /* and that these differ, since loads of one run ahead of stores to the other */
    const Assumption *tuned;    /* what the template parameter ALIGNED stands for; NULL if there is none */
    const Assumption *hoped;    /* what the layouts are made for */
    VECTOR(Check *) checks;
    const Facts *facts; /* these two hold for all arguments that the function gets */
    AffineTable *addresses;

    const Layouts *layouts;
    const Roles *roles;        /* NULL if all threads do all */
    bool has_async_multiplies; /* some dot's unit reads shared memory */
    const Arrangement **tiles; /* by value id: of a fetched block, or of a dot's operand */
    AccessForm **accesses;     /* by op id, as are the rest */
    DotForm **dots;
    LoopForm **loops;
    ReductionForm *reductions;
} Form;

static inline Packing form_packing(const Form *form)
{
    return form->survey->kernel->packing;
}

static inline const Layouts *fetching_layouts(const Form *form)
{
    return form->roles ? form->roles->producer_layouts : form->layouts;
}

static inline bool stores_matrices(const Form *form)
{
    return form->target->stores_matrices && form->techniques.is_tuned;
}

static inline const AccessForm *access_form(const Form *form, const Op *op)
{
    return form->accesses[op->id];
}

#endif
