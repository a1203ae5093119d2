// Finds the keys that have given ranks in each row, by their digits from the highest down. A target is the digits that are known
// of such a key, with zeros below them, and its rank among the keys that have those digits. A row's targets ascend, and those
// that are equal so far share the counts of the first.
//
// A row has cols elements, in runs of span. least has the upper 32 bits of each run's least key, so that a run whose keys
// are all beyond the targets need not be read again.

#define KEY_BITS (8 * sizeof(BITS))
#define BATCH 8
#define RUN_PARAMS ulong cols, uint runs, ulong span, SRC_PARAMS
#define TARGET(t) (targets + 2 * (t))

#if GROUP == 1
#define COUNT(counter) (counter)++
#else
#define COUNT(counter) atomic_inc(&(counter))
#endif

typedef struct { ulong row, start, at, end; } Run; // start is where the row begins, and at and end count from there

static inline Run my_run(ulong cols, uint runs, ulong span) {
	uint id = get_group_id(0);
	Run r = {id / runs, id / runs * cols, id % runs * span, min(cols, (id % runs + 1) * span)};
	return r;
}

static inline uint upper(BITS key) { return key >> (KEY_BITS - 32); }

static inline bool is_first(global const ulong *targets, uint t) { return t == 0 || *TARGET(t) != *TARGET(t - 1); }

// select_start clears the counts, and gives all the targets their ranks, of which each row has some.
kernel void select_start(global uint *counts, ulong n, global ulong *targets, ulong all, uint some, ulong16 ranks) {
	union { ulong16 all; ulong at[16]; } rank = {ranks};
	ulong k = get_global_id(0);
	if (k < n) counts[k] = 0;
	if (k < all) TARGET(k)[0] = 0, TARGET(k)[1] = rank.at[k % some];
}

// count_keys counts n keys for each target that they match, and returns the upper bits of the least.
INLINE uint count_keys(local uint *own, global const ulong *targets, uint some, uint shift, uint bins, BITS key[], const uint n) {
	uint least = ~0u;
	UNROLL for (uint j = 0; j < n; j++) least = min(least, upper(key[j])), key[j] >>= shift;
	for (uint t = 0; t < some; t++) {
		if (!is_first(targets, t)) continue;
		BITS known = (BITS)*TARGET(t) >> shift;
		UNROLL for (uint j = 0; j < n; j++) {
			if (key[j] - known < bins) COUNT(own[t * bins + (uint)(key[j] - known)]);
		}
	}
	return least;
}

// select_count counts the digits at shift, in bins for each target. A row has so many copies of the counts that none overflows.
kernel TILED void select_count(global uint *counts, ulong skip, uint copies, local uint *own, global uint *least, global const ulong *targets,
                               uint some, uint shift, uint bins, RUN_PARAMS) {
	local uint lowest;
	Run r = my_run(cols, runs, span);
	uint me = get_local_id(0), id = get_group_id(0), mine = ~0u;
	targets = TARGET(r.row * some);
	bool is_start = ONES >> shift < bins;
	if (!is_start && least[id] > upper((BITS)*TARGET(some - 1) + (((BITS)bins << shift) - 1))) r.end = some = 0;
	for (uint b = me; b < some * bins; b += GROUP) own[b] = 0;
	if (me == 0) lowest = ~0u;
	SYNC();
	BITS key[BATCH];
	for (r.at += me; r.at + (BATCH - 1) * GROUP < r.end; r.at += BATCH * GROUP) {
		UNROLL for (uint j = 0; j < BATCH; j++) key[j] = KEY(SRC(r.start + r.at + j * GROUP));
		mine = min(mine, count_keys(own, targets, some, shift, bins, key, BATCH));
	}
	for (; r.at < r.end; r.at += GROUP) {
		key[0] = KEY(SRC(r.start + r.at));
		mine = min(mine, count_keys(own, targets, some, shift, bins, key, 1));
	}
	if (is_start) atomic_min(&lowest, mine);
	SYNC();
	if (is_start && me == 0) least[id] = lowest;
	counts += skip + (r.row * copies + id % copies) * some * bins;
	for (uint b = me; b < some * bins; b += GROUP) {
		if (own[b]) atomic_add(counts + b, own[b]);
	}
}

static inline SUM count_in(global const uint *counts, uint copies, uint pitch) {
	SUM sum = 0;
	for (uint c = 0; c < copies; c++) sum += counts[c * pitch];
	return sum;
}

// select_choose gives each target the digit in whose bin its rank falls. It takes a group for each.
kernel TILED void select_choose(global ulong *next, global const uint *counts, ulong skip, uint copies, global const ulong *targets, uint some,
                                uint shift, uint bins) {
	local SUM cells[SCAN_CELLS];
	uint id = get_group_id(0), row = id / some, first = id % some, each = (bins + GROUP - 1) / GROUP;
	while (!is_first(TARGET((ulong)row * some), first)) first--;
	counts += skip + ((ulong)row * copies * some + first) * bins;
	uint from = get_local_id(0) * each, to = min(bins, from + each);
	SUM sum = 0, total, rank = TARGET((ulong)id)[1];
	for (uint b = from; b < to; b++) sum += count_in(counts + b, copies, some * bins);
	SUM before = group_scan(sum, &total, cells);
	if (rank < before || rank >= before + sum) return;
	for (SUM count; rank >= before + (count = count_in(counts + from, copies, some * bins)); from++) before += count;
	next[2 * (ulong)id] = *TARGET((ulong)id) | (ulong)from << shift;
	next[2 * (ulong)id + 1] = rank - before;
}

// select_pick finds the targets' keys in a source that is sorted.
kernel void select_pick(global ulong *targets, ulong all, SRC_PARAMS) {
	ulong t = get_global_id(0);
	if (t < all) TARGET(t)[0] = KEY(SRC(TARGET(t)[1]));
}
