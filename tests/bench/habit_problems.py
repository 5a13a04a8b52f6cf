"""The `habit/` rows: arguments, one configuration and a PyTorch reference for each kernel of habit_kernels.py."""

from __future__ import annotations

from collections.abc import Callable

import habit_kernels as kernels
import more_kernels
import torch
import torch.nn.functional as F
from more_problems import DEVICE, Fields, f16, f32, fields, i32, randn
from triton import cdiv


def tiled_matmul(size: int, tile: tuple[int, ...]) -> Fields:
    a, b, out = (randn(1, size, size, dtype=f16) for _ in range(3))
    values = (a, b, out, size, size, size, *a.stride(), *b.stride())
    grid = size // tile[0], size // tile[1], 1
    return fields(more_kernels.batched_matmul, values, [tile], lambda _: grid, lambda: a @ b, 2 * size**3)


def chunk_scores(chunks: int, chunk: int, d: int) -> Fields:
    q, k = (randn(chunks, chunk, d, dtype=f16) for _ in range(2))
    values = (q, k, randn(chunks, chunk, chunk, dtype=f16))
    return fields(kernels.chunk_scores, values, [(d, chunk, d, 4, 3)], lambda _: (chunks,), lambda: q @ k.mT, 0)


def chunk_gram(chunks: int, chunk: int, width: int) -> Fields:
    x = randn(chunks, chunk, width, dtype=f16)
    values = (x, randn(chunks, width, width, dtype=f16), chunks * chunk, chunk, width)
    return fields(kernels.chunk_gram, values, [(128, 64, 8, 3)], lambda _: (chunks,), lambda: x.mT @ x, 0)


def decaying_state(heads: int, length: int, d: int, decay: float = 0.9) -> Fields:
    q, k, v, out = (randn(heads, length, d, dtype=f32) for _ in range(4))
    steps = torch.arange(length, device=DEVICE)
    weights = (decay ** (steps[:, None] - steps).clamp(min=0)).tril()
    values = (q, k, v, out, length, decay)
    return fields(kernels.decaying_state, values, [(d, 1, 1)], lambda _: (heads,), lambda: (q @ k.mT * weights) @ v, 0)


def weighted_rows(bags: int, count: int, d: int, rows: int = 4096) -> Fields:
    table, weights = randn(rows, d, dtype=f32), randn(bags, count, dtype=f32)
    index = torch.randint(rows, (bags, count), device=DEVICE, dtype=i32)
    return fields(
        kernels.weighted_rows,
        (table, index, weights, randn(bags, d, dtype=f32), count, d),
        [(d, 128, 4, 1)],
        lambda _: (bags,),
        lambda: F.embedding_bag(index, table, mode="sum", per_sample_weights=weights.exp()),
        2 * bags * count * d,
    )


def sum_of_squares(rows: int, width: int) -> Fields:
    x = randn(rows, width, dtype=f16)
    values = (x, randn(rows, dtype=f32), width)
    return fields(
        kernels.sum_of_squares, values, [(512, 4, 1)], lambda _: (rows,), lambda: x.float().square().sum(1), 0
    )


def dropout(n: int, rate: float = 0.25, seed: int = 7) -> Fields:
    """PyTorch draws other numbers, so the reference applies the mask that Triton drew."""
    x, scales, grid = randn(n, dtype=f16), torch.empty(n, device=DEVICE, dtype=f16), (cdiv(n, 1024),)
    kernels.dropout[grid](torch.ones_like(x), scales, n, rate, seed, 1024)
    values = (x, torch.empty_like(x), n, rate, seed)
    return fields(kernels.dropout, values, [(1024, 4, 1)], lambda _: grid, lambda: x * scales, 0)


def reject(rows: int, width: int) -> Fields:
    x, y, out = (randn(rows, width, dtype=f32) for _ in range(3))

    def library() -> torch.Tensor:
        return y - x * ((x * y).sum(1, keepdim=True) / (x * x).sum(1, keepdim=True))

    return fields(kernels.reject, (x, y, out, width), [(width, 4, 1)], lambda _: (rows,), library, 0)


def running_sum(rows: int, width: int) -> Fields:
    x, out = (randn(rows, width, dtype=f32) for _ in range(2))
    return fields(kernels.running_sum, (x, out, width), [(32, 4, 1)], lambda _: (rows,), lambda: x.cumsum(1), 0)


def counted_sum(steps: int, programs: int, block: int = 1024) -> Fields:
    x, counts = randn(steps, programs * block, dtype=f32), torch.zeros(programs, device=DEVICE, dtype=i32)
    values = (x, counts, randn(programs * block, dtype=f32), steps)
    return fields(kernels.counted_sum, values, [(block, 4, 1)], lambda _: (programs,), lambda: x.sum(0), 0)


def queued_matmul(size: int, k: int, step: int, programs: int) -> Fields:
    a, b = randn(size, k, dtype=f16), randn(k, size, dtype=f16)
    values = (a, b, randn(size, size, dtype=f16), torch.zeros(1, device=DEVICE, dtype=i32), size, size, k)
    tiles = [(128, 128, step, 4, 3)]
    return fields(kernels.queued_matmul, values, tiles, lambda _: (programs,), lambda: a @ b, 2 * size * size * k)


def uneven_matmul(count: int, k: int, block: int = 64) -> Fields:
    """Each matrix has room for two tiles of rows, and three in four use only the first."""
    heights = torch.where(torch.arange(count, device=DEVICE) % 4 == 0, 2 * block, block).to(i32)
    is_used = (torch.arange(2 * block, device=DEVICE) < heights[:, None])[:, :, None]
    a, b = randn(count, 2 * block, k, dtype=f16) * is_used, randn(k, block, dtype=f16)
    values = (a, b, randn(count, 2 * block, block, dtype=f16), heights, 2 * block, block, k)
    flops = 2 * int(heights.sum()) * block * k
    made = fields(kernels.uneven_matmul, values, [(block, 64, 4, 3)], lambda _: (2, count), lambda: a @ b, flops)
    return made | {"blank": 0}


def listed_matmul(count: int, size: int) -> Fields:
    a, b, out = (randn(count, size, size, dtype=f16) for _ in range(3))
    lists = (torch.tensor([one.data_ptr() for one in matrices], device=DEVICE) for matrices in (a, b))
    values, grid = (*lists, out, size, size, size), (size // 128, size // 128, count)
    return fields(
        kernels.listed_matmul, values, [(128, 128, 64, 4, 3)], lambda _: grid, lambda: a @ b, 2 * count * size**3
    )


def sparse_attention(programs: int, blocks: int, d: int = 64, block: int = 64) -> Fields:
    q, k, v, out = (randn(programs, block, d, dtype=f16) for _ in range(4))
    picks = torch.randint(programs, (programs, blocks), device=DEVICE)
    return fields(
        kernels.sparse_attention,
        (q, k, v, (picks * block).to(i32), out, blocks, d),
        [(d, block, 4, 2)],
        lambda _: (programs,),
        lambda: (q @ k[picks].flatten(1, 2).mT / d).softmax(2) @ v[picks].flatten(1, 2),
        4 * programs * blocks * block * block * d,
    )


ROWS: dict[str, Callable[[], Fields]] = {
    "habit/small tiles": lambda: tiled_matmul(2048, (32, 32, 32, 4, 3)),
    "habit/loop of one trip": lambda: chunk_scores(16384, 64, 64),
    "habit/short last chunk": lambda: chunk_gram(8192, 32, 64),
    "habit/recurrence": lambda: decaying_state(128, 1024, 32),
    "habit/gathered rows": lambda: weighted_rows(32768, 256, 64),
    "habit/sum in every trip": lambda: sum_of_squares(1024, 32768),
    "habit/random numbers": lambda: dropout(2**25),
    "habit/too few warps": lambda: reject(2048, 16384),
    "habit/too many warps": lambda: running_sum(8192, 2048),
    "habit/atomic in every trip": lambda: counted_sum(64, 528),
    "habit/atomic between tiles": lambda: queued_matmul(4096, 4096, 64, 264),
    "habit/one program": lambda: queued_matmul(128, 4096, 32, 1),
    "habit/early returns": lambda: uneven_matmul(1024, 512),
    "habit/tables of pointers": lambda: listed_matmul(8, 2048),
    "habit/tiles at loaded rows": lambda: sparse_attention(2048, 8),
    "habit/tile beyond the registers": lambda: tiled_matmul(2048, (256, 256, 32, 4, 3)),
}
