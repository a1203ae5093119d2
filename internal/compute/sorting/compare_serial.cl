// A merge sort of short rows in private memory, for CPUs. No branch depends on the keys.

#define BLOCK 8

// sort_block sorts size keys from start on. A key's rank is the number of lesser keys, and of equal ones that come before it.
INLINE void sort_block(BITS *to, ushort *places, const BITS *from, uint start, uint size) {
	for (uint i = 0; i < size; i++) {
		uint rank = start;
		for (uint j = 0; j < size; j++) rank += j < i ? from[start + j] <= from[start + i] : from[start + j] < from[start + i];
		to[rank] = from[start + i], places[rank] = start + i;
	}
}

// merge joins two runs of size keys from both ends at once. So neither end runs out, and neither waits for the other.
INLINE void merge(BITS *to, ushort *to_places, const BITS *from, const ushort *places, uint size) {
	uint a = 0, b = size, y = size - 1, z = 2 * size - 1;
	for (uint k = 0; k < size; k++) {
		uint second = from[b] < from[a], least = second ? b : a, first = from[z] < from[y], most = first ? y : z;
		to[k] = from[least], to_places[k] = places[least];
		to[2 * size - 1 - k] = from[most], to_places[2 * size - 1 - k] = places[most];
		a += !second, b += second, y -= first, z -= !first;
	}
}

// compare_rows sorts the rows that fit a tile, if each is padded to 2^levels elements.
KERNEL void compare_rows(RESULT_PARAMS, ulong rows, uint cols, uint levels, SRC_PARAMS) {
	SRC_T x[TILE];
	BITS keys[2][TILE];
	ushort places[2][TILE];
	uint width = 1 << levels;
	for (ulong row = get_global_id(0) * (ulong)(TILE >> levels), end = min(rows, row + (TILE >> levels)); row < end; row++) {
		for (uint k = 0; k < cols; k++) x[k] = SRC(row * cols + k), keys[1][k] = KEY(x[k]);
		for (uint k = cols; k < width; k++) keys[1][k] = ONES;
		if (width < BLOCK) sort_block(keys[0], places[0], keys[1], 0, cols);
		for (uint k = 0; k + BLOCK <= width; k += BLOCK) sort_block(keys[0], places[0], keys[1], k, BLOCK);
		uint side = 0;
		for (uint size = BLOCK; size < width; size *= 2, side ^= 1) {
			for (uint k = 0; k < width; k += 2 * size) merge(keys[!side] + k, places[!side] + k, keys[side] + k, places[side] + k, size);
		}
		for (uint k = 0; k < keep; k++) store(RESULT_ARGS, row, k, x[places[side][k]], places[side][k]);
	}
}
