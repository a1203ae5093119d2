// Householder's reduction of a SYMMETRIC matrix to a tridiagonal one, or of any other to a bidiagonal one.
//
// Step k has two halves. The sweep is its only pass over the matrix: it makes the update that step k-1 has left pending, and
// multiplies the result by the next reflector. That reflector's norm is not known yet, so its elements are taken unscaled. The
// pivot adds up the teams' products, finds the reflector's scale, and from row k makes the next update and the next reflector.
//
// The matrix is padded with zeros to whole strips of ROWS rows, and to whole vectors of W lanes, where W divides ROWS. No loop
// tests a bound, since the vectors are zero in the rows and columns that are finished. Of a symmetric matrix, only the
// squares on the diagonal and what is to their right are kept up to date.

#define TW VECTOR(T, W)
#define AT(x, j) (*(global TW *)((x) + (j)))

typedef struct {
	global T *a;
	long pitch;
	int m, n;
	global T *diagonal, *beside, *left_taus, *right_taus; // the results
	global T *heads, *scales;                             // the first element and the scale of each reflector from a row
	global T *row;                                        // the rest of that reflector
	global T *left, *right;                               // left·rightᵀ is yet to be subtracted, and if SYMMETRIC its transpose
	global T *column;                                     // the reflector from a column; if SYMMETRIC, the sums along the rows
	global T *squares, *forms, *sums;                     // each team's share of xᵀx, xᵀ·a·x and xᵀ·a, for the reflector x
} State;

INLINE T lanes_sum(TW x) {
#if W == 8
	return ((x.s0 + x.s4) + (x.s2 + x.s6)) + ((x.s1 + x.s5) + (x.s3 + x.s7));
#elif W == 4
	return (x.s0 + x.s2) + (x.s1 + x.s3);
#else
	return x.s0 + x.s1;
#endif
}

// A Dot is the running sum of a dot product. A CPU keeps it as a vector, for which a GPU has no registers to spare.
#if TEAM > 1
#define Dot T
#define ADD_TO(dot, x, y) dot += lanes_sum((x) * (y))
#define TOTAL(dot) dot
#else
#define Dot TW
#define ADD_TO(dot, x, y) dot += (x) * (y)
#define TOTAL(dot) lanes_sum(dot)
#endif

// update takes left·rightᵀ + p·qᵀ from the strip that begins at row top, and adds its rows, times their weights, to sums.
// If SYMMETRIC it also multiplies them by the reflector. The square on the diagonal is thus used twice, and so is halved.
INLINE void update(State s, int top, int from, const T *p, global T *q, const T *weights, global T *sums, bool is_first, Dot *dots) {
	T left[ROWS];
	UNROLL for (int i = 0; i < ROWS; i++) left[i] = s.left[top + i];
	global T *strip = s.a + top * s.pitch;
	PLAIN for (int j = from + MEMBER * W; j < s.n; j += TEAM * W) {
		T share = SYMMETRIC && j < top + ROWS ? (T)0.5f : 1;
		TW x[ROWS], right = AT(s.right, j), qj = AT(q, j), row = AT(s.row, j) * share, before = is_first ? (TW)0 : AT(sums, j), sum = 0;
		UNROLL for (int i = 0; i < ROWS; i++) x[i] = AT(strip + i * s.pitch, j);
		UNROLL for (int i = 0; i < ROWS; i++) {
			AT(strip + i * s.pitch, j) = x[i] = x[i] - left[i] * right - p[i] * qj;
			sum += weights[i] * x[i];
			if (SYMMETRIC) ADD_TO(dots[i], x[i], row);
		}
		AT(sums, j) = before + sum * share;
	}
}

#if SYMMETRIC
// sweep_strip returns the strip's share of xᵀ·a·x, and gives its elements of x.
INLINE T sweep_strip(State s, int k, int top, T *x, global T *sums, bool is_first, local T *room) {
	T right[ROWS], totals[ROWS], form = 0;
	Dot dots[ROWS];
	UNROLL for (int i = 0; i < ROWS; i++) right[i] = s.right[top + i], x[i] = s.row[top + i], dots[i] = 0;
	update(s, top, top, right, s.left, x, sums, is_first, dots);
	UNROLL for (int i = 0; i < ROWS; i++) totals[i] = TOTAL(dots[i]);
	combine(totals, ROWS, false, room);
	UNROLL for (int i = 0; i < ROWS; i++) {
		form += 2 * x[i] * totals[i];
		if (MEMBER == 0) s.column[top + i] = totals[i];
	}
	return form;
}
#else
// sweep_strip applies the reflector from row k-1 too, which needs only the strip's own rows. That gives it its elements x of
// column k, which is the next reflector.
INLINE T sweep_strip(State s, int k, int top, T *x, global T *sums, bool is_first, local T *room) {
	T left[ROWS], totals[ROWS + 1], head = s.heads[k];
	Dot dots[ROWS + 1];
	global T *strip = s.a + top * s.pitch;
	int from = k / ROWS * ROWS;
	UNROLL for (int i = 0; i < ROWS; i++) left[i] = s.left[top + i], x[i] = strip[i * s.pitch + k] - left[i] * s.right[k];
	UNROLL for (int i = 0; i <= ROWS; i++) dots[i] = 0;
	PLAIN for (int j = from + MEMBER * W; j < s.n; j += TEAM * W) {
		TW right = AT(s.right, j), row = AT(s.row, j);
		UNROLL for (int i = 0; i < ROWS; i++) ADD_TO(dots[i], AT(strip + i * s.pitch, j) - left[i] * right, row);
		ADD_TO(dots[ROWS], row, row);
	}
	UNROLL for (int i = 0; i <= ROWS; i++) totals[i] = TOTAL(dots[i]);
	combine(totals, ROWS + 1, false, room);

	Reflector h = reflector(head, totals[ROWS]);
	if (top == from && MEMBER == 0) s.beside[k] = h.beta, s.right_taus[k] = h.tau, s.scales[k] = h.scale;
	UNROLL for (int i = 0; i < ROWS; i++) {
		T along = top + i < k ? 0 : h.tau * (x[i] + h.scale * totals[i]);
		if (MEMBER == 0) s.column[top + i] = x[i] - along;
		x[i] = top + i > k ? x[i] - along : 0;
		totals[i] = along * h.scale;
	}
	update(s, top, from, totals, s.row, x, sums, is_first, dots);
	return 0;
}
#endif

// The teams take the strips in turn, and each has at least one.
INLINE void sweep_strips(State s, int k, int team, int teams, local T *room) {
	T squares = 0, form = 0;
	int first = (k / ROWS + team) * ROWS;
	PLAIN for (int top = first; top < s.m; top += teams * ROWS) {
		T x[ROWS], own = 0;
		form += sweep_strip(s, k, top, x, s.sums + team * s.pitch, top == first, room);
		UNROLL for (int i = 0; i < ROWS; i++) own += x[i] * x[i];
		squares += own;
	}
	if (MEMBER == 0) s.squares[team] = squares, s.forms[team] = form;
}

// column_sum adds up the sums for column j of the teams first, first + step, and so on. In a symmetric matrix, the teams whose
// strips all lie below that column's diagonal square have none.
INLINE T column_sum(State s, int k, int j, int teams, int first, int step) {
	if (SYMMETRIC) teams = min(teams, j / ROWS - k / ROWS + 1);
	T sum = SYMMETRIC && first == 0 ? s.column[j] : 0;
#if TEAM > 1
	_Pragma("unroll 8")
#else
	PLAIN
#endif
	for (int team = first; team < teams; team += step) sum += s.sums[team * s.pitch + j];
	return sum;
}

// pivot_column finishes element j of row k, which is x. Row k-1 keeps its reflector, whose scale is given.
INLINE void pivot_column(State s, int k, int j, T x, T row, T sum, Reflector h, T scale, T correction, T corner) {
	T v = row * scale, w = h.tau * (x + h.scale * sum) - correction * v;
	x = x - w - corner * v;
	if (SYMMETRIC) s.left[j] = v;
	if (k > 0) s.a[(k - 1) * s.pitch + j] = v;
	if (j == k + 1) s.heads[j] = x;
	s.right[j] = w, s.row[j] = j == k + 1 ? 0 : x;
}

// On a GPU, 16 members add up a column, and a team has COLUMNS of them.
#define COLUMNS (TEAM / 16)

// pivot_row is one part of the pivot that follows a sweep by so many teams.
INLINE void pivot_row(State s, int k, int part, int parts, int teams, local T *room, local T *shares) {
	global T *x = s.a + k * s.pitch;
	T totals[2] = {0, 0}, head = SYMMETRIC ? s.heads[k] : s.column[k], scale = SYMMETRIC ? 0 : s.scales[k];
	T diagonal = SYMMETRIC ? x[k] : 0, sum = SYMMETRIC ? s.column[k] + s.sums[k] : 0, correction = 0, corner = 0;
	PLAIN for (int team = MEMBER; team < teams; team += TEAM) totals[0] += s.squares[team], totals[1] += s.forms[team];
#if TEAM > 1
	int j = k / ROWS * ROWS + part * COLUMNS + MEMBER % COLUMNS;
	bool is_open = j > k && j < s.n, is_mine = is_open && MEMBER < COLUMNS;
	T xj = is_mine ? x[j] : 0, row = is_mine ? s.row[j] : 0;
	shares[MEMBER] = is_open ? column_sum(s, k, j, teams, MEMBER / COLUMNS, 16) : 0;
#endif
	combine(totals, 2, false, room);

	Reflector h = reflector(head, totals[0]);
	if (SYMMETRIC) { // the update is v·wᵀ + w·vᵀ, where w is tau·a·v - correction·v, and begins with corner
		scale = h.scale, correction = h.tau * h.tau / 2 * (diagonal + scale * (2 * sum + scale * totals[1]));
		corner = h.tau * (diagonal + scale * sum) - correction;
	}
	if (part == 0 && MEMBER == 0) {
		s.left[k] = s.right[k] = 0;
		if (SYMMETRIC) s.diagonal[k] = diagonal - 2 * corner, s.beside[k] = h.beta, s.right_taus[k] = h.tau;
		else s.diagonal[k] = h.beta, s.left_taus[k] = h.tau;
	}
	if (!SYMMETRIC)
		PLAIN for (int i = k + 1 + part * TEAM + MEMBER; i < s.m; i += parts * TEAM)
			s.a[i * s.pitch + k] = s.left[i] = s.column[i] * h.scale;
#if TEAM > 1
	sum = 0;
	UNROLL for (int i = 0; i < TEAM; i += COLUMNS) sum += shares[i + MEMBER % COLUMNS];
	if (is_mine) pivot_column(s, k, j, xj, row, sum, h, scale, correction, corner);
#else
	PLAIN for (int j = k + 1; j < s.n; j++)
		pivot_column(s, k, j, x[j], s.row[j], column_sum(s, k, j, teams, 0, 1), h, scale, correction, corner);
#endif
}
