// The places of a radix sort's tiles, for devices on which a work-group that has begun always goes on running. The digits of
// all the passes are counted at once. In a pass, each group posts the counts of its tile, and adds up those of the earlier ones.
// Groups take tiles in the order in which they begin, so none waits for a group that has not.
//
// A row's part of the table has the total of each digit for each pass, a counter of the tiles taken in each pass (only the first
// row's is used), and then a word for each tile and digit.

#define PASSES sizeof(BITS)
#define TAKEN(table, pass) ((table) + PASSES * DIGITS + (pass))
#define POSTS(table, tile) ((table) + (PASSES + 1 + (ulong)(tile)) * DIGITS + get_local_id(0))

// A word has a count, and above it a state that goes up by one twice in each pass, so the words need no clearing between passes.
#define COUNT_BITS 30
enum { NOT_YET, OF_TILE, UP_TO_TILE };

KERNEL void radix_clear(global uint *table) { table[get_global_id(0)] = 0; }

INLINE void count_digits(local uint (*counts)[DIGITS], BITS key, uint passes) {
	UNROLL for (uint pass = 0; pass < PASSES; pass++) {
		if (pass < passes) atomic_inc(&counts[pass][(uint)(key >> 8 * pass) % DIGITS]);
	}
}

// radix_count adds the digits of so many passes, from shift up, to the totals. It takes a group for each run. varying, unless it
// is NULL, gets the bits in which a row's keys differ.
KERNEL void radix_count(global uint *table, global uint *varying, uint passes, RADIX_PARAMS) {
	local uint counts[PASSES][DIGITS], differ[2];
	uint me = get_local_id(0), row = get_group_id(0) / groups;
	global const BITS *in = ROW(from, from_skip, row);
	for (uint pass = 0; pass < PASSES; pass++) counts[pass][me] = 0;
	if (me < 2) differ[me] = 0;
	SYNC();
	BITS first = key_of(in[0]), bits = 0;
	ulong at = get_group_id(0) % groups * span + me, end = min(n, at - me + span);
	for (; at + 7 * GROUP < end; at += 8 * GROUP) {
		BITS key[8];
		UNROLL for (uint j = 0; j < 8; j++) key[j] = key_of((in + at)[j * GROUP]);
		UNROLL for (uint j = 0; j < 8; j++) bits |= key[j] ^ first, count_digits(counts, key[j] >> shift, passes);
	}
	for (; at < end; at += GROUP) bits |= key_of(in[at]) ^ first, count_digits(counts, key_of(in[at]) >> shift, passes);
	NOTE_BITS(differ, bits);
	SYNC();
	for (uint pass = 0; pass < passes; pass++) atomic_add(table + row * entries + pass * DIGITS + me, counts[pass][me]);
	if (varying && me < 2) atomic_or(&varying[me], differ[me]);
}

#if PTX
static inline uint peek(global uint *word) { return *(volatile global uint *)word; }
static inline void poke(global uint *word, uint value) { *(volatile global uint *)word = value; }
#else
static inline uint peek(global uint *word) { return atomic_add(word, 0); }
static inline void poke(global uint *word, uint value) { atomic_xchg(word, value); }
#endif

// radix_tiled.cl explains the functions below. done is the number of passes that have been made, and low the first one's shift.

static inline uint take_tile(global uint *table, uint done, local uint *taken, global const BITS *all, ulong n, uint groups) {
	if (get_local_id(0) == 0) *taken = atomic_inc(TAKEN(table, done));
#if PTX
	// Groups begin nearly in order, so some group soon wants this tile. Fetching it hides the wait for the counter.
	uint id = get_group_id(0);
	ulong k = (ulong)(id % groups) * TILE + get_local_id(0) * ITEMS;
	if (k < n) __asm__ volatile("prefetch.global.L2 [%0];" :: "l"(all + id / groups * n + k));
#endif
	SYNC();
	return *taken;
}

static inline uint total_of(global uint *table, uint shift, uint low, uint groups, ulong span) {
	return table[(shift - low) / 8 * DIGITS + get_local_id(0)];
}

static inline void post(global uint *table, uint tile, uint done, uint state, uint count) {
	poke(POSTS(table, tile), (2 * done + state) << COUNT_BITS | count);
}

static inline void post_count(global uint *table, uint tile, uint done, uint count) { post(table, tile, done, OF_TILE, count); }

#define AHEAD 4

// count_before reads several words at a time, as it has to go back a dozen tiles or so to find one that has finished.
static inline uint count_before(global uint *table, uint tile, uint done, uint count, uint groups, ulong span) {
	uint sum = 0;
	for (int left = tile; left > 0;) {
		uint word[AHEAD];
		UNROLL for (int j = 0; j < AHEAD; j++) word[j] = peek(POSTS(table, max(left - 1 - j, 0)));
		UNROLL for (int j = 0; j < AHEAD; j++) {
			uint state = (word[j] - (2 * done << COUNT_BITS)) >> COUNT_BITS;
			if (state == NOT_YET || left == 0) break;
			sum += word[j] % (1 << COUNT_BITS);
			left = state == UP_TO_TILE ? 0 : left - 1;
		}
	}
	post(table, tile, done, UP_TO_TILE, sum + count);
	return sum;
}
