// The matrix product for GPUs: a work-group computes a tile of c, and each work-item keeps its part in registers.
// Slabs of a and b pass through local memory, the next being fetched while one is multiplied.
//
//   ALIGNED       every row in memory is whole vectors
//   INSIDE        they are not, and the last tiles are moved back to lie inside c, so that vectors are read all the same
//   A_ALONG_K     a's rows in memory run along k; likewise B_ALONG_K
//   TM, TN, TK    the tile's rows and columns, and the slab's depth
//   RM, RN        a work-item's rows and columns

#define ITEMS (TM / RM * (TN / RN))

#if ALIGNED
#define PARAM VECTOR(ELEM, W) // so that the runtime aligns the arrays
#define STORED TW
#else
#define PARAM ELEM
#define STORED T
#endif

// A piece is the V elements that are read at once.
#if ALIGNED || INSIDE
#define PIECE TW
#define V W
#else
#define PIECE T
#define V 1
#endif

// load returns a piece, of which only so many elements need exist. The others are zeros.
INLINE PIECE load(global const T *from, int count) {
#if INSIDE
	if (count >= V) return VECTOR(vload, W)(0, from);
	T piece[V];
	UNROLL for (int v = 0; v < V; v++) piece[v] = v < count ? from[v] : 0;
	return VECTOR(vload, W)(0, piece);
#else
	return count > 0 ? *(global const PIECE *)from : (PIECE)0;
#endif
}

// A slab is TK deep and has a line for each row of a's tile, or column of b's. Each work-item moves PIECES of it.
#define PIECES(lines) ((lines) * TK / V / ITEMS)
// The padding spreads a transposing store over the banks.
#define PITCH(lines) ((lines) + W)

// place returns the line and the depth of a work-item's piece, such that neighbours read neighbouring memory.
INLINE uint2 place(int piece, uint lines, bool along_k) {
	uint item = get_local_id(0), run = (along_k ? TK : lines) / V;
	uint fast = item % run * V, slow = item / run + piece * (ITEMS / run);
	return along_k ? (uint2)(slow, fast) : (uint2)(fast, slow);
}

// fetch_first fetches the first slab, which is only head deep, and leaves from pointing at the second. All the later slabs are
// then whole, and lines beyond the matrix repeat its last one, so no later fetch needs a test.
INLINE void fetch_first(PIECE *held, global const T **from, global const T *x, uint lines, bool along_k, long first,
		long size, long pitch, long start, uint head) {
	UNROLL for (int p = 0; p < PIECES(lines); p++) {
		uint2 at = place(p, lines, along_k);
		long line = min(first + at.x, size - (along_k ? 1 : V)), depth = start + at.y;
		from[p] = x + (along_k ? line * pitch + depth : depth * pitch + line);
		held[p] = load(from[p], along_k ? (int)(head - at.y) : at.y < head ? V : 0);
		from[p] += along_k ? head : head * pitch;
	}
}

// fetch reads the work-item's pieces of the next slab into registers.
INLINE void fetch(PIECE *held, global const T **from, uint lines, long step) {
	UNROLL for (int p = 0; p < PIECES(lines); p++) {
		held[p] = load(from[p], V);
		from[p] += step;
	}
}

// store_slab puts those pieces in local memory, where the lines of one depth lie side by side.
INLINE void store_slab(local T *slab, const PIECE *held, uint lines, bool along_k) {
	UNROLL for (int p = 0; p < PIECES(lines); p++) {
		uint2 at = place(p, lines, along_k);
		local T *to = slab + at.y * PITCH(lines) + at.x;
		if (along_k) {
			UNROLL for (int v = 0; v < V; v++) to[v * PITCH(lines)] = ((const T *)&held[p])[v];
		} else {
			*(local PIECE *)to = held[p];
		}
	}
}

// take reads a work-item's share of one depth of a slab. Its vectors alternate with those of its neighbours.
INLINE void take(TW *share, local const T *from, int count, int neighbours) {
	UNROLL for (int i = 0; i < count / W; i++) share[i] = ((local const TW *)from)[i * neighbours];
}

INLINE void accumulate(TW (*sum)[RN / W], const TW *a, const TW *b) {
	UNROLL for (int i = 0; i < RM; i++) UNROLL for (int j = 0; j < RN / W; j++) sum[i][j] += ((const T *)a)[i] * b[j];
}

// The second dimension cuts k into parts of the given depth.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
void multiply(RESULT(PARAM), FACTOR(PARAM, a), FACTOR(PARAM, b), int triangle, long m, long n, long k, long depth) {
	local TW a_slabs[2 * TK * PITCH(TM) / W], b_slabs[2 * TK * PITCH(TN) / W];
	uint2 tile = tile_of(get_group_id(0), (m + TM - 1) / TM, (n + TN - 1) / TN);
	long top = (long)tile.y * TM, left = (long)tile.x * TN, start = get_group_id(1) * depth;
	if (is_idle(triangle, top, left, TM, TN)) return;
	// A tile that is moved back overlaps its neighbours by so many rows and columns, which it leaves to them to store.
	const int above = INSIDE ? max(top + TM - m, 0L) : 0, before = INSIDE ? max(left + TN - n, 0L) : 0;
	top -= above, left -= before;
	long length = min(depth, k - start);
	uint head = (length - 1) % TK + 1;

	// 32 work-items stand in 4 rows and 8 columns, in the zigzag whose reads NVIDIA's local memory serves fastest.
	uint lane = get_local_id(0) % 32, warp = get_local_id(0) / 32;
	uint row = warp / (TN / RN / 8) * 4 * RM + (lane / 16 * 2 + lane % 2) * W;
	uint col = warp % (TN / RN / 8) * 8 * RN + lane / 2 % 8 * W;

	global const T *a_from[PIECES(TM)], *b_from[PIECES(TN)];
	PIECE a_held[PIECES(TM)], b_held[PIECES(TN)];
	local T *a_slab = (local T *)a_slabs, *b_slab = (local T *)b_slabs;
	fetch_first(a_held, a_from, (global const T *)a + a_at, TM, A_ALONG_K, top, m, a_pitch, start, head);
	fetch_first(b_held, b_from, (global const T *)b + b_at, TN, B_ALONG_K, left, n, b_pitch, start, head);
	store_slab(a_slab, a_held, TM, A_ALONG_K);
	store_slab(b_slab, b_held, TN, B_ALONG_K);
	barrier(CLK_LOCAL_MEM_FENCE);

	TW sum[RM][RN / W], a_share[2][RM / W], b_share[2][RN / W];
	UNROLL for (int i = 0; i < RM; i++) UNROLL for (int j = 0; j < RN / W; j++) sum[i][j] = 0;
	take(a_share[0], a_slab + row, RM, 4);
	take(b_share[0], b_slab + col, RN, 8);

	uint side = 0;
	for (int slabs = (length + TK - 1) / TK; slabs > 0; slabs--) {
		if (slabs > 1) {
			fetch(a_held, a_from, TM, A_ALONG_K ? TK : TK * a_pitch);
			fetch(b_held, b_from, TN, B_ALONG_K ? TK : TK * b_pitch);
		}
		UNROLL for (int d = 1; d < TK; d++) {
			take(a_share[d % 2], a_slab + (side + d) * PITCH(TM) + row, RM, 4);
			take(b_share[d % 2], b_slab + (side + d) * PITCH(TN) + col, RN, 8);
			accumulate(sum, a_share[(d - 1) % 2], b_share[(d - 1) % 2]);
		}
		// The last depth is multiplied after the barrier, which hides the first reads from the next slab.
		side ^= TK;
		store_slab(a_slab + side * PITCH(TM), a_held, TM, A_ALONG_K);
		store_slab(b_slab + side * PITCH(TN), b_held, TN, B_ALONG_K);
		barrier(CLK_LOCAL_MEM_FENCE);
		take(a_share[0], a_slab + side * PITCH(TM) + row, RM, 4);
		take(b_share[0], b_slab + side * PITCH(TN) + col, RN, 8);
		accumulate(sum, a_share[1], b_share[1]);
	}

	global T *out = (global T *)c + c_at + (get_group_id(1) * m + top + row) * c_down + left + col;
	int rows = min(m - top - row, (long)TM), cols = min(n - left - col, (long)TN);
	UNROLL for (int i = 0; i < RM; i++) UNROLL for (int j = 0; j < RN; j += ALIGNED ? W : 1) {
		int y = i / W * 4 * W + i % W, x = j / W * 8 * W + j % W;
		if (INSIDE ? row + y >= above && col + x >= before : y < rows && x < cols)
			UPDATE(*(global STORED *)(out + y * c_down + x), *(STORED *)((T *)sum[i] + j));
	}
}
