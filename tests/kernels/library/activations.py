# Annotations on a kernel are Triton's, and change its meaning.
# mypy: ignore-errors

import triton
import triton.language as tl

SLOPE = tl.constexpr(0.25)


@triton.jit
def leaky(x, slope=SLOPE):
    return tl.where(x >= 0, x, x * slope)


@triton.jit
def square(x):
    return x * x
