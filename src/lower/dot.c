/* dot.c: matrix products, by mma on tensor cores or by FMAs on a tile of registers.
 *
 * Operands are read from swizzled tiles in shared memory, a slice of K at a time. A left operand that already lies
 * in the threads that mma wants it in, as an earlier dot's result does, stays in registers.
 */
#include "layout/dot_layout.h"
#include "lower/lowering.h"

enum { ROW_BYTE_BITS = 4, MATRIX_ROW_BITS = 3, WORD_BYTES = 4, FMA_SLICE_BITS = 2, MAX_UNROLLED_FMAS = 1024 };

/* The left or right operand. Its index bits are K's, its own (M's or N's), and the batch's. */
typedef struct Side {
    Value *value;
    int8_t from_result[MAX_INDEX_BITS]; /* for each index bit of the result: the same bit here, or -1 */
    int first_k, first_own;
    Layout layout;  /* of one slice of K */
    BitList k_bits; /* those of the loop over slices */
    const Tile *tile;
    Variable *array;
} Side;

Tile *operand_tile(Lowering *lowering, Value *value, const BitList *order, int stages)
{
    Tile *tile = tile_create(lowering, value, stages > 1 ? "ring" : "tile", order, stages);
    const Shape shape = value->type.shape;
    for (int axis = 0; order->count && axis < shape.rank; axis++) {
        if (has_bit(axis_bits(shape, axis), order->bits[0])) {
            const BitList across = list_filter(order, ~axis_bits(shape, axis)),
                          rows = list_slice(&across, 0, MATRIX_ROW_BITS);
            tile_swizzle(tile, &rows);
        }
    }
    return tile;
}

/* The tile of the value under the operand's views, written where the source defines it. */
static const Tile *find_tile(Lowering *lowering, Value *value)
{
    Lowered *known = lowered(lowering, value);
    if (known->resident || known->operand)
        return known->resident ? known->resident : known->operand;
    const Layout *layout = natural_layout(lowering->layouts, value);
    const int fastest =
        layout->registers.count && (layout->thread[0] == COPIES || layout->thread[0] == layout->registers.bits[0] + 1 ||
                                    layout->registers.bits[0] == 0)
            ? layout->registers.bits[0]
            : layout->thread[0];
    BitList order = {0};
    if (is_made_by(value, OP_LOAD))
        order = memory_order(lowering->layouts, operand(value->op, ACCESS_POINTER));
    for (int axis = 0; fastest != COPIES && axis < value->type.shape.rank; axis++)
        if (has_bit(axis_bits(value->type.shape, axis), fastest))
            list_add_set(&order, axis_bits(value->type.shape, axis));
    list_add_set(&order, all_bits(value));
    Body *outer = lowering->body;
    lowering->body = known->site;
    Tile *tile = operand_tile(lowering, value, &order, 1);
    write_tile(lowering, tile, value, thread_point(lowering, layout), layout);
    lowering->body = outer;
    known->operand = tile;
    return tile;
}

static Side make_side(const Op *dot, int index, const Layout *result_layout, int slice_bits)
{
    const DotShape shape = dot_shape(dot);
    Side side = {.value = operand(dot, index), .first_k = index ? shape.n : 0, .first_own = index ? 0 : shape.k};
    for (int bit = 0; bit < shape.n + shape.m + shape.batch; bit++) {
        const int in_left = bit < shape.n ? -1 : bit - shape.n + shape.k;
        const int in_right = bit < shape.n ? bit : bit < shape.n + shape.m ? -1 : bit - shape.m + shape.k;
        side.from_result[bit] = (int8_t)(index ? in_right : in_left);
    }
    side.layout = layout_mapped(result_layout, side.from_result, 0);
    list_add_set(&side.k_bits, bit_range(side.first_k + slice_bits, shape.k - slice_bits));
    return side;
}

static Point side_point(const Side *side, const Point *result_point, int result_bits)
{
    Point point = {0};
    for (int bit = 0; bit < result_bits; bit++)
        if (side->from_result[bit] >= 0)
            point.bits[side->from_result[bit]] = result_point->bits[bit];
    return point;
}

/* Reads the element from the side's tile, or from wherever it is. */
static Expression *side_element(Lowering *lowering, const Side *side, Expression *origin, Point point)
{
    if (!side->tile)
        return element(lowering, side->value, &point);
    look_through_views(side->value, &point);
    return tile_place(lowering, side->tile, origin, &point);
}

static Expression *side_origin(Lowering *lowering, const Side *side, Point point)
{
    look_through_views(side->value, &point);
    return side->tile ? tile_origin(lowering, side->tile, &point) : NULL;
}

/* Whether the operand's index bits first .. first + count - 1 are the tile's lowest. */
static bool runs_along(const Side *side, int first, int count)
{
    Variable marker = {0};
    Point point = {0};
    for (int i = 0; i < count; i++)
        point.bits[first + i] = (Bit){&marker, (int8_t)i, 0};
    look_through_views(side->value, &point);
    int found = 0;
    for (int bit = 0; side->tile && bit < MAX_INDEX_BITS; bit++)
        found += point.bits[bit].source == &marker && side->tile->position[bit] == point.bits[bit].bit;
    return found == count;
}

/* How one side's fragments are filled. A word holds 2^word_bits elements, consecutive in K. */
typedef struct Fragments {
    Side side;
    int word_bits;
    BitList words;   /* the index bits that select a word of the array */
    int matrix_bits; /* how many of those one ldmatrix covers; -1 if it cannot be used */
    bool transposes;
    Point point;
    Expression *origin;
} Fragments;

static Fragments plan_fragments(Lowering *lowering, const Op *dot, int index, const Layout *result_layout)
{
    const int element_bits = trailing_zeros((uint64_t)type_bytes(operand(dot, index)->type));
    Fragments fragments = {make_side(dot, index, result_layout, MMA_K_BYTE_BITS - element_bits),
                           .word_bits = 2 - element_bits};
    Side *side = &fragments.side;
    /* Lane l holds word l % 4 of row l / 4, in each 8-row, 16-byte matrix. */
    const int k = side->first_k + fragments.word_bits, own = side->first_own;
    const int8_t lanes[LANE_BITS] = {(int8_t)k, (int8_t)(k + 1), (int8_t)own, (int8_t)(own + 1), (int8_t)(own + 2)};
    for (int bit = 0; bit < LANE_BITS; bit++)
        side->layout.thread[bit] = lanes[bit];
    if (index == 0)
        list_add(&fragments.words, own + MATRIX_ROW_BITS);
    list_add(&fragments.words, k + 2);
    const BitList tiles = list_filter(&side->layout.registers, ~bit_range(own, MATRIX_ROW_BITS));
    fragments.words = list_with_prefix(&tiles, &fragments.words);

    fragments.point = thread_point(lowering, &side->layout);
    Point at_root = fragments.point;
    Value *root = look_through_views(side->value, &at_root);
    const Layout *home = lowering->layouts->homes[root->id];
    const bool is_at_hand = home ? !lowered(lowering, root)->resident &&
                                       point_agrees(lowering, &at_root, home, varying_bits(lowering, root))
                                 : !surveyed(lowering->survey, root)->is_data || !is_block(root);
    side->tile = is_at_hand ? NULL : find_tile(lowering, root);
    const bool is_direct = runs_along(side, side->first_k, ROW_BYTE_BITS - element_bits);
    fragments.transposes = !is_direct && element_bits == 1 && runs_along(side, own, MATRIX_ROW_BITS);
    fragments.matrix_bits = is_direct || fragments.transposes ? minimum(fragments.words.count, 2) : -1;
    /* For ldmatrix, lane l instead gives the address of row l % 8 of matrix l / 8. */
    for (int bit = 0; fragments.matrix_bits >= 0 && bit < LANE_BITS; bit++)
        fragments.point.bits[lanes[bit]] = (Bit){0};
    for (int bit = 0; fragments.matrix_bits >= 0 && bit < MATRIX_ROW_BITS + fragments.matrix_bits; bit++) {
        const int row_bit = (fragments.transposes ? side->first_k : own) + bit;
        fragments.point.bits[bit < MATRIX_ROW_BITS ? row_bit : fragments.words.bits[bit - MATRIX_ROW_BITS]] =
            (Bit){lowering->out->thread, (int8_t)bit, 0};
    }
    fragments.origin = side_origin(lowering, side, fragments.point);
    return fragments;
}

static void fill_fragments(Lowering *lowering, Fragments *fragments, Variable *slice)
{
    Arena *arena = lowering->arena;
    Body *outer = lowering->body;
    Side *side = &fragments->side;
    side->array = declare(lowering, "uint32_t", derived_name(lowering, side->value, "fragments"),
                          1 << fragments->words.count, NULL);
    Point point = fragments->point;
    bind_bits(&point, &side->k_bits, slice);
    const int covered = maximum(fragments->matrix_bits, 0);
    const BitList rest = list_slice(&fragments->words, covered, MAX_INDEX_BITS);
    iterate(lowering, &point, &rest, GROUP_COUNTER);
    Expression *index = make_scaled(arena, bits_number(lowering, &point, &rest), 1 << covered);
    Expression *to = make_address(arena, make_index(arena, use(lowering, side->array), index));
    if (fragments->matrix_bits >= 0) {
        const char *function =
            string_format(arena, "load_matrices_x%d%s", 1 << covered, fragments->transposes ? "_transposed" : "");
        write_call(lowering, MAKE_CALL(arena, function, to,
                                       make_address(arena, side_element(lowering, side, fragments->origin, point))));
    } else {
        Body *word_body = lowering->body;
        BitList bits = {0};
        list_add_set(&bits, bit_range(side->first_k, fragments->word_bits));
        Variable *word = declare(lowering, value_type(lowering, side->value), "word", 1 << bits.count, NULL);
        word->is_aligned = true;
        iterate(lowering, &point, &bits, ELEMENT_COUNTER);
        Expression *place = array_place(lowering, word, &point, &bits);
        write_assignment(lowering, place, side_element(lowering, side, fragments->origin, point));
        lowering->body = word_body;
        write_call(lowering, copy_call(lowering, WORD_BYTES, to, use(lowering, word)));
    }
    lowering->body = outer;
}

static const char *mma_function(Arena *arena, const Op *dot)
{
    static const char *const names[NUM_SCALARS] = {
        [SCALAR_I8] = "s8",    [SCALAR_FP8E4] = "e4m3", [SCALAR_FP8E5] = "e5m2",
        [SCALAR_FP16] = "f16", [SCALAR_BF16] = "bf16",  [SCALAR_FP32] = "tf32"};
    const Type left = operand(dot, 0)->type, right = operand(dot, 1)->type;
    if (type_is_float(left) && type_bytes(left) == 1)
        return string_format(arena, "mma_%s_%s", names[left.scalar], names[right.scalar]);
    return string_format(arena, "mma_%s", names[left.scalar]);
}

static void note_reads(Lowering *lowering, const Side *left, const Side *right)
{
    if (left->tile)
        tile_effect(lowering, left->tile, false);
    if (right->tile)
        tile_effect(lowering, right->tile, false);
}

/* Opens a loop over the result's tiles in one direction. */
static void iterate_tiles(Lowering *lowering, Point *point, const BitList *registers, uint32_t bits, const char *name)
{
    const BitList chosen = list_filter(registers, bits);
    iterate(lowering, point, &chosen, name);
}

static void multiply_on_tensor_cores(Lowering *lowering, const Op *dot, const Storage *total)
{
    Arena *arena = lowering->arena;
    Fragments sides[2];
    for (int i = 0; i < 2; i++)
        sides[i] = plan_fragments(lowering, dot, i, &total->layout);
    note_reads(lowering, &sides[0].side, &sides[1].side);
    Variable *slice = counter_create(lowering, "slice|s", sides[0].side.k_bits.count);
    open_counter(lowering, slice, 0);
    for (int i = 0; i < 2; i++)
        fill_fragments(lowering, &sides[i], slice);

    const BitList tiles = list_slice(&total->layout.registers, 2, MAX_INDEX_BITS);
    const uint32_t columns = bit_range(0, dot_shape(dot).n);
    Point point = {0};
    iterate_tiles(lowering, &point, &tiles, ~columns, "m|tile_m");
    iterate_tiles(lowering, &point, &tiles, columns, "n|tile_n");
    Expression *arguments[3] = {make_address(arena, storage_place(lowering, total, &point))};
    for (int i = 0; i < 2; i++) {
        const Point at = side_point(&sides[i].side, &point, value_bits(result(dot)));
        arguments[i + 1] = make_address(arena, array_place(lowering, sides[i].side.array, &at, &sides[i].words));
    }
    write_call(lowering, make_node(arena, EXPRESSION_CALL, mma_function(arena, dot), arguments, 3));
}

/* Reads a slice of one operand into registers, by vectors where the tile has them. */
static void read_slice(Lowering *lowering, Side *side, Expression *origin, Variable *slice)
{
    Point point = thread_point(lowering, &side->layout);
    bind_bits(&point, &side->k_bits, slice);
    BitList *registers = &side->layout.registers;
    BitList vector = {0};
    const int bytes = type_bytes(side->value->type);
    for (int i = 0; i < registers->count && !lowering->plan->is_plain; i++)
        for (int count = vector.count + 1; bytes << count <= 1 << ROW_BYTE_BITS; count++)
            if (!(bit_range(registers->bits[i], count) & ~list_set(registers)) &&
                runs_along(side, registers->bits[i], count))
                vector.count = 0, list_add_set(&vector, bit_range(registers->bits[i], count));
    *registers = list_with_prefix(registers, &vector);
    side->array = declare(lowering, value_type(lowering, side->value), derived_name(lowering, side->value, "slice"),
                          array_length(registers), NULL);
    Body *outer = lowering->body;
    const BitList rest = list_slice(registers, vector.count, MAX_INDEX_BITS);
    iterate(lowering, &point, &rest, ELEMENT_COUNTER);
    Expression *to = array_place(lowering, side->array, &point, registers),
               *from = side_element(lowering, side, origin, point);
    side->array->is_aligned = vector.count > 0;
    if (vector.count)
        write_call(lowering, copy_call(lowering, bytes << vector.count, make_address(lowering->arena, to),
                                       make_address(lowering->arena, from)));
    else
        write_assignment(lowering, to, from);
    lowering->body = outer;
}

static void multiply_with_fmas(Lowering *lowering, const Op *dot, const Storage *total)
{
    Arena *arena = lowering->arena;
    const int slice_bits = minimum(dot_shape(dot).k, lowering->plan->is_plain ? 0 : FMA_SLICE_BITS);
    Side sides[2];
    Expression *origins[2];
    for (int i = 0; i < 2; i++) {
        Side *side = &sides[i];
        *side = make_side(dot, i, &total->layout, slice_bits);
        list_add_set(&side->layout.registers, bit_range(side->first_k, slice_bits));
        side->tile = find_tile(lowering, without_views(side->value));
        origins[i] = side_origin(lowering, side, thread_point(lowering, &side->layout));
    }
    note_reads(lowering, &sides[0], &sides[1]);
    Variable *slice = counter_create(lowering, "slice|s", sides[0].k_bits.count);
    Statement *loop = open_counter(lowering, slice, 0);
    const int per_slice = 1 << (total->layout.registers.count + slice_bits);
    if (loop && per_slice > MAX_UNROLLED_FMAS >> slice->range_bits)
        loop->unroll_count = number(lowering, maximum(MAX_UNROLLED_FMAS / per_slice, 1));
    for (int i = 0; i < 2; i++)
        read_slice(lowering, &sides[i], origins[i], slice);

    Variable *depth = counter_create(lowering, "k|depth|d", slice_bits);
    open_counter(lowering, depth, 0);
    Point point = {0};
    const uint32_t columns = bit_range(0, dot_shape(dot).n);
    iterate_tiles(lowering, &point, &total->layout.registers, ~columns, "m|tile_m");
    iterate_tiles(lowering, &point, &total->layout.registers, columns, "n|tile_n");
    Expression *factors[2];
    for (int i = 0; i < 2; i++) {
        Point at = side_point(&sides[i], &point, value_bits(result(dot)));
        BitList k_bits = {0};
        list_add_set(&k_bits, bit_range(sides[i].first_k, slice_bits));
        bind_bits(&at, &k_bits, depth);
        factors[i] = array_place(lowering, sides[i].array, &at, &sides[i].layout.registers);
        if (sides[i].value->type.scalar != result(dot)->type.scalar)
            factors[i] = make_cast(arena, value_type(lowering, result(dot)), factors[i]);
    }
    Expression *place = storage_place(lowering, total, &point);
    write_assignment(lowering, place, make_binary(arena, place, "+", make_binary(arena, factors[0], "*", factors[1])));
}

void lower_dot(Lowering *lowering, const Op *op)
{
    const Layout *layout = lowering->layouts->of_ops[op->id];
    Variable *start = whole_array(lowering, operand(op, 2), layout);
    const Storage *total = declare_storage(lowering, result(op), layout, NULL);
    write_assignment(lowering, use(lowering, total->variable), use(lowering, start));
    if (dot_uses_tensor_cores(op))
        multiply_on_tensor_cores(lowering, op, total);
    else
        multiply_with_fmas(lowering, op, total);
}
