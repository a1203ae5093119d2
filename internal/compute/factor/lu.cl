// LU of a panel in memory, and the exchanges of rows.

// A work-item takes 16 elements of a column at a time: a vector on a CPU, and on a GPU elements that are GROUP apart.
typedef union { T16 all; T each[16]; } Run;

INLINE T16 load_run(global const T *from) {
#if TILED
	Run run;
	UNROLL for (int i = 0; i < 16; i++) run.each[i] = from[i * GROUP];
	return run.all;
#else
	return *(global const Unaligned *)from;
#endif
}

INLINE void store_run(global T *to, T16 values) {
#if TILED
	Run run = {values};
	UNROLL for (int i = 0; i < 16; i++) to[i * GROUP] = run.each[i];
#else
	*(global Unaligned *)to = values;
#endif
}

// update_column applies all the earlier steps to column k, from row k down. It returns this work-item's candidate for the pivot.
INLINE Candidate update_column(global T *a, long pitch, int rows, int k) {
	global T *column = a + k * pitch;
	T most = 0;
	int best = k, i = k + ITEM;
	PLAIN for (; i + 15 * GROUP < rows; i += 16 * GROUP) {
		T16 even = load_run(column + i), odd = k % 2 ? -column[k - 1] * load_run(a + (k - 1) * pitch + i) : 0;
		PLAIN for (int j = 0; j + 1 < k; j += 2)
			even -= column[j] * load_run(a + j * pitch + i), odd -= column[j + 1] * load_run(a + (j + 1) * pitch + i);
		Run run = {even + odd};
		store_run(column + i, run.all);
		if (any(fabs(run.all) > most))
			UNROLL for (int r = 0; r < 16; r++)
				if (fabs(run.each[r]) > most) most = fabs(run.each[r]), best = i + r * GROUP;
	}
	PLAIN for (; i < rows; i += GROUP) {
		T x = column[i];
		PLAIN for (int j = 0; j < k; j++) x -= column[j] * a[j * pitch + i];
		if (column[i] = x, fabs(x) > most) most = fabs(x), best = i;
	}
	return (Candidate){key_of(most), best};
}

// eliminate is Crout's LU by one group. It exchanges the panel's rows itself.
KERNEL void eliminate(PANEL_PARAMS) {
	SHARED Candidate candidates[CANDIDATES];
	a += a_at;
	PLAIN for (int k = 0; k < cols; k++) {
		Candidate mine = update_column(a, pitch, rows, k);
		int row = best_row(mine, candidates);
		SYNC_GLOBAL();
		PLAIN for (int c = ITEM; c < cols; c += GROUP) {
			T x = a[c * pitch + row];
			a[c * pitch + row] = a[c * pitch + k], a[c * pitch + k] = x;
			if (c == k) pivots[first + k] = first + row;
		}
		SYNC_GLOBAL();
		global T *column = a + k * pitch;
		T reciprocal = column[k] == 0 ? 0 : 1 / column[k];
		int i = k + 1 + ITEM;
		PLAIN for (; i + 15 * GROUP < rows; i += 16 * GROUP) store_run(column + i, load_run(column + i) * reciprocal);
		PLAIN for (; i < rows; i += GROUP) column[i] *= reciprocal;
		PLAIN for (int c = k + 1 + ITEM; c < cols; c += GROUP) {
			T x = a[c * pitch + k];
			PLAIN for (int j = 0; j < k; j++) x -= a[j * pitch + k] * a[c * pitch + j];
			a[c * pitch + k] = x;
		}
		SYNC_GLOBAL();
	}
}

// exchange swaps row k with row pivots[k], for count values of k from first on, which are step apart. It works on cols columns,
// and skips the gap columns from gap_at on. A group takes share of them.
KERNEL void exchange(global MATRIX(a), long cols, int share, long gap_at, int gap, global const int *pivots, int first, int count,
		int step) {
	long left = get_group_id(0) * share;
	a += a_at;
#if TILED
	// The swaps of a batch touch at most 64 rows. A work-item follows one of those back to the row that its elements come from.
	local int rows[2][32];
	int side = ITEM / 32 % 2;
	for (int done = 0; done < count; done += 32) {
		int batch = min(count - done, 32), k = first + (done + LANE) * step;
		if (ITEM < 64) rows[side][LANE] = LANE >= batch ? -1 : side ? pivots[k] : k;
		SYNC();
		int to = rows[side][LANE], from = to;
		UNROLL for (int i = 31; i >= 0; i--) from = from == rows[0][i] ? rows[1][i] : from == rows[1][i] ? rows[0][i] : from;
		T held[4];
		UNROLL for (int u = 0; u < 4; u++) {
			long j = left + ITEM / 64 + 4 * u;
			held[u] = from != to && j < cols ? AT(a, from, j < gap_at ? j : j + gap) : 0;
		}
		SYNC_GLOBAL();
		UNROLL for (int u = 0; u < 4; u++) {
			long j = left + ITEM / 64 + 4 * u;
			if (from != to && j < cols) AT(a, to, j < gap_at ? j : j + gap) = held[u];
		}
		SYNC_GLOBAL();
	}
#else
	PLAIN for (long j = left; j < min(left + share, cols); j++) {
		global T *column = &AT(a, 0, j < gap_at ? j : j + gap);
		PLAIN for (int i = 0, k = first; i < count; i++, k += step) {
			PREFETCH(column + 2 * a_right + pivots[k] * a_down);
			T x = column[k * a_down];
			column[k * a_down] = column[pivots[k] * a_down], column[pivots[k] * a_down] = x;
		}
	}
#endif
}
