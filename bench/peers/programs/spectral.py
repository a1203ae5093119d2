"""Symmetric eigenvalues and singular values on the device, by CuPy or PyTorch, both of which call cuSOLVER.

Arguments: ["cupy" or "torch", [[job, function, rows, cols, type, vectors], ...]]
"""
import importlib

import numpy as np

from peer import arguments, measure, verify

library, jobs = arguments
module = importlib.import_module(library)
linalg = module.linalg
if library == "cupy":
    name, send, fetch, wait = "CuPy", module.asarray, module.asnumpy, module.cuda.Device().synchronize
    singular_values = lambda a: linalg.svd(a, compute_uv=False)
else:
    name, send, fetch, wait = "PyTorch", lambda a: module.from_numpy(a).cuda(), lambda a: a.cpu().numpy(), module.cuda.synchronize
    singular_values = linalg.svdvals
functions = {
    ("EigenSym", True): linalg.eigh,
    ("EigenSym", False): linalg.eigvalsh,
    ("SVD", True): lambda a: linalg.svd(a, full_matrices=False),
    ("SVD", False): singular_values,
}
random = np.random.default_rng()
for job, function, rows, cols, dtype, vectors in jobs:
    a = (random.random((rows, cols)) - 0.5).astype(dtype)
    if function == "EigenSym":
        a = np.tril(a) + np.tril(a, -1).T
    on_device = send(a)
    result = measure(job, name, lambda: functions[function, vectors](on_device), 11, wait, budget=0.05)
    if not vectors:
        got, want = np.linalg.norm(fetch(result)), np.linalg.norm(a)
    else:
        parts = [fetch(part) for part in result]
        u, values, vt = parts if function == "SVD" else (parts[1], parts[0], parts[1].T)
        x = random.standard_normal(a.shape[1])
        got, want = u @ (values * (vt @ x)), a @ x
    verify(job, name, np.abs(got - want).max() <= 1e5 * np.finfo(dtype).eps * np.abs(want).max())
