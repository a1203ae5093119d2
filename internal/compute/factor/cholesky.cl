// cholesky factorizes the lower triangle of a square of at most SIDE rows. A pivot must exceed tolerance times the element of
// original that it began as. One that does not becomes NaN, and so do all the rows after it.
#define CHOLESKY_PARAMS global MATRIX(a), long rows, long cols, global const MATRIX(original), T tolerance
#define LEAST_PIVOT(i) (tolerance > 0 ? fmax(tolerance * original[original_at + (i) * (original_down + original_right)], 0) : 0)

#if TILED

// If a is square, each group takes a square along its diagonal. If it is tall, each takes the square at the top and BELOW of the
// other rows, and stores only those. That repeats work, but saves a launch.
//
// The work-items form 16 rows of 16, and each keeps every 16th element of every 16th row in its registers.
KERNEL void cholesky(CHOLESKY_PARAMS) {
	enum { DOWN = (SIDE + BELOW) / 16 };
	local T columns[2][SIDE + BELOW], least[SIDE];
	bool tall = rows > cols;
	long corner = tall ? 0 : get_group_id(0) * SIDE, skipped = get_group_id(0) * BELOW;
	int n = min(cols - corner, (long)SIDE), height = tall ? min(rows - skipped, (long)SIDE + BELOW) : n;
	int y = ITEM % 16, x = ITEM / 16;
	a += a_at + corner * (a_down + a_right);
	T held[DOWN][4], own_pivot = 0;
	UNROLL for (int i = 0; i < DOWN; i++)
		UNROLL for (int j = 0; j < 4; j++)
			held[i][j] = 16 * i + y < height && (j < i || (j == i && x <= y)) ? AT(a, 16 * i + y + (i < 4 ? 0 : skipped), 16 * j + x) : 0;
	if (ITEM < n) least[ITEM] = LEAST_PIVOT(corner + ITEM);
	global T *own_row = &AT(a, tall ? ITEM + skipped : ITEM, 0);
	bool stores = ITEM < height && (!tall || ITEM >= SIDE);
	SYNC_GLOBAL();

	UNROLL for (int left = 0; left < 4; left++)
		PLAIN for (int k = 16 * left; k < min(16 * left + 16, n); k++) {
			local T *column = columns[k % 2];
			if (x == k % 16) UNROLL for (int i = left; i < DOWN; i++) column[16 * i + y] = held[i][left];
			SYNC();
			T down[DOWN], across[4], own = column[min(ITEM, SIDE + BELOW - 1)];
			UNROLL for (int i = left; i < DOWN; i++) down[i] = column[16 * i + y];
			UNROLL for (int j = left; j < 4; j++) across[j] = column[16 * j + x];
			T pivot = column[k] > least[k] ? column[k] : NAN, scale = rsqrt(pivot);
			UNROLL for (int j = left; j < 4; j++) UNROLL for (int i = j; i < DOWN; i++) held[i][j] -= down[i] * scale * (across[j] * scale);
			if (stores && ITEM > k) own_row[k * a_right] = own * scale;
			if (ITEM == k) own_pivot = pivot;
		}
	if (stores && !tall) own_row[ITEM * a_right] = sqrt(own_pivot);
}

#else

KERNEL void cholesky(CHOLESKY_PARAMS) {
	union { T16 vectors[SIDE / 16]; T each[SIDE]; } columns[SIDE];
	int n = cols;
	a += a_at;
	PLAIN for (int k = ITEM; k < n; k++) {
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
