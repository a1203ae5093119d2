// substitute solves t x = b in place, for a lower triangle of at most SIDE rows. An upper one is passed back to front. A group
// takes STRIP columns of b.

// The diagonal is stored, is ones, or has its reciprocals in tau.
enum { STORED, ONES, RECIPROCALS };
#define SUBSTITUTE_PARAMS global MATRIX(b), global const MATRIX(t), int n, long cols, int diagonal, global const T *tau, \
	long tau_at, int tau_step
#define RECIPROCAL(i) (diagonal == STORED ? 1 / AT(t, i, i) : diagonal == ONES ? 1 : tau[tau_at + (i) * tau_step])

#if TILED

#define STRIP 16
#define PACKED(i, j) ((i) * ((i) + 1) / 2 + (j))

KERNEL void substitute(SUBSTITUTE_PARAMS) {
	local T triangle[PACKED(SIDE, 0)], x[SIDE][STRIP + 1];
	long left = get_group_id(0) * STRIP;
	int width = min(cols - left, (long)STRIP);
	b += b_at + left * b_right, t += t_at;
	bool t_by_rows = abs(t_right) == 1, b_by_rows = b_right == 1;
	UNROLL for (int pass = 0; pass < SIDE * SIDE / GROUP; pass++) {
		int slow = pass * (GROUP / SIDE) + ITEM / SIDE, fast = ITEM % SIDE, i = t_by_rows ? slow : fast, j = t_by_rows ? fast : slow;
		if (j < i) triangle[PACKED(i, j)] = i < n ? AT(t, i, j) : 0;
	}
	if (ITEM < SIDE) triangle[PACKED(ITEM, ITEM)] = ITEM < n ? RECIPROCAL(ITEM) : 0;
	UNROLL for (int pass = 0; pass < SIDE * STRIP / GROUP; pass++) {
		int e = pass * GROUP + ITEM, i = b_by_rows ? e / STRIP : e % SIDE, j = b_by_rows ? e % STRIP : e / SIDE;
		x[i][j] = i < n && j < width ? AT(b, i, j) : 0;
	}
	SYNC_GLOBAL();

	// Every work-item solves the next four rows of its column for itself, which saves three barriers of four.
	int line = ITEM / STRIP, j = ITEM % STRIP;
	for (int k = 0; k < n; k += 4) {
		T solved[4];
		UNROLL for (int p = 0; p < 4; p++) {
			solved[p] = x[k + p][j];
			UNROLL for (int q = 0; q < p; q++) solved[p] -= triangle[PACKED(k + p, k + q)] * solved[q];
			solved[p] *= triangle[PACKED(k + p, k + p)];
			if (line == p && k + p < n && j < width) AT(b, k + p, j) = solved[p];
		}
		UNROLL for (int pass = 0; pass < SIDE * STRIP / GROUP; pass++) {
			int i = k + 4 + line + pass * (GROUP / STRIP);
			if (i >= n) continue;
			T rest = x[i][j];
			UNROLL for (int q = 0; q < 4; q++) rest -= triangle[PACKED(i, k + q)] * solved[q];
			x[i][j] = rest;
		}
		SYNC();
	}
}

#else

#define STRIP 32

KERNEL void substitute(SUBSTITUTE_PARAMS) {
	union { T16 vectors[2]; T each[STRIP]; } x[SIDE];
	long left = get_group_id(0) * STRIP;
	int width = min(cols - left, (long)STRIP);
	b += b_at + left * b_right, t += t_at;
	bool whole = b_right == 1 && width == STRIP;
	PLAIN for (int i = 0; i < n; i++)
		UNROLL for (int v = 0; v < 2; v++) x[i].vectors[v] = whole ? ((global loose *)&AT(b, i, 0))[v] : 0;
	if (!whole) PLAIN for (int j = 0; j < width; j++) PLAIN for (int i = 0; i < n; i++) x[i].each[j] = AT(b, i, j);
	PLAIN for (int i = 0; i < n; i++) {
		T16 low = x[i].vectors[0], high = x[i].vectors[1];
		PLAIN for (int k = 0; k < i; k++) low -= AT(t, i, k) * x[k].vectors[0], high -= AT(t, i, k) * x[k].vectors[1];
		x[i].vectors[0] = low * RECIPROCAL(i), x[i].vectors[1] = high * RECIPROCAL(i);
		if (whole) UNROLL for (int v = 0; v < 2; v++) ((global loose *)&AT(b, i, 0))[v] = x[i].vectors[v];
	}
	if (!whole) PLAIN for (int j = 0; j < width; j++) PLAIN for (int i = 0; i < n; i++) AT(b, i, j) = x[i].each[j];
}

#endif
