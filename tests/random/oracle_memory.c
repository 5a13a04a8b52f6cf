/* oracle_memory.c: loads, stores and atomics, and the races between them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "dice.h"
#include "oracle.h"

enum { MAX_INDEX = 1 << 18, MAX_ATOMIC_TERM = 256 };

/* Programs may share a cell if they all use it in one way, other than USE_WRITE. */
enum { USE_READ = 1, USE_WRITE = 2, USE_FIRST_ATOMIC = 4 };

Number initial_value(Element element, bool is_wide, int array, int index)
{
    const uint64_t bits = scramble((uint64_t)(array * POINTER_SPACING + index) + 1);
    if (element_is_float(element))
        return (Number){.real =
                            is_wide && element_size(element) > 1 ? (double)(bits % 61) - 30 : (double)(bits % 7) - 3};
    if (is_wide || element == I1)
        return (Number){wrapped(element, (int64_t)bits)};
    return (Number){(int64_t)(bits % 15) - (element_is_unsigned(element) ? 0 : 5)};
}

Number final_value(const Oracle *oracle, int array, int index)
{
    const Memory *memory = &oracle->memories[array];
    const ArrayParameter *parameter = &oracle->tree->arrays.items[array];
    if (index >= memory->first && index < memory->first + memory->capacity &&
        memory->cells[index - memory->first].last_write)
        return memory->cells[index - memory->first].value;
    return initial_value(parameter->element, parameter->is_wide, array, index);
}

static Cell *cell_at(Memory *memory, int index)
{
    memory->low = minimum(memory->low, index);
    memory->high = maximum(memory->high, index + 1);
    if (index < memory->first || index >= memory->first + memory->capacity) {
        const int first = minimum(memory->first, 2 * memory->low);
        const int capacity = maximum(memory->first + memory->capacity, 2 * memory->high) - first;
        Cell *cells = calloc((size_t)capacity, sizeof *cells);
        if (!cells)
            abort();
        if (memory->cells)
            memcpy(cells + (memory->first - first), memory->cells, sizeof *cells * (size_t)memory->capacity);
        free(memory->cells);
        *memory = (Memory){cells, first, capacity, memory->low, memory->high};
    }
    return &memory->cells[index - memory->first];
}

static int use_of(const Node *node, bool is_result_used)
{
    static const Operation commuting[] = {NODE_ADD, NODE_AND, NODE_OR, NODE_XOR, NODE_MINIMUM, NODE_MAXIMUM};
    for (int i = 0; node->operation == NODE_ATOMIC && !is_result_used && i < COUNT_OF(commuting); i++)
        if (node->number == commuting[i])
            return USE_FIRST_ATOMIC << i;
    return node->operation == NODE_LOAD ? USE_READ : USE_WRITE;
}

static Number updated(Oracle *oracle, const Node *node, Number old, Number value)
{
    const Element element = node->form.element;
    if (node->operation == NODE_STORE || node->number == NODE_STORE)
        return value;
    if (element_is_float(element) && node->number == NODE_ADD &&
        (fabs(value.real) > MAX_ATOMIC_TERM || value.real != floor(value.real) || old.real != floor(old.real)))
        reject(oracle, "a sum of floats may round");
    bool ignored = false;
    return apply_binary_operation(oracle, (Operation)node->number, element, old, value, &ignored);
}

static void require_order(Oracle *oracle, Cell *cell, int use, bool is_shifted)
{
    /* Programs that share a cell need no order, or they would have been rejected for a race. */
    if (cell->barriers != oracle->barriers[oracle->program]) {
        cell->barriers = oracle->barriers[oracle->program];
        cell->views = 0;
        cell->is_written = false;
    }
    cell->views |= 1 << is_shifted;
    cell->is_written |= use != USE_READ;
    if (cell->is_written && !is_power_of_two(cell->views))
        reject(oracle, "pointers that differ meet with no barrier between");
}

/* Returns what the cell held. */
static Number access_cell(Oracle *oracle, const Node *node, int use, int64_t pointer, Number value)
{
    const int parameter = (int)((pointer + POINTER_SPACING / 2) / POINTER_SPACING);
    const int array = array_owner(oracle->tree, oracle->launch, parameter);
    const int shift = array_shift(oracle->tree, oracle->launch, parameter);
    const int64_t index = pointer - parameter * POINTER_SPACING + shift;
    if (index < -MAX_INDEX || index > MAX_INDEX)
        reject(oracle, "an address is too far away");
    Cell *cell = cell_at(&oracle->memories[array], (int)index);
    cell->is_shared |= cell->uses && cell->program != oracle->program;
    cell->program = (uint8_t)oracle->program;
    cell->uses |= use;
    if (cell->is_shared && (cell->uses == USE_WRITE || !is_power_of_two(cell->uses)))
        reject(oracle, "programs race");
    require_order(oracle, cell, use, shift != 0);
    const Number old = final_value(oracle, array, (int)index);
    if (use == USE_READ)
        return old;
    const bool stores_the_same = node->operation == NODE_STORE && old.integer == value.integer;
    if (use == USE_WRITE && cell->last_write == oracle->accesses && !stores_the_same)
        reject(oracle, "elements of one block race");
    cell->value = updated(oracle, node, old, value);
    cell->last_write = oracle->accesses;
    return old;
}

void evaluate_access(Oracle *oracle, const Node *node, const Block *operands, Block *result, bool is_result_used)
{
    const Block *pointer = &operands[0], *mask = &operands[1], *value = &operands[2];
    const int use = use_of(node, is_result_used);
    if (pointer->overflowed || mask->overflowed)
        reject(oracle, "an address or a mask overflows");
    oracle->accesses++;
    for (int i = 0, size = form_size(node->form); i < size; i++) {
        const Number given = value->items ? value->items[i] : (Number){0};
        if (!mask->items || mask->items[i].integer)
            result->items[i] = access_cell(oracle, node, use, pointer->items[i].integer, given);
        else if (node->operation == NODE_ATOMIC && is_result_used)
            reject(oracle, "the result of a masked atomic is read");
        else
            result->items[i] = given;
    }
    result->is_data = true;
}
