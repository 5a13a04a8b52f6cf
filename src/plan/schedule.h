/* schedule.h: the functions that a kernel gets, one for each variant, once its target, warps and roles are settled. */
#ifndef B2CU_PLAN_SCHEDULE_H
#define B2CU_PLAN_SCHEDULE_H

#include "plan/candidate.h"
#include "plan/pipeline.h"
#include "thread/shared_text.h"

/* One __global__ function. */
typedef struct DeviceFunction {
    const Form *form;
    ThreadKernel *code;
    int registers, blocks; /* as Attempt estimates them */
    int device_bytes;      /* it is only for devices with this much shared memory; 0 if it is for any */
    bool spills;           /* by that estimate, and by more than a few registers */
    bool is_fallback;      /* it pipelines nothing, and serves the calls and the devices that the others cannot */
    const char *name;
    const SharedText *text; /* that is printed for it and others; NULL if its own code is */
    int member;             /* of that text. The first one's name is the template's */
} DeviceFunction;

typedef VECTOR(DeviceFunction) FunctionList;

/* One way of running the kernel, whose variants are then tried. */
typedef struct Schedule {
    const Target *target;
    int num_warps;
    PipelineLimits limits;
    bool has_producer;
    bool skips_other_orders;
} Schedule;

typedef struct ScheduleOutcome {
    FunctionList functions;
    Refusal refusal;  /* the first, even if other variants have functions */
    int excess_bytes; /* of shared memory */
    int spilled;      /* registers of a block that do not fit, by the estimate */
    bool has_ring;
} ScheduleOutcome;

ScheduleOutcome try_schedule(const Planner *planner, const Kernel *kernel, const Schedule *schedule);
/* Rings shrink by what the rest of the kernel turns out to need. A producer's ring has done that already. */
ScheduleOutcome shrink_to_fit(const Planner *planner, const Kernel *kernel, Schedule schedule);

#endif
