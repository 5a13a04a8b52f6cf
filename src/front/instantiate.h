/* instantiate.h: one kernel and its settings to one instance. */
#ifndef B2CU_FRONT_INSTANTIATE_H
#define B2CU_FRONT_INSTANTIATE_H

#include "front/instance.h"
#include "front/settings.h"

Instance *instantiate(Front *front, const Function *kernel, const char *name, const Settings *settings);

#endif
