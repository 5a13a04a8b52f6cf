/* awkward_text.c: every statement of awkward_text.blk must have survived the comments that quote it. */
#include "awkward.h"

int main(void)
{
    float z = 0;
    return awkward_run(0, &z) != cudaSuccess || z != 6;
}
