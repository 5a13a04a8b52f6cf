/* level.h: the steps of --level. Each adds one idea to those below it, and is only a limit on what the plan may choose.
 */
#ifndef B2CU_PLAN_LEVEL_H
#define B2CU_PLAN_LEVEL_H

#include <stdbool.h>

typedef enum Level {
    LEVEL_NONE, /* no --level: every idea, and a function for any arguments */
    LEVEL_TEXTBOOK,
    LEVEL_REGISTERS,
    LEVEL_VECTORS,
    LEVEL_TENSOR_CORES,
    LEVEL_PIPELINE,
    LEVEL_HOPPER,
    LAST_LEVEL = LEVEL_HOPPER,
} Level;

/* What a plan may use. */
typedef struct Techniques {
    Level level;
    bool has_register_tiles; /* and shuffles. Without them, threads take turns over each block in row-major order */
    bool has_vectors;
    bool has_swizzled_operands;
    bool has_tensor_cores;
    bool has_pipelines;
    bool is_brief;        /* short text matters more than the last of the speed */
    bool has_generations; /* kernels for one target alone */
    bool is_tuned;        /* variants, hoisting, prefetching, added warps, and all else that no level teaches */
} Techniques;

Techniques level_techniques(Level level);
/* Of --plain. */
Techniques plain_techniques(void);
/* What the level adds, in a few words: "tensor cores". */
const char *level_idea(Level level);

#endif
