"""The `more/` rows: arguments, configurations and a PyTorch reference for each kernel of more_kernels.py.

Each function returns the fields of compare.py's Problem. References are timed in CUDA graphs, so none may synchronise.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import Any

import more_kernels as kernels
import torch
import torch.nn.functional as F
from triton import cdiv

f32, f16, bf16, i8, i32 = torch.float32, torch.float16, torch.bfloat16, torch.int8, torch.int32
DEVICE = "cuda"
Fields = dict[str, Any]
Config = dict[str, int]
LARGE = [(128, 256, 64, 8, 3), (128, 128, 64, 4, 3)]


def randn(*shape: int, dtype: torch.dtype) -> torch.Tensor:
    return torch.randn(shape, device=DEVICE, dtype=dtype)


def positive(*shape: int, dtype: torch.dtype) -> torch.Tensor:
    return (torch.rand(shape, device=DEVICE) * 0.01 + 0.005).to(dtype)


def fields(
    kernel: Any,
    values: Sequence[Any],
    tiles: Sequence[tuple[int, ...]],
    grid: Callable[[Config], tuple[int, ...]],
    library: Callable[[], torch.Tensor],
    flops: float,
) -> Fields:
    """`values` are the kernel's first arguments. A tile holds the rest, then the numbers of warps and stages."""
    args = dict(zip(kernel.arg_names, values, strict=False))
    names = [*kernel.arg_names[len(values) :], "num_warps", "num_stages"]
    configs = [dict(zip(names, tile, strict=True)) for tile in tiles]
    return dict(
        kernel=kernel, args=args, out=args.get("out_ptr"), grid=grid, configs=configs, library=library, flops=flops
    )


def each_tile(m: int, n: int) -> Callable[[Config], tuple[int, ...]]:
    return lambda c: (cdiv(m, c["BM"]) * cdiv(n, c["BN"]), c.get("SPLIT", 1))


def linear_gelu(m: int, n: int, k: int) -> Fields:
    x, w, bias = randn(m, k, dtype=f16), randn(n, k, dtype=f16) * k**-0.5, randn(n, dtype=f16)
    values = (x, w, bias, randn(m, n, dtype=f16), m, n, k)
    return fields(
        kernels.linear_gelu, values, LARGE, each_tile(m, n), lambda: F.gelu(F.linear(x, w, bias)), 2 * m * n * k
    )


def batched(batch: int, m: int, n: int, k: int) -> Fields:
    a, b = randn(batch, m, k, dtype=bf16), randn(batch, k, n, dtype=bf16)
    return fields(
        kernels.batched_matmul,
        (a, b, randn(batch, m, n, dtype=bf16), m, n, k, *a.stride(), *b.stride()),
        LARGE,
        lambda c: (cdiv(m, c["BM"]), cdiv(n, c["BN"]), batch),
        lambda: torch.bmm(a, b),
        2 * batch * m * n * k,
    )


def grouped(heights: Sequence[int], n: int, k: int) -> Fields:
    starts = list(accumulate(heights, initial=0))
    a, b = randn(starts[-1], k, dtype=f16), randn(len(heights), k, n, dtype=f16)
    out, wanted = (randn(starts[-1], n, dtype=f16) for _ in range(2))
    multiprocessors = torch.cuda.get_device_properties(0).multi_processor_count

    def library() -> torch.Tensor:
        for group, (start, end) in enumerate(pairwise(starts)):
            torch.mm(a[start:end], b[group], out=wanted[start:end])
        return wanted

    return fields(
        kernels.grouped_matmul,
        (a, b, out, torch.tensor(starts, dtype=i32, device=DEVICE), len(heights), n, k),
        LARGE,
        lambda c: (multiprocessors * 256 // c["BN"],),  # two of the smaller tiles fit at once
        library,
        2 * starts[-1] * n * k,
    )


def split_k(m: int, n: int, k: int) -> Fields:
    a, b = randn(m, k, dtype=f16), randn(k, n, dtype=f16)
    tiles = [(128, 128, 64, 8, 8, 4), (128, 256, 64, 16, 8, 3)]
    values = (a, b, randn(m, n, dtype=f32), m, n, k)
    return fields(kernels.split_k_matmul, values, tiles, each_tile(m, n), lambda: a @ b, 2 * m * n * k) | {"blank": 0}


def int8(m: int, n: int, k: int) -> Fields:
    x, w = (torch.randint(-127, 128, (rows, k), dtype=i8, device=DEVICE) for rows in (m, n))
    x_scale, w_scale = positive(m, dtype=f32), positive(n, dtype=f32)
    return fields(
        kernels.int8_matmul,
        (x, w, x_scale, w_scale, randn(m, n, dtype=f16), m, n, k),
        [(128, 256, 128, 8, 3), (128, 128, 128, 4, 3)],
        each_tile(m, n),
        lambda: (torch._int_mm(x, w.t()) * x_scale[:, None] * w_scale).to(f16),
        2 * m * n * k,
    )


def int4(m: int, n: int, k: int, group: int = 128) -> Fields:
    x, scale = randn(m, k, dtype=f16), positive(k // group, n, dtype=f16)
    packed = torch.randint(-(2**31), 2**31, (k // 8, n), device=DEVICE).to(i32)
    shifts = torch.arange(0, 32, 4, dtype=i32, device=DEVICE)
    w = (((packed[:, None, :] >> shifts[:, None]) & 15) - 8).reshape(k, n).to(f16) * scale.repeat_interleave(group, 0)
    values = (x, packed, scale, randn(m, n, dtype=f16), m, n, k, group)
    tiles = [(256, 128, 64, 8, 3), (128, 128, 64, 4, 3)]
    return fields(kernels.int4_matmul, values, tiles, each_tile(m, n), lambda: x @ w, 2 * m * n * k)


def experts(tokens: int, count: int, n: int, k: int, top_k: int = 2) -> Fields:
    slots, height = tokens * top_k, LARGE[0][0]  # both configurations have this BM
    x, w, gate = randn(tokens, k, dtype=bf16), randn(count, n, k, dtype=bf16), positive(slots, dtype=f32)
    out, wanted = (randn(slots, n, dtype=bf16) for _ in range(2))
    choices = torch.rand(tokens, count, generator=torch.Generator().manual_seed(0)).argsort(1)[:, :top_k].flatten()
    chosen = [(choices == expert).nonzero().flatten() for expert in range(count)]
    order = torch.cat([F.pad(mine, (0, -len(mine) % height), value=slots) for mine in chosen])
    owners = [expert for expert, mine in enumerate(chosen) for _ in range(cdiv(len(mine), height))]
    owners += [-1] * (cdiv(slots, height) + count - len(owners))  # a launcher knows only this bound
    routes = [(mine, mine // top_k, gate[mine, None].to(bf16)) for mine in (each.to(DEVICE) for each in chosen)]

    def library() -> torch.Tensor:
        for expert, (mine, sources, gates) in enumerate(routes):
            wanted.index_copy_(0, mine, F.linear(x.index_select(0, sources), w[expert]) * gates)
        return wanted

    return fields(
        kernels.expert_matmul,
        (x, w, gate, order.to(DEVICE, i32), torch.tensor(owners, dtype=i32, device=DEVICE), out, slots, n, k, top_k),
        LARGE,
        lambda c: (cdiv(n, c["BN"]), len(owners)),
        library,
        2 * slots * n * k,
    )


def block_pointer_attention(batch: int, heads: int, length: int, d: int) -> Fields:
    q, k, v, out = (randn(batch, heads, length, d, dtype=f16) for _ in range(4))

    def library() -> torch.Tensor:
        with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.CUDNN_ATTENTION):
            return F.scaled_dot_product_attention(q, k, v)

    return fields(
        kernels.block_pointer_attention,
        (q, k, v, out, length, d**-0.5, d),
        [(128, 128, 8, 3), (128, 64, 8, 3)],
        lambda c: (length // c["BM"], batch * heads),
        library,
        4 * batch * heads * length * length * d,
    )


def attention_backward(batch: int, heads: int, length: int, d: int) -> Fields:
    q, k, v, dout = (randn(batch, heads, length, d, dtype=f16) for _ in range(4))
    gradients = randn(3, batch, heads, length, d, dtype=f16)
    # Autograd would run on the forward pass's stream, which a graph cannot capture.
    out, lse, *lengths, seed, offset, _ = torch.ops.aten._scaled_dot_product_flash_attention(q, k, v)
    backward = torch.ops.aten._scaled_dot_product_flash_attention_backward
    lse_base_2, delta = (lse / math.log(2)).contiguous(), (out.float() * dout).sum(-1).contiguous()
    return fields(
        kernels.attention_backward,
        (q, k, v, dout, lse_base_2, delta, *gradients, length, d**-0.5, d),
        [(128, 64, 8, 3), (64, 64, 4, 3)],
        lambda c: (length // c["OWNED"], batch * heads),
        lambda: torch.stack(backward(dout, q, k, v, out, lse, *lengths, 0.0, False, seed, offset)),
        10 * batch * heads * length * length * d,  # the five products that are needed; the kernel does seven
    ) | {"out": gradients}


ROWS: dict[str, Callable[[], Fields]] = {
    "more/bias+gelu fp16 8192x4096x4096 NT": lambda: linear_gelu(8192, 4096, 4096),
    "more/batched bf16 64x1024^3": lambda: batched(64, 1024, 1024, 1024),
    "more/grouped fp16 8 of ~2000x4096x2048": lambda: grouped(
        [2048, 1000, 3500, 777, 2600, 1531, 4096, 832], 4096, 2048
    ),
    "more/split-K fp16 512x512x65536": lambda: split_k(512, 512, 65536),
    "more/int8 8192x4096x8192 NT": lambda: int8(8192, 4096, 8192),
    "more/int4 weights 2048x8192x4096": lambda: int4(2048, 8192, 4096),
    "more/experts bf16 2 of 8, 8192x4096x2048": lambda: experts(8192, 8, 4096, 2048),
    "more/block-pointer attention fp16 d128": lambda: block_pointer_attention(2, 32, 4096, 128),
    "more/attention backward fp16 d64": lambda: attention_backward(2, 32, 4096, 64),
}
