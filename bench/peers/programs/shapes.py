"""The jobs of shapes.go, for CuPy and PyTorch, which must agree. Each time includes the wait, and the reading of a single result.

Arguments: [n, reps, [[job, type, function, along, rows, cols, width], ...]]
"""
import cupy as cp
import torch

from peer import arguments, measure, verify

n, reps, jobs = arguments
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


def result(job, contender, work):
    return torch.from_dlpack(measure(job, contender, work, reps, device.synchronize, fetch_scalar=True, budget=0.03).reshape(-1))


for job, dtype, function, along, rows, cols, width in jobs:
    x, y = (a[: rows * cols] for a in data[dtype])
    if width:
        y = data[dtype][1][: cols * width].reshape(cols, width)
    if rows > 1:
        x = x.reshape(rows, cols)
    axis, (in_cupy, in_torch) = {"all": None, "rows": 1, "columns": 0}[along], functions[function]
    tx, ty = torch.from_dlpack(x), torch.from_dlpack(y)
    a = result(job, "CuPy", lambda: in_cupy(x, y, axis))
    b = result(job, "PyTorch", lambda: in_torch(tx, ty, axis))
    verify(job, "CuPy or PyTorch", (a - b).abs().max() <= 1e-2 * b.abs().max())
