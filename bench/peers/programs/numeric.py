"""The normal density and the sum of float32 numbers that are on the GPU, with CuPy. Each time includes the wait.

Usage: numeric.py N REPS
"""
import math
import statistics
import sys
import time

import cupy as cp
import numpy as np

n, reps = map(int, sys.argv[1:])
x = (cp.arange(n) % 1283).astype(cp.float32) / 128 - 4
y = cp.empty_like(x)
mu, s = np.float32(0.25), np.float32(1.5)


def density(x, mu, s):
    return cp.exp(-0.5 * (x - mu) * (x - mu) / (s * s)) / (s * math.sqrt(2 * math.pi))


def copy():
    y.data.copy_from_device_async(x.data, x.nbytes)
    return y


def measure(job, contender, work, want):
    device, times = cp.cuda.Device(), []
    for _ in range(reps + 1):
        start = time.perf_counter()
        got = work()
        device.synchronize()
        times.append(time.perf_counter() - start)
    if got.dtype != np.float32 or not cp.allclose(got, want, rtol=1e-5, atol=0):
        sys.exit(f"{contender} is wrong at {job}")
    print(job, contender, statistics.median(times[1:]) * 1e6, sep="\t")


fused, exact = cp.fuse(density), density(x.astype(cp.float64), float(mu), float(s))
measure("normal density", "a device copy, by CUDA", copy, x)
measure("normal density", "cupy.fuse", lambda: fused(x, mu, s), exact)
measure("normal density", "CuPy, unfused", lambda: density(x, float(mu), float(s)), exact)
total = x.sum(dtype=cp.float64)
measure("sum", "CuPy", lambda: x.sum().get(), total)
measure("sum", "CuPy, result left on the GPU", x.sum, total)
