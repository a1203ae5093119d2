// The probes are known solutions, which are solved for beside the caller's to see whether any digits come back.

// probe returns a number of either sign, between 1/2 and 1 in size, that looks random.
INLINE T probe(long i, int j) {
	uint bits = i * PROBES + j + 1;
	UNROLL for (int round = 0; round < 3; round++) bits = (bits ^ bits >> 15) * 0x9e3779b1u;
	return as_float(bits & 0x80000000 | 0x3f000000 | bits >> 8 & 0x7fffff);
}

KERNEL void make_probes(global T *probes, long rows) {
	for (long e = get_group_id(0) * CHUNK + ITEM; e < min(rows * PROBES, (long)(get_group_id(0) + 1) * CHUNK); e += GROUP)
		probes[e] = probe(e / PROBES, e % PROBES);
}

// find_misses looks at x, whose first PROBES columns are what was found for the probes, and whose others are the solution. It
// subtracts the probes, which have so many unknowns, and scales the solution. Each group takes a square of TILE, and stores two
// magnitudes: of its greatest miss, and of its greatest element of the solution.
KERNEL void find_misses(global uint *sizes, global MATRIX(x), long rows, long cols, long unknowns, SCALING(row)) {
	local uint most[2];
	FIND_BLOCK(TILE, TILE);
	x += x_at;
	if (ITEM == 0) most[0] = most[1] = 0;
	SYNC();
	bool by_rows = x_right == 1;
	uint miss = 0, solution = 0;
	PLAIN for (int slow = LINE; slow < (by_rows ? height : width); slow += LINES)
		PLAIN for (int fast = LANE; fast < (by_rows ? width : height); fast += LANES) {
			long i = top + (by_rows ? slow : fast), j = left + (by_rows ? fast : slow);
			if (j >= PROBES) solution = max(solution, magnitude(AT(x, i, j) *= SCALE(row, i)));
			else if (i < unknowns) miss = max(miss, magnitude(AT(x, i, j) -= probe(i, j)));
		}
	atomic_max(most, miss), atomic_max(most + 1, solution);
	SYNC();
	if (ITEM == 0) sizes[2 * group] = most[0], sizes[2 * group + 1] = most[1];
}
