// The probes are known solutions, which are solved for beside the caller's to see whether any digits come back.

// probe returns a number of either sign, between 1/2 and 1 in size, that looks random.
INLINE T probe(long i, int j) {
	uint bits = i * PROBES + j + 1;
	UNROLL for (int round = 0; round < 3; round++) bits = (bits ^ bits >> 15) * 0x9e3779b1u;
	return as_float(bits & 0x80000000 | 0x3f000000 | bits >> 8 & 0x7fffff);
}

KERNEL void make_probes(global T *probes, long rows) {
	for (long e = get_group_id(0) * 1024 + ITEM; e < min(rows * PROBES, (long)(get_group_id(0) + 1) * 1024); e += GROUP)
		probes[e] = probe(e / PROBES, e % PROBES);
}

// judge takes the probes from what was found for them, in the first columns of x and its first unknowns rows. It scales the other
// columns, which are the solution. Each group gives the greatest magnitude of either in its square.
KERNEL void judge(global uint *sizes, global MATRIX(x), long rows, long cols, long unknowns, SCALING(row)) {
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
