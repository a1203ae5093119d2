"""The normal density and the sum of float32 numbers that are on the GPU, with CuPy. Each time includes the wait.

Arguments: [n, reps]
"""
import math

import cupy as cp
import numpy as np

from peer import arguments, measure, verify

n, reps = arguments
x = (cp.arange(n) % 1283).astype(cp.float32) / 128 - 4
y = cp.empty_like(x)
mu, s = np.float32(0.25), np.float32(1.5)


def density(x, mu, s):
    return cp.exp(-0.5 * (x - mu) * (x - mu) / (s * s)) / (s * math.sqrt(2 * math.pi))


def copy():
    y.data.copy_from_device_async(x.data, x.nbytes)
    return y


def compare(job, contender, work, want):
    got = measure(job, contender, work, reps, cp.cuda.Device().synchronize)
    verify(job, contender, got.dtype == np.float32 and cp.allclose(got, want, rtol=1e-5, atol=0))


fused, exact = cp.fuse(density), density(x.astype(cp.float64), float(mu), float(s))
compare("normal density", "a device copy, by CUDA", copy, x)
compare("normal density", "cupy.fuse", lambda: fused(x, mu, s), exact)
compare("normal density", "CuPy, unfused", lambda: density(x, float(mu), float(s)), exact)
total = x.sum(dtype=cp.float64)
compare("sum", "CuPy", lambda: x.sum().get(), total)
compare("sum", "CuPy, result left on the GPU", x.sum, total)
