// Finds the first few elements of a run without sorting it, for CPUs. A heap holds those found so far, with the last at its root.

// sift puts e in a heap of n entries, at k or below it.
INLINE void sift(Entry *heap, uint n, uint k, Entry e) {
	for (uint child; (child = 2 * k + 1) < n; k = child) {
		child += follows(heap[min(child + 1, n - 1)], heap[child]);
		if (follows(e, heap[child])) break;
		heap[k] = heap[child];
	}
	heap[k] = e;
}

#define STEP 32

// The heap begins with the run's last elements. So few others enter it if the run is in order, either way.
KERNEL void top_of_runs(TOP_PARAMS) {
	Entry heap[TILE];
	Run r = top_run(cols, runs);
	uint rest = r.size - keep;
	for (uint k = keep; k--;) sift(heap, keep, k, (Entry)(KEY(SRC(r.start + rest + k)), rest + k));
	for (uint from = 0; from < rest; from += STEP) {
		if (from + STEP <= rest) {
			BITS least = ONES;
			for (uint j = 0; j < STEP; j++) least = min(least, KEY(SRC(r.start + from + j)));
			if (least > KEY_IN(heap[0])) continue;
		}
		for (uint k = from; k < min(from + STEP, rest); k++) {
			Entry e = (Entry)(KEY(SRC(r.start + k)), k);
			if (follows(heap[0], e)) sift(heap, keep, 0, e);
		}
	}
	for (uint k = keep; k--; sift(heap, k, 0, heap[k])) store_top(TOP_ARGS, r, k, PLACE_IN(heap[0]));
}
