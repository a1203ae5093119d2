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

// A work-item keeps four rows of one column in its registers. At each step, those that have the next four rows solve for them,
// and the others subtract the results.
KERNEL void substitute(SUBSTITUTE_PARAMS) {
	local T triangle[PACKED(SIDE, 0)], solved[SIDE][STRIP];
	int top = ITEM / STRIP * 4, j = ITEM % STRIP;
	long col = get_group_id(0) * STRIP + j;
	b += b_at + col * b_right, t += t_at;

	// The loads overlap only if nothing comes between them. Rows beyond the last repeat it, and affect no other.
	bool by_rows = abs(t_right) == 1;
	T x[4], held[SIDE * SIDE / GROUP];
	UNROLL for (int p = 0; p < 4; p++) x[p] = top + p < n && col < cols ? b[(top + p) * b_down] : 0;
	UNROLL for (int pass = 0; pass < SIDE * SIDE / GROUP; pass++) {
		int slow = pass * (GROUP / SIDE) + ITEM / SIDE, fast = ITEM % SIDE, i = min(by_rows ? slow : fast, n - 1);
		held[pass] = AT(t, i, min(by_rows ? fast : slow, i));
	}
	if (ITEM < SIDE) triangle[PACKED(ITEM, ITEM)] = RECIPROCAL(min(ITEM, n - 1));
	UNROLL for (int pass = 0; pass < SIDE * SIDE / GROUP; pass++) {
		int slow = pass * (GROUP / SIDE) + ITEM / SIDE, fast = ITEM % SIDE, i = by_rows ? slow : fast, k = by_rows ? fast : slow;
		if (k < i) triangle[PACKED(i, k)] = held[pass];
	}
	SYNC();

	PLAIN for (int k = 0; k < n; k += 4) {
		if (top == k) UNROLL for (int p = 0; p < 4; p++) {
			UNROLL for (int q = 0; q < p; q++) x[p] -= triangle[PACKED(k + p, k + q)] * x[q];
			solved[k + p][j] = x[p] *= triangle[PACKED(k + p, k + p)];
		}
		SYNC();
		if (top > k) UNROLL for (int q = 0; q < 4; q++)
			UNROLL for (int p = 0; p < 4; p++) x[p] -= triangle[PACKED(top + p, k + q)] * solved[k + q][j];
	}
	UNROLL for (int p = 0; p < 4; p++)
		if (top + p < n && col < cols) b[(top + p) * b_down] = x[p];
}

#else

#define STRIP 32

KERNEL void substitute(SUBSTITUTE_PARAMS) {
	union { T16 vectors[2]; T each[STRIP]; } x[SIDE];
	long left = get_group_id(0) * STRIP;
	int width = min(cols - left, (long)STRIP);
	b += b_at + left * b_right, t += t_at;
	bool whole = b_right == 1 && width == STRIP;
	PLAIN for (int i = ITEM; i < n; i++)
		UNROLL for (int v = 0; v < 2; v++) x[i].vectors[v] = whole ? ((global Unaligned *)&AT(b, i, 0))[v] : 0;
	if (!whole) PLAIN for (int j = ITEM; j < width; j++) PLAIN for (int i = 0; i < n; i++) x[i].each[j] = AT(b, i, j);
	PLAIN for (int i = ITEM; i < n; i++) {
		T16 low = x[i].vectors[0], high = x[i].vectors[1];
		PLAIN for (int k = 0; k < i; k++) low -= AT(t, i, k) * x[k].vectors[0], high -= AT(t, i, k) * x[k].vectors[1];
		x[i].vectors[0] = low * RECIPROCAL(i), x[i].vectors[1] = high * RECIPROCAL(i);
		if (whole) UNROLL for (int v = 0; v < 2; v++) ((global Unaligned *)&AT(b, i, 0))[v] = x[i].vectors[v];
	}
	if (!whole) PLAIN for (int j = ITEM; j < width; j++) PLAIN for (int i = 0; i < n; i++) AT(b, i, j) = x[i].each[j];
}

#endif
