/* validate.h: checks the rules of ops.def, so that a fault in a pass never becomes wrong code. */
#ifndef B2CU_IR_VALIDATE_H
#define B2CU_IR_VALIDATE_H

#include "base/diagnostics.h"
#include "ir/ir.h"

/* Reports an internal error that names `pass`, and aborts, if the kernel is malformed. */
void validate_kernel(Diagnostics *diagnostics, const Kernel *kernel, const char *pass);

#endif
