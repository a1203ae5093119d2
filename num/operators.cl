// What each reduction computes. Its state is FIELDS numbers of type A, which all begin as START(identity).
//
//   lift     makes the states of a vector of elements
//   COMBINE  sets the fields s to the state of s and t together; it serves both scalars and vectors
//   finish   makes the result of a line's state, and says whether that fits in an OUT

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

#if SIMULATED // Oclgrind lacks an intrinsic that LLVM leaves where it has inlined a function that returns a struct
#define inline __attribute__((noinline))
#endif

typedef struct { A f[FIELDS]; } State;
typedef struct { AV f[FIELDS]; } States;

#define ADD(s, t) _Pragma("unroll") for (int field = 0; field < FIELDS; field++) s[field] += t[field]

#if OUT_IS_FLOAT
#define FITS(out, value) (!isinf(out) || isinf((REAL)(value)))
#else
#define FITS(out, value) ((A)(out) == (value) && ((out) < 0) == ((value) < 0))
#endif

// A device may treat subnormal floats as zero when it compares or converts them. Those operations are done on the bits
// here, wherever a result could otherwise be lost. Subnormal doubles work on every device.
#define IS_FLOAT_float 1
#define IS_DOUBLE_double 1
#if SRC_LANES == 1
#define VECTOR_OF(type) type
#else
#define VECTOR_OF(type) JOIN(type, SRC_LANES)
#endif
#define AS_scalar(type) as_##type
#define AS_vector(type) JOIN(as_, VECTOR_OF(type))
#define LEAST_NORMAL_BITS 0x00800000

// to_out converts a result to its type.
static inline OUT to_out(A x) {
#if JOIN(IS_FLOAT_, A) && JOIN(IS_DOUBLE_, OUT)
	const int size = as_int(x) & INT_MAX;
	if (size < LEAST_NORMAL_BITS)
		return size * (as_int(x) < 0 ? -0x1p-149 : 0x1p-149);
#elif JOIN(IS_FLOAT_, OUT) && JOIN(IS_DOUBLE_, A)
	if (fabs(x) < 0x1p-126)
		return as_float((uint)rint(fabs(x) * 0x1p149) | (signbit(x) ? 0x80000000u : 0));
#endif
	return (OUT)x;
}

#define LIFT static inline States lift(SRC_V x, AV index, AV mean)
#define FINISH static inline bool finish(State s, long n, OUT *out)
#define FINISH_AS(result) FINISH { const A value = (result); *out = to_out(value); return FITS(*out, value); }

#if (defined(MIN) || defined(MAX)) && JOIN(IS_FLOAT_, A)
#define BY_KEYS
#else
#define START(identity) (identity)
#if defined(SUM) || defined(MEAN) || defined(MIN) || defined(MAX) || defined(CUSTOM)
LIFT { return (States){{JOIN(convert_, AV)(x)}}; }
#endif
#endif

#if defined(BY_KEYS)
// The least or greatest float. The state has the bits of an int key, which is ordered as the floats are. FLIP reverses
// the order of the negative floats, which leaves NaNs at both ends. Adding TURN wraps them all to the end that wins.
#define FLIP(bits) ((bits) ^ (((bits) >> 31) & INT_MAX))
#ifdef MIN
#define BEATS <
#define TURN 0x7fffffu
#else
#define BEATS >
#define TURN -0x7fffffu
#endif
#define KEY(x, as) as(float)(as(uint)(FLIP(as(int)(x))) + TURN)
#define START(identity) KEY(identity, AS_scalar)
LIFT { return (States){{KEY(x, AS_vector)}}; }
#define COMBINE(s, t, suffix) s[0] = AS_##suffix(int)(s[0]) BEATS AS_##suffix(int)(t[0]) ? s[0] : t[0]
FINISH_AS(as_float(FLIP(as_int(as_uint(s.f[0]) - TURN))))

#elif defined(SUM)
#define COMBINE(s, t, suffix) ADD(s, t)
FINISH_AS(s.f[0])

#elif defined(MEAN)
#define COMBINE(s, t, suffix) ADD(s, t)
FINISH_AS(s.f[0] / n)

#elif defined(MIN)
#define COMBINE(s, t, suffix) s[0] = (s[0] < t[0]) | (s[0] != s[0]) ? s[0] : t[0]
FINISH_AS(s.f[0])

#elif defined(MAX)
#define COMBINE(s, t, suffix) s[0] = (s[0] > t[0]) | (s[0] != s[0]) ? s[0] : t[0]
FINISH_AS(s.f[0])

#elif defined(CUSTOM)
#define COMBINE(s, t, suffix) s[0] = custom_##suffix(s[0], t[0])
FINISH_AS(s.f[0])

#elif defined(EXACT_SUM)
// Of integers: the sum modulo 2^64, and the sum of the upper halves, which tells how often the first has wrapped.
LIFT { return (States){{JOIN(convert_, AV)(x), JOIN(convert_, AV)(JOIN(convert_, WIDE_V)(x) >> 32)}}; }
#define COMBINE(s, t, suffix) ADD(s, t)
FINISH {
	const long top = s.f[1] + ((s.f[0] - (s.f[1] << 32)) >> 32); // the true sum, shifted right by 32
#if OUT_IS_FLOAT
	*out = top == (int)top ? (OUT)(long)s.f[0] : (OUT)top * 0x1p32f + (OUT)(uint)s.f[0];
	return true;
#else
	*out = (OUT)s.f[0];
	return top == (*out < 0 ? (long)*out >> 32 : (long)((ulong)*out >> 32)) && (uint)*out == (uint)s.f[0];
#endif
}

#elif defined(ARGMIN) || defined(ARGMAX)
// A key whose least value is the one sought, and the index. Both are signed integers of the elements' size.
LIFT {
#if SRC_IS_FLOAT
	const AV bits = JOIN(as_, AV)(x), size = bits & A_MAX;
	AV key = bits < 0 ? -size : size;
#else
	AV key = JOIN(as_, AV)(x) ^ (A)((SRC_T)-1 < 0 ? 0 : ~A_MAX);
#endif
#ifdef ARGMAX
	key = ~key;
#endif
#if SRC_IS_FLOAT
	key = x != x ? (AV)(~A_MAX) : key;
#endif
	return (States){{key, index}};
}
#define COMBINE(s, t, suffix) \
	s[1] = (s[0] < t[0]) | ((s[0] == t[0]) & (s[1] < t[1])) ? s[1] : t[1], s[0] = s[0] < t[0] ? s[0] : t[0]
FINISH {
	*out = (OUT)s.f[1];
	return (A)*out == s.f[1];
}

#elif defined(VARIANCE)
// The sums of the deviations from the mean and of their squares. The first makes good the rounding of the mean.
LIFT {
	const AV d = JOIN(convert_, AV)(x) - mean;
	return (States){{d, d * d}};
}
#define COMBINE(s, t, suffix) ADD(s, t)
static inline A variance(State s, long n) {
	const A squares = isinf(s.f[1]) ? s.f[1] : s.f[1] - s.f[0] * (s.f[0] / n);
	return squares < 0 ? 0 : squares / (n - 1);
}
FINISH_AS(variance(s, n))

#elif defined(NORM)
// Blue's algorithm: the squares of the small, middling and large elements are summed apart, scaled so that none
// underflows or overflows. NaN counts as middling.
#define BY_TYPE(single, full) ((A)JOIN(BY_, A)(single, full))
#define BY_float(single, full) single
#define BY_double(single, full) full
#define SMALL BY_TYPE(0x1p-63f, 0x1p-511)
#define LARGE BY_TYPE(0x1p44f, 0x1p486)
#define UP BY_TYPE(0x1p86f, 0x1p563)
#define DOWN BY_TYPE(0x1p-84f, 0x1p-538)
LIFT {
#if JOIN(IS_FLOAT_, SRC_T) && JOIN(IS_DOUBLE_, A) // as doubles, all floats are middling
	const VECTOR_OF(int) bits = AS_vector(int)(x) & INT_MAX;
	const AV subnormal = JOIN(convert_, AV)(bits < LEAST_NORMAL_BITS ? bits : 0) * 0x1p-149;
	const AV size = JOIN(convert_, AV)(bits < LEAST_NORMAL_BITS ? (SRC_V)0 : fabs(x)) + subnormal;
	return (States){{(AV)0, size * size, (AV)0}};
#else
	const AV size = fabs(JOIN(convert_, AV)(x)), zero = 0;
	const AV small = (size < SMALL ? size : zero) * UP, large = (size > LARGE ? size : zero) * DOWN;
	const AV middling = (size < SMALL) | (size > LARGE) ? zero : size;
	return (States){{small * small, middling * middling, large * large}};
#endif
}
#define COMBINE(s, t, suffix) ADD(s, t)
static inline A norm(State s) {
	const A small = sqrt(s.f[0]) * (1 / UP), middling = sqrt(s.f[1]), large = sqrt(s.f[2]) * (1 / DOWN);
	if (isnan(middling) || (small == 0 && large == 0))
		return middling;
	return middling == 0 ? fmax(small, large) : hypot(middling, large == 0 ? small : large);
}
FINISH_AS(norm(s))
#endif
