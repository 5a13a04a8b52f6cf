"""Kernels that put a matmul's loop in other settings, written as people usually write Triton."""

# Annotations on a kernel are Triton's, and change its meaning.
# mypy: ignore-errors

import triton
import triton.language as tl


@triton.jit
def tile_of(pid, M, N, BM: tl.constexpr, BN: tl.constexpr):
    """Walks down eight rows of tiles before moving right, so that neighbours share operands in L2."""
    per_group = 8 * tl.cdiv(N, BN)
    first = pid // per_group * 8
    height = min(tl.cdiv(M, BM) - first, 8)
    rows = (first + pid % per_group % height) * BM + tl.arange(0, BM)
    cols = (pid % per_group // height) * BN + tl.arange(0, BN)
    return rows, cols


@triton.jit
def linear_gelu(x_ptr, w_ptr, bias_ptr, out_ptr, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    rows, cols = tile_of(tl.program_id(0), M, N, BM, BN)
    depth = tl.arange(0, BK)
    x_ptrs = x_ptr + rows[:, None] * K + depth[None, :]
    w_ptrs = w_ptr + cols[None, :] * K + depth[:, None]
    acc = tl.zeros((BM, BN), dtype=tl.float32)
    for k in range(0, K, BK):
        x = tl.load(x_ptrs, mask=(rows[:, None] < M) & (depth[None, :] < K - k), other=0.0)
        w = tl.load(w_ptrs, mask=(cols[None, :] < N) & (depth[:, None] < K - k), other=0.0)
        acc += tl.dot(x, w)
        x_ptrs += BK
        w_ptrs += BK
    acc += tl.load(bias_ptr + cols, mask=cols < N, other=0.0).to(tl.float32)[None, :]
    acc = 0.5 * acc * (1 + tl.erf(acc * 0.70710678))
    tl.store(out_ptr + rows[:, None] * N + cols[None, :], acc, mask=(rows[:, None] < M) & (cols[None, :] < N))


@triton.jit
def batched_matmul(a_ptr, b_ptr, out_ptr, M, N, K, stride_ab, stride_am, stride_ak, stride_bb, stride_bk, stride_bn,
                   BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    rows = tl.program_id(0) * BM + tl.arange(0, BM)
    cols = tl.program_id(1) * BN + tl.arange(0, BN)
    batch = tl.program_id(2).to(tl.int64)
    a_ptr += batch * stride_ab
    b_ptr += batch * stride_bb
    acc = tl.zeros((BM, BN), dtype=tl.float32)
    for k in range(0, tl.cdiv(K, BK)):
        depth = k * BK + tl.arange(0, BK)
        a = tl.load(a_ptr + rows[:, None] * stride_am + depth[None, :] * stride_ak,
                    mask=(rows[:, None] < M) & (depth[None, :] < K), other=0.0)
        b = tl.load(b_ptr + depth[:, None] * stride_bk + cols[None, :] * stride_bn,
                    mask=(depth[:, None] < K) & (cols[None, :] < N), other=0.0)
        acc = tl.dot(a, b, acc)
    out_ptrs = out_ptr + batch * M * N + rows[:, None] * N + cols[None, :]
    tl.store(out_ptrs, acc, mask=(rows[:, None] < M) & (cols[None, :] < N))


@triton.jit
def grouped_matmul(a_ptr, b_ptr, out_ptr, starts_ptr, groups, N, K,
                   BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """Rows starts[g] to starts[g + 1] of A meet matrix g of B. A fixed number of programs deal out all the tiles."""
    tile = tl.program_id(0)
    first_tile = 0
    across = tl.cdiv(N, BN)
    depth = tl.arange(0, BK)
    for group in range(groups):
        start = tl.load(starts_ptr + group)
        end = tl.load(starts_ptr + group + 1)
        end_tile = first_tile + tl.cdiv(end - start, BM) * across
        while tile < end_tile:
            rows = start + (tile - first_tile) // across * BM + tl.arange(0, BM)
            cols = (tile - first_tile) % across * BN + tl.arange(0, BN)
            a_ptrs = a_ptr + rows[:, None] * K + depth[None, :]
            b_ptrs = b_ptr + group * K * N + depth[:, None] * N + cols[None, :]
            acc = tl.zeros((BM, BN), dtype=tl.float32)
            for k in range(0, K, BK):
                a = tl.load(a_ptrs, mask=(rows[:, None] < end) & (depth[None, :] < K - k), other=0.0)
                b = tl.load(b_ptrs, mask=(depth[:, None] < K - k) & (cols[None, :] < N), other=0.0)
                acc = tl.dot(a, b, acc)
                a_ptrs += BK
                b_ptrs += BK * N
            tl.store(out_ptr + rows[:, None] * N + cols[None, :], acc, mask=(rows[:, None] < end) & (cols[None, :] < N))
            tile += tl.num_programs(0)
        first_tile = end_tile


@triton.jit
def split_k_matmul(a_ptr, b_ptr, out_ptr, M, N, K,
                   BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr, SPLIT: tl.constexpr):
    rows, cols = tile_of(tl.program_id(0), M, N, BM, BN)
    depth = tl.program_id(1) * BK + tl.arange(0, BK)
    a_ptrs = a_ptr + (rows % M)[:, None] * K + depth[None, :]
    b_ptrs = b_ptr + depth[:, None] * N + (cols % N)[None, :]
    acc = tl.zeros((BM, BN), dtype=tl.float32)
    for k in range(0, tl.cdiv(K, BK * SPLIT)):
        left = K - k * BK * SPLIT
        a = tl.load(a_ptrs, mask=depth[None, :] < left, other=0.0)
        b = tl.load(b_ptrs, mask=depth[:, None] < left, other=0.0)
        acc += tl.dot(a, b)
        a_ptrs += BK * SPLIT
        b_ptrs += BK * SPLIT * N
    out_ptrs = out_ptr + rows[:, None] * N + cols[None, :]
    tl.atomic_add(out_ptrs, acc, mask=(rows[:, None] < M) & (cols[None, :] < N), sem="relaxed")


@triton.jit
def int8_matmul(x_ptr, w_ptr, x_scale_ptr, w_scale_ptr, out_ptr, M, N, K,
                BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    rows, cols = tile_of(tl.program_id(0), M, N, BM, BN)
    depth = tl.arange(0, BK)
    x_ptrs = x_ptr + (rows % M)[:, None] * K + depth[None, :]
    w_ptrs = w_ptr + (cols % N)[None, :] * K + depth[:, None]
    acc = tl.zeros((BM, BN), dtype=tl.int32)
    for k in range(0, K, BK):
        x = tl.load(x_ptrs, mask=depth[None, :] < K - k, other=0)
        w = tl.load(w_ptrs, mask=depth[:, None] < K - k, other=0)
        acc += tl.dot(x, w)
        x_ptrs += BK
        w_ptrs += BK
    x_scale = tl.load(x_scale_ptr + rows, mask=rows < M, other=0.0)
    w_scale = tl.load(w_scale_ptr + cols, mask=cols < N, other=0.0)
    out = acc.to(tl.float32) * x_scale[:, None] * w_scale[None, :]
    tl.store(out_ptr + rows[:, None] * N + cols[None, :], out, mask=(rows[:, None] < M) & (cols[None, :] < N))


@triton.jit
def int4_matmul(x_ptr, packed_ptr, scale_ptr, out_ptr, M, N, K,
                GROUP: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """A word holds eight weights along K, each 8 above its value. GROUP of them share a scale, and BK divides GROUP."""
    rows, cols = tile_of(tl.program_id(0), M, N, BM, BN)
    depth = tl.arange(0, BK)
    x_ptrs = x_ptr + rows[:, None] * K + depth[None, :]
    packed_ptrs = packed_ptr + (depth // 8)[:, None] * N + cols[None, :]
    acc = tl.zeros((BM, BN), dtype=tl.float32)
    for k in range(0, K, BK):
        x = tl.load(x_ptrs, mask=rows[:, None] < M, other=0.0)
        packed = tl.load(packed_ptrs, mask=cols[None, :] < N, other=0)
        scale = tl.load(scale_ptr + k // GROUP * N + cols, mask=cols < N, other=0.0)
        w = (((packed >> (depth % 8 * 4)[:, None]) & 15) - 8).to(tl.float16) * scale[None, :]
        acc = tl.dot(x, w, acc)
        x_ptrs += BK
        packed_ptrs += BK // 8 * N
    tl.store(out_ptr + rows[:, None] * N + cols[None, :], acc, mask=(rows[:, None] < M) & (cols[None, :] < N))


@triton.jit
def expert_matmul(x_ptr, w_ptr, gate_ptr, order_ptr, expert_ptr, out_ptr, slots, N, K,
                  TOP_K: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """A slot is one of a token's TOP_K choices. `order` lists them by expert, padded to whole tiles with `slots`."""
    block = tl.program_id(1)
    expert = tl.load(expert_ptr + block).to(tl.int64)
    if expert < 0:
        return
    slot = tl.load(order_ptr + block * BM + tl.arange(0, BM))
    real = slot < slots
    cols = tl.program_id(0) * BN + tl.arange(0, BN)
    depth = tl.arange(0, BK)
    x_ptrs = x_ptr + (slot // TOP_K)[:, None] * K + depth[None, :]
    w_ptrs = w_ptr + expert * N * K + (cols % N)[None, :] * K + depth[:, None]
    acc = tl.zeros((BM, BN), dtype=tl.float32)
    for k in range(0, K, BK):
        x = tl.load(x_ptrs, mask=real[:, None] & (depth[None, :] < K - k), other=0.0)
        w = tl.load(w_ptrs, mask=depth[:, None] < K - k, other=0.0)
        acc = tl.dot(x, w, acc)
        x_ptrs += BK
        w_ptrs += BK
    acc *= tl.load(gate_ptr + slot, mask=real, other=0.0)[:, None]
    tl.store(out_ptr + slot[:, None] * N + cols[None, :], acc, mask=real[:, None] & (cols[None, :] < N))


@triton.jit
def block_pointer_attention(q_ptr, k_ptr, v_ptr, out_ptr, length, scale,
                            D: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr):
    """BM and BN divide the length."""
    first = tl.program_id(0) * BM
    head = tl.program_id(1).to(tl.int64) * length * D
    q_block = tl.make_block_ptr(q_ptr + head, (length, D), (D, 1), (first, 0), (BM, D), (1, 0))
    k_block = tl.make_block_ptr(k_ptr + head, (D, length), (1, D), (0, 0), (D, BN), (0, 1))
    v_block = tl.make_block_ptr(v_ptr + head, (length, D), (D, 1), (0, 0), (BN, D), (1, 0))
    out_block = tl.make_block_ptr(out_ptr + head, (length, D), (D, 1), (first, 0), (BM, D), (1, 0))
    q = tl.load(q_block)
    scale *= 1.44269504
    acc = tl.zeros((BM, D), dtype=tl.float32)
    total = tl.zeros((BM,), dtype=tl.float32)
    top = tl.full((BM,), -float("inf"), dtype=tl.float32)
    for _ in range(0, length, BN):
        scores = tl.dot(q, tl.load(k_block))
        new_top = tl.maximum(top, tl.max(scores, axis=1) * scale)
        p = tl.exp2(scores * scale - new_top[:, None])
        shrink = tl.exp2(top - new_top)
        total = total * shrink + tl.sum(p, axis=1)
        acc *= shrink[:, None]
        acc += tl.dot(p.to(tl.float16), tl.load(v_block))
        top = new_top
        k_block = tl.advance(k_block, (0, BN))
        v_block = tl.advance(v_block, (BN, 0))
    tl.store(out_block, (acc / total[:, None]).to(tl.float16))


@triton.jit
def attention_backward(q_ptr, k_ptr, v_ptr, dout_ptr, lse_ptr, delta_ptr, dq_ptr, dk_ptr, dv_ptr, length, scale,
                       D: tl.constexpr, OWNED: tl.constexpr, STEP: tl.constexpr):
    """lse is each query's log-sum-exp in base 2, and delta its sum of out * dout. OWNED and STEP divide the length."""
    head = tl.program_id(1) * length
    dims = tl.arange(0, D)
    own = head + tl.program_id(0) * OWNED + tl.arange(0, OWNED)
    own_offsets = own[:, None] * D + dims[None, :]
    exponent = scale * 1.44269504

    # As keys: walk over the queries, with every score matrix transposed.
    k = tl.load(k_ptr + own_offsets)
    v = tl.load(v_ptr + own_offsets)
    dk = tl.zeros((OWNED, D), dtype=tl.float32)
    dv = tl.zeros((OWNED, D), dtype=tl.float32)
    for start in range(0, length, STEP):
        queries = head + start + tl.arange(0, STEP)
        q_step = tl.load(q_ptr + queries[:, None] * D + dims[None, :])
        dout_step = tl.load(dout_ptr + queries[:, None] * D + dims[None, :])
        p_t = tl.exp2(tl.dot(k, tl.trans(q_step)) * exponent - tl.load(lse_ptr + queries)[None, :])
        dv += tl.dot(p_t.to(tl.float16), dout_step)
        ds_t = p_t * (tl.dot(v, tl.trans(dout_step)) - tl.load(delta_ptr + queries)[None, :])
        dk += tl.dot(ds_t.to(tl.float16), q_step)
    tl.store(dk_ptr + own_offsets, dk * scale)
    tl.store(dv_ptr + own_offsets, dv)

    # As queries: walk over the keys.
    q = tl.load(q_ptr + own_offsets)
    dout = tl.load(dout_ptr + own_offsets)
    lse = tl.load(lse_ptr + own)
    delta = tl.load(delta_ptr + own)
    dq = tl.zeros((OWNED, D), dtype=tl.float32)
    for start in range(0, length, STEP):
        keys = head + start + tl.arange(0, STEP)
        k_step = tl.load(k_ptr + keys[:, None] * D + dims[None, :])
        v_step = tl.load(v_ptr + keys[:, None] * D + dims[None, :])
        p = tl.exp2(tl.dot(q, tl.trans(k_step)) * exponent - lse[:, None])
        ds = p * (tl.dot(dout, tl.trans(v_step)) - delta[:, None])
        dq += tl.dot(ds.to(tl.float16), k_step)
    tl.store(dq_ptr + own_offsets, dq * scale)
