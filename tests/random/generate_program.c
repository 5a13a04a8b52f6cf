/* generate_program.c: the program as a whole, grown one statement at a time under the oracle's eye. */
#include "base/bits.h"
#include "generator.h"
#include "oracle.h"

enum { MAX_ATTEMPTS = 12, MAX_NODES = 400 };

const char *const TRAIT_NAMES[NUM_TRAITS] = {
    "wraps",        "extremes",      "hashes",         "far_offsets",    "typed_loops",   "signed_steps",
    "in_place",     "written_tiles", "replacing_dots", "long_sums",      "zero_divisors", "nans",
    "large_blocks", "staged_loops",  "scanned_rows",   "small_operands", "many_programs", "plain_sums",
    "neighbours",   "packed_tiles",  "gathered_tiles", "turned_tiles",   "lookups",       "attention",
};

static const struct {
    int percent;                       /* of the programs */
    bool needs_dots;                   /* it counts only among those with a loop of dots */
    void (*add)(Generator *generator); /* a statement that each program with the trait gets */
} TRAITS[NUM_TRAITS] = {
    [TRAIT_WRAPS] = {20, true, NULL},
    [TRAIT_EXTREMES] = {20, false, NULL},
    [TRAIT_HASHES] = {8, false, add_hash},
    [TRAIT_FAR_OFFSETS] = {8, false, NULL},
    [TRAIT_TYPED_LOOPS] = {15, false, NULL},
    [TRAIT_SIGNED_STEPS] = {12, false, NULL},
    [TRAIT_IN_PLACE] = {15, false, add_in_place},
    [TRAIT_WRITTEN_TILES] = {15, true, NULL},
    [TRAIT_REPLACING_DOTS] = {10, true, NULL},
    [TRAIT_LONG_SUMS] = {10, true, NULL},
    [TRAIT_ZERO_DIVISORS] = {4, false, add_zero_division},
    [TRAIT_NANS] = {4, false, add_search_beside_nans},
    [TRAIT_LARGE_BLOCKS] = {2, false, add_large_reduction},
    [TRAIT_STAGED_LOOPS] = {15, false, add_staged_loop},
    [TRAIT_SCANNED_ROWS] = {8, false, add_scan_down_rows},
    [TRAIT_SMALL_OPERANDS] = {25, true, NULL},
    [TRAIT_MANY_PROGRAMS] = {25, false, NULL},
    [TRAIT_PLAIN_SUMS] = {25, true, NULL},
    [TRAIT_NEIGHBOURS] = {25, true, NULL},
    [TRAIT_PACKED_TILES] = {15, true, NULL},
    [TRAIT_GATHERED_TILES] = {10, true, NULL},
    [TRAIT_TURNED_TILES] = {20, true, NULL},
    [TRAIT_LOOKUPS] = {6, false, add_lookup_loop},
    [TRAIT_ATTENTION] = {5, false, add_attention_loop},
};

static bool has_trait(unsigned traits, int trait)
{
    return traits >> trait & 1;
}

bool shows(Generator *generator, Trait trait, int percent)
{
    return has_trait(generator->tree->traits, trait) && chance(&generator->dice, percent);
}

/* Stores each variable that nothing reads after its last change, so that all the work shows in the results. */
static void add_final_stores(Generator *generator)
{
    Tree *tree = generator->tree;
    const NodeList body = tree->body;
    for (int i = 0, count = generator->visible.count; i < count; i++) {
        Node *variable = generator->visible.items[i];
        int next = body.count;
        while (next > 0 && !mentions(&(NodeList){&body.items[next - 1], 1, 1}, NODE_UPDATE, variable->number))
            next--;
        if (variable->form.is_pointer ||
            mentions(&(NodeList){body.items + next, body.count - next, 0}, NODE_VARIABLE, variable->number))
            continue;
        if (chance(&generator->dice, 40)) {
            store(generator, variable);
            continue;
        }
        Node *start = make_binary_with(tree, NODE_MULTIPLY, generator->program, form_size(variable->form));
        Node *pointer = make_binary(tree, NODE_ADD, new_array(generator, variable->form.element, -1), start);
        if (variable->form.rank)
            pointer = make_binary(tree, NODE_ADD, pointer, make_iota(tree, variable->form));
        append(generator, make_node(tree, NODE_STORE, variable->form, pointer, NULL, variable));
    }
}

static int tree_nodes(const Tree *tree)
{
    return count_nodes(&(Node){.bodies = {tree->body}});
}

/* Adds what `add` makes, once the oracles accept it. */
static bool extend(Generator *generator, Oracle **oracles, void (*add)(Generator *generator))
{
    Tree *tree = generator->tree;
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        const Tree before = *tree;
        const int num_visible = generator->visible.count, even_strides = generator->even_strides;
        add(generator);
        const bool fits = tree->num_variables <= MAX_VARIABLES && tree->arrays.count <= MAX_ARRAYS &&
                          (add == add_final_stores || tree_nodes(tree) <= MAX_NODES);
        int accepted = 0;
        while (fits && accepted < NUM_LAUNCHES && oracle_advance(oracles[accepted]))
            accepted++;
        if (accepted == NUM_LAUNCHES)
            return true;
        *tree = before;
        generator->visible.count = num_visible;
        generator->even_strides = even_strides;
        for (int i = tree->num_variables; i < MAX_VARIABLES; i++) {
            generator->is_counter[i] = false;
            generator->moves[i] = NULL;
        }
        for (int launch = 0; fits && launch <= accepted; launch++) {
            oracle_destroy(oracles[launch]);
            oracles[launch] = oracle_create(tree, launch);
        }
    }
    return false;
}

static void choose_traits(Generator *generator)
{
    Tree *tree = generator->tree;
    const Wishes *wishes = &generator->wishes;
    tree->has_dot_loop = chance(&generator->dice, 35) || wishes->needs_dots;
    tree->traits = wishes->traits;
    for (int trait = 0; trait < NUM_TRAITS; trait++) {
        tree->has_dot_loop |= has_trait(wishes->traits, trait) && TRAITS[trait].needs_dots;
        const bool is_open = !wishes->has_traits && (tree->has_dot_loop || !TRAITS[trait].needs_dots);
        if (is_open && chance(&generator->dice, TRAITS[trait].percent))
            tree->traits |= 1U << trait;
    }
}

static void choose_style(Generator *generator)
{
    Tree *tree = generator->tree;
    Dice *dice = &generator->dice;
    choose_traits(generator);
    const bool has_odd_stride = chance(dice, 75);
    generator->even_strides = has_odd_stride ? between(dice, 0, 2) : -1;
    generator->odd_array = has_odd_stride ? -1 : between(dice, 0, 3);
    generator->wildness = tree->has_dot_loop ? ONE_OF(dice, 0, 0, 5, 20) : ONE_OF(dice, 0, 10, 25, 45);
    generator->max_bits = ONE_OF(dice, 5, 7, 8, 9, 10, 10, 11, 12);
    for (int i = 0; i < COUNT_OF(generator->elements); i++)
        generator->elements[i] = (Element)(chance(dice, 50) ? ONE_OF(dice, I32, FP32, FP16) : between(dice, I1, FP64));
    for (int launch = 0; launch < NUM_LAUNCHES; launch++) {
        int *grid = tree->grids[launch];
        grid[0] = launch == LAUNCH_RAGGED ? between(dice, 2, 4) : between(dice, 1, 2);
        grid[1] = launch == LAUNCH_RAGGED ? between(dice, 1, 2) : 1;
        grid[2] = launch == LAUNCH_ANYTHING ? between(dice, 1, 2) : 1;
    }
    if (has_trait(tree->traits, TRAIT_NEIGHBOURS)) {
        tree->wants_many_warps = chance(dice, 80);
        tree->grids[LAUNCH_EVEN][0] = 2 * between(dice, 1, 4);
        tree->grids[LAUNCH_RAGGED][0] = between(dice, 3, 6);
    }
    if (tree->has_dot_loop || !has_trait(tree->traits, TRAIT_MANY_PROGRAMS))
        return;
    generator->max_bits = between(dice, 4, 8);
    tree->grids[LAUNCH_EVEN][0] = tree->grids[LAUNCH_ONE_ODD][0] = 1 << minimum(13 - generator->max_bits, 6);
    tree->grids[LAUNCH_RAGGED][0] = tree->grids[LAUNCH_EVEN][0] + between(dice, 1, 9);
    tree->grids[LAUNCH_ANYTHING][0] = between(dice, 5, 40);
}

static Node *program_number(Tree *tree)
{
    Node *number = make_leaf(tree, NODE_PROGRAM_ID, scalar_form(I32), 2);
    for (int axis = 1; axis >= 0; axis--) {
        number = make_binary(tree, NODE_MULTIPLY, number, make_leaf(tree, NODE_NUM_PROGRAMS, number->form, axis));
        number = make_binary(tree, NODE_ADD, number, make_leaf(tree, NODE_PROGRAM_ID, number->form, axis));
    }
    return number;
}

/* Returns whether the program is complete. */
static bool fill_tree(Generator *generator)
{
    Tree *tree = generator->tree;
    Oracle *oracles[NUM_LAUNCHES];
    for (int launch = 0; launch < NUM_LAUNCHES; launch++)
        oracles[launch] = oracle_create(tree, launch);
    choose_style(generator);
    generator->program = define(generator, &tree->body, program_number(tree));
    generator->is_counter[generator->program->number] = true;
    generator->visible.count = 0;
    const int most = !tree->has_dot_loop ? 5 : shows(generator, TRAIT_NEIGHBOURS, 80) ? 1 : 3;
    const int count = between(&generator->dice, 1, most);
    const int last_place = has_trait(tree->traits, TRAIT_PLAIN_SUMS) ? 0 : count - 1;
    const int dot_place = tree->has_dot_loop ? between(&generator->dice, 0, last_place) : -1;
    bool is_complete = true;
    for (int i = 0; i < count; i++)
        is_complete &= extend(generator, oracles, i == dot_place ? add_dot_loop : add_statement) || i != dot_place;
    for (int trait = 0; trait < NUM_TRAITS; trait++)
        if (TRAITS[trait].add && has_trait(tree->traits, trait))
            extend(generator, oracles, TRAITS[trait].add);
    is_complete = is_complete && extend(generator, oracles, add_final_stores) && tree->arrays.count;
    for (int launch = 0; launch < NUM_LAUNCHES; launch++)
        oracle_destroy(oracles[launch]);
    return is_complete;
}

Tree *generate_tree(Arena *arena, uint64_t seed, Wishes wishes)
{
    Tree *tree = NEW(arena, Tree);
    Generator generator = {.dice = {scramble(seed)}};
    do {
        *tree = (Tree){.arena = arena};
        generator = (Generator){.dice = generator.dice, .tree = tree, .body = &tree->body, .wishes = wishes};
    } while (!fill_tree(&generator));
    return tree;
}
