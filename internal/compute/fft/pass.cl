// What the kernels for both shapes share. A pass makes a short transform of every line of an array, where a line is size
// elements that lie a step apart on one axis. The kernels are given:
//
//   T, BITS            the floats that are computed in, and their width
//   LANES              the lanes of a vector, each with a line of its own, or nothing for scalars
//   FROM, TO           the numbers in the two arrays
//   INDEX              an unsigned type that holds any place in them
//   REAL_FROM, ...     the bits of a mode, which plan.go explains

#if BITS == 32
#define WORD int
#else
#define WORD long
#endif
#define CONVERT(type, x) NAME(convert_, NAME(type, LANES))(x)

typedef NAME(T, 2) Pair;
typedef NAME(T, LANES) Real;
typedef NAME(WORD, LANES) Word;
typedef NAME(ulong, LANES) Whole;
// Rusticl keeps a struct that is copied in memory, and on llvmpipe that memory does not last beyond a barrier. So what a GPU
// holds across one is a vector, or is passed by pointer.
#if LANES + 0 > 1
#define QUOTIENT(a, b) (b == 1 ? a : a < b ? 0 : a / b) // a CPU's division takes as long as a butterfly
typedef struct { Real x, y; } Complex;
#else
#define QUOTIENT(a, b) (a / b)
typedef Pair Complex;
#endif

INLINE Complex times(Complex a, Complex b) { return (Complex){a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
INLINE Complex conjugate(Complex a) { return (Complex){a.x, -a.y}; }

// A Turn is 1/n with 128 bits after the point. A multiple of it wraps around at a whole turn, so no angle needs reducing.
typedef ulong2 Turn; // the high bits first

#define OVER(factorial) ((T)1 / (T)factorial##L)

// root returns exp(-2 pi i k / n) from Taylor's series about the nearest quarter turn. That costs less than a table would to
// send, and does not depend on how good the driver's sine is.
INLINE Complex root(Whole k, Turn turn) {
	Whole phase = (k * turn.x + mul_hi(k, (Whole)turn.y)) >> (64 - BITS);
	Word quarter = CONVERT(WORD, (phase + (1UL << (BITS - 3))) >> (BITS - 2));
	Real x = CONVERT(T, CONVERT(WORD, phase << 2)) * ((T)0.78539816339744830962 / (T)(1UL << (BITS - 1))), q = x * x;
	Real s = OVER(362880), c = -OVER(3628800);
#if BITS == 64
	s += q * (-OVER(39916800) + q * (OVER(6227020800) - q * OVER(1307674368000)));
	c += q * (OVER(479001600) + q * (-OVER(87178291200) + q * OVER(20922789888000)));
#endif
	s = x + x * q * (-OVER(6) + q * (OVER(120) + q * (-OVER(5040) + q * s)));
	c = 1 + q * (-OVER(2) + q * (OVER(24) + q * (-OVER(720) + q * (OVER(40320) + q * c))));
	Real a = (quarter & 1) != 0 ? -s : c, b = (quarter & 1) != 0 ? c : s;
	return (Complex){(quarter & 2) != 0 ? -a : a, (quarter & 2) != 0 ? b : -b};
}

// A Side is the array that a pass reads, or the one that it writes. Its axis has length elements. Any beyond those are read as
// zeros, and are not written.
typedef struct { INDEX skip, length, step; } Side;

// A Pass has the arguments of a kernel, which the type of that name in plan.go explains.
typedef struct {
	uint mode, size;
	Side from, to;
	INDEX lines, inner, columns, n, row, fold;
	Turn twiddle, chirp;
	T flip, scale_x, scale_y;
} Pass;

#define SIDE(s) long s##_skip, long s##_length, long s##_step
#define PARAMETERS SIDE(from), SIDE(to), long lines, long inner, long columns, long n, long row, long fold, \
	ulong4 turns, NAME(T, 4) factors
#define PASS(mode, size) {mode, size, {from_skip, from_length, from_step}, {to_skip, to_length, to_step}, lines, inner, columns, \
	n, row, fold, turns.s01, turns.s23, factors.s0, factors.s1, factors.s2}

// A Line has the index on the axis of its first element, and that element's address. No element exists from the index end on.
// Between passes, element k is multiplied by the root for k * twiddle.
typedef struct { INDEX at, address, end, twiddle; } Line;

INLINE Line line_of(const Pass *p, const Side *s, INDEX line) {
	INDEX row = QUOTIENT(line, p->inner), outer = QUOTIENT(row, p->columns), column = row - outer * p->columns;
	INDEX block = QUOTIENT(column, s->step), within = column - block * s->step, at = block * s->step * p->size + within;
	INDEX address = s->skip + (outer * s->length + at) * p->inner + (line - row * p->inner);
	return (Line){at, address, line < p->lines ? s->length : 0, p->from.step == p->to.step ? within : block};
}

// filter_index returns where the filter has its element at. It is symmetric, so only those before fold are stored.
INLINE INDEX filter_index(const Pass *p, INDEX at) { return at < p->fold ? at : p->columns * p->size + p->row - 1 - at; }

INLINE Complex chirp(const Pass *p, Whole at) { return root(at * at, p->chirp); }

// entering returns what is transformed for the element v, at an index of the axis.
INLINE Complex entering(const Pass *p, Complex v, Whole at) {
	if (p->mode & MAKES_FILTER) return conjugate(chirp(p, min(at, (ulong)p->columns * p->size - at)));
	if (p->mode & HALF_SPECTRUM) { // Each element also stands for its mirror image, except the two that are their own.
		Word own = CONVERT(WORD, at == 0 || 2 * at == p->n);
		v = (Complex){own ? v.x : 2 * v.x, own ? (Real)0 : 2 * v.y};
	}
	v.y *= p->flip;
	return p->mode & CHIRP_FROM ? times(v, chirp(p, at)) : v;
}

// leaving returns what is stored for the result v.
INLINE Complex leaving(const Pass *p, Complex v, Whole at) {
	if (p->mode & CHIRP_TO) v = times(conjugate(v), chirp(p, at));
	return (Complex){v.x * p->scale_x, v.y * p->scale_y};
}
