// cholesky factorizes the lower triangle of a, of at most SIDE rows. A pivot must exceed tolerance times the element of original
// that it began as. One that does not becomes NaN, and so do all the rows after it.
#define CHOLESKY_PARAMS global MATRIX(a), int n, global const MATRIX(original), T tolerance
#define LEAST_PIVOT(i) (tolerance > 0 ? fmax(tolerance * original[original_at + (i) * (original_down + original_right)], 0) : 0)

#if TILED

// The work-items stand in a square of 16, and each keeps every 16th element of every 16th row in its registers.
KERNEL void cholesky(CHOLESKY_PARAMS) {
	local T columns[2][SIDE], least[SIDE];
	int y = ITEM % 16, x = ITEM / 16;
	a += a_at;
	T held[4][4], own_pivot = 0;
	UNROLL for (int i = 0; i < 4; i++)
		UNROLL for (int j = 0; j <= i; j++) held[i][j] = 16 * i + y < n && (j < i || x <= y) ? AT(a, 16 * i + y, 16 * j + x) : 0;
	if (ITEM < n) least[ITEM] = LEAST_PIVOT(ITEM);
	SYNC_GLOBAL();

	// After 16 steps the first of the four columns is finished, and the others move up and to the left.
	PLAIN for (int k = 0; k < n; k++) {
		local T *column = columns[k % 2];
		int step = k % 16, top = k - step;
		if (x == step) UNROLL for (int i = 0; i < 4; i++) column[16 * i + y] = held[i][0];
		SYNC();
		T pivot = column[step] > least[k] ? column[step] : NAN, scale = rsqrt(pivot);
		T down[4], across[4];
		UNROLL for (int i = 0; i < 4; i++) down[i] = column[16 * i + y] * scale, across[i] = column[16 * i + x] * scale;
		UNROLL for (int i = 0; i < 4; i++) UNROLL for (int j = 0; j <= i; j++) held[i][j] -= down[i] * across[j];
		if (ITEM > step && ITEM < n - top) AT(a, top + ITEM, k) = column[ITEM] * scale;
		if (ITEM == k) own_pivot = pivot;
		if (step == 15) UNROLL for (int i = 1; i < 4; i++) UNROLL for (int j = 1; j <= i; j++) held[i - 1][j - 1] = held[i][j];
	}
	if (ITEM < n) AT(a, ITEM, ITEM) = sqrt(own_pivot);
}

#else

KERNEL void cholesky(CHOLESKY_PARAMS) {
	union { T16 vectors[SIDE / 16]; T each[SIDE]; } columns[SIDE];
	a += a_at;
	PLAIN for (int k = 0; k < n; k++) {
		PLAIN for (int i = 0; i < SIDE; i++) columns[k].each[i] = i >= k && i < n ? AT(a, i, k) : 0;
		PLAIN for (int v = k / 16; 16 * v < n; v++) {
			T16 rest = columns[k].vectors[v];
			PLAIN for (int j = 0; j < k; j++) rest -= columns[j].each[k] * columns[j].vectors[v];
			columns[k].vectors[v] = rest;
		}
		T root = columns[k].each[k] > LEAST_PIVOT(k) ? sqrt(columns[k].each[k]) : NAN;
		PLAIN for (int v = k / 16; 16 * v < n; v++) columns[k].vectors[v] /= root;
		PLAIN for (int i = k; i < n; i++) AT(a, i, k) = i == k ? root : columns[k].each[i];
	}
}

#endif
