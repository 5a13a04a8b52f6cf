/* repeated_loads.h: gives a home to a small load that would otherwise be made many times over. */
#ifndef B2CU_LAYOUT_REPEATED_LOADS_H
#define B2CU_LAYOUT_REPEATED_LOADS_H

#include "layout/assign.h"

/* Only floating values gain homes. No other layout changes. */
void settle_repeated_loads(const Layouts *layouts);

#endif
