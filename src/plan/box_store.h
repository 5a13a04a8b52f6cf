/* box_store.h: lets TMA take a kernel's result, so that the consumers go on to the next program while it leaves. */
#ifndef B2CU_PLAN_BOX_STORE_H
#define B2CU_PLAN_BOX_STORE_H

#include "plan/form.h"

/* Gives the kernel's store a box, its tile and its parts, if it can have them. */
Refusal plan_box_store(const Form *form);

#endif
