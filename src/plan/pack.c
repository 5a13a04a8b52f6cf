#include "plan/pack.h"

#include "ir/view.h"
#include "plan/variance.h"
#include "plan/warps.h"
#include "plan/widen.h"

/* An H200 starts a block in the time that 2.6 KB take to move. These are logarithms, of a packed block: the bytes that
 * it moves, the elements of its largest value and a thread's share of those, and its least and most programs. */
enum { PACK_BYTE_BITS = 14, PACK_INDEX_BITS = 12, OWN_INDEX_BITS = 4, MIN_PACK_BITS = 2, MAX_PACK_BITS = 7 };
/* Of programs that get a warp each: the elements of their largest value, and how many share a block. */
enum { WARP_INDEX_BITS = 8, WARP_PACK_BITS = 2 };

typedef struct ProgramSize {
    double bytes; /* that it moves, and no other program does; a loop of unknown length counts once */
    int index_bits, rank;
    uint32_t axes; /* of the grid, that it reads */
} ProgramSize;

static double repeats(const Op *op)
{
    const Op *around = op->parent->parent;
    int64_t trips = 1;
    if (!around)
        return 1;
    return repeats(around) * (around->kind == OP_FOR && has_constant_trips(around, &trips) ? (double)trips : 1);
}

static ProgramSize measure_program(const Survey *survey, const ProgramVariance *variance)
{
    ProgramSize size = {0};
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *op = survey->ops.items[i];
        size.axes |= op->kind == OP_PROGRAM_ID ? 1U << op->as.axis : 0;
        const Value *pointer = op_has(op, READS_MEMORY | WRITES_MEMORY) ? operand(op, ACCESS_POINTER) : NULL;
        if (pointer && variance->values[pointer->id])
            size.bytes += repeats(op) * (scalar_info[pointer->type.scalar].bytes << value_bits(pointer));
        for (int j = 0; j < op->results.count; j++) {
            size.index_bits = maximum(size.index_bits, value_bits(op->results.items[j]));
            size.rank = maximum(size.rank, op->results.items[j]->type.shape.rank);
        }
    }
    return size;
}

static Refusal refuse_packing(const Survey *survey)
{
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *op = survey->ops.items[i];
        if (op->kind == OP_PRINT || op->kind == OP_ASSERT || op->kind == OP_WATCH)
            return (Refusal){op->span, "this reports on one program at a time"};
        if (op->kind == OP_ASSEMBLY)
            return (Refusal){op->span, "this assembly may depend on the launch's own threads and blocks"};
    }
    if (may_wait_for_programs(survey))
        return (Refusal){survey->kernel->span, "programs may wait for each other"};
    return (Refusal){survey->kernel->span,
                     survey->kernel->options.most_registers ? "maxnreg is meant for one program" : NULL};
}

/* Grows with the runs of consecutive addresses, until each fills a cache line. */
static int contiguity(const Kernel *kernel, const Assumption *assumptions)
{
    const Survey survey = survey_kernel(kernel);
    const Facts *facts = facts_under(&survey, assumptions);
    int total = 0;
    for (int i = 0; i < survey.ops.count; i++) {
        if (!op_has(survey.ops.items[i], READS_MEMORY | WRITES_MEMORY))
            continue;
        const Value *pointer = operand(survey.ops.items[i], ACCESS_POINTER);
        int8_t run[MAX_INDEX_BITS];
        const int bits = contiguous_bits(&facts[pointer->id], pointer, run);
        total += minimum(bits + trailing_zeros((uint64_t)scalar_info[pointer->type.scalar].bytes), LINE_BYTE_BITS);
    }
    return total;
}

/* Neighbours along an axis are packed if their short rows join up, as a transpose's do. Otherwise the grid counts as
 * one row, since any one of its axes may be short. */
static Packing choose_axes(const Planner *planner, const Kernel *kernel, uint32_t axes, int bits)
{
    Packing packing = {PACK_ALONG_AXES, {0}};
    const Packing flat = {PACK_IN_ORDER, {(uint8_t)bits}};
    int last_axis = trailing_zeros(axes);
    if (count_ones(axes) > 1) {
        const Survey survey = survey_kernel(widen_kernel(kernel, flat));
        const Assumption *assumptions = usual_assumptions(&survey, planner->promised, planner->is_open);
        int best = contiguity(survey.kernel, assumptions);
        for (int axis = 0; axis < 3; axis++) {
            while (has_bit(axes, axis) && packed_bits(packing) < bits) {
                Packing wider = packing;
                wider.bits[axis]++;
                const int score = contiguity(widen_kernel(kernel, wider), assumptions);
                if (score <= best)
                    break;
                best = score;
                packing = wider;
                last_axis = axis;
            }
        }
        if (!packed_bits(packing))
            return flat;
    }
    packing.bits[last_axis] += (uint8_t)(bits - packed_bits(packing));
    return packing;
}

Kernel *pack_kernel(const Planner *planner, const Survey *source, Refusal *refusal)
{
    const ProgramVariance variance = find_variance(source->kernel);
    const ProgramSize size = measure_program(source, &variance);
    int bits = minimum(PACK_INDEX_BITS - size.index_bits, MAX_PACK_BITS);
    while (bits >= MIN_PACK_BITS && size.bytes * (1 << bits) > 1 << PACK_BYTE_BITS)
        bits--;
    if (!size.axes || bits < MIN_PACK_BITS || size.rank == MAX_RANK || has_op(source, OP_DOT))
        return NULL;
    *refusal = refuse_packing(source);
    if (!refusal->reason && variance.obstacle && size.index_bits > WARP_INDEX_BITS)
        *refusal =
            (Refusal){variance.obstacle->span, "programs cannot run this in step, and are too large for a warp each"};
    if (refusal->reason)
        return NULL;
    if (variance.obstacle) {
        Kernel *kernel = kernel_clone(source->kernel);
        kernel->packing = (Packing){PACK_BY_WARPS, {WARP_PACK_BITS}};
        kernel->num_warps = 1;
        return kernel;
    }
    Kernel *kernel = widen_kernel(source->kernel, choose_axes(planner, source->kernel, size.axes, bits));
    const int thread_bits = maximum(size.index_bits + bits - OWN_INDEX_BITS, WARPGROUP_BITS);
    kernel->num_warps = 1 << (thread_bits - LANE_BITS);
    return kernel;
}
