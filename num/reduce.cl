// Reduces the lines of a matrix: its rows, its columns, or all of it as one row. The first kernel leaves a state for
// each part of each line, and the second merges a line's parts. Both combine in a tree whose form depends only on the
// sizes, so the result is repeatable, and a sum has the error of pairwise summation.
//
// A group is divided into teams that each take one part. On a CPU both are a single work-item, which works on vectors:
// along its line or, with ACROSS, on so many neighbouring columns.

typedef union { AV all; A lane[SRC_LANES]; } Lanes;

#define EACH_FIELD _Pragma("unroll") for (int field = 0; field < FIELDS; field++)
#if GPU
#define EACH_DEPTH _Pragma("unroll") for (int d = 0; d < DEPTH; d++)
#else
#define EACH_DEPTH _Pragma("unroll 1") for (int d = 0; leaves >> d; d++)
#endif

static inline State state_of(A value) {
	State s;
	EACH_FIELD s.f[field] = value;
	return s;
}

static inline State combine(State s, State t) {
	COMBINE(s.f, t.f, scalar);
	return s;
}

static inline States combine_lanes(States s, States t) {
	COMBINE(s.f, t.f, vector);
	return s;
}

static inline void split(States s, State *lanes) {
	EACH_FIELD {
		const Lanes l = {s.f[field]};
		for (int j = 0; j < SRC_LANES; j++)
			lanes[j].f[field] = l.lane[j];
	}
}

static inline State load_state(global const A *states, long at) {
	State s;
	EACH_FIELD s.f[field] = states[at * FIELDS + field];
	return s;
}

static inline void store_state(global A *states, long at, State s) { EACH_FIELD states[at * FIELDS + field] = s.f[field]; }

// A Seat is a work-item's place: its team among those of the group, and which member it is.
typedef struct { int team, member, size, apart; } Seat;

// Neighbouring work-items should read neighbouring memory: they are of one team for rows, and of different ones for columns.
static inline Seat seat_in(int size, bool columns) {
	const int id = get_local_id(0), teams = GROUP / size;
	return columns ? (Seat){id & (teams - 1), id / teams, size, teams} : (Seat){id / size, id & (size - 1), size, 1};
}

// gather gives the first member of each team the state of all its members.
static inline State gather(State s, Seat seat, local State *shared) {
#if GROUP > 1
	const int id = get_local_id(0);
	shared[id] = s;
	for (int others = seat.size / 2; others > 0; others /= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (seat.member < others)
			shared[id] = s = combine(s, shared[id + others * seat.apart]);
	}
#endif
	return s;
}

// A Walk is count vectors of the source, step elements apart, each with width lanes that exist.
typedef struct {
	long at, step;
	int count, width;
	A index_step;
	AV index, mean;
} Walk;

static inline States take(SRC_PARAMS, Walk w, int j) {
	const long k = w.at + j * w.step;
#if ACROSS
	const SRC_V x = w.width == SRC_LANES ? SRC_VECTOR(k) : SRC_PARTIAL(k, w.width);
#elif GPU
	const SRC_V x = SRC_ALIGNED(k);
#else
	const SRC_V x = SRC_VECTOR(k);
#endif
	return lift(x, w.index + (A)j * w.index_step, w.mean);
}

// fold combines LEAF vectors in a row, and those results as a binary counter carries: pending[d] is in use while bit d of
// leaves is set. Once the loops over it are unrolled, a GPU can keep it in registers.
static inline States fold(SRC_PARAMS, Walk w, A identity) {
	States none, pending[DEPTH];
	EACH_FIELD none.f[field] = START(identity);
	int leaves = 0;
	for (int first = 0; first < w.count; first += LEAF) {
		States s = none;
#if GPU
		if (first + LEAF <= w.count) {
#pragma unroll
			for (int j = 0; j < LEAF; j++) // so that all the loads are under way at once
				s = combine_lanes(s, take(SRC_ARGS, w, first + j));
		} else
#endif
#pragma unroll 1
			for (int j = first; j < min(first + LEAF, w.count); j++)
				s = combine_lanes(s, take(SRC_ARGS, w, j));
		leaves++;
		EACH_DEPTH {
			if (leaves % (2 << d) == 1 << d) pending[d] = s;
			if (leaves % (2 << d) == 0) s = combine_lanes(pending[d], s);
		}
	}
	EACH_DEPTH if (leaves >> d & 1) none = combine_lanes(pending[d], none);
	return none;
}

// mean_of returns the means of width lines, and that of the first in the other lanes.
static inline AV mean_of(global const A *means, long line, int width) {
	Lanes l = {(AV)(0)};
#ifdef VARIANCE
	for (int j = 0; j < SRC_LANES; j++)
		l.lane[j] = means[line + (j < width ? j : 0)];
#endif
	return l.all;
}

static inline AV count_from(long first) {
	Lanes l;
	for (int j = 0; j < SRC_LANES; j++)
		l.lane[j] = first + j;
	return l.all;
}

// The source has length elements of each line, the first of which has the index first. Each span of them is a part,
// whose state goes to states[(done + part) * lines + line].
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void reduce(
	global A *states, global const A *means, A identity, long lines, long length, int columns, int team, long span,
	long first, long done, SRC_PARAMS) {
#if WHOLE // constants, which save a GPU its divisions and many registers
	lines = 1, columns = 0, team = GROUP;
#endif
	const long part = get_group_id(1), lo = part * span;
	const int size = min(span, length - lo);
	State lanes[SRC_LANES];
#if ACROSS
	const long line = get_group_id(0) * SRC_LANES;
	const int width = min(lines - line, (long)SRC_LANES);
	const Walk w = {lo * lines + line, lines, size, width, 1, (AV)((A)(first + lo)), mean_of(means, line, width)};
	split(fold(SRC_ARGS, w, identity), lanes);
	for (int j = 0; j < width; j++)
		store_state(states, (done + part) * lines + line + j, lanes[j]);
#else
	local State shared[GROUP];
	const Seat seat = seat_in(team, columns);
	const long line = get_group_id(0) * (GROUP / team) + seat.team;
	State s = state_of(START(identity));
	if (line < lines) {
		const long step = columns ? lines : 1, start = (columns ? line : line * length) + lo * step;
		const int vectors = size / SRC_LANES, rest = size % SRC_LANES, skip = seat.member * SRC_LANES;
		const Walk w = {
			start + skip * step, team * SRC_LANES * step, (vectors - seat.member + team - 1) / team, SRC_LANES,
			team * SRC_LANES, count_from(first + lo + skip), mean_of(means, line, 1),
		};
		if (w.count > 0) {
			split(fold(SRC_ARGS, w, identity), lanes);
#pragma unroll
			for (int others = SRC_LANES / 2; others > 0; others /= 2)
				for (int j = 0; j < others; j++)
					lanes[j] = combine(lanes[j], lanes[j + others]);
			s = lanes[0];
		}
		if (rest > 0 && seat.member == 0) {
			split(lift(SRC_PARTIAL(start + size - rest, rest), count_from(first + lo + size - rest), w.mean), lanes);
			for (int j = 1; j < rest; j++)
				lanes[0] = combine(lanes[0], lanes[j]);
			s = combine(s, lanes[0]);
		}
	}
	s = gather(s, seat, shared);
	if (line < lines && seat.member == 0)
		store_state(states, (done + part) * lines + line, s);
#endif
}

// merge makes one state of each line's parts, in the place of the first. If the line has ended, at length
// elements, its result goes to out; *unfit is set if a result does not fit.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void merge(
	global OUT *out, global int *unfit, global A *states, A identity, long lines, long parts, int team, long length,
	int ended) {
	local State shared[GROUP];
	const Seat seat = seat_in(team, true);
	const long line = get_group_id(0) * (GROUP / team) + seat.team;
	State s = state_of(START(identity));
	if (line < lines && seat.member < parts) {
		for (long apart = team; apart < parts; apart *= 2)
			for (long p = seat.member; p + apart < parts; p += 2 * apart)
				store_state(states, p * lines + line,
					combine(load_state(states, p * lines + line), load_state(states, (p + apart) * lines + line)));
		s = load_state(states, seat.member * lines + line);
	}
	s = gather(s, seat, shared);
	if (line < lines && seat.member == 0) {
		OUT result;
		store_state(states, line, s);
		if (ended) {
			if (!finish(s, length, &result))
				atomic_or(unfit, 1);
			out[line] = result;
		}
	}
}
