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
//   STAGES             all of them, in terms of BUTTERFLIES, PUT and GET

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

// PUT and GET pass one part of a stage's results to the next stage, of radix NEXT. A gap after each R * done of them spreads them
// over the banks. The real and imaginary parts go in turn, which halves the memory. The global fence is for a pass that writes
// over what it has read. Without volatile, PoCL 7 reads the real parts only after the imaginary ones have replaced them.
#define RESULTS(R, done, gap) local T *place = tile + line * PITCH + u / done * (R * done + gap) + u % done
#define OPERANDS(NEXT, done, gap) \
	local volatile T *place = tile + line * PITCH + u + u / done * gap; \
	uint stride = SIZE / NEXT + SIZE / NEXT / done * gap
#define PUT(part, R, done, across, gap) \
	EACH(R, across, RESULTS(R, done, gap); UNROLL for (uint k = 0; k < R; k++) place[k * done] = w[k].part;) \
	barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#define GET(part, NEXT, done, across, gap) \
	EACH(NEXT, across, OPERANDS(NEXT, done, gap); UNROLL for (uint k = 0; k < NEXT; k++) w[k].part = place[k * stride];) \
	barrier(CLK_LOCAL_MEM_FENCE);

// The butterfly of a large prime P is too much for one work-item's registers, so several take a share each, as shared.go explains.
// EACH_SHARE is EACH for those. A share has M pairs of opposite results at w, from the given pair on, and then result 0. GET leaves
// each pair's sums of cosines and of sines in its place.
#define EACH_SHARE(P, M, body) \
	UNROLL for (uint i = 0; i < (LINES * (SIZE / P) * ((P / 2 + M - 1) / M) + GROUP - 1) / GROUP; i++) { \
		uint b = item + i * GROUP, u = b % (SIZE / P), line = b / (SIZE / P) % LINES, pair = b / (SIZE / P * LINES) * M; \
		Complex *w = v + i * (2 * M + 1); \
		if (pair < P / 2) { body } \
	}
#define GET_SHARES(part, P, done, M, gap) \
	EACH_SHARE(P, M, \
		OPERANDS(P, done, gap); \
		T sums[2 * M + 1]; \
		share##P(sums, place, stride, powers##P[P - 1 - pair]); \
		UNROLL for (uint k = 0; k <= 2 * M; k++) w[k].part = sums[k];) \
	barrier(CLK_LOCAL_MEM_FENCE);
#define BUTTERFLIES_SHARES(P, done, M, high, low) EACH_SHARE(P, M, \
	UNROLL for (uint m = 0; m < M; m++) { \
		Complex even = w[2 * m]; \
		Complex odd = (Pair)(-w[2 * m + 1].y, w[2 * m + 1].x); \
		uint k = powers##P[pair + m]; \
		w[2 * m] = even + odd; \
		w[2 * m + 1] = even - odd; \
		if (done * P == SIZE) continue; \
		w[2 * m] = times(w[2 * m], root(u / done * k, (Turn)(high, low))); \
		w[2 * m + 1] = times(w[2 * m + 1], root(u / done * (P - k), (Turn)(high, low))); \
	})
#define PUT_SHARES(part, P, done, M, gap) \
	EACH_SHARE(P, M, \
		RESULTS(P, done, gap); \
		if (pair == 0) place[0] = w[2 * M].part; \
		UNROLL for (uint m = 0; m < M; m++) { \
			uint k = powers##P[pair + m]; \
			if (pair + m >= P / 2) continue; \
			place[k * done] = w[2 * m].part; \
			place[(P - k) * done] = w[2 * m + 1].part; \
		}) \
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
	PUT(x, LAST, (SIZE / LAST), TO_ACROSS, 0) GET(x, FIRST, SIZE, FROM_ACROSS, 0)
	PUT(y, LAST, (SIZE / LAST), TO_ACROSS, 0) GET(y, FIRST, SIZE, FROM_ACROSS, 0)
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
