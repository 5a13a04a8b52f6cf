/* gpu.h: asks the NVIDIA driver, if there is one, about its first GPU. */
#ifndef B2CU_RUN_GPU_H
#define B2CU_RUN_GPU_H

typedef struct Gpu {
    int architecture; /* 90 for sm_90; 0 if there is no GPU */
    char name[128];   /* or why there is none */
} Gpu;

Gpu find_gpu(void);

#endif
