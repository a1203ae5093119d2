"""Square products on the device by cuBLAS's gemm, without TF32.

Usage: product.py REPS [JOB TYPE N]...
"""
import os
import statistics
import sys
import time

os.environ.update(CUPY_TF32="0", NVIDIA_TF32_OVERRIDE="0")

import cupy as cp
import cupy.cublas
import numpy as np

reps, jobs = int(sys.argv[1]), sys.argv[2:]
random, device = np.random.default_rng(), cp.cuda.Device()
for job, dtype, n in zip(jobs[::3], jobs[1::3], map(int, jobs[2::3])):
    a, b = (random.random((n, n), dtype=dtype) - 0.5 for _ in range(2))
    left, right, dst = cp.asarray(a), cp.asarray(b), cp.empty((n, n), dtype)
    times = []
    for _ in range(reps + 1):
        start = time.perf_counter()
        cupy.cublas.gemm("N", "N", left, right, out=dst)
        device.synchronize()
        times.append(time.perf_counter() - start)
    x = random.standard_normal(n)
    want = a @ (b @ x)
    if not np.abs(dst.get() @ x - want).max() <= 400 * np.finfo(dtype).eps * np.abs(want).mean():
        sys.exit("cuBLAS is wrong, or has used TF32")
    print(job, "cuBLAS (CuPy)", statistics.median(times[1:]) * 1e6, sep="\t")
