// Running sums across a work-group of GROUP work-items, in a fixed order. They are given SUM, their type; NOTHING, the sum of no
// terms; and PTX, which says that NVIDIA's warp instructions are there.

#define GROUP 256
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)

// group_scan returns the sum of v over the earlier work-items, and sets total to that over all. The whole group must
// call it, with SCAN_CELLS of local memory. It is a barrier.

#if PTX

#define SCAN_CELLS (GROUP / 32)

static inline uint word_from_below(uint word, uint distance) {
	__asm__ volatile("shfl.sync.up.b32 %0, %0, %1, 0, 0xffffffff;" : "+r"(word) : "r"(distance));
	return word;
}

static inline SUM from_below(SUM v, uint distance) {
	union { SUM whole; uint word[2]; } u = {v};
	u.word[0] = word_from_below(u.word[0], distance);
	if (sizeof(SUM) == 8) u.word[1] = word_from_below(u.word[1], distance);
	return u.whole;
}

static inline SUM group_scan(SUM v, SUM *total, local SUM *cells) {
	uint lane = get_local_id(0) % 32, warp = get_local_id(0) / 32;
	UNROLL for (uint distance = 1; distance < 32; distance *= 2) {
		SUM below = from_below(v, distance);
		if (lane >= distance) v += below;
	}
	if (lane == 31) cells[warp] = v;
	v = from_below(v, 1);
	SYNC();
	SUM before = NOTHING, all = NOTHING;
	UNROLL for (uint w = 0; w < SCAN_CELLS; w++) {
		if (w == warp) before = all;
		all += cells[w];
	}
	SYNC();
	*total = all;
	return lane ? before + v : before;
}

#else

#undef UNROLL // the tiled kernels unroll only on NVIDIA's GPUs
#define UNROLL
#define RAKE 16 // the cells that one work-item adds up
#define SCAN_CELLS (GROUP + GROUP / RAKE)

// If this were static, the optimizer could move the caller's cells into it, and PoCL 3.1 would then let all groups share them.
SUM group_scan(SUM v, SUM *total, local SUM *cells) {
	uint me = get_local_id(0);
	cells[me] = v;
	SYNC();
	if (me < GROUP / RAKE) {
		SUM sum = NOTHING;
		for (uint k = me * RAKE; k < (me + 1) * RAKE; k++) {
			SUM next = sum + cells[k];
			cells[k] = sum;
			sum = next;
		}
		cells[GROUP + me] = sum;
	}
	SYNC();
	SUM before = NOTHING, all = NOTHING;
	for (uint r = 0; r < GROUP / RAKE; r++) {
		if (r == me / RAKE) before = all + cells[me];
		all += cells[GROUP + r];
	}
	SYNC();
	*total = all;
	return before;
}

#endif
