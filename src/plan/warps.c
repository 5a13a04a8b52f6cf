/* warps.c: warps that would only repeat another's work go, and a block that would spill gets more. So does one
 * whose code would outgrow the instruction cache, and a loop of small loads gets few enough for whole vectors. */
#include "plan/warps.h"

#include "ir/view.h"
#include "target/target.h"

/* In one thread, which has at most 255 registers of four bytes. */
enum { SPILLING_BYTES = 1024, EASY_BYTES = 256 };
/* Operations of one thread, without a loop: 32 KiB of instructions. */
enum { LONG_CODE = 2048 };

bool may_wait_for_programs(const Survey *survey)
{
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *op = survey->ops.items[i];
        const bool may_wait = op->kind == OP_ATOMIC ? surveyed(survey, result(op))->users.count > 0
                                                    : op->kind == OP_LOAD && op_has_effect(op);
        if (may_wait || op->kind == OP_ASSEMBLY)
            return true;
    }
    return survey->kernel->options.is_cooperative;
}

bool may_add_warps(const Survey *survey)
{
    /* Programs that wait for each other count on how many run at once. */
    return !may_wait_for_programs(survey) && !survey->kernel->options.most_registers;
}

/* A branch counts if nvcc can turn it into selections. */
static bool is_elementwise_work(const Op *op, int *budget)
{
    *budget -= op->kind != OP_VIEW && op->kind != OP_CONSTANT;
    for (int i = 0; op->kind == OP_IF && i < 2; i++)
        FOR_EACH_OP (inner, op->regions[i])
            if (!is_elementwise_work(inner, budget))
                return false;
    return op_is_formula(op) || op->kind == OP_YIELD || op->kind == OP_IF;
}

bool only_gathers(const Op *loop)
{
    enum { MAX_OPS = 48 };
    int budget = MAX_OPS;
    FOR_EACH_OP (op, loop->regions[0])
        if (!is_elementwise_work(op, &budget) && (op->kind != OP_LOAD || op_has_effect(op)))
            return false;
    return budget >= 0;
}

/* If all loops only gather, and blocks outside them are no larger: the threads that give each one vector of the largest
 * load. Else the most that there can be. */
static int thread_bits_for_vectors(const Survey *survey, int index_bits)
{
    int bits = MAX_THREAD_BITS;
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *op = survey->ops.items[i];
        if (op->kind == OP_WHILE || op->kind == OP_DOT || (op->kind == OP_FOR && !only_gathers(op)))
            return MAX_THREAD_BITS;
        const Op *loop = op->parent->parent;
        if (op->kind == OP_LOAD && loop && loop->kind == OP_FOR && value_bits(result(op)) == index_bits &&
            has_bit(surveyed(survey, operand(op, ACCESS_POINTER))->affine, 0))
            bits = minimum(bits, trailing_zeros((uint64_t)value_bytes(result(op))) - VECTOR_BYTE_BITS);
    }
    return maximum(bits, LANE_BITS);
}

/* The threads over which the kernel's operations make short code, as long as each keeps a vector of floats. */
static int thread_bits_for_code(const Survey *survey, int index_bits, int thread_bits)
{
    int64_t operations = 0;
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *op = survey->ops.items[i];
        if (op_has(op, ELEMENTWISE) && surveyed(survey, result(op))->is_data)
            operations += 1 << count_ones(surveyed(survey, result(op))->varying);
    }
    /* Warps beyond one for each row would have to meet in shared memory. */
    int row_bits = 0;
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *op = survey->ops.items[i];
        const Shape shape = op->kind == OP_REDUCE || op->kind == OP_SCAN ? operand(op, 0)->type.shape : (Shape){0};
        if (shape.rank)
            row_bits = maximum(row_bits, axis_first_bit(shape, op->as.fold.axis) + shape.bits[op->as.fold.axis]);
    }
    const int most = minimum(minimum(index_bits - 2, index_bits - row_bits + LANE_BITS), WARPGROUP_BITS + 1);
    while (operations >> thread_bits > LONG_CODE && thread_bits < most)
        thread_bits++;
    return thread_bits;
}

/* Whether a loop stores, and its threads never combine their elements. */
static bool only_streams(const Op *loop, Arena *arena)
{
    const OpList ops = region_ops(arena, loop->regions[0]);
    bool stores = false;
    for (int i = 0; i < ops.count; i++) {
        if (ops.items[i]->regions[0] && ops.items[i]->kind != OP_IF)
            return false;
        stores |= ops.items[i]->kind == OP_STORE;
    }
    return stores;
}

/* A loop's loads are waited for in every trip, and only other warps can fill that time. So a thread's part of a large
 * one is cut down. So is its part of a ring that leaves a multiprocessor room for few threads, as far as one vector. */
static int thread_bits_for_loop(const Op *loop, int thread_bits, Arena *arena)
{
    enum { LARGE_LOAD_BYTES = 512, SMALL_LOAD_BYTES = 128, RING_BYTES = MAX_SHARED_BYTES >> MAX_THREAD_BITS };
    int64_t largest = 0, total = 0;
    FOR_EACH_OP (op, loop->regions[0]) {
        const int bytes = op->kind == OP_LOAD ? value_bytes(result(op)) : 0;
        largest = bytes > largest ? bytes : largest;
        total += bytes;
    }
    if (largest >> thread_bits >= LARGE_LOAD_BYTES)
        thread_bits =
            maximum(thread_bits, minimum(trailing_zeros((uint64_t)largest / SMALL_LOAD_BYTES), MAX_THREAD_BITS - 1));
    const int stages = loop->as.loop.num_stages;
    /* No load passes a store, so a second vector is the only way to have more in flight for the same registers. */
    if (stages < 2 && thread_bits >= WARPGROUP_BITS && largest == VECTOR_BYTES << thread_bits &&
        only_streams(loop, arena))
        thread_bits--;
    while (stages > 1 && stages * total >> thread_bits > RING_BYTES && largest >> thread_bits > VECTOR_BYTES &&
           thread_bits < WARPGROUP_BITS)
        thread_bits++;
    return thread_bits;
}

int fitting_warps(const Survey *survey)
{
    const Kernel *kernel = survey->kernel;
    /* Its text may ask for the thread's number. */
    if (has_op(survey, OP_ASSEMBLY))
        return kernel->num_warps;
    int index_bits = LANE_BITS, largest = 0, loads[2] = {0}; /* in bytes; the two largest */
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *op = survey->ops.items[i];
        for (int j = 0; j < op->results.count; j++) {
            const Value *value = op->results.items[j];
            const ValueSurvey *known = surveyed(survey, value);
            index_bits = maximum(index_bits, value_bits(value));
            const int bytes =
                known->is_data && !known->is_address ? type_bytes(value->type) << count_ones(known->varying) : 0;
            largest = maximum(largest, bytes);
            if (op->kind == OP_LOAD) {
                loads[1] = maximum(loads[1], minimum(loads[0], bytes));
                loads[0] = maximum(loads[0], bytes);
            }
        }
    }
    int thread_bits = minimum(LANE_BITS + trailing_zeros((uint64_t)kernel->num_warps), index_bits);
    const int vector_bits = thread_bits_for_vectors(survey, index_bits);
    thread_bits = minimum(thread_bits, vector_bits);
    /* Tiles of dots lie in shared memory, so only their lowered code shows what it takes. */
    const bool may_grow = may_add_warps(survey) && !has_op(survey, OP_DOT);
    /* ptxas overlaps the trips of such a loop only if each loads one vector. */
    if (may_grow && vector_bits == thread_bits + 1 && vector_bits <= WARPGROUP_BITS + 1)
        thread_bits = vector_bits;
    if (may_grow)
        thread_bits = thread_bits_for_code(survey, index_bits, thread_bits);
    if (may_grow && maximum(largest, loads[0] + loads[1]) >> thread_bits >= SPILLING_BYTES)
        thread_bits = minimum(trailing_zeros((uint64_t)(largest / EASY_BYTES)), MAX_THREAD_BITS);
    for (int i = 0; i < survey->ops.count && may_grow; i++)
        if (survey->ops.items[i]->kind == OP_FOR)
            thread_bits = thread_bits_for_loop(survey->ops.items[i], thread_bits, kernel->arena);
    return 1 << (thread_bits - LANE_BITS);
}
