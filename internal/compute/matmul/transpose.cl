// Transposes of a matrix of rows by cols, a square of SIDE at a time.

// transpose_gpu turns its square in local memory, so that both its reads and its writes run along rows.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void transpose_gpu(global ELEM *to, global const ELEM *from, long rows, long cols) {
	local ELEM square[SIDE][SIDE + 1]; // the padding spreads a column over the banks
	uint across = (cols + SIDE - 1) / SIDE, group = get_group_id(0);
	long top = (long)(group / across) * SIDE, left = (long)(group % across) * SIDE;
	int height = min(rows - top, (long)SIDE), width = min(cols - left, (long)SIDE);
	uint item = get_local_id(0); // given the quotient and remainder of a size_t, Intel's vectorizer loses stores
	int x = item % SIDE, first = item / SIDE;
	from += (top + first) * cols + left + x;
	UNROLL for (int y = 0; y < SIDE; y += GROUP / SIDE)
		if (first + y < height && x < width) square[first + y][x] = from[y * cols];
	barrier(CLK_LOCAL_MEM_FENCE);
	to += (left + first) * rows + top + x;
	UNROLL for (int y = 0; y < SIDE; y += GROUP / SIDE)
		if (first + y < width && x < height) to[y * rows] = square[x][first + y];
}

// transpose_cpu goes by way of a copy too: with a power of two for a row's length, a column falls into one cache set.
kernel ALONE
void transpose_cpu(global ELEM *to, global const ELEM *from, long rows, long cols) {
	ELEM square[SIDE][SIDE];
	long across = (cols + SIDE - 1) / SIDE, top = get_global_id(0) / across * SIDE, left = get_global_id(0) % across * SIDE;
	int height = min(rows - top, (long)SIDE), width = min(cols - left, (long)SIDE);
	for (int y = 0; y < height; y++)
		for (int x = 0; x < width; x++) square[y][x] = from[(top + y) * cols + left + x];
	for (int x = 0; x < width; x++)
		for (int y = 0; y < height; y++) to[(left + x) * rows + top + y] = square[y][x];
}

// copy serves when the elements lie in the order of the transpose already.
kernel void copy(global ELEM *to, global const ELEM *from, long rows, long cols) {
	long i = get_global_id(0);
	if (i < rows * cols) to[i] = from[i];
}
