#include "lower/tile.h"

#include <string.h>

#include "lower/arithmetic.h"
#include "lower/element.h"
#include "lower/point.h"
#include "lower/storage.h"
#include "lower/write.h"
#include "plan/pipeline.h"

Buffer *buffer_create(Lowering *lowering, int bytes)
{
    Buffer *buffer = NEW(lowering->arena, Buffer);
    *buffer = (Buffer){.bytes = bytes, .offset = number(lowering, 0)};
    buffer->alignment = bytes >= TILE_ALIGNMENT ? TILE_ALIGNMENT : 1 << VECTOR_BYTE_BITS;
    PUSH(lowering->arena, lowering->out->buffers, buffer);
    return buffer;
}

void keep_to_end(Buffer *buffer)
{
    buffer->first = 1;
    buffer->last = INT32_MAX;
}

Expression *buffer_address(Lowering *lowering, const Buffer *buffer)
{
    Arena *arena = lowering->arena;
    return make_unary(arena, "&", make_index(arena, make_literal(arena, "shared_memory"), buffer->offset));
}

Expression *named_stage_bytes(Lowering *lowering, int bytes)
{
    return named_integer(lowering, "STAGE_BYTES", bytes);
}

Variable *declare_stages(Lowering *lowering, Buffer *buffer, Variable **bytes)
{
    *bytes = declare(lowering, c_pointer_to(c_other(C_BASE_CHAR)), "ring", 0, buffer_address(lowering, buffer));
    Expression *count = number(lowering, buffer->bytes / buffer->stage_bytes);
    buffer->least_bytes = MIN_STAGES * buffer->stage_bytes;
    if (buffer->is_elastic)
        count = MAKE_CALL(lowering->arena, "stages_that_fit", use(lowering, *bytes),
                          named_stage_bytes(lowering, buffer->stage_bytes), count);
    Variable *stages =
        declare(lowering, C_INT, buffer->is_elastic ? "stages|ring_stages" : "STAGES|RING_STAGES", 0, count);
    (*bytes)->is_pinned = stages->is_pinned = true;
    return stages;
}

Tile *tile_of_shape(Lowering *lowering, const Arrangement *shape)
{
    Tile *tile = NEW(lowering->arena, Tile);
    tile->shape = *shape;
    return tile;
}

void point_tile(Lowering *lowering, Tile *tile, Value *value, const char *suffix, Expression *address)
{
    const CType type = c_pointer_to(value_type(lowering, value));
    tile->pointer =
        declare(lowering, type, derived_name(lowering, value, suffix), 0, make_cast(lowering->arena, type, address));
    tile->pointer->is_pinned = true;
}

void tile_allocate(Lowering *lowering, Tile *tile, Value *value, TilePurpose purpose)
{
    tile->buffer = buffer_create(lowering, tile->shape.element_bytes << count_ones(arranged_bits(&tile->shape)));
    tile->buffer->purpose = purpose;
    tile->buffer->value = value;
    tile->buffer->tile = tile;
    if (tile->shape.row_bytes)
        tile->buffer->alignment = TILE_ALIGNMENT;
    static const char *const suffixes[] = {[TILE_OF_BLOCK] = "tile",
                                           [TILE_OF_WARPS] = "of_warp",
                                           [TILE_OF_THREADS] = "of_thread",
                                           [TILE_OF_ONE_THREAD] = "shared"};
    point_tile(lowering, tile, value, suffixes[purpose], buffer_address(lowering, tile->buffer));
    tile->pointer->tile = tile;
}

Tile *tile_create(Lowering *lowering, Value *value, TilePurpose purpose, const BitList *order)
{
    const Arrangement shape = arrange_tile(value, order);
    Tile *tile = tile_of_shape(lowering, &shape);
    tile_allocate(lowering, tile, value, purpose);
    return tile;
}

void tile_effect(Lowering *lowering, const Tile *tile, bool writes)
{
    if (tile->buffer)
        write_effect(lowering, (Effect){.buffer = tile->buffer, .writes = writes});
}

static Expression *make_xor(Arena *arena, Expression *left, Expression *right)
{
    return left && right ? make_binary(arena, left, "^", right) : left ? left : right;
}

/* The number that the point's `bits` make at the offset's bits `first` to `end` - 1. */
static Expression *offset_field(Lowering *lowering, const Tile *tile, const Point *point, uint32_t bits, int first,
                                int end)
{
    int8_t weights[MAX_INDEX_BITS];
    for (int bit = 0; bit < MAX_INDEX_BITS; bit++)
        weights[bit] = (int8_t)(tile->shape.position[bit] < end ? tile->shape.position[bit] - first : -1);
    return weighted_sum(lowering, point, weights, bits);
}

static Expression *tile_row(Lowering *lowering, const Tile *tile, const Point *point, uint32_t bits)
{
    return offset_field(lowering, tile, point, bits, tile->shape.column_bits, MAX_INDEX_BITS);
}

static Expression *tile_column(Lowering *lowering, const Tile *tile, const Point *point, uint32_t bits)
{
    return offset_field(lowering, tile, point, bits, 0, tile->shape.column_bits);
}

/* As in `a_read_row`. */
static Expression *name_coordinate(Lowering *lowering, const Tile *tile, bool writes, const char *noun,
                                   Expression *value)
{
    if (!value)
        return NULL;
    const char *owner = tile->pointer->wanted;
    const int length = (int)(strlen(owner) - (string_ends_with(owner, "_tile") ? strlen("_tile") : 0));
    const char *name = string_format(lowering->arena, "%.*s_%s_%s", length, owner, writes ? "write" : "read", noun);
    return use(lowering, declare(lowering, C_INT, name, 0, value));
}

TileOrigin tile_origin(Lowering *lowering, const Tile *tile, const Point *point, bool writes)
{
    const uint32_t bits = bits_from(point, lowering->out->thread);
    if (tile->shape.column_bits) {
        Expression *row = name_coordinate(lowering, tile, writes, "row", tile_row(lowering, tile, point, bits));
        return (TileOrigin){
            row, name_coordinate(lowering, tile, writes, "column", tile_column(lowering, tile, point, bits))};
    }
    Expression *offset = weighted_sum(lowering, point, tile->shape.position, bits);
    Expression *flips = weighted_sum(lowering, point, tile->shape.swizzle, bits);
    if (!flips && !is_binary(offset, "+"))
        return (TileOrigin){NULL, offset};
    offset = name_coordinate(lowering, tile, writes, "at", make_xor(lowering->arena, offset, flips));
    annotate(flips ? lowering->body->last : NULL, "the xor is a swizzle: it spreads the lanes over the banks");
    return (TileOrigin){NULL, offset};
}

static Expression *row_and_column(Lowering *lowering, const Tile *tile, TileOrigin origin, const Point *point)
{
    Arena *arena = lowering->arena;
    const uint32_t bits = ~bits_from(point, lowering->out->thread);
    Expression *down = tile_row(lowering, tile, point, bits), *right = tile_column(lowering, tile, point, bits);
    const int width = 1 << tile->shape.column_bits;
    const int vector = is_swizzled(&tile->shape) ? VECTOR_BYTES / tile->shape.element_bytes : 0;
    /* Given the sums, nvcc swizzles each of them anew, which takes more registers and instructions. */
    if (vector && lowering->form->techniques.is_tuned && (origin.row || origin.offset) && (down || right))
        return make_place(arena, width, vector, (Expression *[]){origin.row, origin.offset, down, right}, 4);
    Expression *row = make_sum(arena, origin.row, down), *column = make_sum(arena, origin.offset, right);
    return vector && !row ? column : make_place(arena, width, vector, (Expression *[]){row, column}, 2);
}

static Expression *flat_offset(Lowering *lowering, const Tile *tile, Expression *origin, const Point *point)
{
    /* Only the swizzled bits need an xor. The rest are added, which costs nothing in an address. */
    const uint32_t bits = ~bits_from(point, lowering->out->thread);
    uint32_t flipped_positions = 0, flipped = 0;
    for (int bit = 0; bit < MAX_INDEX_BITS; bit++)
        flipped_positions |= tile->shape.swizzle[bit] < 0 ? 0 : 1U << tile->shape.swizzle[bit];
    for (int bit = 0; bit < MAX_INDEX_BITS; bit++)
        flipped |=
            tile->shape.position[bit] >= 0 && has_bit(flipped_positions, tile->shape.position[bit]) ? 1U << bit : 0;
    Arena *arena = lowering->arena;
    Expression *offset = make_xor(arena, origin, weighted_sum(lowering, point, tile->shape.position, bits & flipped));
    offset = make_xor(arena, offset, weighted_sum(lowering, point, tile->shape.swizzle, bits));
    return make_sum(arena, offset, weighted_sum(lowering, point, tile->shape.position, bits & ~flipped));
}

Expression *tile_place(Lowering *lowering, const Tile *tile, TileOrigin origin, const Point *point)
{
    Expression *index = tile->shape.column_bits ? row_and_column(lowering, tile, origin, point)
                                                : flat_offset(lowering, tile, origin.offset, point);
    return make_index(lowering->arena, use(lowering, tile->pointer), index);
}

BitList tile_vector(const Lowering *lowering, const Tile *tile, uint32_t bits)
{
    BitList vector = {0};
    while (lowering->form->techniques.has_vectors &&
           tile->shape.element_bytes << vector.count < 1 << VECTOR_BYTE_BITS) {
        const int8_t *found = memchr(tile->shape.position, vector.count, sizeof tile->shape.position);
        if (!found || !has_bit(bits, (int)(found - tile->shape.position)))
            break;
        list_add(&vector, (int)(found - tile->shape.position));
    }
    return vector;
}

Point matrix_row_point(const Lowering *lowering, const MatrixStore *matrices, Point point)
{
    for (int bit = 0; bit < MAX_INDEX_BITS; bit++)
        if (point.bits[bit].source == lowering->out->thread && point.bits[bit].bit < LANE_BITS)
            point.bits[bit] = (Bit){0};
    point.bits[matrices->elements.bits[0]] = (Bit){0};
    for (int i = 0; i < LANE_BITS; i++)
        point.bits[matrices->rows.bits[i]] = (Bit){lowering->out->thread, (int8_t)i, 0};
    return point;
}

void write_matrix_store(Lowering *lowering, const MatrixStore *matrices, Expression *place, Expression *first)
{
    Arena *arena = lowering->arena;
    write_call(lowering, CALL_HELPER(arena, HELPER_STORE_MATRICES, matrices->transposes ? "<true>" : "<false>",
                                     make_address(arena, place), make_address(arena, first)));
}

static void write_matrices(Lowering *lowering, const Tile *tile, Value *value, Point point, const BitList *registers,
                           const MatrixStore *matrices)
{
    Point row = matrix_row_point(lowering, matrices, point);
    const TileOrigin origin = tile_origin(lowering, tile, &row, true);
    const BitList rest = list_filter(registers, ~list_set(&matrices->elements));
    bind_bits(&row, &rest, iterate(lowering, &point, &rest, VECTOR_COUNTER));
    Variable *counter = counter_create(lowering, ELEMENT_COUNTER, matrices->elements.count);
    bind_bits(&point, &matrices->elements, counter);
    Expression *first = consecutive_elements(lowering, value, &point, counter);
    write_matrix_store(lowering, matrices, tile_place(lowering, tile, origin, &row), first);
}

static void write_vectors(Lowering *lowering, const Tile *tile, Value *value, Point point, const Layout *layout,
                          const BitList *vector)
{
    const BitList rest = list_filter(&layout->registers, arranged_bits(&tile->shape) & ~list_set(vector));
    const TileOrigin origin = tile_origin(lowering, tile, &point, true);
    open_if(lowering, first_thread_test(lowering, layout_copies(layout, arranged_bits(&tile->shape))));
    iterate(lowering, &point, &rest, vector->count ? VECTOR_COUNTER : ELEMENT_COUNTER);
    Expression *place = tile_place(lowering, tile, origin, &point);
    if (!vector->count) {
        write_assignment(lowering, place, element(lowering, value, &point));
        return;
    }
    Variable *counter = counter_create(lowering, ELEMENT_COUNTER, vector->count);
    bind_bits(&point, vector, counter);
    Expression *from = make_address(lowering->arena, consecutive_elements(lowering, value, &point, counter));
    write_call(lowering, copy_call(lowering, tile->shape.element_bytes << vector->count,
                                   make_address(lowering->arena, place), from));
}

void write_tile(Lowering *lowering, const Tile *tile, Value *value, Point point, const Layout *layout)
{
    Body *outer = lowering->body;
    const BitList registers = list_filter(&layout->registers, arranged_bits(&tile->shape));
    const MatrixStore matrices =
        stores_matrices(lowering->form) ? find_matrix_store(&tile->shape, layout, &registers) : (MatrixStore){0};
    const BitList vector =
        matrices.elements.count ? matrices.elements : tile_vector(lowering, tile, list_set(&registers));
    /* The value may have to be computed at this very site, which must come first. */
    Body writing = {0};
    lowering->body = &writing;
    tile_effect(lowering, tile, true);
    note_access(lowering, (Access){NULL, tile, *layout, tile->shape.element_bytes << vector.count, true});
    if (matrices.elements.count)
        write_matrices(lowering, tile, value, point, &registers, &matrices);
    else
        write_vectors(lowering, tile, value, point, layout, &vector);
    lowering->body = outer;
    write_statement(lowering, (Statement){.kind = STATEMENT_GROUP, .body = writing});
}

void read_tile(Lowering *lowering, const Tile *tile, TileOrigin origin, Point point, const BitList *registers,
               const Storage *storage)
{
    Body *outer = lowering->body;
    BitList vector = tile_vector(lowering, tile, list_set(registers));
    while (memcmp(vector.bits, storage->layout.registers.bits, (size_t)vector.count) != 0)
        vector.count--;
    const BitList rest = list_filter(registers, ~list_set(&vector));
    note_access(lowering, (Access){NULL, tile, storage->layout, tile->shape.element_bytes << vector.count, false});
    iterate(lowering, &point, &rest, vector.count ? VECTOR_COUNTER : ELEMENT_COUNTER);
    Expression *to = storage_place(lowering, storage, &point), *from = tile_place(lowering, tile, origin, &point);
    if (vector.count) {
        storage->variable->is_aligned = true;
        write_call(lowering, copy_call(lowering, tile->shape.element_bytes << vector.count,
                                       make_address(lowering->arena, to), make_address(lowering->arena, from)));
    } else {
        write_assignment(lowering, to, from);
    }
    lowering->body = outer;
}

Tile *plain_tile(Lowering *lowering, Value *value)
{
    BitList order = {0};
    list_add_set(&order, all_bits(value));
    const Layout *layout = natural_layout(lowering->layouts, value);
    Tile *tile = tile_create(lowering, value, TILE_OF_BLOCK, &order);
    write_tile(lowering, tile, value, thread_point(lowering, layout), layout);
    return tile;
}
