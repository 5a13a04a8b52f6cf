#include "run/gpu.h"

#include <dlfcn.h>
#include <string.h>

#include "run/process.h"

/* Of CUdevice_attribute. */
enum { CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };

typedef struct Driver {
    int (*initialise)(unsigned flags);
    int (*get_device)(int *device, int ordinal);
    int (*get_attribute)(int *value, int attribute, int device);
    int (*get_name)(char *name, int length, int device);
} Driver;

/* ISO C has no cast from an object pointer to a function pointer. */
static bool find_function(void *library, const char *name, void *function)
{
    void *symbol = dlsym(library, name);
    memcpy(function, &symbol, sizeof symbol);
    return symbol;
}

static Gpu ask_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    Driver driver = {0};
    if (!library || !find_function(library, "cuInit", &driver.initialise) ||
        !find_function(library, "cuDeviceGet", &driver.get_device) ||
        !find_function(library, "cuDeviceGetAttribute", &driver.get_attribute) ||
        !find_function(library, "cuDeviceGetName", &driver.get_name))
        return (Gpu){0, "the NVIDIA driver's library, libcuda.so.1, is not installed"};
    Gpu gpu = {0};
    int device = 0, major = 0, minor = 0;
    if (driver.initialise(0) || driver.get_device(&device, 0) ||
        driver.get_attribute(&major, CAPABILITY_MAJOR, device) ||
        driver.get_attribute(&minor, CAPABILITY_MINOR, device) ||
        driver.get_name(gpu.name, sizeof gpu.name - 1, device))
        return (Gpu){0, "the NVIDIA driver reports none"};
    gpu.architecture = 10 * major + minor;
    return gpu;
}

static void answer(FILE *channel, void *data)
{
    (void)data;
    const Gpu gpu = ask_driver();
    fwrite(&gpu, sizeof gpu, 1, channel);
}

/* In a child, because a process that has started the driver cannot fork one that uses it. */
Gpu find_gpu(void)
{
    const Gpu unknown = {0, "the NVIDIA driver did not answer"};
    Child child;
    if (!start_child(&child, answer, NULL))
        return unknown;
    Gpu gpu;
    const bool has_answered = fread(&gpu, sizeof gpu, 1, child.channel) == 1;
    finish_child(&child);
    return has_answered ? gpu : unknown;
}
