// Finds the keys that have given ranks in each row, by their digits from the highest down. A target is the digits that are known
// of such a key, with zeros below them, and its rank among the keys that have those digits. A row's targets ascend, and those
// that are equal so far share the counts of the first.
//
// least has the upper 32 bits of each run's least key. A run whose keys are all beyond the targets is then not read again.

#define KEY_BITS (8 * sizeof(BITS))
#define TARGET(t) (targets + 2 * (t))

#if GROUP == 1
#define COUNT(counter) (counter)++
#else
#define COUNT(counter) atomic_inc(&(counter))
#endif

static inline uint upper(BITS key) { return key >> (KEY_BITS - 32); }

static inline bool is_first(global const ulong *targets, uint t) { return t == 0 || *TARGET(t) != *TARGET(t - 1); }

// select_start clears n counts, and gives all the targets their ranks. Those are the same in each row, and arrive as two vectors.
kernel void select_start(global uint *counts, ulong n, global ulong *targets, ulong all, uint per_row, ulong16 ranks, ulong16 more) {
	ulong k = get_global_id(0);
	if (k < n) counts[k] = 0;
	if (k >= all) return;
	union { ulong16 halves[2]; ulong at[32]; } rank = {{ranks, more}};
	TARGET(k)[0] = 0, TARGET(k)[1] = rank.at[k % per_row];
}

// With up to FEW targets, a key is compared with each. With more, a table has a bit for each under the hash of its known digits.
#define FEW 3
#define HASHES 512

static inline uint hash_of(ulong digits) { return (uint)(digits ^ digits >> 32) * 0x9e3779b1u / (UINT_MAX / HASHES + 1); }

// count_keys counts n keys for each target that they match, and returns the upper bits of the least.
INLINE uint count_keys(local uint *own, local const uint *table, global const ulong *targets, uint per_row, uint shift,
		uint width, BITS key[], const uint n) {
	uint least = ~0u, bins = 1 << width;
	UNROLL for (uint j = 0; j < n; j++) least = min(least, upper(key[j])), key[j] >>= shift;
	if (per_row > FEW) {
		UNROLL for (uint j = 0; j < n; j++) {
			for (uint bits = table[hash_of(key[j] >> width)]; bits; bits &= bits - 1) {
				uint t = 31 - clz(bits & -bits);
				BITS digit = key[j] - ((BITS)*TARGET(t) >> shift);
				if (digit < bins) COUNT(own[t * bins + (uint)digit]);
			}
		}
		return least;
	}
	for (uint t = 0; t < per_row; t++) {
		if (!is_first(targets, t)) continue;
		BITS known = (BITS)*TARGET(t) >> shift;
		UNROLL for (uint j = 0; j < n; j++) {
			if (key[j] - known < bins) COUNT(own[t * bins + (uint)(key[j] - known)]);
		}
	}
	return least;
}

// select_count counts the digits of width bits at shift, in bins for each target. This pass's counts begin at skip, and a row
// has enough copies of them that none overflows.
KERNEL void select_count(global uint *counts, ulong skip, uint copies, local uint *own, global uint *least,
		global const ulong *targets, uint per_row, uint shift, uint width, RUN_PARAMS) {
	local uint lowest, table[HASHES];
	Run r = my_run(cols, runs, span);
	uint me = get_local_id(0), id = get_group_id(0), bins = 1 << width, mine = ~0u;
	targets = TARGET(r.row * per_row);
	bool is_start = ONES >> shift < bins;
	if (!is_start && least[id] > upper((BITS)*TARGET(per_row - 1) + (((BITS)bins << shift) - 1))) r.end = per_row = 0;
	for (uint b = me; b < per_row * bins; b += GROUP) own[b] = 0;
	for (uint h = me; h < HASHES && per_row > FEW; h += GROUP) table[h] = 0;
	if (me == 0) lowest = ~0u;
	SYNC();
	for (uint t = me; t < per_row && per_row > FEW; t += GROUP) {
		if (is_first(targets, t)) atomic_or(&table[hash_of(*TARGET(t) >> shift >> width)], 1u << t);
	}
	SYNC();
	BITS key[BATCH];
	for (r.at += me; r.at + (BATCH - 1) * GROUP < r.end; r.at += BATCH * GROUP) {
		UNROLL for (uint j = 0; j < BATCH; j++) key[j] = KEY(SRC(r.start + r.at + j * GROUP));
		mine = min(mine, count_keys(own, table, targets, per_row, shift, width, key, BATCH));
	}
	for (; r.at < r.end; r.at += GROUP) {
		key[0] = KEY(SRC(r.start + r.at));
		mine = min(mine, count_keys(own, table, targets, per_row, shift, width, key, 1));
	}
	if (is_start) atomic_min(&lowest, mine);
	SYNC();
	if (is_start && me == 0) least[id] = lowest;
	counts += skip + (r.row * copies + id % copies) * per_row * bins;
	for (uint b = me; b < per_row * bins; b += GROUP) {
		if (own[b]) atomic_add(counts + b, own[b]);
	}
}

static inline SUM count_in(global const uint *counts, uint copies, uint pitch) {
	SUM sum = 0;
	for (uint c = 0; c < copies; c++) sum += counts[c * pitch];
	return sum;
}

// select_choose gives each target the digit in whose bin its rank falls. It takes a group for each target. A row has
// one set of bins in the first pass, and later one for each target.
KERNEL void select_choose(global ulong *next, global const uint *counts, ulong skip, uint copies, global const ulong *targets,
		uint per_row, uint sets, uint shift, uint bins) {
	local SUM cells[SCAN_CELLS];
	uint id = get_group_id(0), row = id / per_row, first = id % per_row, each = (bins + GROUP - 1) / GROUP;
	while (!is_first(TARGET((ulong)row * per_row), first)) first--;
	counts += skip + ((ulong)row * copies * sets + first) * bins;
	uint from = get_local_id(0) * each, to = min(bins, from + each);
	SUM sum = 0, total, rank = TARGET((ulong)id)[1];
	for (uint b = from; b < to; b++) sum += count_in(counts + b, copies, sets * bins);
	SUM before = group_scan(sum, &total, cells);
	if (rank < before || rank >= before + sum) return;
	for (SUM count; rank >= before + (count = count_in(counts + from, copies, sets * bins)); from++) before += count;
	next[2 * (ulong)id] = *TARGET((ulong)id) | (ulong)from << shift;
	next[2 * (ulong)id + 1] = rank - before;
}

// select_pick finds the targets' keys in a source that is sorted.
kernel void select_pick(global ulong *targets, ulong all, SRC_PARAMS) {
	ulong t = get_global_id(0);
	if (t < all) TARGET(t)[0] = KEY(SRC(TARGET(t)[1]));
}
