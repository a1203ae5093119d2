"""CuPy's and PyTorch's Fourier transforms, of arrays that are on the device. Both keep their plans, and each time includes the wait.

Arguments: [reps, [[job, function, type, dims, axes], ...]]
"""
import torch
import cupy as cp  # after PyTorch, whose start would otherwise load all of CuPy

from peer import arguments, measure, verify

reps, jobs = arguments


def near(got, want):
    return float(torch.dist(got, want)) <= 1e-4 * float(torch.linalg.vector_norm(want))


def compare(job, function, precision, dims, axes):
    dtype, axes = getattr(torch, precision), tuple(axes)
    signal = torch.randn(dims, dtype=dtype.to_complex() if function == "FFT" else dtype, device="cuda")
    x = torch.fft.rfftn(signal, dim=axes) if function == "IRFFT" else signal
    torch.cuda.synchronize()
    name, lengths = function.lower(), [dims[a] for a in axes]
    if len(axes) == 1:  # the functions for one axis have less to work out
        lengths, axes = lengths[0], axes[0]
    else:
        name += "n"
    in_cupy, in_torch, shared = getattr(cp.fft, name), getattr(torch.fft, name), cp.from_dlpack(x)
    first = torch.from_dlpack(measure(job, "CuPy", lambda: in_cupy(shared, lengths, axes), reps, cp.cuda.Device().synchronize))
    second = measure(job, "PyTorch", lambda: in_torch(x, lengths, axes), reps, torch.cuda.synchronize)
    undone = second if function == "IRFFT" else getattr(torch.fft, "i" + name)(second, lengths, axes)
    verify(job, "CuPy or PyTorch", near(first, second) and near(undone, signal))


for job in jobs:
    compare(*job)
