/* ring.c: stage s has two mbarriers. filled[s] completes when its tiles have landed, and emptied[s] when every consumer
 * warp is done with them. `stage` goes round the ring over all loops and programs, so the producer is already fetching
 * for the next program while the consumers store this one's results.
 */
#include "lower/hopper/ring.h"

#include "lower/control.h"
#include "lower/fetch.h"
#include "lower/grid.h"
#include "lower/region.h"
#include "lower/tile.h"
#include "lower/write.h"
#include "plan/roles.h"

/* Of a Hopper's 132 multiprocessors. Such a launch was measured to run faster if all its producers start in step. */
enum { NEARLY_FULL_BLOCKS = 120 };

static Expression *barrier_at(Lowering *lowering, Variable *barriers, Expression *stage)
{
    return make_address(lowering->arena, make_index(lowering->arena, use(lowering, barriers), stage));
}

static void begin_ring_trip(Lowering *lowering, const Op *loop)
{
    Arena *arena = lowering->arena;
    Ring *ring = lowering->ring;
    Expression *stage = use(lowering, ring->stage), *phase = use(lowering, ring->phase);
    place_tiles(lowering, loop, ring->bytes, NULL, ring->stage, "tile");
    ring->filled = barrier_at(lowering, ring->filled_barriers, stage);
    Expression *emptied = barrier_at(lowering, ring->emptied_barriers, stage);
    Expression *wait = ring->is_producer ? CALL_HELPER(arena, HELPER_MBARRIER_WAIT, NULL, emptied,
                                                       make_binary(arena, phase, "^", number(lowering, 1)))
                                         : CALL_HELPER(arena, HELPER_MBARRIER_WAIT, NULL, ring->filled, phase);
    write_statement(lowering, (Statement){.kind = STATEMENT_EVALUATE,
                                          .value = wait,
                                          .comment = ring->is_producer ? "the stage is free" : "its tiles are in"});
    if (ring->is_producer && lowering->form->roles->waits_late)
        write_action(lowering, HELPER_WAIT_FOR_EARLIER_WRITES);
    if (!ring->is_producer && lowering->form->loops[loop->id]->fences_copies) {
        write_action(lowering, HELPER_FENCE_ASYNC_PROXY);
        annotate(lowering->body->last, "wgmma must see tiles that threads copied");
    }
}

static void end_ring_trip(Lowering *lowering, const Op *loop)
{
    const Ring *ring = lowering->ring;
    if (!ring->is_producer && lowering->form->loops[loop->id]->fences_reads) {
        write_action(lowering, HELPER_FENCE_ASYNC_PROXY);
        annotate(lowering->body->last, "TMA must not overwrite the stage before the reads above");
    }
    HelperKind helper = ring->paired ? HELPER_WARP_ARRIVE_IN_PAIR : HELPER_WARP_ARRIVE;
    if (!ring->is_producer && lowering->form->roles->arrives_by_threads)
        helper = HELPER_MBARRIER_ARRIVE;
    const Release release = {helper, use(lowering, ring->is_producer ? ring->filled_barriers : ring->emptied_barriers),
                             use(lowering, ring->stage), ring->paired};
    write_call(lowering, arrival_call(lowering->arena, &release, release.stage));
    if (!ring->is_producer)
        lowering->body->last->release = arena_copy(lowering->arena, &release, sizeof release);
    write_call(lowering, CALL_HELPER(lowering->arena, HELPER_NEXT_STAGE, NULL, use(lowering, ring->stage),
                                     use(lowering, ring->phase), use(lowering, ring->stages)));
}

/* Each role runs its own region, as an ordinary loop. The loop's results come from the consumers' region, so the
 * producer also runs as much of that as its later fetches depend on. */
void lower_role_loop(Lowering *lowering, const Op *op)
{
    const bool is_producer = lowering->ring->is_producer;
    Body *outer = lowering->body;
    if (lowering->form->roles->is_gated) {
        write_call(lowering, CALL_HELPER(lowering->arena, HELPER_MEET_OTHER_ROLE, NULL,
                                         number(lowering, lowering->out->num_threads)));
        annotate(lowering->body->last, "the producer sees whatever the consumers have waited for");
    }
    open_for(lowering, op, op->regions[is_producer]);
    begin_ring_trip(lowering, op);
    if (is_producer) {
        lower_arm(lowering, op, op->regions[1], op->results.count);
        lowered(lowering, op->regions[0]->arguments.items[0])->bound =
            lowered(lowering, op->regions[1]->arguments.items[0])->bound;
    }
    lower_arm(lowering, op, op->regions[0], 0);
    end_ring_trip(lowering, op);
    lowering->body = outer;
    if (!is_producer && op == lowering->form->roles->split_loop)
        finish_shared_loop(lowering, op, lowering->ring->bytes);
}

static Variable *pinned(Variable *variable)
{
    variable->is_pinned = true;
    return variable;
}

static Buffer *lasting_buffer(Lowering *lowering, int bytes)
{
    Buffer *buffer = buffer_create(lowering, bytes);
    keep_to_end(buffer);
    return buffer;
}

static Variable *declare_barriers(Lowering *lowering, const char *name)
{
    Expression *address = buffer_address(lowering, lasting_buffer(lowering, 8 * MAX_RING_STAGES));
    return pinned(declare(lowering, c_pointer_to(C_UINT64), name, 0,
                          make_cast(lowering->arena, c_pointer_to(C_UINT64), address)));
}

static void set_up_barrier(Lowering *lowering, Expression *barrier, int count)
{
    Expression *paired = lowering->ring->paired, *arrivals = number(lowering, count);
    arrivals = paired ? make_select(lowering->arena, paired, number(lowering, 2 * count), arrivals) : arrivals;
    write_call(lowering, CALL_HELPER(lowering->arena, HELPER_MBARRIER_INIT, NULL, barrier, arrivals));
}

static void wait_for_earlier_kernels(Lowering *lowering)
{
    Arena *arena = lowering->arena;
    Body *outer = lowering->body;
    const Form *form = lowering->form;
    Expression *is_consumer = make_binary(arena, make_literal(arena, "threadIdx.x"), "<",
                                          number(lowering, form->threads - WARPGROUP_THREADS));
    Expression *blocks = make_binary(arena, make_literal(arena, "gridDim.x"), "*", make_literal(arena, "gridDim.y"));
    Expression *is_full = make_binary(arena, blocks, ">", number(lowering, NEARLY_FULL_BLOCKS));
    if (form->roles->waits_late)
        annotate(open_if(lowering, make_binary(arena, is_consumer, "||", is_full)),
                 "other producers wait just before they fetch");
    write_action(lowering, form->is_crowded ? HELPER_WAIT_IN_CROWD : HELPER_WAIT_FOR_EARLIER_KERNELS);
    lowering->body = outer;
}

static void declare_ring(Lowering *lowering, Ring *ring)
{
    Arena *arena = lowering->arena;
    Body *outer = lowering->body;
    Buffer *buffer = lasting_buffer(lowering, lowering->form->roles->stages * lowering->form->roles->stage_bytes);
    buffer->stage_bytes = lowering->form->roles->stage_bytes;
    buffer->is_elastic = lowering->form->roles->blocks > 1;
    ring->stages = declare_stages(lowering, buffer, &ring->bytes);
    ring->filled_barriers = declare_barriers(lowering, "filled");
    ring->emptied_barriers = declare_barriers(lowering, "emptied");
    if (lowering->form->roles->paired_loop)
        ring->paired = use(lowering, pinned(declare(lowering, C_BOOL, "paired|is_in_pair", 0,
                                                    make_node(arena, EXPRESSION_CALL, "is_paired", NULL, 0))));
    Expression *thread = make_literal(arena, "threadIdx.x");
    open_if(lowering, make_binary(arena, make_cast(arena, C_INT, thread), "<", use(lowering, ring->stages)));
    const bool by_threads = lowering->form->roles->arrives_by_threads;
    write_comment(
        lowering,
        string_format(arena, "Each producer warp arrives at one barrier of a stage, and each consumer %s at the other.",
                      by_threads ? "thread" : "warp"));
    set_up_barrier(lowering, barrier_at(lowering, ring->filled_barriers, thread), WARPGROUP_THREADS >> LANE_BITS);
    set_up_barrier(lowering, barrier_at(lowering, ring->emptied_barriers, thread),
                   lowering->survey->kernel->num_warps * (by_threads ? WARP_THREADS : 1));
    write_action(lowering, HELPER_FENCE_ASYNC_PROXY);
    ring->prologue = open_site(lowering, &(ValueList){0});
    lowering->body = outer;
    if (ring->paired)
        write_call(lowering, CALL_HELPER(arena, HELPER_SYNC_PAIR, NULL, ring->paired));
    else
        write_action(lowering, HELPER_SYNC_THREADS);
    annotate(lowering->body->last, "the mbarriers are set up");
    if (lowering->form->starts_early)
        wait_for_earlier_kernels(lowering);
    ring->stage = pinned(declare(lowering, C_INT, "stage|slot", 0, number(lowering, 0)));
    ring->phase = pinned(declare(lowering, C_INT, "phase|lap", 0, number(lowering, 0)));
    ring->stage->is_reassigned = ring->phase->is_reassigned = true;
}

static void trade_registers(Lowering *lowering)
{
    const Roles *roles = lowering->form->roles;
    const bool is_producer = lowering->ring->is_producer;
    const int *limits = is_producer ? roles->producer_registers : roles->consumer_registers;
    const HelperKind helper = is_producer ? HELPER_LOWER_REGISTER_LIMIT : HELPER_RAISE_REGISTER_LIMIT;
    Variable *aligned = lowering->out->aligned;
    if (!limits[true])
        return;
    Expression *limit = number(lowering, limits[true]);
    Body *outer = lowering->body;
    if (!limits[false])
        open_if(lowering, use(lowering, aligned));
    else if (limits[false] != limits[true])
        limit = make_select(lowering->arena, use(lowering, aligned), limit, number(lowering, limits[false]));
    Expression *call = CALL_HELPER(lowering->arena, helper, NULL, limit);
    call->num_template_arguments = 1;
    write_call(lowering, call);
    lowering->body = outer;
}

static void lower_role(Lowering *lowering)
{
    Lowering role = *lowering;
    Arena *arena = role.arena;
    const Roles *roles = role.form->roles;
    const bool is_producer = role.ring->is_producer;
    write_comment(&role, is_producer ? "The producer warpgroup fetches tiles, as far ahead as the ring allows."
                                     : "The consumers do all else.");
    trade_registers(&role);
    role.live = is_producer ? &roles->producer : &roles->consumer;
    role.layouts = is_producer ? roles->producer_layouts : role.form->layouts;
    role.values = arena_copy(arena, role.values, sizeof(Lowered) * (size_t)role.survey->kernel->num_values);
    declare_thread(&role, !is_producer);
    if (is_producer)
        role.ring->warp = declare_group_number(&role, "own_warp|producer_warp", LANE_BITS);
    else
        declare_warpgroup(&role);
    Body *outer = role.body;
    open_program_loop(&role);
    lower_region(&role, role.survey->kernel->body);
    const Ring *ring = role.ring;
    role.body = outer;
    if (ring->stores_box) {
        write_counted_action(&role, HELPER_TMA_STORE_WAIT, 0);
        annotate(outer->last, "the block's shared memory must outlast its stores");
    }
    if (is_producer && ring->paired) {
        open_if(&role, ring->paired);
        write_call(&role, CALL_HELPER(arena, HELPER_WAIT_FOR_EMPTY_RING, NULL, use(&role, ring->emptied_barriers),
                                      use(&role, ring->stage), use(&role, ring->phase), use(&role, ring->stages)));
    }
    lowering->named_constants = role.named_constants;
}

bool lower_roles(Lowering *lowering)
{
    Arena *arena = lowering->arena;
    ThreadKernel *out = lowering->out;
    const int consumers = lowering->form->threads - WARPGROUP_THREADS;
    out->may_take_turns = consumers == 2 * WARPGROUP_THREADS;
    out->barrier =
        CALL_HELPER(arena, HELPER_NAMED_BARRIER_SYNC, NULL, number(lowering, 1), number(lowering, consumers));
    declare_grid(lowering);
    for (int i = 0; i < out->parameters.count; i++)
        pinned(out->parameters.items[i]);
    Ring ring = {.is_producer = true};
    lowering->ring = &ring;
    declare_ring(lowering, &ring);

    const int buffers = out->buffers.count;
    Statement *branch =
        open_if(lowering, make_binary(arena, make_literal(arena, "threadIdx.x"), ">=", number(lowering, consumers)));
    lower_role(lowering);
    /* The producer has no barrier of its own, so it cannot convert layouts. */
    const bool producer_is_simple = out->buffers.count == buffers;
    out->notes.count = 0;
    ring.is_producer = false;
    lowering->body = &branch->otherwise;
    lower_role(lowering);
    lowering->ring = NULL;
    return producer_is_simple;
}
