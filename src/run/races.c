#include "run/races.h"

#include <string.h>

typedef uint64_t Time;

/* A stretch of one program's run, which a release ends. */
typedef struct Epoch {
    uint32_t program[3];
    Time released; /* zero while it lasts */
} Epoch;

/* An op, in an epoch. */
typedef struct Visit {
    const Op *op;
    const Epoch *epoch;
    const struct Visit *next; /* of the same epoch */
} Visit;

typedef struct ProgramState {
    Epoch *epoch; /* NULL until it is needed */
    const Visit *visits;
    Time acquired;
} ProgramState;

/* What is remembered of a few bytes. */
typedef struct Cell {
    const Visit *write, *read;
    Time released;
} Cell;

/* A cell is as large as the smallest access that the array has had. */
typedef struct Shadow {
    Cell *cells;
    int cell_bytes;
} Shadow;

struct RaceFinder {
    Arena *arena;
    const PlacedArrayList *arrays;
    Shadow *shadows;
    VECTOR(ProgramState) programs;
    Time now;
};

RaceFinder *race_finder_create(Arena *arena, const PlacedArrayList *arrays)
{
    RaceFinder *finder = NEW(arena, RaceFinder);
    *finder = (RaceFinder){.arena = arena, .arrays = arrays, .shadows = NEW_ARRAY(arena, Shadow, arrays->count)};
    return finder;
}

/* A load that bypasses the cache is how a program waits for another. */
static bool is_polling(const Op *op)
{
    return op->kind == OP_LOAD && (op->as.cache == CACHE_VOLATILE || op->as.cache == CACHE_CV);
}

static ProgramState *program_state(RaceFinder *finder, const SeenAccess *access)
{
    const uint32_t *id = access->program, *grid = access->grid;
    const uint64_t number = id[0] + grid[0] * (id[1] + (uint64_t)grid[1] * id[2]);
    while ((uint64_t)finder->programs.count <= number)
        PUSH(finder->arena, finder->programs, (ProgramState){0});
    return &finder->programs.items[number];
}

static const Visit *visit_of(RaceFinder *finder, ProgramState *program, const SeenAccess *access)
{
    if (!program->epoch) {
        program->epoch = NEW(finder->arena, Epoch);
        memcpy(program->epoch->program, access->program, sizeof access->program);
    }
    for (const Visit *visit = program->visits; visit; visit = visit->next)
        if (visit->op == access->op)
            return visit;
    program->visits = arena_copy(finder->arena, &(Visit){access->op, program->epoch, program->visits}, sizeof(Visit));
    return program->visits;
}

/* Returns the first cell of an access of this size, and sets how many it has. */
static Cell *cells_at(RaceFinder *finder, uintptr_t address, int bytes, int *count)
{
    const int index = locate_address(finder->arrays, address);
    const PlacedArray *placed = &finder->arrays->items[index];
    Shadow *shadow = &finder->shadows[index];
    if (!shadow->cells || bytes < shadow->cell_bytes) {
        const size_t old_count = shadow->cells ? array_bytes(placed->array) / (size_t)shadow->cell_bytes : 0;
        const size_t parts = (size_t)(shadow->cell_bytes / bytes);
        Cell *cells = NEW_ARRAY(finder->arena, Cell, array_bytes(placed->array) / (size_t)bytes);
        for (size_t i = 0; i < old_count * parts; i++)
            cells[i] = shadow->cells[i / parts];
        *shadow = (Shadow){cells, bytes};
    }
    *count = bytes / shadow->cell_bytes;
    return &shadow->cells[byte_offset(placed, address) / shadow->cell_bytes];
}

static bool is_ordered(const Visit *earlier, const ProgramState *program)
{
    return !earlier || (earlier->epoch->released && earlier->epoch->released <= program->acquired) ||
           memcmp(earlier->epoch->program, program->epoch->program, sizeof earlier->epoch->program) == 0;
}

/* Returns what this visit races with, or NULL. */
static const Visit *visit_cell(Cell *cell, const Visit *visit, const ProgramState *program)
{
    const Op *op = visit->op;
    const bool follows_write = is_ordered(cell->write, program), follows_read = is_ordered(cell->read, program);
    if (!follows_write && !(op->kind == OP_ATOMIC && cell->write->op->kind == OP_ATOMIC))
        return cell->write;
    if (!follows_read && op->kind != OP_LOAD)
        return cell->read;
    /* Of two in no order, the older is kept: this program's own next access can only race with that. */
    if (op->kind == OP_LOAD && follows_read)
        cell->read = visit;
    if (op->kind != OP_LOAD && follows_write)
        cell->write = visit;
    return NULL;
}

bool find_race(RaceFinder *finder, const SeenAccess *access, Race *race)
{
    const Op *op = access->op;
    const bool acquires = is_polling(op) || (op->kind == OP_ATOMIC && op->as.atomic.acquires);
    const bool releases = op->kind == OP_ATOMIC && op->as.atomic.releases;
    ProgramState *program = program_state(finder, access);
    const Visit *visit = visit_of(finder, program, access);
    Time released = 0;
    finder->now++;
    for (int index = 0; index < access->count; index++) {
        if (!access->elements[index].is_active)
            continue;
        int count = 0;
        Cell *cells = cells_at(finder, access->elements[index].address, access_bytes(op), &count);
        for (Cell *cell = cells; cell < cells + count; cell++) {
            if (acquires && cell->released > program->acquired && cell->released < finder->now)
                program->acquired = cell->released;
            if (releases)
                released = cell->released = finder->now;
            const Visit *rival = is_polling(op) ? NULL : visit_cell(cell, visit, program);
            if (rival) {
                *race = (Race){.index = index, .earlier = rival->op};
                memcpy(race->earlier_program, rival->epoch->program, sizeof race->earlier_program);
                return true;
            }
        }
    }
    if (released) {
        program->epoch->released = released;
        *program = (ProgramState){.acquired = program->acquired};
    }
    return false;
}
