// Matrix-vector products, a·x with m results. along_k says that a's rows in memory run along x. The second
// dimension cuts k into parts of the given depth. TM is the most results of a work-item on a CPU.

// matvec_gpu gives each result a number of lanes, a power of two, and has neighbours read neighbouring memory.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void matvec_gpu(RESULT(ELEM), FACTOR(ELEM, a), FACTOR(ELEM, x), int triangle, long x_step,
		long m, long k, long depth, int along_k, int lanes) {
	local T sums[GROUP];
	uint item = get_local_id(0), results = GROUP / lanes, lane = along_k ? item % lanes : item / results;
	long i = get_group_id(0) * (long)results + (along_k ? item / lanes : item % results);
	long start = get_group_id(1) * depth, d = start + lane, step = along_k ? lanes : lanes * a_pitch, x_lanes = lanes * x_step;
	long left = i < m ? min(depth, k - start) - lane : 0;
	a += a_at + (along_k ? i * a_pitch + d : d * a_pitch + i);
	x += x_at + d * x_step;

	// Eight reads of a are under way at once. More would cost the registers that other groups need to run beside this.
	T sum[4] = {0};
	_Pragma("unroll 1") for (; left > 0; left -= 8 * lanes, a += 8 * step, x += 8 * x_lanes) {
		int near = min(left, 8L * lanes);
		T u[8], v[8];
		UNROLL for (int j = 0; j < 8; j++) u[j] = j * lanes < near ? a[j * step] : 0;
		UNROLL for (int j = 0; j < 8; j++) v[j] = j * lanes < near ? x[j * x_lanes] : 0;
		UNROLL for (int j = 0; j < 8; j++) sum[j % 4] += u[j] * v[j];
	}

	sums[item] = (sum[0] + sum[1]) + (sum[2] + sum[3]);
	for (uint apart = lanes / 2; apart > 0; apart /= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (lane < apart) sums[item] += sums[item + (along_k ? apart : apart * results)];
	}
	if (lane == 0 && i < m) UPDATE(((global T *)c)[c_at + (get_group_id(1) * m + i) * c_down], sums[item]);
}

INLINE T dot_row(global const T *a, global const T *x, long x_step, long n) {
	long d = 0;
	T total = 0;
	if (n >= 4 * W && x_step == 1) {
		TW sum[4] = {0};
		for (; d + 4 * W <= n; d += 4 * W)
			UNROLL for (int j = 0; j < 4; j++) sum[j] += ((global const Unaligned *)(a + d))[j] * ((global const Unaligned *)(x + d))[j];
		TW lanes = (sum[0] + sum[1]) + (sum[2] + sum[3]);
		UNROLL for (int j = 0; j < W; j++) total += ((T *)&lanes)[j];
	}
	for (; d < n; d++) total += a[d] * x[d * x_step];
	return total;
}

// add_rows adds count rows of a, each times its element of x, to the n sums.
INLINE void add_rows(T *sums, global const T *a, global const T *x, long x_step, int count, int n, long pitch) {
	int i = 0;
	for (; i + W <= n; i += W)
		UNROLL for (int r = 0; r < count; r++) *(TW *)(sums + i) += x[r * x_step] * *(global const Unaligned *)(a + r * pitch + i);
	for (; i < n; i++)
		UNROLL for (int r = 0; r < count; r++) sums[i] += x[r * x_step] * a[r * pitch + i];
}

// matvec_cpu gives each work-item a strip of results, TM at most.
kernel ALONE
void matvec_cpu(RESULT(ELEM), FACTOR(ELEM, left), FACTOR(ELEM, right), int triangle, long x_step,
		long m, long k, long depth, int along_k, int strip) {
	global const T *a = (global const T *)left + left_at, *x = (global const T *)right + right_at;
	long first = get_global_id(0) * (long)strip, d = get_global_id(1) * depth, end = min(d + depth, k);
	int n = min((long)strip, m - first);
	global T *y = (global T *)c + c_at + (get_global_id(1) * m + first) * c_down;
	if (along_k) {
		for (int i = 0; i < n; i++) UPDATE(y[i * c_down], dot_row(a + (first + i) * left_pitch + d, x + d * x_step, x_step, end - d));
		return;
	}
	TW room[TM / W]; // not y itself, whose cache lines the other cores write too
	T *sums = (T *)room;
	for (int i = 0; i < n; i++) sums[i] = 0;
	for (; d + 4 <= end; d += 4) add_rows(sums, a + d * left_pitch + first, x + d * x_step, x_step, 4, n, left_pitch);
	for (; d < end; d++) add_rows(sums, a + d * left_pitch + first, x + d * x_step, x_step, 1, n, left_pitch);
	for (int i = 0; i < n; i++) UPDATE(y[i * c_down], sums[i]);
}
