/* stand_in_driver.c: as much of libcuda.so.1 as b2cu asks about a GPU. STAND_IN_GPU holds its architecture, as in 80.
 */
#include <stdio.h>
#include <stdlib.h>

enum { CAPABILITY_MAJOR = 75 };

int cuInit(unsigned flags)
{
    return flags != 0;
}

int cuDeviceGet(int *device, int ordinal)
{
    *device = ordinal;
    return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    const char *text = getenv("STAND_IN_GPU");
    const int architecture = text ? (int)strtol(text, NULL, 10) : 0;
    *value = attribute == CAPABILITY_MAJOR ? architecture / 10 : architecture % 10;
    return device;
}

int cuDeviceGetName(char *name, int length, int device)
{
    snprintf(name, (size_t)length, "a stand-in");
    return device;
}
