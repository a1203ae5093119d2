"""What the Python peers share. Each takes one argument, a JSON list, and prints the lines that peer.go reads."""
import json
import math
import statistics
import sys
import time

arguments = json.loads(sys.argv[1])


def measure(job, contender, work, reps, wait=None, before=None, fetch_scalar=False, budget=math.inf, least=1):
    """Prints the median time of reps calls of work, after one that does not count, and returns the last result.

    Each time includes wait, or with fetch_scalar the reading of a result that is one number. It does not include before.
    A slow job ends early, once it has had the least number of calls and they have taken budget seconds.
    """
    times = []
    while len(times) <= least or len(times) <= reps and sum(times[1:]) < budget:
        if before:
            before()
        start = time.perf_counter()
        got = work()
        if fetch_scalar and got.ndim == 0:
            got.item()
        elif wait:
            wait()
        times.append(time.perf_counter() - start)
    report(job, contender, statistics.median(times[1:]))
    return got


def report(job, contender, seconds):
    print(job, contender, seconds * 1e6, sep="\t")


def verify(job, contender, right):
    """Ends the program with a failure unless the result is right, so that none of its times count."""
    if not right:
        sys.exit(f"{contender} is wrong at {job}")
