// What comes before and after a radix sort. To find indices, it sorts words of the unsigned type WORD, which have an index in
// their low bits and a part of that element's key above it. There are n elements in rows of cols.

static inline ulong row_start(ulong k, ulong n, ulong cols) { return n == cols ? 0 : k / cols * cols; }

// index_in stays within the row even if another goroutine has changed the word.
static inline ulong index_in(WORD word, uint index_bits, ulong cols) {
	return min((ulong)(word & (((WORD)1 << index_bits) - 1)), cols - 1);
}

// words_pack gives each word width bits of its key, from bit low on. At bit 0 the indices are in order.
kernel void words_pack(global T *to, global const T *from, ulong n, ulong cols, uint index_bits, uint low, uint width, SRC_PARAMS) {
	ulong k = get_global_id(0);
	if (k >= n) return;
	ulong start = row_start(k, n, cols), index = low ? index_in(from[k], index_bits, cols) : k - start;
	ulong part = (ulong)(KEY(SRC(start + index)) >> low) & ((1ul << width) - 1);
	to[k] = (WORD)part << index_bits | index;
}

// words_unpack leaves the indices, and stores the elements if they are wanted. If a word has the whole key, most elements can
// be made from that, which saves a read from a random place.
kernel void words_unpack(global T *to, global const T *from, global SRC_T *values, int wanted, int whole, ulong n, ulong cols,
		uint index_bits, SRC_PARAMS) {
	ulong k = get_global_id(0);
	if (k >= n) return;
	WORD word = from[k], index = index_in(word, index_bits, cols);
	to[k] = index;
	if (!wanted) return;
	BITS x;
	values[k] = whole && element_of(word >> index_bits, &x) ? AS(SRC_T, x) : SRC(row_start(k, n, cols) + index);
}

// words_copy stores the source, for a sort that needs no indices. A work-item takes four elements, a group apart.
kernel void words_copy(global SRC_T *to, ulong n, SRC_PARAMS) {
	ulong k = 4 * get_global_id(0) - 3 * get_local_id(0), step = get_local_size(0);
	SRC_T x[4];
	UNROLL for (uint j = 0; j < 4; j++) x[j] = k + j * step < n ? SRC(k + j * step) : 0;
	UNROLL for (uint j = 0; j < 4; j++) {
		if (k + j * step < n) to[k + j * step] = x[j];
	}
}
