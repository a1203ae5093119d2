// LU of a panel by one group, which holds a strip of STRIP columns in its registers. A work-item has ROWS rows, GROUP apart.
//
// No row moves: one that has been a pivot is marked as done, and the kernel exchange puts it in its place later. A strip first
// repeats the steps of the columns on its left, and then takes its own. So the panel is written once, and the steps wait only
// for barriers.

// publish copies the strip's part of a row to local memory. It branches for each row, since an index that varies would keep the
// strip out of NVIDIA's registers. The empty assembly stops that compiler from turning the branches back into such an index.
INLINE void publish(local T *to, T (*x)[STRIP], uint which) {
	uint bit = 1u << which;
#if PTX
	__asm__ volatile("" : "+r"(bit));
#endif
	UNROLL for (int r = 0; r < ROWS; r++)
		if (bit >> r & 1) {
			UNROLL for (int c = 0; c < STRIP; c++) to[c] = x[r][c];
#if PTX
			__asm__ volatile("" ::: "memory");
#endif
		}
}

KERNEL void eliminate_held(PANEL_PARAMS) {
	local Candidate candidates[CANDIDATES];
	local T pivot_rows[2][STRIP] __attribute__((aligned(16)));
	local int chosen[PANEL];
	a += a_at + ITEM;
	uint missing = 0; // a bit for each of this work-item's rows that lies beyond the panel
	UNROLL for (int r = 0; r < ROWS; r++) missing |= (uint)(r * GROUP + ITEM >= rows) << r;
	int own_pivot = 0; // of the step that has this work-item's number
	int place = ITEM; // where the exchanges so far would have put this work-item's first row

	for (int left = 0; left < cols; left += STRIP) {
		T x[ROWS][STRIP], multipliers[ROWS];
		uint done = missing;
		UNROLL for (int c = 0; c < STRIP; c++)
			UNROLL for (int r = 0; r < ROWS; r++) x[r][c] = left + c < cols && !(done >> r & 1) ? a[(left + c) * pitch + r * GROUP] : 0;

#if STRIP < PANEL
		UNROLL for (int r = 0; r < ROWS; r++) multipliers[r] = left > 0 && !(done >> r & 1) ? a[r * GROUP] : 0;
		PLAIN for (int k = 0; k < left; k++) {
			local T *u = pivot_rows[k % 2];
			uint row = chosen[k];
			if (row % GROUP == ITEM) publish(u, x, row / GROUP), done |= 1u << row / GROUP;
			SYNC();
			UNROLL for (int r = 0; r < ROWS; r++) {
				T l = done >> r & 1 ? 0 : multipliers[r];
				if (k + 1 < left && !(done >> r & 1)) multipliers[r] = a[(k + 1) * pitch + r * GROUP];
				UNROLL for (int c = 0; c < STRIP; c++) x[r][c] -= l * u[c];
			}
		}
#endif

		// Each step stores the strip's first column, and moves the others one to the left.
		PLAIN for (int k = left; k < min(left + STRIP, cols); k++) {
			// A candidate's row has that row's place in its upper 16 bits, so that a tie goes to the row that LAPACK would take.
			Candidate mine = {0, 0};
			UNROLL for (int r = 1; r < ROWS; r++) {
				Key key = done >> r & 1 ? 0 : key_of(x[r][0]);
				if (key > mine.key) mine = (Candidate){key, r};
			}
			mine.row = (mine.row * GROUP + ITEM) * 0x10001;
			mine = better(mine, (Candidate){done & 1 ? 0 : key_of(x[0][0]), place << 16 | ITEM});
			local T *u = pivot_rows[k % 2];
			uint best = best_row(mine, candidates), row = best & 0xffff;
			if (row % GROUP == ITEM) publish(u, x, row / GROUP), done |= 1u << row / GROUP, chosen[k] = row;
			if (ITEM == k) own_pivot = best >> 16;
			if (place == k) place = best >> 16;
			SYNC();
			T reciprocal = u[0] == 0 ? 0 : 1 / u[0];
			UNROLL for (int r = 0; r < ROWS; r++) {
				T l = done >> r & 1 ? 0 : x[r][0] * reciprocal;
				if (!(missing >> r & 1)) a[k * pitch + r * GROUP] = done >> r & 1 ? x[r][0] : l;
				UNROLL for (int c = 1; c < STRIP; c++) x[r][c - 1] = x[r][c] - l * u[c];
			}
		}
	}
	if (ITEM < cols) pivots[first + ITEM] = first + own_pivot;
}
