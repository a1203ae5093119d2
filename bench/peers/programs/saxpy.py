"""y = a*x + y on float32 host arrays, as each library's own documentation writes it.

Usage: saxpy.py pyopencl|cupy PLATFORM:DEVICE (JOB N REPS)...
"""
import statistics
import sys
import time

import numpy as np


def with_pyopencl(device):
    import pyopencl as cl

    p, d = map(int, device.split(":"))
    context = cl.Context([cl.get_platforms()[p].get_devices()[d]])
    queue = cl.CommandQueue(context)
    kernel = cl.Program(context, """kernel void saxpy(global float *y, global const float *x, float a) {
        size_t i = get_global_id(0); y[i] += a * x[i]; }""").build().saxpy
    kernel.set_scalar_arg_dtypes([None, None, np.float32])
    flags = cl.mem_flags

    def saxpy(y, x):
        dy = cl.Buffer(context, flags.READ_WRITE | flags.COPY_HOST_PTR, hostbuf=y)
        dx = cl.Buffer(context, flags.READ_ONLY | flags.COPY_HOST_PTR, hostbuf=x)
        kernel(queue, x.shape, None, dy, dx, 1)
        cl.enqueue_copy(queue, y, dy)

    return "PyOpenCL", saxpy


def with_cupy(_):
    import cupy as cp

    kernel = cp.ElementwiseKernel("float32 x, float32 a", "float32 y", "y += a * x", "saxpy")

    def saxpy(y, x):
        dy = cp.asarray(y)
        kernel(cp.asarray(x), np.float32(1), dy)
        dy.get(out=y)

    return "CuPy", saxpy


name, saxpy = {"pyopencl": with_pyopencl, "cupy": with_cupy}[sys.argv[1]](sys.argv[2])
for job, n, reps in zip(sys.argv[3::3], map(int, sys.argv[4::3]), map(int, sys.argv[5::3])):
    index = np.arange(n, dtype=np.int32)
    x, y = (index % 97 + 1).astype(np.float32), (index % 13).astype(np.float32)
    want = y + (reps + 1) * x
    times = []
    for _ in range(reps + 1):
        start = time.perf_counter()
        saxpy(y, x)
        times.append(time.perf_counter() - start)
    if not np.array_equal(y, want):
        sys.exit(f"{name} is wrong")
    print(job, name, statistics.median(times[1:]) * 1e6, sep="\t")
