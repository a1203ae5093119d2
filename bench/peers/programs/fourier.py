"""CuPy's and PyTorch's Fourier transforms, of arrays that are on the device. Both keep their plans, and each time includes the wait.

Usage: fourier.py REPS JOB..., where a job is like "RFFT float32 4096x4096 axes 0,1"
"""
import statistics
import sys
import time

import torch
import cupy as cp  # after PyTorch, whose start would otherwise load all of CuPy


def measure(job, contender, work, wait):
    times = []
    for _ in range(int(sys.argv[1]) + 1):
        start = time.perf_counter()
        got = work()
        wait()
        times.append(time.perf_counter() - start)
    print(job, contender, statistics.median(times[1:]) * 1e6, sep="\t")
    return torch.from_dlpack(got)


def near(got, want):
    return float(torch.dist(got, want)) <= 1e-4 * float(torch.linalg.vector_norm(want))


def compare(job):
    function, precision, dims, _, axes = job.split()
    dims, axes = [int(d) for d in dims.split("x")], tuple(int(a) for a in axes.split(","))
    dtype = getattr(torch, precision)
    signal = torch.randn(dims, dtype=dtype.to_complex() if function == "FFT" else dtype, device="cuda")
    x = torch.fft.rfftn(signal, dim=axes) if function == "IRFFT" else signal
    torch.cuda.synchronize()
    name, lengths = function.lower(), [dims[a] for a in axes]
    if len(axes) == 1:  # the functions for one axis have less to work out
        lengths, axes = lengths[0], axes[0]
    else:
        name += "n"
    in_cupy, in_torch, shared = getattr(cp.fft, name), getattr(torch.fft, name), cp.from_dlpack(x)
    first = measure(job, "CuPy", lambda: in_cupy(shared, lengths, axes), cp.cuda.Device().synchronize)
    second = measure(job, "PyTorch", lambda: in_torch(x, lengths, axes), torch.cuda.synchronize)
    undone = second if function == "IRFFT" else getattr(torch.fft, "i" + name)(second, lengths, axes)
    if not (near(first, second) and near(undone, signal)):
        sys.exit(f"CuPy or PyTorch is wrong at {job}")


for job in sys.argv[2:]:
    compare(job)
