/* cuda.h: of CUDA's driver interface, only the tensor map. describe_rows fills it in. */
#ifndef B2CU_CPU_CUDA_H
#define B2CU_CPU_CUDA_H

#include <stdint.h>

typedef struct CUtensorMap_st {
    uint64_t opaque[16];
} CUtensorMap;

#endif
