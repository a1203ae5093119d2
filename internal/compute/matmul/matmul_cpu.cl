// The matrix product for CPUs: a work-item is a core. It copies blocks of a and b into the order in which it will read
// them, sized for its caches, and keeps RM rows of RN sums in vector registers.
//
//   TN    the most columns of b's block, which is to stay in the second-level cache
//   TK    the blocks' depth; RM rows of it are to stay in the first-level cache

// pack copies lines of a matrix into panels of width lines, depth after depth. Lines beyond the last are zeros.
INLINE void pack(global T *to, global const T *from, int width, int lines, int depth, long line_step, long depth_step) {
	int whole = lines / width * width;
	if (line_step == 1) {
		PLAIN for (int d = 0; d < depth; d++)
			PLAIN for (int l = 0; l < whole; l += width) {
				global T *panel = to + l * depth + d * width;
				global const T *row = from + d * depth_step + l;
				UNROLL for (int i = 0; i < width / W; i++) ((global Unaligned *)panel)[i] = ((global const Unaligned *)row)[i];
				UNROLL for (int i = width / W * W; i < width; i++) panel[i] = row[i];
			}
	} else {
		PLAIN for (int l = 0; l < whole; l += width)
			PLAIN for (long d = 0; d < depth; d++)
				UNROLL for (int i = 0; i < width; i++) to[l * depth + d * width + i] = from[(l + i) * line_step + d];
	}
	if (whole < lines)
		PLAIN for (int d = 0; d < depth; d++)
			PLAIN for (int l = whole; l < whole + width; l++)
				to[whole * depth + d * width + l - whole] = l < lines ? from[l * line_step + d * depth_step] : 0;
}

// multiply_panels multiplies a panel of a by one of b, and updates so many rows and columns of c.
INLINE void multiply_panels(global T *c, global const T *a, global const TW *b, int rows, int cols, int depth, long pitch,
		T alpha, T beta) {
	TW sum[RM][RN / W];
	UNROLL for (int i = 0; i < RM; i++) UNROLL for (int j = 0; j < RN / W; j++) sum[i][j] = 0;
	_Pragma("unroll 4") for (int d = 0; d < depth; d++, a += RM, b += RN / W)
		UNROLL for (int i = 0; i < RM; i++) UNROLL for (int j = 0; j < RN / W; j++) sum[i][j] += a[i] * b[j];

	if (rows >= RM && cols >= RN) {
		UNROLL for (int i = 0; i < RM; i++) UNROLL for (int j = 0; j < RN / W; j++) {
			global Unaligned *to = (global Unaligned *)(c + i * pitch) + j;
			UPDATE(*to, sum[i][j]);
		}
		return;
	}
	TW edge[RM][RN / W]; // a copy, because an index that varies would keep the sums out of the registers
	UNROLL for (int i = 0; i < RM; i++) UNROLL for (int j = 0; j < RN / W; j++) edge[i][j] = sum[i][j];
	PLAIN for (int i = 0; i < min(rows, RM); i++)
		PLAIN for (int j = 0; j < min(cols, RN); j++) UPDATE(c[i * pitch + j], ((T *)edge[i])[j]);
}

// The work-items share out tiles of height by width by depth. Each has a part of blocks: b_room numbers for b's block, and then
// a_room for a's.
kernel ALONE
void multiply(RESULT(ELEM), FACTOR(ELEM, a), FACTOR(ELEM, b), int triangle, long m, long n, long k, long depth,
		int a_along_k, int b_along_k, int height, long width, int a_room, int b_room, global ELEM *blocks) {
	global T *b_block = (global T *)blocks + get_global_id(0) * (a_room + b_room), *a_block = b_block + b_room;
	long a_line = a_along_k ? a_pitch : 1, a_depth = a_along_k ? 1 : a_pitch;
	long b_line = b_along_k ? b_pitch : 1, b_depth = b_along_k ? 1 : b_pitch;
	long down = (m + height - 1) / height, across = (n + width - 1) / width, parts = (k + depth - 1) / depth;

	for (long tile = get_global_id(0); tile < down * across * parts; tile += get_global_size(0)) {
		long part = tile / (down * across), top = tile / across % down * height, left = tile % across * width;
		long start = part * depth, end = min(start + depth, k), right = min(left + width, n);
		int rows = min((long)height, m - top);
		global T *out = (global T *)c + c_at + (part * m + top) * c_down;
		if (is_idle(triangle, top, left, rows, right - left)) continue;
		for (long d = start; d < end; d += TK) {
			int deep = min((long)TK, end - d);
			pack(a_block, (global const T *)a + a_at + top * a_line + d * a_depth, RM, rows, deep, a_line, a_depth);
			for (long x = left; x < right; x += TN) {
				int cols = min((long)TN, right - x);
				pack(b_block, (global const T *)b + b_at + x * b_line + d * b_depth, RN, cols, deep, b_line, b_depth);
				for (int i = 0; i < rows; i += RM)
					for (int j = 0; j < cols; j += RN)
						if (!is_idle(triangle, top + i, x + j, RM, RN))
							multiply_panels(out + i * c_down + x + j, a_block + i * deep, (global const TW *)(b_block + j * deep),
								rows - i, cols - j, deep, c_down, alpha, d > start ? 1 : beta);
			}
		}
	}
}
