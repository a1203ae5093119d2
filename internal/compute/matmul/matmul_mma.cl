// The product of doubles by the matrix instruction of NVIDIA's compute capability 9, which is twice as fast as its fma. A
// work-group computes a tile of c, and each warp a part of RM by RN. Slabs of a and b are copied into a ring in local memory,
// without passing through registers, while earlier ones are multiplied. The macros are those of matmul_gpu.cl.

#define ITEMS (TM / RM * (TN / RN) * 32)
#define V (ALIGNED ? 2 : 1)
#if ALIGNED
#define PARAM double2 // so that the runtime aligns the arrays
#else
#define PARAM double
#endif

// A slab is TK deep and has a line for each row of a's tile, or column of b's. The padding, or the swap of depths in
// every other pair of lines, spreads what a warp reads over the banks.
#define ROOM(lines) (TK * ((lines) + 4))
// A ring has as many slabs as fit in 48 KiB, up to 4.
#define FITTING (6000 / (ROOM(TM) + ROOM(TN)))
#define STAGES (FITTING < 4 ? FITTING : 4)

INLINE uint place(uint line, uint depth, uint lines, bool along_k) {
	return along_k ? depth / 8 * 8 * lines + line * 8 + (depth % 8 ^ (line & 2) * 2) : depth * (lines + 4) + line;
}

// fetch begins to copy a slab. What lies beyond the lines and the depth that are left becomes zeros.
INLINE void fetch(local double *slab, global const double *from, long pitch, uint lines, bool along_k, int lines_left, int depth_left) {
	const uint run = (along_k ? TK : lines) / V, fast = (uint)get_local_id(0) % run * V, first = (uint)get_local_id(0) / run;
	from += first * pitch + fast;
	UNROLL for (uint slow = 0; slow < (along_k ? lines : TK); slow += ITEMS / run) {
		const int line = along_k ? first + slow : fast, depth = along_k ? fast : first + slow;
		const uint to = (size_t)(slab + place(line, depth, lines, along_k));
		const uint bytes = line < lines_left && depth < depth_left ? 8 * V : 0;
		// Through the first cache (ca), the whole product takes a fifth less time than past it (cg).
		asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;"
			::"r"(to), "l"((ulong)(from + slow * pitch)), "n"(8 * V), "r"(bytes) : "memory");
	}
}

// take returns the two elements of a line that a lane gives the matrix instruction.
INLINE double2 take(local const double *slab, uint line, uint depth, uint lines, bool along_k) {
	return (double2)(slab[place(line, depth, lines, along_k)], slab[place(line, depth + 4, lines, along_k)]);
}

// accumulate adds a warp's product of 16 by 8 by 8. A lane has two neighbouring sums in each of two rows, which are 8 apart.
INLINE void accumulate(double *sum, double2 upper, double2 lower, double2 b) {
	asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
		: "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3])
		: "d"(upper.x), "d"(lower.x), "d"(upper.y), "d"(lower.y), "d"(b.x), "d"(b.y));
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
void multiply(RESULT(PARAM), FACTOR(PARAM, a), FACTOR(PARAM, b), int triangle, long m, long n, long k, long depth) {
	local double2 a_ring[STAGES * ROOM(TM) / 2], b_ring[STAGES * ROOM(TN) / 2];
	const uint2 tile = tile_of(get_group_id(0), (m + TM - 1) / TM, (n + TN - 1) / TN);
	const long top = (long)tile.y * TM, left = (long)tile.x * TN, start = get_group_id(1) * depth;
	if (is_idle(triangle, top, left, TM, TN)) return;
	const int rows = min(m - top, (long)TM), cols = min(n - left, (long)TN);
	const uint warp = get_local_id(0) / 32, lane = get_local_id(0) % 32, row = warp / (TN / RN) * RM, col = warp % (TN / RN) * RN;
	global const double *a_from = (global const double *)a + a_at + (A_ALONG_K ? top * a_pitch + start : start * a_pitch + top);
	global const double *b_from = (global const double *)b + b_at + (B_ALONG_K ? left * b_pitch + start : start * b_pitch + left);

	double sum[RM / 16][RN / 8][4];
	UNROLL for (int i = 0; i < RM / 16; i++) UNROLL for (int j = 0; j < RN / 8; j++) UNROLL for (int e = 0; e < 4; e++) sum[i][j][e] = 0;
	local double *a_slabs = (local double *)a_ring, *b_slabs = (local double *)b_ring;
	long unfetched = min(depth, k - start);
#define FETCH(stage) \
	if (unfetched > 0) { \
		fetch(a_slabs + (stage) * ROOM(TM), a_from, a_pitch, TM, A_ALONG_K, rows, min(unfetched, (long)TK)); \
		fetch(b_slabs + (stage) * ROOM(TN), b_from, b_pitch, TN, B_ALONG_K, cols, min(unfetched, (long)TK)); \
	} \
	a_from += A_ALONG_K ? TK : TK * a_pitch, b_from += B_ALONG_K ? TK : TK * b_pitch, unfetched -= TK; \
	asm volatile("cp.async.commit_group;" ::: "memory")
#define AWAIT(under_way) \
	asm volatile("cp.async.wait_group %0;" ::"n"(under_way) : "memory"); \
	barrier(CLK_LOCAL_MEM_FENCE)
#define TAKE_A(i, d) take(a_slabs + stage * ROOM(TM) + place(row + 8 * (i), d, TM, A_ALONG_K), lane / 4, lane % 4, TM, A_ALONG_K)
#define TAKE_B(j, d) take(b_slabs + stage * ROOM(TN) + place(col + 8 * (j), d, TN, B_ALONG_K), lane / 4, lane % 4, TN, B_ALONG_K)

	_Pragma("unroll 1") for (int s = 0; s < STAGES; s++) { FETCH(s); }
	AWAIT(STAGES - 1);
	uint stage = 0;
	double2 upper = TAKE_A(0, 0), lower = TAKE_A(1, 0), from_b[RN / 8];
	UNROLL for (int j = 0; j < RN / 8; j++) from_b[j] = TAKE_B(j, 0);
	// Each step reads the next one's factors, and then multiplies its own. So a slab's last step comes after the barrier.
	_Pragma("unroll 1") while (unfetched > -STAGES * TK) {
		UNROLL for (int step = 1; step <= TK / 8 * (RM / 16); step++) {
			const int i = step % (RM / 16), d = step / (RM / 16) * 8 % TK, used = stage;
			if (i == 0 && d == 0) {
				AWAIT(STAGES - 2);
				stage = stage == STAGES - 1 ? 0 : stage + 1;
			}
			const double2 next_upper = TAKE_A(2 * i, d), next_lower = TAKE_A(2 * i + 1, d);
			UNROLL for (int j = 0; j < RN / 8; j++) {
				const double2 next_b = i == 0 ? TAKE_B(j, d) : from_b[j];
				accumulate(sum[(step - 1) % (RM / 16)][j], upper, lower, from_b[j]);
				from_b[j] = next_b;
			}
			upper = next_upper, lower = next_lower;
			if (i == 0 && d == 0) { FETCH(used); }
		}
	}

	const int y = row + lane / 4, x = col + lane % 4 * 2;
	global PARAM *out = (global PARAM *)((global double *)c + c_at + (get_group_id(1) * m + top + y) * c_down + left + x);
	UNROLL for (int i = 0; i < RM / 8; i++, out += 8 * c_down / V) {
		if (y + 8 * i >= rows) break;
		PARAM old[RN / 8][2 / V]; // read before any is written, so that the reads are under way together
		UNROLL for (int j = 0; j < RN / 8; j++) UNROLL for (int e = 0; e < 2 / V; e++)
			old[j][e] = beta != 0 && x + 8 * j + e < cols ? out[8 / V * j + e] : (PARAM)0;
		UNROLL for (int j = 0; j < RN / 8; j++) UNROLL for (int e = 0; e < 2 / V; e++) {
			const double *pair = sum[i / 2][j] + i % 2 * 2;
#if ALIGNED
			UPDATE(old[j][e], (double2)(pair[0], pair[1]));
#else
			UPDATE(old[j][e], pair[e]);
#endif
			if (x + 8 * j + e < cols) out[8 / V * j + e] = old[j][e];
		}
	}
}
