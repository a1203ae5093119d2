// One pass of a radix sort, for GPUs. radix_table.cl or radix_lookback.cl comes first, and gives each group its tile with
// take_tile. Work-item d then calls their other functions about the digit d: total_of for its count in the row, post_count to
// announce its count in the tile, and count_before for its count in the row's earlier tiles.

#define WARPS (GROUP / 32)

// A warp is 32 neighbouring work-items. peers_of returns a bit for each of them that has this one's digit.

#if PTX

#define SYNC_WARP() __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory")
#define MASKS 1

static inline uint alike_in(uint digit, uint bit) {
	uint alike;
	__asm__ volatile("{ .reg .pred p; .reg .b32 t; and.b32 t, %1, %2; setp.ne.u32 p, t, 0;"
	                 "vote.sync.ballot.b32 %0, p, 0xffffffff; @!p not.b32 %0, %0; }"
	                 : "=r"(alike) : "r"(digit), "r"(bit));
	return alike;
}

// A vote on each bit takes a fixed time, whereas match.any slows with the number of different digits.
static inline uint peers_of(uint digit, local uint *masks) {
	uint peers = ~0u;
	UNROLL for (uint bit = 1; bit < DIGITS; bit *= 4) {
		uint a = alike_in(digit, bit), b = alike_in(digit, 2 * bit);
		__asm__("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(peers) : "r"(a), "r"(b)); // the and of all three
	}
	return peers;
}

#else

#define SYNC_WARP() SYNC()
#define MASKS (WARPS * 32)

// Each warp has a mask for each value of a digit's low half, and for each of its high half.
INLINE uint peers_of(uint digit, local uint *masks) {
	uint me = get_local_id(0);
	local uint *low = masks + me / 32 * 32 + digit % 16, *high = masks + me / 32 * 32 + 16 + digit / 16;
	masks[me] = 0;
	SYNC();
	atomic_or(low, 1u << me % 32);
	atomic_or(high, 1u << me % 32);
	SYNC();
	return *low & *high;
}

#endif

// take_place returns places[digit] and advances it, as if the work-items of the warp came one after another.
INLINE uint take_place(local uint *places, uint digit, local uint *masks) {
	uint lane = get_local_id(0) % 32, peers = peers_of(digit, masks);
	uint place = places[digit] + popcount(peers & ((1u << lane) - 1));
	SYNC_WARP();
	if (peers >> lane == 1) places[digit] = place + 1;
	SYNC_WARP();
	return place;
}

// put writes the element that is at k in its sorted tile. It stays within out even if another goroutine has changed the
// elements since they were counted.
static inline void put(global BITS *out, SUM n, local const SUM *origin, uint k, BITS x, uint shift) {
	out[min((SUM)(origin[digit_of(x, shift)] + k), (SUM)(n - 1))] = x;
}

// radix_move sorts a tile in local memory, and writes it to its places. It takes a group for each tile, and not for each
// run: neighbouring tiles write to neighbouring places, which is much faster if they do so at the same time.
KERNEL void radix_move(global T *to, uint to_skip, global SUM *table, uint low, uint done, RADIX_PARAMS) {
	local BITS tile[TILE];
	local uint places[WARPS][DIGITS], masks[MASKS];
	local SUM cells[SCAN_CELLS], origin[DIGITS];
	local uint taken;
	volatile local uint same_shift;
	uint id = take_tile(table, done, &taken, ROW(from, from_skip, 0), n, groups), row = id / groups, number = id % groups;
	ulong at = (ulong)number * TILE;
	uint me = get_local_id(0), warp = me / 32, mine = warp * 32 * ITEMS + me % 32, size = min(n - at, (ulong)TILE);
	global const BITS *in = ROW(from, from_skip, row) + at;
	global BITS *out = ROW(to, to_skip, row);
	table += row * entries;

	// A short tile is filled with elements that sort to its end.
	BITS item[ITEMS];
	if (size == TILE) {
		UNROLL for (uint j = 0; j < ITEMS; j++) item[j] = (in + mine)[j * 32];
	} else {
		UNROLL for (uint j = 0; j < ITEMS; j++) item[j] = (int)(j * 32) < (int)(size - mine) ? (in + mine)[j * 32] : LAST;
	}
	if (me == 0) same_shift = shift;
	UNROLL for (uint w = 0; w < WARPS; w++) places[w][me] = 0;

	// Work-item d finds where the tile's elements with the digit d go in out, and where each warp's go in the tile.
	SUM unused, first = group_scan(total_of(table, shift, low, groups, span), &unused, cells);
	UNROLL for (uint j = 0; j < ITEMS; j++) atomic_inc(&places[warp][digit_of(item[j], shift)]);
	SYNC();
	uint count = 0;
	UNROLL for (uint w = 0; w < WARPS; w++) count += places[w][me];
	post_count(table, number, done, count);
	uint place = group_scan(count, &unused, cells);
	origin[me] = first - place;
	UNROLL for (uint w = 0; w < WARPS; w++) {
		uint some = places[w][me];
		places[w][me] = place;
		place += some;
	}
	SYNC();

	// Reading shift anew makes the compiler compute the digits again. It would otherwise keep those from above, in so many
	// registers that few groups fit.
	shift = same_shift;
	UNROLL for (uint j = 0; j < ITEMS; j++) tile[take_place(places[warp], digit_of(item[j], shift), masks)] = item[j];
	origin[me] += count_before(table, number, done, count, groups, span);
	SYNC();
	if (size == TILE) {
		UNROLL for (uint j = 0; j < ITEMS; j++) put(out, n, origin, me + j * GROUP, tile[me + j * GROUP], shift);
	} else {
		for (uint k = me; k < size; k += GROUP) put(out, n, origin, k, tile[k], shift);
	}
}
