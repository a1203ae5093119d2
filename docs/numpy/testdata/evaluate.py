"""Evaluates the NumPy expressions in its arguments, and prints their inputs and their results as JSON."""

import json
import sys

import numpy as np

random = np.random.RandomState(1)
shapes = {"a": (5, 8), "b": (6, 8), "s": (2, 3, 4), "t": (2, 4, 5), "v": (8,), "w": (3,)}
inputs = {name: random.standard_normal(shape).astype(np.float32) for name, shape in shapes.items()}
inputs["key"] = np.array([3, 0, 4, 3, 1, 0, 3, 4])
inputs["z"] = (random.standard_normal(8) + 1j * random.standard_normal(8)).astype(np.complex64)


def describe(value):
    a = np.asarray(value)
    return {"Kind": a.dtype.kind, "Shape": a.shape, "Real": a.real.astype(float).ravel().tolist(), "Imag": a.imag.astype(float).ravel().tolist()}


results = [describe(eval(code, {"np": np, **inputs})) for code in sys.argv[1:]]
json.dump({"Inputs": {name: describe(a) for name, a in inputs.items()}, "Results": results}, sys.stdout)
