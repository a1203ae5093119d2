// A pass for GPUs. A group takes a tile of LINES lines through the stages of Stockham's algorithm. Its work-items keep the
// elements in registers, and exchange them through local memory between the stages.
//
//   SIZE, MODE         those of the pass
//   FROM_ACROSS        neighbouring work-items read neighbouring lines, and not along one; TO_ACROSS is the same for writing
//   FROM_CUT, TO_CUT   lines reach beyond the length of that side
//   WHOLE              a line is the whole axis
//   PITCH              the distance between lines in local memory
//   HELD               the most elements that a work-item has
//   FIRST, LAST        the radices of those stages
//   STAGES             all of them, in terms of BUTTERFLIES and EXCHANGE

// EACH runs its body for the work-item's butterflies of radix R. Each is number u of a line, and has its elements at w.
#define EACH(R, across, body) \
	UNROLL for (uint i = 0; i < (LINES * (SIZE / R) + GROUP - 1) / GROUP; i++) { \
		uint b = item + i * GROUP, line = across ? item % LINES : b / (SIZE / R); \
		uint u = across ? item / LINES + i * (GROUP / LINES) : b % (SIZE / R); \
		Complex *w = v + i * R; \
		if ((i + 1) * GROUP <= LINES * (SIZE / R) || b < LINES * (SIZE / R)) { body } \
	}

// TWIDDLE multiplies each w[k] by the root for start + k * step. It computes a root for each power of four, and the others as
// products of those: higher powers of one root would multiply its error. If starts is false, start is taken for 0.
#define TWIDDLE(R, starts, start, step, turn) { \
	Complex t[R], factor; \
	if (starts) w[0] = times(w[0], t[0] = root(start, turn)); \
	UNROLL for (uint k = 1; k < R; k++) { \
		uint top = k >= 32 ? 32 : k >= 16 ? 16 : k >= 8 ? 8 : k >= 4 ? 4 : k >= 2 ? 2 : 1; \
		if (k == top) factor = top & 0x15 ? root((INDEX)((step) * top), turn) : times(factor, factor); \
		w[k] = times(w[k], t[k] = starts || k > top ? times(t[k - top], factor) : factor); \
	} \
}

// TWIDDLE_LINE applies the factors between two passes.
#define TWIDDLE_LINE(R) TWIDDLE(R, true, l.twiddle * u, l.twiddle * (SIZE / R), p.twiddle)

// BUTTERFLIES is a stage. done is the product of the earlier stages' radices, and high and low are the Turn for SIZE / done.
#define BUTTERFLIES(R, done, across, high, low) EACH(R, across, \
	dft##R(w); \
	if (done * R < SIZE) TWIDDLE(R, false, 0, u / done, (Turn)(high, low)))

// EXCHANGE passes a stage's results to the next stage. A gap after each R * done of them spreads them over the banks. The real
// and imaginary parts go in turn, which halves the memory. The global fence is for a pass that writes over what it has read.
// Without volatile, PoCL 7 reads the real parts only after the imaginary ones have replaced them.
#define EXCHANGE(R, done, across, gap, NEXT, next_across) \
	EXCHANGE_PART(x, R, done, across, gap, NEXT, next_across) EXCHANGE_PART(y, R, done, across, gap, NEXT, next_across)
#define EXCHANGE_PART(part, R, done, across, gap, NEXT, next_across) \
	EACH(R, across, \
		local T *place = tile + line * PITCH + u / done * (R * done + gap) + u % done; \
		UNROLL for (uint k = 0; k < R; k++) place[k * done] = w[k].part;) \
	barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); \
	EACH(NEXT, next_across, \
		local volatile T *place = tile + line * PITCH + u + u / (R * done) * gap; \
		UNROLL for (uint k = 0; k < NEXT; k++) w[k].part = place[k * (SIZE / NEXT + SIZE / NEXT / (R * done) * gap)];) \
	barrier(CLK_LOCAL_MEM_FENCE);

#if MODE & REAL_FROM
typedef FROM Source;
#define FETCH(x) (Pair)((T)(x), 0)
#else
typedef NAME(FROM, 2) Source;
#define FETCH(x) NAME(convert_, NAME(T, 2))(x)
#endif
#if MODE & REAL_TO
typedef TO Result;
#define RESULT(v) (TO)v.x
#else
typedef NAME(TO, 2) Result;
#define RESULT(v) (Result)((TO)v.x, (TO)v.y)
#endif

// AT, EXISTS and ADDRESS are for element k of a butterfly, of the line l on a side.
#define AT(R, side) (l.at + (u + k * (SIZE / R)) * side.step)
#define EXISTS(R, side, cut) ((cut ? AT(R, side) : 0) < l.end)
#define ADDRESS(R, side) (l.address + (u + k * (SIZE / R)) * (side.step * p.inner))

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void pass(global const Source *from, global Result *to, global const Pair *filter, PARAMETERS) {
	local T tile[LINES * PITCH];
	Pass p = PASS(MODE, SIZE);
	// The compiler drops the divisions by what it knows to be 1.
	if (WHOLE) p.columns = p.from.step = p.to.step = 1;
	if (!FROM_ACROSS) p.inner = p.from.step = 1;
	if (!TO_ACROSS) p.inner = p.to.step = 1;
	uint item = get_local_id(0);
	INDEX first = (INDEX)get_group_id(0) * LINES;
	Complex v[HELD];

	EACH(FIRST, FROM_ACROSS,
		Line l = line_of(&p, &p.from, first + line);
		UNROLL for (uint k = 0; k < FIRST; k++) w[k] = EXISTS(FIRST, p.from, FROM_CUT) ? FETCH(from[ADDRESS(FIRST, p.from)]) : (Pair)0;)
	EACH(FIRST, FROM_ACROSS,
		Line l = line_of(&p, &p.from, first + line);
		UNROLL for (uint k = 0; k < FIRST; k++)
			if (!(MODE & CHIRP_FROM) || EXISTS(FIRST, p.from, FROM_CUT)) w[k] = entering(&p, w[k], AT(FIRST, p.from));
		if (MODE & TWIDDLE_FROM) TWIDDLE_LINE(FIRST))
	STAGES
#if MODE & CONVOLVES
	EACH(LAST, TO_ACROSS,
		Line l = line_of(&p, &p.to, first + line);
		UNROLL for (uint k = 0; k < LAST; k++) w[k] = conjugate(times(w[k], filter[filter_index(&p, AT(LAST, p.to))]));)
	EXCHANGE(LAST, (SIZE / LAST), TO_ACROSS, 0, FIRST, FROM_ACROSS)
	STAGES
#endif
	EACH(LAST, TO_ACROSS,
		Line l = line_of(&p, &p.to, first + line);
		if (MODE & TWIDDLE_TO) TWIDDLE_LINE(LAST)
		UNROLL for (uint k = 0; k < LAST; k++)
			if (EXISTS(LAST, p.to, TO_CUT)) {
				Complex result = leaving(&p, w[k], AT(LAST, p.to));
				to[ADDRESS(LAST, p.to)] = RESULT(result);
			})
}
