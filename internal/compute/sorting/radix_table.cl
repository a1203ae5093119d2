// The places of a radix sort's tiles, for GPUs on which no work-group may wait for another. A row is cut into runs of span, and
// those into tiles. Its part of the table has a line for each digit and a column for each run; then the total of each line; and
// then, as ushorts, how many of each digit come before each tile in its run.

#define EARLIER(columns, tile) ((global ushort *)(table + DIGITS * ((columns) + 1)) + (ulong)(tile) * DIGITS)

// radix_count counts the digits. It takes a group for each run.
KERNEL void radix_count(global SUM *table, global uint *varying, int noting, RADIX_PARAMS) {
	local uint counts[DIGITS], differ[2];
	uint me = get_local_id(0), row = get_group_id(0) / groups, run = get_group_id(0) % groups;
	global const BITS *in = ROW(from, from_skip, row);
	table += row * entries;
	counts[me] = 0;
	if (me < 2) differ[me] = 0;
	BITS first = key_of(in[0]), bits = 0;
	for (ulong at = run * span, end = min(n, at + span); at < end; at += TILE) {
		EARLIER(groups, at / TILE)[me] = counts[me];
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
	table[me * groups + run] = counts[me];
	if (noting) NOTE_BITS(differ, bits);
	SYNC();
	if (noting && me < 2) atomic_or(&varying[me], differ[me]);
}

// radix_offsets replaces each count with the sum of those to its left. It takes a group for each line.
KERNEL void radix_offsets(global SUM *table, uint columns, ulong entries) {
	local SUM cells[SCAN_CELLS];
	uint digit = get_group_id(0) % DIGITS;
	table += get_group_id(0) / DIGITS * entries;
	global SUM *line = table + digit * columns;
	uint each = (columns + GROUP - 1) / GROUP, from = get_local_id(0) * each, to = min(columns, from + each);
	SUM sum = 0, total;
	for (uint k = from; k < to; k++) sum += line[k];
	sum = group_scan(sum, &total, cells);
	for (uint k = from; k < to; k++) {
		SUM count = line[k];
		line[k] = sum;
		sum += count;
	}
	if (get_local_id(0) == 0) table[DIGITS * columns + digit] = total;
}

// radix_tiled.cl explains the functions below, whose parameters are those that radix_lookback.cl needs too.

static inline uint take_tile(global SUM *table, uint done, local uint *taken, global const BITS *all, ulong n, uint groups) {
	return get_group_id(0);
}

static inline uint columns_of(uint tiles, ulong span) { return (tiles - 1) / (uint)(span / TILE) + 1; }

static inline SUM total_of(global SUM *table, uint shift, uint low, uint tiles, ulong span) {
	return table[DIGITS * columns_of(tiles, span) + get_local_id(0)];
}

static inline void post_count(global SUM *table, uint tile, uint done, uint count) {}

static inline SUM count_before(global SUM *table, uint tile, uint done, uint count, uint tiles, ulong span) {
	uint me = get_local_id(0), columns = columns_of(tiles, span);
	return table[me * columns + tile / (uint)(span / TILE)] + EARLIER(columns, tile)[me];
}
