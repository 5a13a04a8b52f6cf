#include "plan/variance.h"

#include "ir/carried.h"

/* Which programs come to an op. */
typedef enum Company {
    COMPANY_ALL,
    COMPANY_REMAINING, /* some have returned */
    COMPANY_OF_ARM,    /* the others go on later */
} Company;

typedef struct Marker {
    ProgramVariance variance;
    bool changed;
} Marker;

static void mark(Marker *marker, bool *flag, bool varies)
{
    marker->changed |= varies && !*flag;
    *flag |= varies;
}

static bool has_varying_operand(const Marker *marker, const Op *op, int count)
{
    for (int i = 0; i < count; i++)
        if (operand(op, i) && marker->variance.values[operand(op, i)->id])
            return true;
    return false;
}

static void mark_carried(Marker *marker, const Op *op, bool all_vary)
{
    for (int index = 0; index < carried_count(op); index++) {
        const Carried carried = carried_at(op, index);
        bool varies = all_vary;
        for (int i = 0; i < carried.num_sources; i++)
            varies |= marker->variance.values[(*carried.sources[i])->id];
        for (int i = 0; i < carried.num_targets; i++)
            mark(marker, &marker->variance.values[carried.targets[i]->id], varies);
    }
}

static bool has_return(const Op *op)
{
    for (int i = 0; i < 2 && op->regions[i]; i++)
        FOR_EACH_OP (inner, op->regions[i])
            if (has_return(inner))
                return true;
    return op->kind == OP_RETURN;
}

static bool reads_varying(const Marker *marker, const Op *op)
{
    for (int i = 0; i < 2 && op->regions[i]; i++)
        FOR_EACH_OP (inner, op->regions[i])
            if (reads_varying(marker, inner))
                return true;
    return op->kind == OP_PROGRAM_ID || has_varying_operand(marker, op, op->operands.count);
}

static bool can_run_in_step(const Marker *marker, const Op *op)
{
    int64_t trips = 0;
    if (op->kind == OP_REDUCE || op->kind == OP_SCAN)
        FOR_EACH_OP (inner, op->regions[0])
            if (reads_varying(marker, inner))
                return false;
    if (op->kind == OP_FOR)
        return has_constant_trips(op, &trips) && !has_return(op);
    return op->kind != OP_WHILE && op->kind != OP_HISTOGRAM;
}

static void mark_region(Marker *marker, const Region *region, Company company);

/* Returns the company after it. */
static Company mark_control(Marker *marker, const Op *op, Company company)
{
    const bool is_masked = op->kind == OP_IF && (company == COMPANY_OF_ARM || has_varying_operand(marker, op, 1));
    mark(marker, &marker->variance.ops[op->id], is_masked);
    for (int i = 0; i < 2 && op->regions[i]; i++)
        mark_region(marker, op->regions[i], is_masked ? COMPANY_OF_ARM : company);
    mark_carried(marker, op, is_masked);
    /* Which programs have returned would have to be carried out of a branch that all take alike. */
    const Op *around = op->parent->parent;
    if (is_masked && around && company != COMPANY_OF_ARM && has_return(op) && !marker->variance.obstacle)
        marker->variance.obstacle = op;
    return company == COMPANY_ALL && is_masked && has_return(op) ? COMPANY_REMAINING : company;
}

static void mark_region(Marker *marker, const Region *region, Company company)
{
    FOR_EACH_OP (op, region) {
        if (!can_run_in_step(marker, op) && !marker->variance.obstacle)
            marker->variance.obstacle = op;
        if (op->regions[0] && !op_has(op, PURE)) {
            company = mark_control(marker, op, company);
            continue;
        }
        const bool is_guarded = op_has(op, READS_MEMORY | WRITES_MEMORY) && company != COMPANY_ALL;
        const bool varies = is_guarded || op->kind == OP_PROGRAM_ID || op->kind == OP_ATOMIC ||
                            has_varying_operand(marker, op, op->operands.count);
        mark(marker, &marker->variance.ops[op->id], varies);
        for (int i = 0; i < op->results.count; i++)
            mark(marker, &marker->variance.values[op->results.items[i]->id], varies);
    }
}

ProgramVariance find_variance(const Kernel *kernel)
{
    Marker marker = {
        {NEW_ARRAY(kernel->arena, bool, kernel->num_values), NEW_ARRAY(kernel->arena, bool, kernel->num_ops), NULL},
        true};
    while (marker.changed) {
        marker.changed = false;
        marker.variance.obstacle = NULL;
        mark_region(&marker, kernel->body, COMPANY_ALL);
    }
    return marker.variance;
}
