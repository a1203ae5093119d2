"""y = a*x + y on float32 host arrays, as each library's own documentation writes it.

Arguments: ["pyopencl" or "cupy", "PLATFORM:DEVICE", [[job, n, reps], ...]]
"""
import numpy as np

from peer import arguments, measure, verify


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


module, device, jobs = arguments
name, saxpy = {"pyopencl": with_pyopencl, "cupy": with_cupy}[module](device)
for job, n, reps in jobs:
    index = np.arange(n, dtype=np.int32)
    x, y = (index % 97 + 1).astype(np.float32), (index % 13).astype(np.float32)
    want = y + (reps + 1) * x
    measure(job, name, lambda: saxpy(y, x), reps)
    verify(job, name, np.array_equal(y, want))
