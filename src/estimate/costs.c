#include "estimate/costs.h"

#include <math.h>

#include "base/bits.h"
#include "estimate/trips.h"
#include "ir/view.h"

/* One multiprocessor's rates, for a cycle. The cache's is what an H100's matmuls reach when their tiles are small. */
enum { CACHE_BYTES = 48, SHARED_BYTES = 128, SIMPLE_OPERATIONS = 128, SPECIAL_OPERATIONS = 16, SHUFFLED_WORDS = 32 };
enum { FACTOR_BYTES = 8 * SHARED_BYTES }; /* that threads get, since several lanes share each read */
/* In cycles: a round trip to a busy memory; a reduction's steps; a trip's counting and barrier; starting a program. */
enum { MEMORY_WAIT = 1000, REDUCTION_WAIT = 150, TRIP_CYCLES = 32, START_CYCLES = 140 };
/* What each row of an access costs beyond its own bytes. It makes whole cache lines the best. */
enum { ROW_BYTES = 16 };
/* The share of Hopper's peak that mma.sync reaches, in per cent. */
enum { OLDER_UNIT_SHARE = 60 };
/* A loop that costs less than the costliest one by this factor is not worth a term in the launcher. */
enum { NEGLIGIBLE_RATIO = 32, WEIGHT_STEPS = 16, MAX_CYCLES = 1 << 28 };

/* The cycles that each part of a multiprocessor needs for one run of a region, without the loops in it. */
typedef struct Work {
    double cache, shared, tensor, arithmetic;
    double fetched; /* the part of `cache` that comes ahead of its use */
    double waits;   /* that nothing in the program hides */
    bool has_loads;
} Work;

typedef struct LoopWork {
    const HostExpression *trips; /* in a whole program */
    double busy, alone, fetched; /* the cycles of one */
} LoopWork;

typedef struct Costing {
    Arena *arena;
    const GpuModel *gpu;
    const HostExpression *const *grid;
    const Form *form;
    const Facts *facts;
    AffineTable *addresses;
    int threads; /* that compute */
    VECTOR(LoopWork) loops;
} Costing;

static double count_elements(const Costing *costing, const Value *value)
{
    return 1 << count_ones(surveyed(costing->form->survey, value)->varying);
}

/* The logarithm of how many of its elements are consecutive in memory, away from the array's edges. */
static int count_run_bits(const Costing *costing, const Value *pointer)
{
    const Affine *address = affine_of(costing->addresses, pointer);
    uint64_t steps = 0;
    for (int bit = 0; bit < value_bits(pointer); bit++) {
        Term step;
        if (affine_step(address, bit, &step) && !step.num_factors && is_power_of_two(step.coefficient))
            steps |= (uint64_t)step.coefficient;
    }
    int8_t bits[MAX_INDEX_BITS];
    /* The formula sees through `%`, and the facts through rows that are gathered. */
    return maximum(trailing_zeros(~steps), contiguous_bits(&costing->facts[pointer->id], pointer, bits));
}

static double access_cycles(const Costing *costing, const Op *op)
{
    const Value *pointer = operand(op, ACCESS_POINTER);
    const int element_bytes = type_bytes(scalar_type(pointer->type.scalar));
    const int run_bits = minimum(count_run_bits(costing, pointer), LINE_BYTE_BITS);
    const int row_bytes = minimum(element_bytes << run_bits, 1 << LINE_BYTE_BITS);
    const double rows = fmax(count_elements(costing, pointer) * element_bytes / row_bytes, 1);
    return rows * (maximum(row_bytes, 1 << SECTOR_BYTE_BITS) + ROW_BYTES) / CACHE_BYTES;
}

static Pipe dot_pipe(const DotForm *dot, Type type)
{
    if (dot->unit->kind == MATRIX_FMA)
        return type_is(type, SCALAR_FP64) ? PIPE_FP64 : PIPE_FP32;
    return tensor_pipe(type_bytes(type), type_is_float(type));
}

static void add_dot(const Costing *costing, const Op *op, Work *work)
{
    const GpuModel *gpu = costing->gpu;
    const DotForm *dot = costing->form->dots[op->id];
    const Type left = operand(op, 0)->type;
    const double sums = 1 << value_bits(result(op)), depth = 1 << left.shape.bits[left.shape.rank - 1];
    double flops = gpu->teraflops[pipe_on(gpu, dot_pipe(dot, left))] * 1e6 / gpu->multiprocessors / gpu->megahertz;
    if (dot->unit->kind == MATRIX_MMA && gpu_matrix_unit(gpu)->kind != MATRIX_MMA)
        flops = flops * OLDER_UNIT_SHARE / 100;
    *(dot->unit->kind == MATRIX_FMA ? &work->arithmetic : &work->tensor) += 2 * sums * depth / flops;
    /* Each instruction of wgmma reads both of its tiles. Otherwise each warp reads those of a square of the sums. */
    double rows = 2 * sqrt(sums * costing->threads / WARP_THREADS);
    if (dot->unit->reads_shared_memory)
        rows =
            sums / (1 << dot->unit->m_bits) + (dot->sides[0].source == FROM_REGISTERS ? 0 : sums / (1 << dot->n_bits));
    work->shared += rows * depth * type_bytes(left) / SHARED_BYTES;
    /* Without tensor cores, each thread's reads take turns with its multiplies. */
    if (dot->unit->kind == MATRIX_FMA)
        work->arithmetic += 2 * sqrt(sums * costing->threads) * depth * type_bytes(left) / FACTOR_BYTES;
}

static void add_op(const Costing *costing, const Op *op, Work *work)
{
    if (op->kind == OP_DOT) {
        add_dot(costing, op, work);
    } else if (op_has(op, READS_MEMORY | WRITES_MEMORY)) {
        const double cycles = access_cycles(costing, op);
        work->cache += cycles;
        work->fetched += op->kind == OP_FETCH ? cycles : 0;
        work->shared += op->kind == OP_FETCH ? cycles * CACHE_BYTES / SHARED_BYTES : 0;
        work->has_loads |= op->kind == OP_LOAD;
    } else if (op->kind == OP_REDUCE || op->kind == OP_SCAN) {
        work->arithmetic += count_elements(costing, operand(op, 0)) / SIMPLE_OPERATIONS;
        if (!costing->form->reductions[op->id].running_total) {
            work->arithmetic += (double)LANE_BITS * costing->threads / SHUFFLED_WORDS;
            work->waits += REDUCTION_WAIT;
        }
    } else if (op_has(op, ELEMENTWISE)) {
        /* A thread works out its first index, and the others are constants added to that. */
        const bool is_data = surveyed(costing->form->survey, result(op))->is_data;
        const bool is_special = op->kind == OP_CALL || op->kind == OP_DIVIDE || op->kind == OP_REMAINDER;
        const double count = fmax(is_data ? count_elements(costing, result(op)) : 0, costing->threads);
        work->arithmetic += count / (is_special && is_data ? SPECIAL_OPERATIONS : SIMPLE_OPERATIONS);
    }
}

static double busy_cycles(const Work *work)
{
    return fmax(fmax(work->cache, work->shared), fmax(work->tensor, work->arithmetic));
}

/* `stages` are those of the region's ring, if it fetches. */
static double alone_cycles(const Costing *costing, const Work *work, int stages)
{
    /* A warpgroup does one thing at a time, so it takes two to keep both kinds of core at work. */
    const double overlap = fmin((double)costing->threads / WARPGROUP_THREADS, 2);
    const double cores = fmax(work->tensor, work->shared);
    const double computing = fmax((cores + work->arithmetic) / overlap, fmax(cores, work->arithmetic));
    const double waiting = work->waits + work->cache - work->fetched + (work->has_loads ? MEMORY_WAIT : 0);
    const double refilling = work->fetched > 0 ? (MEMORY_WAIT + work->fetched) / maximum(stages - 1, 1) : 0;
    return fmax(computing + waiting, fmax(work->cache, refilling));
}

static int ring_stages(const Form *form, const Op *loop)
{
    const Roles *roles = form->roles;
    if (!roles)
        return loop->as.loop.num_stages;
    return minimum(roles->stages, shared_bytes_for_blocks(form->target, roles->blocks) / roles->stage_bytes);
}

static void add_region(Costing *costing, const Region *region, const HostExpression *runs, Work *work);

static void add_loop(Costing *costing, const Op *loop, const HostExpression *runs)
{
    const HostExpression *factors[] = {runs, average_trips(costing->arena, costing->grid, loop)};
    const HostExpression *trips = host_product(costing->arena, factors, COUNT_OF(factors));
    Work work = {0};
    for (int i = 0; i < COUNT_OF(loop->regions) && loop->regions[i]; i++)
        add_region(costing, loop->regions[i], trips, &work);
    const int stages = loop->kind == OP_PIPELINE ? ring_stages(costing->form, loop) : 1;
    const LoopWork made = {trips, busy_cycles(&work) + TRIP_CYCLES, alone_cycles(costing, &work, stages) + TRIP_CYCLES,
                           work.fetched};
    PUSH(costing->arena, costing->loops, made);
}

/* Both arms of a branch count. */
static void add_region(Costing *costing, const Region *region, const HostExpression *runs, Work *work)
{
    FOR_EACH_OP (op, region) {
        if (is_loop(op))
            add_loop(costing, op, runs);
        else
            add_op(costing, op, work);
        for (int i = 0; op->kind == OP_IF && i < COUNT_OF(op->regions); i++)
            add_region(costing, op->regions[i], runs, work);
    }
}

/* The launcher knows of one loop. The others' trips count as the fractions of its trips that they cost. */
static const HostExpression *equivalent_trips(const Costing *costing, const LoopWork *costliest)
{
    Arena *arena = costing->arena;
    const HostExpression *sum = costliest->trips;
    for (int i = 0; i < costing->loops.count; i++) {
        const LoopWork *loop = &costing->loops.items[i];
        if (loop == costliest || loop->busy * NEGLIGIBLE_RATIO < costliest->busy)
            continue;
        const double weight = ceil(loop->busy / costliest->busy * WEIGHT_STEPS) / WEIGHT_STEPS;
        const HostExpression *factors[] = {
            weight < 1 ? host_expression(arena, (HostExpression){HOST_REAL, .real = weight}) : NULL, loop->trips};
        sum = host_operation(arena, sum, HOST_ADD, host_product(arena, factors, COUNT_OF(factors)));
    }
    return sum;
}

static int whole_cycles(double cycles)
{
    return (int)fmin(ceil(cycles), MAX_CYCLES);
}

CaseCosts function_costs(Arena *arena, const GpuModel *gpu, const HostExpression *const *grid,
                         const DeviceFunction *function)
{
    const Form *form = function->form;
    Costing costing = {arena,
                       gpu,
                       grid,
                       form,
                       facts_under(form->survey, form->hoped),
                       affine_table(form->survey->kernel, form->hoped, true),
                       .threads = form->survey->kernel->num_warps * WARP_THREADS};
    Work rest = {0};
    add_region(&costing, form->survey->kernel->body, NULL, &rest);
    const LoopWork *costliest = &(LoopWork){.trips = host_integer(arena, 0)};
    for (int i = 0; i < costing.loops.count; i++)
        costliest = costing.loops.items[i].busy > costliest->busy ? &costing.loops.items[i] : costliest;
    /* Every program waits once more: for its first tiles, or until its stores have left. In a pipelined loop, nothing
     * overlaps the first trip's fetch. */
    const double alone = alone_cycles(&costing, &rest, 1) + MEMORY_WAIT + costliest->fetched;
    /* Starting a program hides behind its work only if that is much longer. */
    const double busy = hypot(busy_cycles(&rest), START_CYCLES);
    return (CaseCosts){.trips = equivalent_trips(&costing, costliest),
                       .busy = {whole_cycles(costliest->busy), whole_cycles(busy)},
                       .alone = {whole_cycles(costliest->alone), whole_cycles(alone)},
                       .at_once = maximum(function->blocks, 1),
                       .adding = form->roles && form->roles->split_loop
                                     ? whole_cycles(form->roles->split_cost * costliest->fetched)
                                     : 0};
}
