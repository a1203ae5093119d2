"""NumPy's half of TestAgainstNumPy: crosscheck.py write|check DIR."""
import os
import sys

import numpy as np

INNER = [("mass", "<f8"), ("on", "?")]
RECORD = [("id", ">i2"), ("speed", "<f4", (3,)), ("inner", INNER), ("grid", "u1", (2, 2))]
# Only x86's long doubles are read.
LONG = ["g", "G"] if np.finfo(np.longdouble).nmant == 63 else []


def sample(code):
    dtype = np.dtype(code)
    a = np.arange(24).astype(dtype)
    if dtype.kind in "iu":
        a[1:3] = np.iinfo(dtype).min, np.iinfo(dtype).max
    elif dtype.kind in "fc":
        a[1:6] = 0.1, -0.0, np.nan, np.inf, -np.inf
    if dtype.kind == "c":
        a.imag = -np.arange(24)
    return a.reshape(2, 3, 4)


def records(align):
    a = np.zeros(3, np.dtype(RECORD, align=align))
    a["id"], a["inner"]["mass"], a["inner"]["on"] = [1, -2, 300], [0.1, 2, 3], [1, 0, 1]
    a["speed"], a["grid"] = np.arange(9).reshape(3, 3) / 4, np.arange(12).reshape(3, 2, 2)
    return a


def arrays():
    """Yields a name, an array and a version of the format."""
    for i, code in enumerate(list("?bhiqBHIQefdFD") + LONG):
        for order, word in ("<", "little"), (">", "big"):
            a = sample(code)
            a = a.astype(a.dtype.newbyteorder(order))
            for layout, b in ("c", a), ("fortran", np.asfortranarray(a)), ("one", a[1, 2, 3, ...]), ("none", a[:0]):
                yield f"{i}-{a.dtype.name}-{word}-{layout}", b, None
    for version in 2, 3:
        yield f"version{version}", sample("d"), (version, 0)
    yield "packed", records(False), None
    yield "aligned", records(True), None


def numbers(a):
    """Lists the numbers in row-major order, as Python's own."""
    if a.dtype.names:
        return [x for record in a.reshape(-1) for name in a.dtype.names for x in numbers(np.asarray(record[name]))]
    if a.dtype.kind == "c":
        return [float(part) for z in a.reshape(-1) for part in (z.real, z.imag)]
    return [float(x) if a.dtype.kind == "f" else int(x) for x in a.reshape(-1)]


def write(folder):
    for name, a, version in arrays():
        with open(os.path.join(folder, name + ".npy"), "wb") as f:
            np.lib.format.write_array(f, a, version)
        with open(os.path.join(folder, name + ".txt"), "w") as f:
            f.write("[%s]\n%s" % (" ".join(map(str, a.shape)), " ".join(map(repr, numbers(a)))))
        print(name)


def check(folder):
    count = 0
    for name, a, _ in arrays():
        b = np.load(os.path.join(folder, name + ".ours.npy"))
        shape, dtype = a.shape, a.dtype
        if dtype.kind == "c":
            shape, dtype = shape + (2,), a.real.dtype
        if dtype.names:
            dtype = np.dtype(RECORD)
        elif dtype.itemsize > 8:
            dtype = np.dtype("f8")
        assert (b.shape, b.dtype) == (shape, dtype.newbyteorder("<")), (name, b.shape, b.dtype)
        assert repr(numbers(b)) == repr(numbers(a)), (name, a, b)
        count += 1
    print(count)


{"write": write, "check": check}[sys.argv[1]](sys.argv[2])
