// Copying and measuring blocks. The host transposes the matrices if need be, so that the first is row-major. Only the band of
// elements (i, j) with lo <= j - i <= hi is read.

// A magnitude is the first 32 bits of an absolute value. Magnitudes are ordered as the values are, with NaN last.
#if DOUBLE
#define FRACTION_BITS 20
#define BIAS 1023
INLINE uint magnitude(T x) { return max((uint)(as_ulong(x) >> 32) & INT_MAX, (uint)(x != 0)); }
INLINE T power_of_two(int e) { return as_double((ulong)(e + BIAS) << 52); }
#else
#define FRACTION_BITS 23
#define BIAS 127
INLINE uint magnitude(T x) { return as_uint(x) & INT_MAX; }
INLINE T power_of_two(int e) { return as_float((e + BIAS) << 23); }
#endif

// A scaling has the greatest magnitude of each line in sizes. If power is 1, it multiplies line i by sizes[i] rounded down to a
// power of two, within the normal range. If power is -1 it divides by that, and if it is 0 it changes nothing.
#define SCALING(x) global const uint *x##_sizes, int x##_power
#define SCALE(x, i) power_of_two(x##_power ? x##_power * clamp((int)(x##_sizes[i] >> FRACTION_BITS) - BIAS, 1 - BIAS, BIAS - 1) : 0)

// FIND_BLOCK declares the top, left, height and width of the group's block, of at most so many rows and columns. FIND_BAND
// declares the first and the last diagonal of the band within that block.
#define FIND_BLOCK(most_rows, most_cols) \
	uint across = (cols + (most_cols) - 1) / (most_cols), group = get_group_id(0); \
	long top = (long)(group / across) * (most_rows), left = (long)(group % across) * (most_cols); \
	int height = min(rows - top, (long)(most_rows)), width = min(cols - left, (long)(most_cols))
#define FIND_BAND \
	int first = clamp(lo + top - left, (long)-height, (long)width), last = clamp(hi + top - left, (long)-height, (long)width)
#define EACH(y, height, x, width) for (int y = LINE; y < (height); y += LINES) for (int x = LANE; x < (width); x += LANES)
#define IN_BAND(y, x) ((x) - (y) >= first && (x) - (y) <= last)

// copy sets the band of to, or adds to it, a square of TILE at a time. The rest is kept, or becomes zero with the given diagonal.
KERNEL void copy(global T *to, long to_at, long to_down, global const MATRIX(from), long rows, long cols, long lo, long hi,
		int keep, int add, int diagonal, T factor, SCALING(row), SCALING(col)) {
	SHARED T square[TILE][TILE + TILED]; // the padding spreads a column over the banks
	SHARED T row_scale[TILE], col_scale[TILE];
	FIND_BLOCK(TILE, TILE);
	FIND_BAND;
	if (keep && (first >= width || last <= -height)) height = width = 0;
	to += to_at + top * to_down + left;
	from += from_at + top * from_down + left * from_right;
	PLAIN for (int k = ITEM; k < TILE; k += GROUP)
		row_scale[k] = k < height ? SCALE(row, top + k) : 0, col_scale[k] = k < width ? SCALE(col, left + k) : 0;
	if (from_right == 1) {
		EACH(y, height, x, width) square[y][x] = IN_BAND(y, x) ? from[y * from_down + x] : 0;
	} else {
		// A CPU's vectors scatter slower than its scalars do.
		for (int x = LINE; x < width; x += LINES)
			PLAIN for (int y = LANE; y < height; y += LANES) square[y][x] = IN_BAND(y, x) ? from[x * from_right + y] : 0;
	}
	SYNC_GLOBAL();
	EACH(y, height, x, width) {
		// The lesser scale comes first, so that only a result that is out of range overflows.
		T lesser = row_scale[y] < col_scale[x] ? row_scale[y] : col_scale[x];
		T greater = row_scale[y] < col_scale[x] ? col_scale[x] : row_scale[y];
		T value = square[y][x] * lesser * greater * factor;
		if (add) value += to[y * to_down + x];
		if (IN_BAND(y, x) || !keep) to[y * to_down + x] = IN_BAND(y, x) ? value : top + y == left + x ? diagonal : 0;
	}
}

// measure finds the greatest magnitude in each column, or each row, once the lines that cross those have been scaled. A group
// takes SPAN elements of each of SPAN lines, or on a GPU of TILE lines. If the lines are longer, sizes must begin as zeros.
KERNEL void measure(global uint *sizes, global const T *a, long a_at, long a_down, long rows, long cols, long lo, long hi,
		int of_columns, SCALING(cross)) {
	SHARED T scale[SPAN];
	SHARED uint most[TILED ? TILE : SPAN];
	int lines = sizeof(most) / sizeof(uint);
	FIND_BLOCK(of_columns ? SPAN : lines, of_columns ? lines : SPAN);
	FIND_BAND;
	a += a_at + top * a_down + left;
	PLAIN for (int k = ITEM; k < (of_columns ? height : width); k += GROUP) scale[k] = SCALE(cross, (of_columns ? top : left) + k);
	PLAIN for (int k = ITEM; k < lines; k += GROUP) most[k] = 0;
	SYNC();
#if TILED
	int step = of_columns ? LINES : GROUP / TILE, line = of_columns ? ITEM % TILE : ITEM / step;
	uint mine = 0;
	UNROLL for (int pass = 0; pass < SPAN * TILE / GROUP; pass++) {
		int k = pass * step + (of_columns ? LINE : ITEM % step), y = of_columns ? k : line, x = of_columns ? line : k;
		bool inside = y < height && x < width && IN_BAND(y, x);
		T element = inside ? a[y * a_down + x] : 0;
		mine = max(mine, magnitude(element * scale[inside ? k : 0]));
	}
	atomic_max(most + line, mine);
	SYNC();
#else
	PLAIN for (int y = 0; y < height; y++) {
		int start = max(y + first, 0), end = min(y + last + 1, width);
		if (of_columns) {
			for (int x = start; x < end; x++) most[x] = max(most[x], magnitude(a[y * a_down + x] * scale[y]));
		} else {
			for (int x = start; x < end; x++) most[y] = max(most[y], magnitude(a[y * a_down + x] * scale[x]));
		}
	}
#endif
	sizes += of_columns ? left : top;
	PLAIN for (int k = ITEM; k < (of_columns ? width : height); k += GROUP) {
		if ((of_columns ? rows : cols) > SPAN) atomic_max(sizes + k, most[k]);
		else sizes[k] = most[k];
	}
}

KERNEL void clear(global uint *words, long n) {
	for (long i = get_group_id(0) * CHUNK + ITEM; i < min(n, (long)(get_group_id(0) + 1) * CHUNK); i += GROUP) words[i] = 0;
}
