/* variants.h: what is worth assuming of a kernel's arguments, for the launcher to test. */
#ifndef B2CU_PLAN_VARIANTS_H
#define B2CU_PLAN_VARIANTS_H

#include "opt/facts.h"

enum { MAX_VARIANTS = 6 };

typedef enum VariantKind {
    VARIANT_SHARED,    /* one text serves with its assumptions and, without them, for any arguments */
    VARIANT_NARROW,    /* assumes nothing; neighbouring threads move neighbouring single elements */
    VARIANT_ALIGNED,   /* moves vectors, but for those that a mask cuts */
    VARIANT_WHOLE,     /* moves vectors, and no mask cuts one of a load */
    VARIANT_REORDERED, /* for another order in which a dot's operands may lie in memory */
} VariantKind;

typedef struct Variant {
    VariantKind kind;
    const Assumption *assumptions; /* one for each parameter */
} Variant;

/* The first serves any arguments. Of the others, the launcher takes the last whose assumptions hold. */
typedef struct Variants {
    Variant items[MAX_VARIANTS];
    int count;
} Variants;

/* `given` holds what the caller has promised; `is_open` marks the parameters of which more may be assumed. */
Variants choose_variants(const Survey *survey, const Assumption *given, const bool *is_open);
/* What the widest accesses need, if arrays lie in the usual order. */
const Assumption *usual_assumptions(const Survey *survey, const Assumption *given, const bool *is_open);
/* Whether the op is an access that assumptions could make wider. */
bool may_gain_vectors(const Survey *survey, const Op *op);
/* Whether it loads a row that is spread over a block, so that a thread may want several of its elements. */
bool is_spread_load(const Survey *survey, const Op *op);
/* The widest vector that its addresses allow, as a logarithm; doubled, and one more if it is known to be aligned; and
 * with `weighs_mask` one more again if the mask cannot cut it. */
int access_quality(const Facts *table, const Op *op, bool weighs_mask);
bool same_assumptions(const Assumption *left, const Assumption *right, int count);

#endif
