/* instance.h: what the front end hands on: a kernel with every type and constant settled.
 *
 * An instance with choices has no kernel of its own. It has a case for each combination, which is an ordinary instance
 * with a signature of its own, and its launcher only passes the arguments on to the right one.
 */
#ifndef B2CU_FRONT_INSTANCE_H
#define B2CU_FRONT_INSTANCE_H

#include "base/text.h"
#include "ir/host_expression.h"
#include "ir/ir.h"

typedef enum ParameterRole {
    PARAMETER_OF_KERNEL,
    PARAMETER_OF_LAUNCHER, /* from --arg; the kernel does not use it */
    PARAMETER_CHOSEN,      /* from --choose: an int or a bool that selects the case */
    PARAMETER_DTYPE,       /* from --choose dtype: a b2cu_dtype, whose values are Scalars */
} ParameterRole;

/* A run-time parameter. Parameter i is argument i of each specialisation's body, and has its type. */
typedef struct Parameter {
    const char *name;
    Type type;        /* a scalar or a pointer; of the float types, a scalar has only fp32 and fp64 */
    bool is_inferred; /* from its use, or by the default of --dtype */
    bool is_promised_multiple_of_16;
    bool may_be_specialised; /* false under do_not_specialize */
    bool is_unused;          /* so that nothing tells its type, which is then i32 */
    int required_alignment;  /* the requirements make it a multiple of 2 to this power */
    ParameterRole role;
    int position; /* of the source's parameter that it is, or is part of; those of --arg come after all these */
    /* Only in an instance with cases. */
    StringList choices;    /* what --choose lists, in Python's spelling */
    bool has_chosen_dtype; /* it is a `void *` */
} Parameter;

/* A parameter that was fixed at translation. */
typedef struct FixedParameter {
    const char *name;
    const char *text;   /* in Python's spelling */
    const char *c_text; /* a C literal if it is a finite number or a boolean, else NULL */
} FixedParameter;

/* The kernel for one outcome of the heuristics that test run-time arguments. */
typedef struct Specialisation {
    const HostExpression *condition; /* tested in order; NULL for the last */
    const char *description;         /* such as "EVEN_K = True"; NULL if there is only one */
    Kernel *kernel;
} Specialisation;

/* A row of a tuning table: the config that was the fastest for these values of the key, on this kind of GPU. */
typedef struct TunedKey {
    int capability;
    const char *gpu;
    const double *values; /* one for each of TunedChoice.parameters */
    int config;
} TunedKey;

/* What NAME_run chooses from, with --tuning. */
typedef struct TunedChoice {
    VECTOR(int) parameters; /* the indices of those in the key */
    VECTOR(TunedKey) keys;
} TunedChoice;

/* The launcher refuses arguments that do not meet it, and the kernel may rely on it. */
typedef struct Requirement {
    const HostExpression *condition;
    const char *text;
} Requirement;

/* A multiprocessor's cycles for one trip of a program's loop, and for the rest of the program. */
typedef struct Cycles {
    int trip, rest;
} Cycles;

/* What a launcher needs in order to estimate a case's time, as runtime/device/estimate.cuh does. */
typedef struct CaseCosts {
    const HostExpression *trips; /* over the case's own parameters */
    Cycles busy, alone;
    int at_once, adding;
} CaseCosts;

/* One step on the way to a case: `subject` has the value `value`. A free constant has no subject, and comes last. */
typedef struct Decision {
    const char *name, *text; /* such as "BLOCK" and "64"; the text is NULL for a pointer that is not None */
    const HostExpression *subject;
    int64_t value;
    bool is_boolean;
} Decision;

typedef VECTOR(Decision) DecisionList;

static inline const HostExpression *decision_condition(Arena *arena, const Decision *decision)
{
    if (!decision->is_boolean)
        return host_equality(arena, decision->subject, decision->value);
    return decision->value ? decision->subject : host_operation(arena, decision->subject, HOST_NOT, NULL);
}

/* Cases that share their first decisions stand together, and then have the same subject in the next. */
typedef struct Case {
    DecisionList decisions;  /* over the parameters of the instance that has the case */
    const char *description; /* such as "BLOCK = 64, CAUSAL = True" */
    struct Instance *instance;
    const int *arguments;   /* for each parameter of that instance, the index of the one that is passed to it */
    bool is_optional;       /* nobody listed its values, so it is left out if it does not translate */
    const CaseCosts *costs; /* NULL unless it has free constants */
} Case;

typedef VECTOR(struct Instance *) InstanceList;

typedef struct Instance {
    const char *name;        /* prefix of the C symbols: an ASCII C identifier */
    const char *kernel_name; /* in the source */
    Span span;               /* of that name */
    VECTOR(Parameter) parameters;
    VECTOR(FixedParameter) fixed;
    VECTOR(Requirement) requirements;
    VECTOR(Specialisation) specialisations; /* none if there are cases */
    VECTOR(Case) cases;
    StringList free_names;         /* of an instance whose cases differ in free constants */
    DecisionList derived;          /* the constants that depend on its own arguments; only for making cases */
    const HostExpression *grid[3]; /* NULL where not given; grid[0] is NULL without --grid */
    int num_configs;               /* that triton.autotune lists */
    int config;                    /* which of them this is */
    const char *config_text;       /* such as "BLOCK = 64, num_warps = 2, num_stages = 3"; NULL if there are none */
    bool has_later_default;        /* if this config does not translate, another may take its place */
    InstanceList configs;          /* with --autotune: those that translate, in order, this one among them */
    StringList tuning_key;         /* the names in triton.autotune's key */
    StringList config_words;       /* the config as a tuning table spells it */
    const TunedChoice *tuned;      /* NULL without --tuning; with it, `configs` are those that it names */
} Instance;

#endif
