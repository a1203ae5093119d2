"""Square products on the device by cuBLAS's gemm, without TF32.

Arguments: [reps, [[job, type, n], ...]]
"""
import os

os.environ.update(CUPY_TF32="0", NVIDIA_TF32_OVERRIDE="0")

import cupy as cp
import cupy.cublas
import numpy as np

from peer import arguments, measure, verify

reps, jobs = arguments
random, device = np.random.default_rng(), cp.cuda.Device()
for job, dtype, n in jobs:
    a, b = (random.random((n, n), dtype=dtype) - 0.5 for _ in range(2))
    left, right, dst = cp.asarray(a), cp.asarray(b), cp.empty((n, n), dtype)
    measure(job, "cuBLAS (CuPy)", lambda: cupy.cublas.gemm("N", "N", left, right, out=dst), reps, device.synchronize)
    x = random.standard_normal(n)
    want = a @ (b @ x)
    tolerance = 400 * np.finfo(dtype).eps  # which TF32 would miss
    verify(job, "cuBLAS", np.abs(dst.get() @ x - want).max() <= tolerance * np.abs(want).mean())
