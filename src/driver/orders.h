/* orders.h: lets the functions for other orders of a dot's operands share the text of the usual one. */
#ifndef B2CU_DRIVER_ORDERS_H
#define B2CU_DRIVER_ORDERS_H

#include "base/map.h"
#include "plan/schedule.h"

/* The functions and their variables have their names. `reserved` holds the names at file scope. */
void share_text_of_orders(const FunctionList *functions, const Map *reserved);

#endif
