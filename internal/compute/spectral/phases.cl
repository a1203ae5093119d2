// The order of a reduction's work. Phase 2k is the sweep of step k, and phase 2k+1 its pivot. Each is cut into tasks for a team,
// which need all the earlier phases to be done.
//
// A launch has one phase or one team, unless the device lets a team wait for another that has begun (WAITS). Teams then take
// tasks from a counter, in order. So none waits for a task that no running team has, however few teams the device runs at once.

// tasks_in returns the tasks that a phase is cut into. The host works that out too, to size its launches.
INLINE int tasks_in(State s, int phase, int most) {
	int top = phase / 2 / ROWS * ROWS;
	if (phase % 2 == 0) return min(most, (s.m - top + ROWS - 1) / ROWS);
	return TEAM > 1 ? (s.n - top + COLUMNS - 1) / COLUMNS : 1;
}

#if PTX
#define PEEK(count) *(volatile global uint *)(count)
#else
#define PEEK(count) atomic_add(count, 0)
#endif

// await returns once so many tasks are done, and their results can be read.
INLINE void await(global uint *counts, uint tasks) {
	while (PEEK(counts + DONE) < tasks) {}
	FENCE();
}

#define VECTORS(i) vectors + (i) * span, vectors + (i + 1) * span, vectors + (i + 2) * span, vectors + (i + 3) * span

// reduce runs the phases from phase up to end, and cuts each sweep into no more than most tasks. vectors begins as zeros. It has
// the State's first 12 vectors, span apart, then the counts, and then the teams' sums.
KERNEL void reduce(global T *a, long pitch, int m, int n, global T *vectors, long span, int phase, int end, int most) {
	COMBINE_ROOM(ROWS + 1);
	local T shares[TEAM];
	local int taken[1];
	State s = {a, pitch, m, n, VECTORS(0), VECTORS(4), VECTORS(8), vectors + 13 * span};
	global uint *counts = (global uint *)(vectors + 12 * span);
	int first = 0, task = get_group_id(0); // first is the phase's first task
	for (;; task += get_num_groups(0)) {
#if WAITS
		if (MEMBER == 0) taken[0] = atomic_inc(counts + TAKEN);
		barrier(CLK_LOCAL_MEM_FENCE);
		task = taken[0];
#endif
		while (phase < end && task >= first + tasks_in(s, phase, most)) first += tasks_in(s, phase++, most);
		if (phase == end) break;
#if WAITS
		if (MEMBER == 0) await(counts, first);
		barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
		int tasks = tasks_in(s, phase, most);
		if (phase % 2 == 0) sweep_strips(s, phase / 2, task - first, tasks, room);
		else pivot_row(s, phase / 2, task - first, tasks, tasks_in(s, phase - 1, most), room, shares);
#if TEAM > 1
		barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
#if WAITS
		if (MEMBER == 0) {
			FENCE();
			atomic_inc(counts + DONE);
		}
#endif
	}
#if WAITS
	if (MEMBER == 0 && task == first + get_num_groups(0) - 1) { // the last team to leave clears the counts for the next launch
		await(counts, first);
		counts[TAKEN] = counts[DONE] = 0;
	}
#endif
}
