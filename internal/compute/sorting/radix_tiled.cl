// One pass of a radix sort, for GPUs. No work-group waits for another. The elements are cut into runs of span, and those
// into tiles. table has a row for each digit and a column for each run; then the total of each row; and then, as ushorts,
// how many of each digit come before each tile in its run.

#define TILE (GROUP * ITEMS)
#define WARPS (GROUP / 32)
#define EARLIER(columns, tile) ((global ushort *)(table + DIGITS * ((columns) + 1)) + (ulong)(tile) * DIGITS)

// radix_count counts the digits. It takes a group for each run.
kernel TILED void radix_count(global SUM *table, global uint *varying, int noting, RUN_PARAMS) {
	global const BITS *in = (global const BITS *)from + from_skip;
	local uint counts[DIGITS], differ[2];
	uint me = get_local_id(0), columns = get_num_groups(0);
	counts[me] = 0;
	if (me < 2) differ[me] = 0;
	BITS first = key_of(in[0]), bits = 0;
	for (ulong at = get_group_id(0) * span, end = min(n, at + span); at < end; at += TILE) {
		EARLIER(columns, at / TILE)[me] = counts[me];
		SYNC();
		if (at + TILE <= end) {
			BITS key[ITEMS];
			UNROLL for (uint j = 0; j < ITEMS; j++) key[j] = key_of((in + at + me)[j * GROUP]);
			UNROLL for (uint j = 0; j < ITEMS; j++) {
				bits |= key[j] ^ first;
				atomic_inc(&counts[(key[j] >> shift) % DIGITS]);
			}
		} else {
			for (ulong k = at + me; k < end; k += GROUP) {
				bits |= key_of(in[k]) ^ first;
				atomic_inc(&counts[digit_of(in[k], shift)]);
			}
		}
		SYNC();
	}
	table[me * columns + get_group_id(0)] = counts[me];
	if (noting) NOTE_BITS(differ, bits);
	SYNC();
	if (noting && me < 2) atomic_or(&varying[me], differ[me]);
}

// radix_offsets replaces each count with the sum of those to its left. It takes a group for each row.
kernel TILED void radix_offsets(global SUM *table, uint columns) {
	local SUM cells[SCAN_CELLS];
	global SUM *row = table + get_group_id(0) * columns;
	uint each = (columns + GROUP - 1) / GROUP, from = get_local_id(0) * each, to = min(columns, from + each);
	SUM sum = 0, total;
	for (uint k = from; k < to; k++) sum += row[k];
	sum = group_scan(sum, &total, cells);
	for (uint k = from; k < to; k++) {
		SUM count = row[k];
		row[k] = sum;
		sum += count;
	}
	if (get_local_id(0) == 0) table[DIGITS * columns + get_group_id(0)] = total;
}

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
static uint peers_of(uint digit, local uint *masks) {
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
static inline uint take_place(local uint *places, uint digit, local uint *masks) {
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
kernel TILED void radix_move(global T *to, uint to_skip, global const SUM *table, RUN_PARAMS) {
	local BITS tile[TILE];
	local uint places[WARPS][DIGITS], masks[MASKS];
	local SUM cells[SCAN_CELLS], origin[DIGITS];
	volatile local uint same_shift;
	ulong at = (ulong)get_group_id(0) * TILE;
	uint me = get_local_id(0), warp = me / 32, mine = warp * 32 * ITEMS + me % 32, size = min(n - at, (ulong)TILE);
	global const BITS *in = (global const BITS *)from + from_skip + at;
	global BITS *out = (global BITS *)to + to_skip;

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
	uint tiles = span / TILE, columns = ((uint)get_num_groups(0) + tiles - 1) / tiles, count = 0;
	SUM unused, first = table[me * columns + (uint)get_group_id(0) / tiles] + EARLIER(columns, get_group_id(0))[me];
	first += group_scan(table[DIGITS * columns + me], &unused, cells);
	UNROLL for (uint j = 0; j < ITEMS; j++) atomic_inc(&places[warp][digit_of(item[j], shift)]);
	SYNC();
	UNROLL for (uint w = 0; w < WARPS; w++) count += places[w][me];
	uint place = group_scan(count, &unused, cells);
	origin[me] = first - place;
	UNROLL for (uint w = 0; w < WARPS; w++) {
		count = places[w][me];
		places[w][me] = place;
		place += count;
	}
	SYNC();

	// If the compiler saw that the digits are those above, it would keep them all, in so many registers that few groups fit.
	shift = same_shift;
	UNROLL for (uint j = 0; j < ITEMS; j++) tile[take_place(places[warp], digit_of(item[j], shift), masks)] = item[j];
	SYNC();
	if (size == TILE) {
		UNROLL for (uint j = 0; j < ITEMS; j++) put(out, n, origin, me + j * GROUP, tile[me + j * GROUP], shift);
	} else {
		for (uint k = me; k < size; k += GROUP) put(out, n, origin, k, tile[k], shift);
	}
}
