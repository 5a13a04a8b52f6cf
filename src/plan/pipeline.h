/* pipeline.h: start loading a loop's tiles some trips before its dots need them. */
#ifndef B2CU_PLAN_PIPELINE_H
#define B2CU_PLAN_PIPELINE_H

#include "ir/ir.h"

/* A ring needs one stage to fill while another is used. */
enum { MIN_STAGES = 2 };

typedef struct PipelineLimits {
    int ring_bytes;   /* the most shared memory that one loop's stages may take */
    int least_stages; /* however few the source asks for */
    int most_stages;  /* however many; 0 for no limit */
} PipelineLimits;

/* Turns each FOR that allows it into a PIPELINE. */
void pass_pipeline(Kernel *kernel, PipelineLimits limits);

#endif
