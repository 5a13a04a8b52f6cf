/* fetch.c: copies a tile into its stage of a ring: by cp.async, or through registers if no vector fits. */
#include "lower/fetch.h"

#include <ctype.h>
#include <string.h>

#include "lower/access.h"
#include "lower/arithmetic.h"
#include "lower/box_tests.h"
#include "lower/element.h"
#include "lower/point.h"
#include "lower/storage.h"
#include "lower/tile.h"
#include "lower/vector_test.h"
#include "lower/write.h"
#include "plan/accesses.h"

enum { COPY_UNROLL_BITS = 3 };

Expression *fetched_bytes(Lowering *lowering, const Op *fetch)
{
    Text name = {.arena = lowering->arena};
    for (const char *at = derived_name(lowering, result(fetch), "bytes"); *at; at++)
        text_append_char(&name, (char)toupper((unsigned char)*at));
    return named_integer(lowering, text_string(&name), value_bytes(result(fetch)));
}

/* The sizes of the tiles before it, and any gaps between them. */
static Expression *offset_in_stage(Lowering *lowering, const Op *fetch)
{
    const int offset = access_form(lowering->form, fetch)->stage_offset;
    Expression *sum = NULL;
    int gaps = offset;
    FOR_EACH_OP (other, fetch->parent) {
        if (other->kind != OP_FETCH || access_form(lowering->form, other)->stage_offset >= offset)
            continue;
        sum = make_sum(lowering->arena, sum, fetched_bytes(lowering, other));
        gaps -= value_bytes(result(other));
    }
    return make_sum(lowering->arena, sum, number(lowering, gaps));
}

void place_tiles(Lowering *lowering, const Op *loop, Variable *ring, Buffer *buffer, Variable *stage,
                 const char *suffix)
{
    Arena *arena = lowering->arena;
    const Form *form = lowering->form;
    const int bytes = form->roles ? form->roles->stage_bytes : form->loops[loop->id]->stage_bytes;
    Expression *start = make_binary(arena, use(lowering, stage), "*", named_stage_bytes(lowering, bytes));
    FOR_EACH_OP (fetch, loop->regions[1]) {
        if (fetch->kind != OP_FETCH)
            continue;
        Tile *tile = tile_of_shape(lowering, lowering->form->tiles[result(fetch)->id]);
        lowered(lowering, result(fetch))->resident = tile;
        tile->buffer = buffer;
        Expression *offset = make_sum(arena, start, offset_in_stage(lowering, fetch));
        point_tile(lowering, tile, result(fetch), suffix,
                   make_address(arena, make_index(arena, use(lowering, ring), offset)));
    }
    FOR_EACH_OP (op, loop->regions[0])
        if (op->kind == OP_FETCHED)
            lowered(lowering, result(op))->resident = lowered(lowering, result(op->as.fetch))->resident;
}

/* What every way of writing a fetch needs. */
typedef struct Fetch {
    const Op *op;
    const AccessForm *access;
    const Layout *layout;
    const Tile *tile;
    int bytes; /* of a vector */
    TileOrigin origin;
    Expression *is_first_copy;
} Fetch;

/* The loop over a thread's vectors. */
typedef struct Vectors {
    Point point;
    Variable *counter; /* within one */
    Statement *loop;   /* NULL if there is just one */
    VectorTest test;
} Vectors;

static Fetch begin_fetch(Lowering *lowering, const Op *op)
{
    Fetch fetch = {op, access_form(lowering->form, op), lowering->layouts->of_ops[op->id],
                   .tile = lowered(lowering, result(op))->resident};
    fetch.bytes = fetch.tile->shape.element_bytes << fetch.access->vector.count;
    const Point point = thread_point(lowering, fetch.layout);
    write_effect(lowering, begin_access(lowering, op, fetch.layout, fetch.access->vector.count));
    tile_effect(lowering, fetch.tile, true);
    fetch.origin = tile_origin(lowering, fetch.tile, &point, true);
    fetch.is_first_copy = first_thread_test(lowering, layout_copies(fetch.layout, all_bits(result(op))));
    return fetch;
}

static void unroll_partly(Lowering *lowering, Statement *loop, int bits)
{
    if (!loop || bits >= loop->variable->range_bits)
        return;
    loop->variable->is_rolled = true;
    loop->unroll_count = number(lowering, 1 << bits);
}

static Vectors visit_vectors(Lowering *lowering, const Fetch *fetch, Body *body, int unrolled_bits)
{
    Vectors vectors = {.point = thread_point(lowering, fetch->layout)};
    lowering->body = body;
    vectors.counter = open_vectors(lowering, &vectors.point, &fetch->layout->registers, &fetch->access->vector);
    vectors.loop = lowering->body == body ? NULL : body->last;
    unroll_partly(lowering, vectors.loop, unrolled_bits);
    return vectors;
}

/* The same, for vectors that are wide enough for cp.async. */
static Vectors visit_copies(Lowering *lowering, const Fetch *fetch, Body *body)
{
    Vectors vectors = visit_vectors(lowering, fetch, body, fetch->access->unrolled_bits);
    vectors.test = vector_test(lowering, fetch->op, &vectors.point, vectors.counter, fills_with_zero(fetch->op));
    return vectors;
}

/* A test that is the same for all of a thread's vectors is made once, which leaves the copies without branches. */
static bool is_tested_once(const Vectors *vectors)
{
    const Expression *condition = vectors->test.dynamic;
    return vectors->loop && condition && !expression_mentions(condition, vectors->loop->variable);
}

/* `predicate` may be NULL. */
static void write_copy(Lowering *lowering, const Fetch *fetch, const Vectors *vectors, Expression *predicate)
{
    Arena *arena = lowering->arena;
    const Point first = point_at(vectors->point, vectors->counter, 0);
    Expression *to = make_address(arena, tile_place(lowering, fetch->tile, fetch->origin, &first));
    Expression *from = make_address(arena, access_place(lowering, fetch->op, &first));
    Expression *arguments[] = {to, from, vectors->test.bytes, predicate};
    const HelperKind helper = helper_of_width(predicate ? HELPER_COPY4_ASYNC_IF : HELPER_COPY4_ASYNC, fetch->bytes);
    write_call(lowering, make_helper_call(arena, helper, NULL, arguments, predicate ? 4 : 3));
}

/* The rare way out for a vector that fails its test. Its loop stays small, and keeps no registers. */
static void fetch_elements(Lowering *lowering, const Fetch *fetch, const Vectors *vectors)
{
    Statement *loop = open_counter(lowering, vectors->counter, 0);
    unroll_partly(lowering, loop, fetch->access->may_roll_vector ? 0 : MAX_INDEX_BITS);
    Expression *place = tile_place(lowering, fetch->tile, fetch->origin, &vectors->point);
    write_assignment(lowering, place, masked_load(lowering, fetch->op, &vectors->point));
}

static void fetch_all_elements(Lowering *lowering, const Fetch *fetch)
{
    const Vectors vectors =
        visit_vectors(lowering, fetch, lowering->body, fetch->access->may_roll ? 0 : MAX_INDEX_BITS);
    fetch_elements(lowering, fetch, &vectors);
}

static Expression *narrow_source(Lowering *lowering, const Fetch *fetch, const NarrowFetch *narrow, Point point)
{
    point.is_lone = point.is_unwrapped = narrow->is_unwrapped;
    return access_place(lowering, fetch->op, &point);
}

static void copy_narrowly(Lowering *lowering, const Fetch *fetch, const NarrowFetch *narrow)
{
    Arena *arena = lowering->arena;
    Point point = thread_point(lowering, narrow->layout);
    const TileOrigin origin = tile_origin(lowering, fetch->tile, &point, true);
    Body *outer = lowering->body;
    if (iterate(lowering, &point, &narrow->layout->registers, ELEMENT_COUNTER))
        unroll_partly(lowering, outer->last, COPY_UNROLL_BITS);
    Expression *place = tile_place(lowering, fetch->tile, origin, &point),
               *mask = access_mask(lowering, fetch->op, &point);
    const int size = fetch->tile->shape.element_bytes;
    Expression *bytes =
        mask ? make_select(arena, mask, number(lowering, size), number(lowering, 0)) : number(lowering, size);
    write_call(lowering, CALL_HELPER(arena, helper_of_width(HELPER_COPY4_ASYNC, size), NULL, make_address(arena, place),
                                     make_address(arena, narrow_source(lowering, fetch, narrow, point)), bytes));
}

/* The loads that are in flight together. */
typedef struct Batch {
    const NarrowFetch *narrow;
    Point first;
    Expression *start; /* the first one's address; NULL if each is worked out from its index */
    Variable *gathered;
    BitList order; /* of that array */
} Batch;

/* nvcc would work out each address from its index, which takes five instructions where a step from the first takes one.
 */
static Expression *declare_start(Lowering *lowering, const Fetch *fetch, const NarrowFetch *narrow, Point first)
{
    Expression *start = make_address(lowering->arena, narrow_source(lowering, fetch, narrow, first));
    start = CALL_HELPER(lowering->arena, HELPER_WHOLE_ADDRESS, NULL, start);
    const CType type = value_type(lowering, operand(fetch->op, ACCESS_POINTER));
    return use(lowering, declare(lowering, type, "first|start", 0, start));
}

static void load_batch(Lowering *lowering, const Fetch *fetch, const Batch *batch, bool is_masked)
{
    const Op *op = fetch->op;
    const BitList *bits = &batch->narrow->batch;
    Point point = batch->first;
    iterate(lowering, &point, bits, ELEMENT_COUNTER);
    Expression *from = NULL;
    if (batch->start)
        from = make_dereference(
            lowering->arena, add_offsets(lowering, batch->start, operand(op, ACCESS_POINTER), point, list_set(bits)));
    else
        from = narrow_source(lowering, fetch, batch->narrow, point);
    if (is_masked)
        from = predicated_load_of(lowering, op, &point, from, access_mask(lowering, op, &point));
    write_assignment(lowering, array_place(lowering, batch->gathered, &point, &batch->order), from);
}

/* The first bits of a batch's order, which one instruction writes to the tile. */
static BitList stored_together(const Lowering *lowering, const Fetch *fetch, const NarrowFetch *narrow)
{
    if (narrow->matrices.elements.count)
        return narrow->matrices.elements;
    BitList vector = tile_vector(lowering, fetch->tile, list_set(&narrow->batch));
    while (memcmp(vector.bits, narrow->batch.bits, (size_t)vector.count) != 0)
        vector.count--;
    return vector;
}

static Point stored_point(const Lowering *lowering, const NarrowFetch *narrow, Point point)
{
    return narrow->matrices.elements.count ? matrix_row_point(lowering, &narrow->matrices, point) : point;
}

static void store_batch(Lowering *lowering, const Fetch *fetch, const Batch *batch, TileOrigin origin, int vector_bits)
{
    Arena *arena = lowering->arena;
    Point point = batch->first;
    const BitList rest = list_slice(&batch->order, vector_bits, batch->order.count);
    iterate(lowering, &point, &rest, vector_bits ? VECTOR_COUNTER : ELEMENT_COUNTER);
    const Point stored = stored_point(lowering, batch->narrow, point);
    Expression *place = tile_place(lowering, fetch->tile, origin, &stored);
    Expression *held = array_place(lowering, batch->gathered, &point, &batch->order);
    if (batch->narrow->matrices.elements.count)
        write_matrix_store(lowering, &batch->narrow->matrices, place, held);
    else if (vector_bits)
        write_call(lowering, copy_call(lowering, fetch->tile->shape.element_bytes << vector_bits,
                                       make_address(arena, place), make_address(arena, held)));
    else
        write_assignment(lowering, place, held);
}

/* A batch of loads is under way before the first is waited for. Left to itself, ptxas would take them one by one. */
static void gather_narrowly(Lowering *lowering, const Fetch *fetch, const NarrowFetch *narrow)
{
    const BitList *registers = &narrow->layout->registers;
    const BitList batches = list_slice(registers, narrow->batch.count, registers->count);
    const BitList vector = stored_together(lowering, fetch, narrow);
    Batch batch = {narrow, thread_point(lowering, narrow->layout), .order = list_with_prefix(&narrow->batch, &vector)};
    const Point stored = stored_point(lowering, narrow, batch.first);
    const TileOrigin origin = tile_origin(lowering, fetch->tile, &stored, true);
    Body *outer = lowering->body;
    if (iterate(lowering, &batch.first, &batches, "batch|b"))
        unroll_partly(lowering, outer->last, 0);
    outer = lowering->body;
    batch.gathered = declare(lowering, value_type(lowering, result(fetch->op)), "gathered|elements",
                             array_length(&narrow->batch), NULL);
    batch.gathered->is_aligned = vector.count > 0;
    batch.start = narrow->has_steps ? declare_start(lowering, fetch, narrow, batch.first) : NULL;
    Statement *whole = open_if(lowering, box_tests(lowering, &narrow->whole_tests));
    if (whole) {
        annotate(whole, "the mask leaves this tile whole");
        load_batch(lowering, fetch, &batch, false);
        lowering->body = &whole->otherwise;
    }
    load_batch(lowering, fetch, &batch, true);
    lowering->body = outer;
    store_batch(lowering, fetch, &batch, origin, vector.count);
}

static Expression *lies_other_way(Lowering *lowering, const NarrowFetch *narrow)
{
    Variable *const *parameters = lowering->out->parameters.items;
    Expression *other =
        narrow->other_stride < 0 ? number(lowering, 1) : use(lowering, parameters[narrow->other_stride]);
    return make_binary(lowering->arena, use(lowering, parameters[narrow->stride]), ">", other);
}

/* Returns whether one of them always applies. If not, it leaves the body in which none did. */
static bool try_narrow_fetches(Lowering *lowering, const Fetch *fetch)
{
    for (int i = 0; i < fetch->access->narrow.count; i++) {
        const NarrowFetch *narrow = &fetch->access->narrow.items[i];
        Expression *test = narrow->stride < 0 ? NULL : lies_other_way(lowering, narrow);
        Statement *branch = open_if(lowering, make_and(lowering->arena, test, box_tests(lowering, &narrow->tests)));
        annotate(branch, test ? "the array lies the other way round, and the lanes follow it"
                              : "no vector fits, so neighbouring lanes take neighbouring elements");
        (fetch->access->copies_elements ? copy_narrowly : gather_narrowly)(lowering, fetch, narrow);
        if (!branch)
            return true;
        lowering->body = &branch->otherwise;
    }
    return false;
}

/* Where no vector fits, every tile comes this way. So many loads are in flight, and the tile is written by vectors. */
static void gather_elements(Lowering *lowering, const Fetch *fetch)
{
    Arena *arena = lowering->arena;
    Vectors vectors = visit_vectors(lowering, fetch, lowering->body, fetch->access->unrolled_bits);
    const Point first = point_at(vectors.point, vectors.counter, 0);
    Expression *place = tile_place(lowering, fetch->tile, fetch->origin, &first);
    if (!vectors.counter) {
        write_assignment(lowering, place, predicated_load(lowering, fetch->op, &first));
        return;
    }
    Body *body = lowering->body;
    Variable *gathered = declare(lowering, value_type(lowering, result(fetch->op)), "gathered|elements",
                                 1 << vectors.counter->range_bits, NULL);
    gathered->is_aligned = true;
    open_counter(lowering, vectors.counter, 0);
    write_assignment(lowering, make_index(arena, use(lowering, gathered), use(lowering, vectors.counter)),
                     predicated_load(lowering, fetch->op, &vectors.point));
    lowering->body = body;
    write_call(lowering, copy_call(lowering, fetch->bytes, make_address(arena, place), use(lowering, gathered)));
}

static void copy_vectors(Lowering *lowering, const Fetch *fetch)
{
    Body *outer = lowering->body, copies = {0};
    const Vectors vectors = visit_copies(lowering, fetch, &copies);
    Statement *branch = is_tested_once(&vectors) ? NULL : open_if(lowering, vectors.test.dynamic);
    write_copy(lowering, fetch, &vectors, NULL);
    lowering->body = outer;
    branch = is_tested_once(&vectors) ? open_if(lowering, vectors.test.dynamic) : branch;
    write_statement(lowering, (Statement){.kind = STATEMENT_GROUP, .body = copies});
    if (!branch)
        return;
    lowering->body = &branch->otherwise;
    if (is_tested_once(&vectors))
        (fetch->access->is_often_unaligned ? gather_elements : fetch_all_elements)(lowering, fetch);
    else
        fetch_elements(lowering, fetch, &vectors);
}

void lower_fetch(Lowering *lowering, const Op *op)
{
    const Fetch fetch = begin_fetch(lowering, op);
    open_if(lowering, fetch.is_first_copy);
    if (fetch.bytes >= MIN_ASYNC_BYTES) {
        Statement *branch = open_if(lowering, access_check(lowering, op));
        copy_vectors(lowering, &fetch);
        if (!branch)
            return;
        lowering->body = &branch->otherwise;
    }
    if (!try_narrow_fetches(lowering, &fetch))
        gather_elements(lowering, &fetch);
}

Body lower_fetch_apart(Lowering *lowering, const Op *op, Expression *guard)
{
    Arena *arena = lowering->arena;
    const Fetch fetch = begin_fetch(lowering, op);
    guard = make_and(arena, guard, fetch.is_first_copy);
    Expression *check = access_check(lowering, op);
    Body *outer = lowering->body, copies = {0};
    if (check || fetch.bytes < MIN_ASYNC_BYTES) {
        open_if(lowering, make_and(arena, guard, fetch.bytes < MIN_ASYNC_BYTES ? NULL : make_unary(arena, "!", check)));
        gather_elements(lowering, &fetch);
    }
    if (fetch.bytes < MIN_ASYNC_BYTES)
        return copies;
    lowering->body = &copies;
    open_if(lowering, check);
    write_statement(lowering, (Statement){.kind = STATEMENT_SOURCE, .source = op->statement});
    Vectors vectors = visit_copies(lowering, &fetch, lowering->body);
    write_copy(lowering, &fetch, &vectors, make_and(arena, guard, vectors.test.dynamic));
    lowering->body = outer;
    if (!vectors.test.dynamic)
        return copies;
    guard = make_and(arena, guard, check);
    if (is_tested_once(&vectors)) {
        open_if(lowering, make_and(arena, guard, make_unary(arena, "!", vectors.test.dynamic)));
        (fetch.access->is_often_unaligned ? gather_elements : fetch_all_elements)(lowering, &fetch);
    } else {
        open_if(lowering, guard);
        vectors = visit_copies(lowering, &fetch, lowering->body);
        open_if(lowering, make_unary(arena, "!", vectors.test.dynamic));
        fetch_elements(lowering, &fetch, &vectors);
    }
    return copies;
}
