"""Symmetric eigenvalues and singular values on the device, by CuPy or PyTorch, both of which call cuSOLVER.

Usage: spectral.py MODULE [JOB FUNCTION ROWS COLS TYPE VECTORS]...
"""
import importlib
import statistics
import sys
import time

import numpy as np

module = importlib.import_module(sys.argv[1])
linalg = module.linalg
if sys.argv[1] == "cupy":
    name, send, fetch, wait = "CuPy", module.asarray, module.asnumpy, module.cuda.Device().synchronize
    singular_values = lambda a: linalg.svd(a, compute_uv=False)
else:
    name, send, fetch, wait = "PyTorch", lambda a: module.from_numpy(a).cuda(), lambda a: a.cpu().numpy(), module.cuda.synchronize
    singular_values = linalg.svdvals
functions = {
    ("EigenSym", "true"): linalg.eigh,
    ("EigenSym", "false"): linalg.eigvalsh,
    ("SVD", "true"): lambda a: linalg.svd(a, full_matrices=False),
    ("SVD", "false"): singular_values,
}
random = np.random.default_rng()
for job, function, rows, cols, kind, vectors in zip(*[iter(sys.argv[2:])] * 6):
    a = (random.random((int(rows), int(cols))) - 0.5).astype(kind)
    if function == "EigenSym":
        a = np.tril(a) + np.tril(a, -1).T
    on_device, times = send(a), []
    while len(times) < 2 or len(times) < 12 and sum(times[1:]) < 0.05:
        start = time.perf_counter()
        result = functions[function, vectors](on_device)
        wait()
        times.append(time.perf_counter() - start)
    if vectors == "false":
        got, want = np.linalg.norm(fetch(result)), np.linalg.norm(a)
    else:
        parts = [fetch(part) for part in result]
        u, values, vt = parts if function == "SVD" else (parts[1], parts[0], parts[1].T)
        x = random.standard_normal(a.shape[1])
        got, want = u @ (values * (vt @ x)), a @ x
    if not np.abs(got - want).max() <= 1e5 * np.finfo(kind).eps * np.abs(want).max():
        sys.exit(f"{name} is wrong at {job}")
    print(job, name, statistics.median(times[1:]) * 1e6, sep="\t")
