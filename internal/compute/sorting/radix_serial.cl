// One pass of a radix sort, for CPUs. Each work-item takes a run of span elements. The table has a count for each run and digit.

// radix_count counts the digits in the work-item's run. If noting is set, varying gets the bits in which a row's keys differ.
kernel void radix_count(global SUM *table, global uint *varying, int noting, RADIX_PARAMS) {
	uint row = get_global_id(0) / groups, mine = get_global_id(0) % groups;
	global const BITS *in = ROW(from, from_skip, row);
	SUM even[DIGITS] = {0}, odd[DIGITS] = {0}; // two, so that equal digits do not wait for each other
	BITS first = key_of(in[0]), bits = 0;
	ulong at = mine * span, end = min(n, at + span);
	for (; at < end; at += 2) {
		BITS a = in[at], b = in[min(at + 1, end - 1)];
		bits |= (key_of(a) ^ first) | (key_of(b) ^ first);
		even[digit_of(a, shift)]++;
		odd[digit_of(b, shift)] += at + 1 < end;
	}
	for (uint d = 0; d < DIGITS; d++) table[row * entries + mine * DIGITS + d] = even[d] + odd[d];
	if (noting) NOTE_BITS(varying, bits);
}

#define LINE (LINE_BYTES / sizeof(BITS))
#define LINE_BYTES 128

// write_line does not fetch what it overwrites into the cache, where the compiler has a way.
static inline void write_line(global BITS *to, const BITS *line) {
	for (uint k = 0; k < LINE_BYTES / sizeof(uint4); k++) {
#ifdef __x86_64__
		__builtin_nontemporal_store(((const uint4 *)line)[k], (global uint4 *)to + k);
#else
		((global uint4 *)to)[k] = ((const uint4 *)line)[k];
#endif
	}
}

// radix_move moves the work-item's run to its places. It gathers a line for each digit and writes that whole. Otherwise
// evenly spread keys, whose places are a power of two apart, would evict each other from the cache at every write.
// Places count from the start of the line that the output begins in. None reaches stop, even if another goroutine has
// changed the elements since they were counted. Only radix_lookback.cl needs low and done.
kernel void radix_move(global T *to, uint to_skip, global const SUM *table, uint low, uint done, RADIX_PARAMS) {
	uint row = get_global_id(0) / groups, mine = get_global_id(0) % groups;
	global const BITS *in = ROW(from, from_skip, row);
	global BITS *out = ROW(to, to_skip, row);
	SUM phase = (size_t)out / sizeof(BITS) % LINE, stop = phase + n;
	SUM start[DIGITS], next[DIGITS], sum = phase;
	for (uint d = 0; d < DIGITS; d++) {
		for (uint run = 0; run < groups; run++) {
			if (run == mine) start[d] = next[d] = sum;
			sum += table[row * entries + run * DIGITS + d];
		}
	}
	BITS lines[DIGITS][LINE] __attribute__((aligned(64)));
	for (ulong at = mine * span, end = min(n, at + span); at < end; at++) {
		BITS x = in[at];
		uint d = digit_of(x, shift);
		SUM place = next[d]++;
		lines[d][place % LINE] = x;
		if (place % LINE != LINE - 1 || place >= stop) continue;
		if (place - start[d] >= LINE - 1) {
			write_line(out + (place - (LINE - 1) - phase), lines[d]);
		} else {
			for (SUM k = start[d]; k <= place; k++) out[k - phase] = lines[d][k % LINE];
		}
	}
	for (uint d = 0; d < DIGITS; d++) {
		for (SUM k = max(start[d], (SUM)(next[d] / LINE * LINE)); k < min(next[d], stop); k++) out[k - phase] = lines[d][k % LINE];
	}
}
