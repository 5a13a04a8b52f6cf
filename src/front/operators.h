/* operators.h: Python's operators on constants, on tensors and on the launcher's values. */
#ifndef B2CU_FRONT_OPERATORS_H
#define B2CU_FRONT_OPERATORS_H

#include "front/context.h"

/* These two take any objects. Comparisons count as binary; `and` and `or` do not. */
Object *apply_binary(Front *front, Operator operation, Object *left, Object *right);
Object *apply_unary(Front *front, Operator operation, Object *object);

Object *constant_binary(Front *front, Operator operation, Object *left, Object *right);
Object *constant_unary(Front *front, Operator operation, Object *object);
bool constant_less(Front *front, Object *left, Object *right);
_Noreturn void fail_operands(Front *front, Operator operation, Object *left, Object *right);

/* Each operand is a number or an OBJECT_HOST. Unused ones are NULL. */
Object *host_apply(Front *front, HostKind kind, Object *first, Object *second, Object *third);
Object *host_binary(Front *front, Operator operation, Object *left, Object *right);
Object *host_unary(Front *front, Operator operation, Object *object);
Object *host_truth(Front *front, Object *object);
const HostExpression *host_expression_of(Front *front, Object *object);

#endif
