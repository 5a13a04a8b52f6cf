/* several_files.c: two translations of one kernel, with the same helpers, share a program. */
#include "256.h"
#include "64.h"

enum { COUNT = 300 };

int main(void)
{
    float x[COUNT], twice[COUNT], thrice[COUNT];
    for (int i = 0; i < COUNT; i++)
        x[i] = (float)i;
    if (add_64_run(0, x, x, twice, COUNT) != cudaSuccess || add_256_run(0, x, twice, thrice, COUNT) != cudaSuccess)
        return 1;
    for (int i = 0; i < COUNT; i++)
        if (thrice[i] != 3 * x[i])
            return 2;
    return 0;
}
