"""A square float32 product on the device by cuBLAS's sgemm, without TF32.

Usage: product.py JOB N REPS
"""
import os
import statistics
import sys
import time

os.environ.update(CUPY_TF32="0", NVIDIA_TF32_OVERRIDE="0")

import cupy as cp
import cupy.cublas
import numpy as np

job, n, reps = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
random = np.random.default_rng()
a, b = (random.random((n, n), dtype=np.float32) - 0.5 for _ in range(2))
left, right, dst = cp.asarray(a), cp.asarray(b), cp.empty((n, n), np.float32)
times = []
for _ in range(reps + 1):
    start = time.perf_counter()
    cupy.cublas.gemm("N", "N", left, right, out=dst)
    cp.cuda.Device().synchronize()
    times.append(time.perf_counter() - start)
x = random.standard_normal(n)
want = a @ (b @ x)
if not np.abs(dst.get() @ x - want).max() <= 5e-5 * np.abs(want).mean():
    sys.exit("cuBLAS is wrong, or has used TF32")
print(job, "cuBLAS (CuPy)", statistics.median(times[1:]) * 1e6, sep="\t")
