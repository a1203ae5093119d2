"""Equations, least squares and Cholesky factors by CuPy or PyTorch, both of which call cuSOLVER.

Arguments: ["cupy" or "torch", [[job, rows, cols, sides, type, host], ...]]

A job with no right sides is a Cholesky factor. If host is true, the time includes the transfers.
"""
import importlib

import numpy as np

from peer import arguments, measure, verify

library, jobs = arguments
module = importlib.import_module(library)
linalg = module.linalg
if library == "cupy":
    name, send, wait = "CuPy", module.asarray, module.cuda.Device().synchronize
    fetch = lambda x, out: x.get(out=out)
else:
    name, send, wait = "PyTorch", lambda a: module.from_numpy(a).cuda(), module.cuda.synchronize
    fetch = lambda x, out: module.from_numpy(out).copy_(x)
random = np.random.default_rng()
for job, rows, cols, sides, dtype, host in jobs:
    a, b = (random.random((rows, n), dtype=dtype) - 0.5 for n in (cols, sides))
    if sides == 0:
        a = a + a.T + rows * np.eye(rows, dtype=dtype)
        function, operands = linalg.cholesky, [a]
    else:
        function, operands = linalg.solve if rows == cols else lambda a, b: linalg.lstsq(a, b)[0], [a, b]
    on_device, x = [send(m) for m in operands], np.ones((cols, sides or cols), dtype)
    work = (lambda: fetch(function(*map(send, operands)), x)) if host else (lambda: function(*on_device))
    result = measure(job, name, work, 31, wait, budget=0.05, least=3)
    if not host:
        fetch(result, x)
    v, norm = random.random(x.shape[1], dtype=dtype), np.linalg.norm
    if sides == 0:
        miss, size = x @ (x.T @ v) - a @ v, norm(a) * norm(v)
    else:
        miss, size = a.T @ (a @ (x @ v) - b @ v) / norm(a), norm(a) * norm(x @ v) + norm(b @ v)
    verify(job, name, norm(miss) <= 100 * np.finfo(dtype).eps * size)
