"""CuPy's cumulative sum of float32, or its sort of uint32, on arrays that are on the device.

Usage: sorting.py cumsum|sort JOB N REPS
"""
import statistics
import sys
import time

import cupy as cp
import numpy as np

mode, job, n, reps = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
rng = np.random.default_rng(1)


def report(prepare, work):
    times = []
    for _ in range(reps + 1):
        prepare()
        cp.cuda.Device().synchronize()
        start = time.perf_counter()
        work()
        cp.cuda.Device().synchronize()
        times.append(time.perf_counter() - start)
    print(job, "CuPy", statistics.median(times[1:]) * 1e6, sep="\t")


if mode == "cumsum":
    host = rng.random(n, np.float32)
    x = cp.asarray(host)
    report(lambda: None, x.cumsum)
    right = np.allclose(x.cumsum().get(), host.cumsum(dtype=np.float64), rtol=1e-4, atol=0)
else:
    x = cp.asarray(rng.integers(0, 1 << 32, n, np.uint32))
    keys = cp.empty_like(x)
    report(lambda: cp.copyto(keys, x), keys.sort)  # in place, as num.Sort is
    right = bool((keys[1:] >= keys[:-1]).all()) and int(keys.sum()) == int(x.sum())
if not right:
    sys.exit("CuPy is wrong")
