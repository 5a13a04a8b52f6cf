"""One kernel for each habit of public kernels that asks something particular of the compiler."""

# Annotations on a kernel are Triton's, and change its meaning.
# mypy: ignore-errors

import triton
import triton.language as tl


@triton.jit
def chunk_scores(q_ptr, k_ptr, out_ptr, D: tl.constexpr, CHUNK: tl.constexpr, BD: tl.constexpr):
    """Its loop has one trip when BD covers D."""
    rows = tl.program_id(0) * CHUNK + tl.arange(0, CHUNK)
    scores = tl.zeros((CHUNK, CHUNK), dtype=tl.float32)
    for start in range(0, D, BD):
        offsets = rows[:, None] * D + start + tl.arange(0, BD)[None, :]
        scores += tl.dot(tl.load(q_ptr + offsets), tl.trans(tl.load(k_ptr + offsets)))
    tl.store(out_ptr + rows[:, None] * CHUNK + tl.arange(0, CHUNK)[None, :], scores)


@triton.jit
def chunk_gram(x_ptr, out_ptr, length, chunk, width, BW: tl.constexpr, BT: tl.constexpr):
    """Only the last chunk may be short, but every program's trip count depends on its number."""
    first = tl.program_id(0) * chunk
    size = min(chunk, length - first)
    cols = tl.arange(0, BW)
    gram = tl.zeros((BW, BW), dtype=tl.float32)
    for start in range(0, size, BT):
        steps = start + tl.arange(0, BT)
        mask = (steps[:, None] < size) & (cols[None, :] < width)
        x = tl.load(x_ptr + (first + steps[:, None]) * width + cols[None, :], mask=mask, other=0.0)
        gram += tl.dot(tl.trans(x), x)
    places = out_ptr + (tl.program_id(0) * width + cols[:, None]) * width + cols[None, :]
    tl.store(places, gram, mask=(cols[:, None] < width) & (cols[None, :] < width))


@triton.jit
def decaying_state(q_ptr, k_ptr, v_ptr, out_ptr, length, decay, D: tl.constexpr):
    """A recurrence: each trip waits for three small loads."""
    offsets = tl.program_id(0) * length * D + tl.arange(0, D)
    state = tl.zeros((D, D), dtype=tl.float32)
    for _ in range(length):
        k = tl.load(k_ptr + offsets)
        v = tl.load(v_ptr + offsets)
        q = tl.load(q_ptr + offsets)
        state = decay * state + v[:, None] * k[None, :]
        tl.store(out_ptr + offsets, tl.sum(state * q[None, :], axis=1))
        offsets += D


@triton.jit
def weighted_rows(table_ptr, index_ptr, weight_ptr, out_ptr, count, stride, D: tl.constexpr, BLOCK: tl.constexpr):
    """Each row's number and weight are needed by all the threads that share the row."""
    dims = tl.arange(0, D)
    total = tl.zeros((D,), dtype=tl.float32)
    for start in range(0, count, BLOCK):
        picks = start + tl.arange(0, BLOCK)
        index = tl.load(index_ptr + tl.program_id(0) * count + picks, mask=picks < count, other=0)
        weight = tl.load(weight_ptr + tl.program_id(0) * count + picks, mask=picks < count, other=0.0)
        rows = tl.load(table_ptr + index[:, None] * stride + dims[None, :])
        total += tl.sum(tl.exp(weight)[:, None] * rows, axis=0)
    tl.store(out_ptr + tl.program_id(0) * D + dims, total)


@triton.jit
def sum_of_squares(x_ptr, out_ptr, width, BLOCK: tl.constexpr):
    """It reduces in every trip, though only the last total is wanted."""
    total = 0.0
    for start in range(0, width, BLOCK):
        cols = start + tl.arange(0, BLOCK)
        x = tl.load(x_ptr + tl.program_id(0) * width + cols, mask=cols < width, other=0.0).to(tl.float32)
        total += tl.sum(x * x, axis=0)
    tl.store(out_ptr + tl.program_id(0), total)


@triton.jit
def dropout(x_ptr, out_ptr, n, rate, seed, BLOCK: tl.constexpr):
    """Ten rounds of Philox, and a division in one arm of a `where`."""
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(x_ptr + offsets, mask=offsets < n)
    tl.store(out_ptr + offsets, tl.where(tl.rand(seed, offsets) > rate, x / (1 - rate), 0.0), mask=offsets < n)


@triton.jit
def reject(x_ptr, y_ptr, out_ptr, width, BLOCK: tl.constexpr):
    """Two whole rows, masked twice over, in too few warps."""
    cols = tl.arange(0, BLOCK)
    row = tl.program_id(0) * width
    x = tl.where(cols < width, tl.load(x_ptr + row + cols, mask=cols < width, other=0.0), 0.0)
    y = tl.where(cols < width, tl.load(y_ptr + row + cols, mask=cols < width, other=0.0), 0.0)
    tl.store(out_ptr + row + cols, y - x * (tl.sum(x * y) / tl.sum(x * x)), mask=cols < width)


@triton.jit
def running_sum(x_ptr, out_ptr, width, BLOCK: tl.constexpr):
    """Blocks smaller than the program, each stored next to the one before."""
    before = 0.0
    for start in range(0, width, BLOCK):
        offsets = tl.program_id(0) * width + start + tl.arange(0, BLOCK)
        x = tl.load(x_ptr + offsets)
        tl.store(out_ptr + offsets, before + tl.cumsum(x, axis=0))
        before += tl.sum(x, axis=0)


@triton.jit
def counted_sum(x_ptr, count_ptr, out_ptr, steps, BLOCK: tl.constexpr):
    """An atomic with the default order in every trip."""
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    total = tl.zeros((BLOCK,), dtype=tl.float32)
    for step in range(steps):
        total += tl.load(x_ptr + step * tl.num_programs(0) * BLOCK + offsets)
        tl.atomic_add(count_ptr + tl.program_id(0), 1)
    tl.store(out_ptr + offsets, total)


@triton.jit
def tile_product(a_ptr, b_ptr, rows, cols, N, K, BK: tl.constexpr):
    depth = tl.arange(0, BK)
    total = tl.zeros((rows.shape[0], cols.shape[0]), dtype=tl.float32)
    for start in range(0, K, BK):
        a = tl.load(a_ptr + rows[:, None] * K + start + depth[None, :])
        total += tl.dot(a, tl.load(b_ptr + (start + depth[:, None]) * N + cols[None, :]))
    return total


@triton.jit
def queued_matmul(a_ptr, b_ptr, out_ptr, done_ptr, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """An acquiring atomic stands between one tile's loads and the next's, as stream-K's locks do."""
    for tile in range(tl.program_id(0), M // BM * (N // BN), tl.num_programs(0)):
        rows = tile // (N // BN) * BM + tl.arange(0, BM)
        cols = tile % (N // BN) * BN + tl.arange(0, BN)
        tl.store(out_ptr + rows[:, None] * N + cols[None, :], tile_product(a_ptr, b_ptr, rows, cols, N, K, BK))
        tl.atomic_add(done_ptr, 1)


@triton.jit
def uneven_matmul(a_ptr, b_ptr, out_ptr, height_ptr, M, N, K, BM: tl.constexpr, BK: tl.constexpr):
    """Programs past their matrix's height return at once."""
    first = tl.program_id(0) * BM
    if first >= tl.load(height_ptr + tl.program_id(1)):
        return
    rows, cols = tl.program_id(1) * M + first + tl.arange(0, BM), tl.arange(0, BM)
    tl.store(out_ptr + rows[:, None] * N + cols[None, :], tile_product(a_ptr, b_ptr, rows, cols, N, K, BK))


@triton.jit
def listed_matmul(a_list, b_list, out_ptr, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """Its operands' addresses come from tables."""
    a_ptr = tl.multiple_of(tl.load(a_list + tl.program_id(2)).to(tl.pointer_type(tl.float16)), 16)
    b_ptr = tl.multiple_of(tl.load(b_list + tl.program_id(2)).to(tl.pointer_type(tl.float16)), 16)
    rows = tl.program_id(0) * BM + tl.arange(0, BM)
    cols = tl.program_id(1) * BN + tl.arange(0, BN)
    places = out_ptr + (tl.program_id(2) * M + rows[:, None]) * N + cols[None, :]
    tl.store(places, tile_product(a_ptr, b_ptr, rows, cols, N, K, BK))


@triton.jit
def sparse_attention(q_ptr, k_ptr, v_ptr, start_ptr, out_ptr, blocks, stride, D: tl.constexpr, BLOCK: tl.constexpr):
    """Each tile starts at a row whose number is loaded."""
    dims = tl.arange(0, D)
    offsets = (tl.program_id(0) * BLOCK + tl.arange(0, BLOCK))[:, None] * stride + dims[None, :]
    q = tl.load(q_ptr + offsets)
    total = tl.zeros((BLOCK,), dtype=tl.float32)
    weighted = tl.zeros((BLOCK, D), dtype=tl.float32)
    for block in range(blocks):
        keys = tl.load(start_ptr + tl.program_id(0) * blocks + block) + tl.arange(0, BLOCK)
        k = tl.load(k_ptr + keys[:, None] * stride + dims[None, :])
        v = tl.load(v_ptr + keys[:, None] * stride + dims[None, :])
        p = tl.exp(tl.dot(q, tl.trans(k)) / D)
        total += tl.sum(p, axis=1)
        weighted += tl.dot(p.to(v.dtype), v)
    tl.store(out_ptr + offsets, weighted / total[:, None])
