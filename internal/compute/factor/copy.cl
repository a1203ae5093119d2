// Copying and measuring blocks, a square of TILE at a time. The host turns the matrices so that the rows of the first lie
// along memory. Only the band of elements (i, j) with lo <= j - i <= hi is read.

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

// A scaling multiplies line i by a power, -1, 0 or 1, of the power of two that is next below sizes[i].
#define SCALING(x) global const uint *x##_sizes, int x##_power
#define EXPONENT(x, i) (x##_power ? x##_power * ((int)(x##_sizes[i] >> FRACTION_BITS) - BIAS) : 0)

// scaled returns x times two to the e, in steps, as that power may itself be out of range.
INLINE T scaled(T x, int e) { return x * power_of_two(e / 3) * power_of_two(e / 3) * power_of_two(e - e / 3 * 2); }

#define FIND_TILE \
	uint across = (cols + TILE - 1) / TILE, group = get_group_id(0); \
	long top = (long)(group / across) * TILE, left = (long)(group % across) * TILE; \
	int height = min(rows - top, (long)TILE), width = min(cols - left, (long)TILE); \
	int first = clamp(lo + top - left, (long)-TILE, (long)TILE), last = clamp(hi + top - left, (long)-TILE, (long)TILE)
#define EACH(y, height, x, width) for (int y = LINE; y < (height); y += LINES) for (int x = LANE; x < (width); x += LANES)
#define IN_BAND(y, x) ((x) - (y) >= first && (x) - (y) <= last)

// copy sets the band of to, or adds to it. The rest is kept, or becomes zero with the given diagonal.
KERNEL void copy(global T *to, long to_at, long to_down, global const MATRIX(from), long rows, long cols, long lo, long hi,
		int keep, int add, int diagonal, T factor, SCALING(row), SCALING(col)) {
	SHARED T square[TILE][TILE + TILED]; // the padding spreads a column over the banks
	SHARED int row_exponent[TILE], col_exponent[TILE];
	FIND_TILE;
	to += to_at + top * to_down + left;
	from += from_at + top * from_down + left * from_right;
	PLAIN for (int k = ITEM; k < TILE; k += GROUP) {
		row_exponent[k] = k < height ? EXPONENT(row, top + k) : 0;
		col_exponent[k] = k < width ? EXPONENT(col, left + k) : 0;
	}
	if (from_right == 1) {
		EACH(y, height, x, width) square[y][x] = IN_BAND(y, x) ? from[y * from_down + x] : 0;
	} else {
		EACH(x, width, y, height) square[y][x] = IN_BAND(y, x) ? from[x * from_right + y] : 0;
	}
	SYNC();
	EACH(y, height, x, width) {
		T value = scaled(square[y][x], row_exponent[y] + col_exponent[x]) * factor;
		if (add) value += to[y * to_down + x];
		if (IN_BAND(y, x) || !keep) to[y * to_down + x] = IN_BAND(y, x) ? value : top + y == left + x ? diagonal : 0;
	}
}

// measure raises sizes to the magnitudes in each column, or each row. The lines that cross those are scaled first.
KERNEL void measure(global uint *sizes, global const T *a, long a_at, long a_down, long rows, long cols, long lo, long hi,
		int of_columns, SCALING(cross)) {
	SHARED uint square[TILE][TILE + TILED];
	FIND_TILE;
	a += a_at + top * a_down + left;
	EACH(y, height, x, width)
		square[y][x] = IN_BAND(y, x) ? magnitude(scaled(a[y * a_down + x], EXPONENT(cross, of_columns ? top + y : left + x))) : 0;
	SYNC();
	PLAIN for (int k = ITEM; k < (of_columns ? width : height); k += GROUP) {
		uint most = 0;
		for (int i = 0; i < (of_columns ? height : width); i++) most = max(most, of_columns ? square[i][k] : square[k][i]);
		atomic_max(sizes + (of_columns ? left : top) + k, most);
	}
}

KERNEL void clear(global uint *words, long n) {
	for (long i = get_group_id(0) * 1024 + ITEM; i < min(n, (long)(get_group_id(0) + 1) * 1024); i += GROUP) words[i] = 0;
}
