"""The jobs of shapes.go, for CuPy and PyTorch, which must agree. Each time includes the wait, and the reading of a single result.

Usage: shapes.py N REPS [NAME;TYPE;FUNCTION;ALONG;ROWS;COLS;WIDTH]...
"""
import statistics
import sys
import time

import cupy as cp
import torch

n, reps = int(sys.argv[1]), int(sys.argv[2])
device = cp.cuda.Device()
data = {dtype: [(cp.arange(n) % 1283 / 128 - 4).astype(dtype) for _ in "xy"] for dtype in ("float32", "float64")}
# For each function, its form in CuPy and in PyTorch.
functions = {
    "add": [lambda x, y, axis: x + y] * 2,
    "product": [lambda x, y, axis: x @ y] * 2,
    "dot": [lambda x, y, axis: x.dot(y)] * 2,
    "sum": [lambda x, y, axis: x.sum(axis)] * 2,
    "mean": [lambda x, y, axis: x.mean(axis)] * 2,
    "argmax": [lambda x, y, axis: x.argmax(axis)] * 2,
    "max": [lambda x, y, axis: x.max()] * 2,
    "variance": [lambda x, y, axis: x.var(axis, ddof=1), lambda x, y, axis: x.var(axis)],
    "norm": [lambda x, y, axis: cp.linalg.norm(x), lambda x, y, axis: torch.linalg.vector_norm(x)],
    "transpose": [lambda x, y, axis: x.T.copy(), lambda x, y, axis: x.T.contiguous()],
}


def measure(name, contender, work):
    """Returns the result. A slow job is repeated less often."""
    times = []
    while len(times) <= reps and (len(times) < 2 or sum(times[1:]) < 0.03):
        start = time.perf_counter()
        got = work()
        if got.ndim == 0:
            got.item()
        else:
            device.synchronize()
        times.append(time.perf_counter() - start)
    print(name, contender, statistics.median(times[1:]) * 1e6, sep="\t")
    return torch.from_dlpack(got.reshape(-1))


for job in sys.argv[3:]:
    name, dtype, function, along, *sizes = job.split(";")
    rows, cols, width = map(int, sizes)
    x, y = (a[: rows * cols] for a in data[dtype])
    if width:
        y = data[dtype][1][: cols * width].reshape(cols, width)
    if rows > 1:
        x = x.reshape(rows, cols)
    axis, (in_cupy, in_torch) = {"all": None, "rows": 1, "columns": 0}[along], functions[function]
    tx, ty = torch.from_dlpack(x), torch.from_dlpack(y)
    a = measure(name, "CuPy", lambda: in_cupy(x, y, axis))
    b = measure(name, "PyTorch", lambda: in_torch(tx, ty, axis))
    if not (a - b).abs().max() <= 1e-2 * b.abs().max():
        sys.exit(f"CuPy and PyTorch disagree at {name}")
