#include "emit/needs.h"

#include "base/bits.h"
#include "emit/dispatch.h"
#include "emit/launcher.h"

Needs launcher_needs(const Launcher *launcher)
{
    Needs needs = {.threads = launcher_threads(launcher), .shared_bytes = launcher_shared_bytes(launcher)};
    for (int i = 0; i < launcher->families.count; i++) {
        const Family *family = &launcher->families.items[i];
        /* Every device has the default amount, so a launcher does not shrink a kernel that is within it. */
        const int bytes = family_shared_bytes(family);
        needs.least_shared_bytes =
            maximum(needs.least_shared_bytes, bytes > DEFAULT_SHARED_BYTES ? family_least_shared_bytes(family) : bytes);
        for (int j = 0; j < family->count; j++)
            needs.has_hopper |= family->functions[j].hopper != NULL;
    }
    return needs;
}
