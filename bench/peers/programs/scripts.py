"""The jobs of scripts.go. On a GPU they are for torch.compile, PyTorch and CuPy, and each time includes the wait. On a CPU they
are for NumPy, in float64.

Arguments: ["gpu" or "cpu", n, reps]
"""
import math
import os
import statistics
import tempfile
import time

import numpy as np

from peer import arguments, measure, report, verify

device, n, reps = arguments
data = np.arange(n) % 1283 / 128 - 4
centres = (np.arange(3 * 64) * 37 % 101 / 8 - 4).reshape(64, 3)
side, long = math.isqrt(n), min(1_000_000, n)
shapes = {"": (side, side), ", odd sides": (side - 1, side - 3), ", rows of 10": (n // 10, 10), ", rows of 10^6": (n // long, long)}


def matrix_jobs():
    """Yields the name of each job, its operation, and its shape."""
    for name, shape in shapes.items():
        for operation in ["softmax"] + ([] if "rows" in name else ["standardise", "stencil"]):
            yield operation + name, operation, shape


def on_cpu():
    def softmax(x):
        e = x - x.max(axis=1, keepdims=True)
        np.exp(e, out=e)
        e /= e.sum(axis=1, keepdims=True)
        return e

    def standardise(x):
        y = x - x.mean(axis=0)
        y /= x.std(axis=0, ddof=1)
        return y

    def stencil(x):
        u = np.pad(x, 1, "wrap")
        return x + 0.125 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * x)

    def nearest(x):
        """In blocks that stay in the cache, with the squared distances from a matrix product."""
        norms, doubled = (centres**2).sum(axis=1), -2 * centres.T
        return np.concatenate([(x[p : p + 4096] @ doubled + norms).argmin(axis=1) for p in range(0, len(x), 4096)])

    jobs = {
        "softmax": (softmax, lambda x, y: np.allclose(y.sum(axis=1), 1) and np.allclose(y[-1] / y[-1, 0], np.exp(x[-1] - x[-1, 0]))),
        "standardise": (standardise, lambda x, y: np.allclose(y[:, 0] * statistics.stdev(x[:, 0]) + statistics.fmean(x[:, 0]), x[:, 0])),
        "stencil": (stencil, lambda x, y: y[0, 0] == x[0, 0] / 2 + (x[-1, 0] + x[1, 0] + x[0, -1] + x[0, 1]) / 8),
    }
    for job, operation, (rows, cols) in matrix_jobs():
        x, (work, right) = data[: rows * cols].reshape(rows, cols), jobs[operation]
        verify(job, "NumPy", right(x, measure(job, "NumPy", lambda: work(x), reps)))
    x = data[: n // 16 * 3].reshape(-1, 3)
    y = measure("nearest centre", "NumPy", lambda: nearest(x), reps)
    verify("nearest centre", "NumPy", (y[:99] == ((x[:99, None] - centres) ** 2).sum(2).argmin(1)).all())


def on_gpu():
    import cupy as cp
    import cupyx.scipy.sparse
    import scipy.sparse
    import torch

    def in_torch(job, contender, work, want):
        got = measure(job, contender, work, reps, torch.cuda.synchronize)
        verify(job, contender, torch.allclose(got.double(), want.double(), rtol=1e-3, atol=1e-5))

    def compiled(job, f, *args):
        torch.compiler.reset()
        fast = torch.compile(f, dynamic=False)
        in_torch(job, "torch.compile", lambda: fast(*args), f(*(a.double() for a in args)))

    operations = {
        "softmax": lambda x: torch.softmax(x, 1),
        "standardise": lambda x: (x - x.mean(0)) / x.std(0),
        "stencil": lambda x: x + 0.125 * (x.roll(1, 0) + x.roll(-1, 0) + x.roll(1, 1) + x.roll(-1, 1) - 4 * x),
    }
    x = torch.tensor(data, dtype=torch.float32, device="cuda")
    small = torch.zeros(256, 256, device="cuda")
    torch.compile(lambda x: x + 1)(small)  # so that the first call is not charged with starting the compiler
    start = time.perf_counter()
    got = torch.compile(lambda x: torch.softmax(x, 1) + 12345 * x)(small)
    torch.cuda.synchronize()
    report("first call", "torch.compile", time.perf_counter() - start)
    verify("first call", "torch.compile", (got == 1 / 256).all())
    for job, operation, (rows, cols) in matrix_jobs():
        compiled(job, operations[operation], x[: rows * cols].view(rows, cols))
    points, c = x[: n // 16 * 3].view(-1, 3), torch.tensor(centres, dtype=torch.float32, device="cuda")
    compiled("nearest centre", lambda x, c: ((x[:, None] - c) ** 2).sum(2).argmin(1), points, c)

    order = ((np.arange(n, dtype=np.uint32) * np.uint32(2654435761) >> 6) % n).astype(np.int32)
    key, total = torch.tensor(order % 1000, device="cuda"), torch.zeros(1000, device="cuda")
    in_torch("sums by key", "index_add_", lambda: total.zero_().index_add_(0, key, x), torch.tensor(np.bincount(order % 1000, data, 1000)).cuda())
    y = torch.empty(n - 1, device="cuda")
    in_torch("neighbours' differences", "PyTorch", lambda: torch.sub(x[1:], x[:-1], out=y), torch.tensor(np.diff(data)).cuda())

    def in_cupy(job, work, want):
        verify(job, "CuPy", np.allclose(measure(job, "CuPy", work, reps, cp.cuda.Device().synchronize).get(), want))

    x, at, y = cp.asarray(data, cp.float32), cp.asarray(order), cp.empty(n, cp.float32)
    in_cupy("gather", lambda: cp.take(x, at, out=y), data[order])
    grid = math.isqrt(n // 16)
    line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (grid, grid))
    poisson = scipy.sparse.kronsum(line, line, "csr")
    a, p = cupyx.scipy.sparse.csr_matrix(poisson), cp.asarray(data[: grid * grid])
    in_cupy("sparse product", lambda: a @ p, poisson @ data[: grid * grid])
    axpy = cp.ElementwiseKernel("T a, T x", "T y", "y += a * x")
    x, y, a = (cp.arange(1024) % 8).astype(cp.float32), cp.zeros(1024, cp.float32), np.float32(2)
    in_cupy("100 small scripts", lambda: [axpy(a, x, y) for _ in range(100)][-1], np.arange(1024) % 8 * 200 * (reps + 1))


if device == "cpu":
    on_cpu()
else:
    with tempfile.TemporaryDirectory() as cache:  # so that the first call is cold
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = os.environ["TRITON_CACHE_DIR"] = cache
        on_gpu()
