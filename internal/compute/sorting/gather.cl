// Gathers the first keep elements of each row, in the order of their indices, once select.cl has found the key of the last.
// They are all the elements whose keys are less than that, and as many of the equal ones as the target's rank leaves room for.

// gather_tally counts the keys in each run that are less, and those that are equal.
KERNEL void gather_tally(global SUM *tallies, global const uint *least, global const ulong *targets, RUN_PARAMS) {
	local SUM cells[SCAN_CELLS];
	Run r = my_run(cols, runs, span);
	BITS last = *TARGET(r.row);
	SUM less = 0, equal = 0;
	if (least[get_group_id(0)] > upper(last)) r.end = 0;
	for (r.at += get_local_id(0); r.at + (BATCH - 1) * GROUP < r.end; r.at += BATCH * GROUP) {
		BITS key[BATCH];
		UNROLL for (uint j = 0; j < BATCH; j++) key[j] = KEY(SRC(r.start + r.at + j * GROUP));
		UNROLL for (uint j = 0; j < BATCH; j++) less += key[j] < last, equal += key[j] == last;
	}
	for (; r.at < r.end; r.at += GROUP) {
		BITS key = KEY(SRC(r.start + r.at));
		less += key < last, equal += key == last;
	}
	group_scan(less, &less, cells);
	group_scan(equal, &equal, cells);
	if (get_local_id(0) == 0) tallies[2 * get_group_id(0)] = less, tallies[2 * get_group_id(0) + 1] = equal;
}

// gather_store stores the elements, and their indices if has_chosen is set. It stays within the row's results even if another
// goroutine has changed the elements.
KERNEL void gather_store(global SRC_T *values, global SUM *chosen, int has_chosen, ulong keep, global const SUM *tallies,
		global const ulong *targets, RUN_PARAMS) {
	local SUM cells[SCAN_CELLS];
	Run r = my_run(cols, runs, span);
	BITS last = *TARGET(r.row);
	uint me = get_local_id(0), mine = get_group_id(0) % runs;
	tallies += 2 * r.row * runs;
	SUM less = 0, equal = 0, room = TARGET(r.row)[1] + 1;
	if (tallies[2 * mine] + tallies[2 * mine + 1] > 0) {
		for (uint run = me; run < mine; run += GROUP) less += tallies[2 * run], equal += tallies[2 * run + 1];
	}
	group_scan(less, &less, cells);
	group_scan(equal, &equal, cells);
	SUM stop = less + tallies[2 * mine] + min((SUM)(equal + tallies[2 * mine + 1]), room);
	for (; r.at < r.end && less + min(equal, room) < stop; r.at += BATCH * GROUP) {
		// One scan counts the lesser keys in its low 16 bits, and the equal ones in the 16 above.
		ulong at = r.at + me * BATCH;
		SRC_T x[BATCH];
		uint term[BATCH];
		SUM sum = 0, total;
		UNROLL for (uint j = 0; j < BATCH; j++) x[j] = SRC(r.start + min(at + j, r.end - 1));
		UNROLL for (uint j = 0; j < BATCH; j++)
			sum += term[j] = at + j < r.end && KEY(x[j]) <= last ? 1u << (KEY(x[j]) == last ? 16 : 0) : 0;
		SUM before = group_scan(sum, &total, cells);
		if (sum) {
			UNROLL for (uint j = 0; j < BATCH; before += term[j++]) {
				SUM ties = equal + (before >> 16), place = less + (before & 0xffff) + min(ties, room);
				if (at + j >= r.end || KEY(x[j]) > last || (KEY(x[j]) == last && ties >= room) || place >= keep) continue;
				values[r.row * keep + place] = x[j];
				if (has_chosen) chosen[r.row * keep + place] = at + j;
			}
		}
		less += total & 0xffff, equal += total >> 16;
	}
}

// gather_indices turns places among the gathered elements into indices in their rows.
kernel void gather_indices(global T *indices, global const T *places, global const SUM *chosen, ulong n, ulong keep) {
	ulong k = get_global_id(0);
	if (k < n) indices[k] = chosen[k / keep * keep + places[k]];
}
