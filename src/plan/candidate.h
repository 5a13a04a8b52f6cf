/* candidate.h: from a request for a form to the form and its code, or to a refusal. */
#ifndef B2CU_PLAN_CANDIDATE_H
#define B2CU_PLAN_CANDIDATE_H

#include "base/diagnostics.h"
#include "plan/form.h"
#include "thread/statement.h"

/* Lowers a form and finishes its code, which is how its needs are measured. */
typedef ThreadKernel *FormBuilder(Diagnostics *diagnostics, const Form *form);

/* What all candidates for one instance share. */
typedef struct Planner {
    Arena *arena;
    Diagnostics *diagnostics;
    FormBuilder *build;
    TargetList targets; /* that --arch names */
    Techniques techniques;
    const char *name; /* of the kernel, and where it stands */
    Span span;
    const Assumption *promised; /* by the caller */
    const bool *is_open;        /* by parameter: more may be assumed of it */
    Roots written;
    bool is_sketch; /* it leaves out other orders of the operands in memory, and packed programs */
} Planner;

typedef struct Candidate {
    const Target *target;
    const Survey *survey; /* of the scheduled kernel */
    Variant variant;
    bool serves_any_arguments;
    bool has_producer, has_box_store;
    bool drops_tables;  /* each gather copies its source anew, to save shared memory */
    int stages, blocks; /* of a producer's ring; on a multiprocessor */
    int registers;      /* that its consumers are estimated to need; 0 if that is not known yet */
} Candidate;

typedef struct Attempt {
    Refusal refusal;
    /* Both are set too if the refusal is for want of shared memory. */
    const Form *form;
    ThreadKernel *code;
    int registers; /* an estimate, for a thread that computes */
    int blocks;    /* on a multiprocessor, by that estimate */
} Attempt;

/* Every choice of stages, warps, roles and configs comes through here. */
Attempt try_candidate(const Planner *planner, const Candidate *candidate);
/* What such a thread is likely to get, if it is estimated to need this many. */
int likely_registers(const Form *form, int estimate);
/* What a thread that computes may have of registers. */
int register_limit(const Form *form);

#endif
