// What the kernels share. A team is a work-group that shares a loop; on a CPU it is one work-item. They are given:
//
//   T, EPSILON   float or double, and the distance from 1 to the next number
//   TEAM         the work-items in a team: 1, or a multiple of 16

#define KERNEL kernel __attribute__((reqd_work_group_size(TEAM, 1, 1)))
#define MEMBER (TEAM > 1 ? (int)get_local_id(0) : 0)

// COMBINE_ROOM declares the local memory that combine needs for so many numbers.
#define COMBINE_ROOM(count) local T room[(count) * (TEAM + 17)]

// combine gives each member the team's sums, or products, of count numbers. The order is the same in every run.
INLINE void combine(T *x, int count, bool multiply, local T *room) {
#if TEAM > 1
#define JOINED(a, b) (multiply ? (a) * (b) : (a) + (b))
	local T *parts = room + count * TEAM, *totals = parts + count * 16;
	UNROLL for (int i = 0; i < count; i++) room[i * TEAM + MEMBER] = x[i];
	barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
	for (int part = MEMBER; part < count * 16; part += TEAM) {
		local T *from = room + part / 16 * TEAM + part % 16;
		T sum = from[0];
		UNROLL for (int i = 16; i < TEAM; i += 16) sum = JOINED(sum, from[i]);
		parts[part] = sum;
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	if (MEMBER < count) {
		T sum = parts[MEMBER * 16];
		UNROLL for (int i = 1; i < 16; i++) sum = JOINED(sum, parts[MEMBER * 16 + i]);
		totals[MEMBER] = sum;
	}
	barrier(CLK_LOCAL_MEM_FENCE);
	UNROLL for (int i = 0; i < count; i++) x[i] = totals[i];
#endif
}
