/* roles.h: whether a kernel can have a producer, and how the two roles share a multiprocessor. */
#ifndef B2CU_PLAN_ROLES_H
#define B2CU_PLAN_ROLES_H

#include "plan/form.h"

enum { MAX_RING_STAGES = 8 };

/* Finds what each role runs. */
Refusal split_roles(const Form *form, Roles *roles);
/* Sets the stages and the registers, once all else is planned. */
Refusal size_roles(const Form *form, Roles *roles, int stages, int blocks, int registers);
/* The most blocks that should share a multiprocessor, if a consumer needs this many registers. */
int blocks_for_roles(const Form *form, int registers);

#endif
