/* print.h: the block IR as text, for --dump-after. */
#ifndef B2CU_IR_PRINT_H
#define B2CU_IR_PRINT_H

#include "ir/ir.h"

void print_kernel(Text *text, const char *name, const Kernel *kernel);

#endif
