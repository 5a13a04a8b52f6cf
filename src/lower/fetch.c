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

/* Opens the loop over a batch, and returns the place of its element. nvcc would work out each address from its index,
 * which takes five instructions where a step from the first takes one. */
static Expression *open_batch(Lowering *lowering, const Fetch *fetch, const NarrowFetch *narrow, Point *point)
{
    Arena *arena = lowering->arena;
    Value *pointer = operand(fetch->op, ACCESS_POINTER);
    if (narrow->has_no_steps) {
        iterate(lowering, point, &narrow->batch, ELEMENT_COUNTER);
        return narrow_source(lowering, fetch, narrow, *point);
    }
    Expression *start = make_address(arena, narrow_source(lowering, fetch, narrow, *point));
    start = CALL_HELPER(arena, HELPER_WHOLE_ADDRESS, NULL, start);
    start = use(lowering, declare(lowering, value_type(lowering, pointer), "first|start", 0, start));
    iterate(lowering, point, &narrow->batch, ELEMENT_COUNTER);
    return make_dereference(arena, add_offsets(lowering, start, pointer, *point, list_set(&narrow->batch)));
}

/* A batch of loads is under way before the first is waited for. Left to itself, ptxas would take them one by one. */
static void gather_narrowly(Lowering *lowering, const Fetch *fetch, const NarrowFetch *narrow)
{
    Arena *arena = lowering->arena;
    const Op *op = fetch->op;
    const BitList *registers = &narrow->layout->registers;
    const BitList batch = narrow->batch, batches = list_slice(registers, batch.count, registers->count);
    BitList vector = tile_vector(lowering, fetch->tile, list_set(&batch));
    while (memcmp(vector.bits, batch.bits, (size_t)vector.count) != 0)
        vector.count--;
    Point first = thread_point(lowering, narrow->layout);
    const TileOrigin origin = tile_origin(lowering, fetch->tile, &first, true);
    Body *outer = lowering->body;
    if (iterate(lowering, &first, &batches, "batch|b"))
        unroll_partly(lowering, outer->last, 0);
    outer = lowering->body;
    Variable *gathered =
        declare(lowering, value_type(lowering, result(op)), "gathered|elements", array_length(&batch), NULL);
    gathered->is_aligned = vector.count > 0;

    Point point = first;
    Expression *from = open_batch(lowering, fetch, narrow, &point), *mask = access_mask(lowering, op, &point);
    write_assignment(lowering, array_place(lowering, gathered, &point, &batch),
                     predicated_load_of(lowering, op, &point, from, mask));

    lowering->body = outer;
    const BitList rest = list_slice(&batch, vector.count, batch.count);
    iterate(lowering, &first, &rest, vector.count ? VECTOR_COUNTER : ELEMENT_COUNTER);
    Expression *place = tile_place(lowering, fetch->tile, origin, &first);
    Expression *held = array_place(lowering, gathered, &first, &batch);
    if (vector.count)
        write_call(lowering, copy_call(lowering, fetch->tile->shape.element_bytes << vector.count,
                                       make_address(arena, place), make_address(arena, held)));
    else
        write_assignment(lowering, place, held);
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
