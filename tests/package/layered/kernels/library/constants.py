import triton.language as tl

HUNDREDS = tl.constexpr(100)
