"""Equations, least squares and Cholesky factors by CuPy or PyTorch, both of which call cuSOLVER.

Usage: solve.py MODULE [JOB ROWS COLS SIDES TYPE HOST]...

A job with no right sides is a Cholesky factor. If HOST is true, the time includes the transfers.
"""
import importlib
import statistics
import sys
import time

import numpy as np

module = importlib.import_module(sys.argv[1])
linalg = module.linalg
if sys.argv[1] == "cupy":
    name, send, wait = "CuPy", module.asarray, module.cuda.Device().synchronize
    fetch = lambda x, out: x.get(out=out)
else:
    name, send, wait = "PyTorch", lambda a: module.from_numpy(a).cuda(), module.cuda.synchronize
    fetch = lambda x, out: module.from_numpy(out).copy_(x)
random = np.random.default_rng()
for job, rows, cols, sides, kind, host in zip(*[iter(sys.argv[2:])] * 6):
    rows, cols, sides, host = int(rows), int(cols), int(sides), host == "true"
    a, b = (random.random((rows, n), dtype=kind) - 0.5 for n in (cols, sides))
    if sides == 0:
        a = a + a.T + rows * np.eye(rows, dtype=kind)
        function, operands = linalg.cholesky, [a]
    else:
        function, operands = linalg.solve if rows == cols else lambda a, b: linalg.lstsq(a, b)[0], [a, b]
    on_device, x, times = [send(m) for m in operands], np.ones((cols, sides or cols), kind), []
    while len(times) < 4 or len(times) < 32 and sum(times[1:]) < 0.05:
        start = time.perf_counter()
        result = fetch(function(*map(send, operands)), x) if host else function(*on_device)
        wait()
        times.append(time.perf_counter() - start)
    if not host:
        fetch(result, x)
    v, norm = random.random(x.shape[1], dtype=kind), np.linalg.norm
    if sides == 0:
        miss, size = x @ (x.T @ v) - a @ v, norm(a) * norm(v)
    else:
        miss, size = a.T @ (a @ (x @ v) - b @ v) / norm(a), norm(a) * norm(x @ v) + norm(b @ v)
    if not norm(miss) <= 100 * np.finfo(kind).eps * size:
        sys.exit(f"{name} is wrong at {job}")
    print(job, name, statistics.median(times[1:]) * 1e6, sep="\t")
