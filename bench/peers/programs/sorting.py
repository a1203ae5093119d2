"""The jobs of sorting_jobs.go, for CuPy and PyTorch. The arrays and the results are on the device, and each time includes the wait.

Arguments: [[[job, function, type, rows, cols, k, reps], ...]]
"""
import functools
import os
import sys

from peer import arguments, measure, verify

jobs = [tuple(job) for job in arguments[0]]

# CuPy takes seconds to compile the kernels of each function but its sorts, and keeps them on disk. So child processes, which
# must begin before CUDA does, first call those functions side by side.
compiled = {job[1:3] for job in jobs if "sort" not in job[1] and job[1] != "top"}
warming = next((kind for kind in compiled if os.fork() == 0), None)

import cupy as cp
import numpy as np

torch = None
try:
    if not warming:
        import torch
except ImportError:
    pass


@functools.cache
def draw(dtype, n):
    """Returns normal floats, or integers of their whole range."""
    random = np.random.default_rng(1)
    if dtype.startswith("float"):
        return random.standard_normal(n, dtype)
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, n, dtype)


def spaced(k):
    return np.arange(1, k + 1) / (k + 1)


def for_cupy(function, x, y, k):
    """Returns the call, or None. y is a copy of x that it may change."""
    q, random = spaced(k), cp.random
    return {
        "sort": lambda: y.sort() or y,  # in place, as num.Sort is
        "argsort": x.argsort,
        "sortrows": x.argsort,  # it has no call that gives the values too
        "median": lambda: cp.median(x),
        "quantiles": lambda: cp.quantile(x, q),
        "unique": lambda: cp.unique(x, return_counts=True)[1],
        "cumsum": x.cumsum,
        "filter": lambda: x[x > 0],
        "histogram": lambda: cp.histogram(x, k, (-4, 4))[0],
        "uniform": lambda: random.rand(x.size, dtype=x.dtype),
        "normal": lambda: random.randn(x.size, dtype=x.dtype),
    }.get(function)


def for_torch(function, x, y, k):
    if torch is None or x.dtype == "uint32":  # which it cannot sort
        return None
    x, y = torch.from_dlpack(x), torch.from_dlpack(y)
    q = torch.tensor(spaced(k), dtype=x.dtype, device="cuda") if function == "quantiles" else None
    return {
        "sort": lambda: y.sort().values,
        "argsort": lambda: x.argsort(stable=True),
        "sortrows": lambda: x.sort(stable=True).indices,
        "top": lambda: x.topk(k).values,
        "median": x.median,  # the lower of the middle two
        "quantiles": lambda: x.quantile(q),
        "unique": lambda: x.unique(return_counts=True)[1],
        "cumsum": lambda: x.cumsum(0),
        "filter": lambda: x[x > 0],
        "histogram": lambda: x.histc(k, -4, 4),
        "uniform": y.uniform_,
        "normal": y.normal_,
    }[function]


def is_right(function, x, k, got):
    """Checks with NumPy, since CuPy would take seconds to compile each check."""

    def is_sorted(y):
        return (y[..., 1:] >= y[..., :-1]).all() and y.view("u4").sum() == x.view("u4").sum()

    def near(a, b, tolerance):
        return np.abs(a - b).max() <= tolerance

    spread = x.size**0.5
    return {
        "sort": lambda: is_sorted(got),
        "argsort": lambda: is_sorted(x[got]),
        "sortrows": lambda: is_sorted(np.take_along_axis(x, got, 1)),
        "top": lambda: np.array_equal(got[..., ::-1], np.sort(np.partition(x, -k)[..., -k:])),
        "median": lambda: near(np.count_nonzero(x < got), x.size / 2, 4),
        "quantiles": lambda: near(np.searchsorted(np.sort(x), got), spaced(k) * x.size, 8),
        "unique": lambda: np.array_equal(got, np.unique(x, return_counts=True)[1]),
        "cumsum": lambda: near(got, x.cumsum(dtype=x.dtype.kind + "8"), 1e-4 * spread),
        "filter": lambda: np.array_equal(got, x[x > 0]),
        "histogram": lambda: near(got, np.histogram(x, k, (-4, 4))[0], 30),  # they round elements near an edge differently
        "uniform": lambda: near(got.mean(dtype="f8"), 0.5, 2 / spread),
        "normal": lambda: near(got.std(dtype="f8"), 1, 5 / spread),
    }[function]()


def contenders(function, dtype, rows, cols, k):
    """Yields each contender's name and call, with the source on the host, and a function that restores it on the device."""
    host = draw(dtype, rows * cols).reshape((rows, cols) if rows > 1 else cols)
    if function == "unique":
        host = host % k
    x, y = cp.asarray(host), cp.empty(host.shape, dtype)
    for contender, work in ("CuPy", for_cupy(function, x, y, k)), ("PyTorch", for_torch(function, x, y, k)):
        if work:
            yield contender, work, host, lambda: y.data.copy_from_device(x.data, x.nbytes)


def compare(job, function, dtype, rows, cols, k, reps):
    wait = cp.cuda.runtime.deviceSynchronize
    for contender, work, host, restore in contenders(function, dtype, rows, cols, k):

        def before():
            if function == "sort":
                restore()
            wait()

        got = measure(job, contender, work, reps, wait, before)
        verify(job, contender, is_right(function, host, k, got.get() if contender == "CuPy" else got.cpu().numpy()))


if warming:
    for job in jobs:
        for _, work, _, _ in contenders(*job[1:-1]) if job[1:3] == warming else ():
            work()
    sys.exit()
for _ in compiled:
    os.wait()
for job in jobs:
    compare(*job)
