#include "host/needs.h"

#include "base/bits.h"

Needs launcher_needs(const Launcher *launcher)
{
    Needs needs = {0};
    for (int i = 0; i < launcher->families.count; i++) {
        const FunctionList *functions = &launcher->families.items[i].functions;
        for (int j = 0; j < functions->count; j++) {
            const DeviceFunction *function = &functions->items[j];
            needs.has_hopper |= function->form->target->generation != NULL;
            if ((function->form->target->generation && functions->count > 1) || form_packing(function->form).kind)
                continue;
            needs.threads = maximum(needs.threads, function->form->threads);
            needs.shared_bytes = maximum(needs.shared_bytes, function->code->shared_bytes);
            if (!function->device_bytes)
                needs.least_shared_bytes = maximum(needs.least_shared_bytes, function->code->least_shared_bytes);
        }
    }
    return needs;
}

Needs combined_needs(Needs one, Needs another)
{
    return (Needs){maximum(one.threads, another.threads), maximum(one.least_shared_bytes, another.least_shared_bytes),
                   maximum(one.shared_bytes, another.shared_bytes), one.has_hopper || another.has_hopper};
}
