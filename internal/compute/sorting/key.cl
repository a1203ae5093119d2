// The order of a sort. Elements move as their bits, of the unsigned type BITS, so that none is ever altered.
// key_of maps an element to a number that orders as it does, and LAST is an element with the greatest key.

#define AS(type, x) JOIN(as_, type)(x)
#define SIGN ((BITS)1 << (8 * sizeof(BITS) - 1))
#define ONES (~(BITS)0)

#if FLOATING

// These are the bits of the elements that sort last and first: infinity, and a NaN.
#define GREATEST ((BITS)(sizeof(BITS) == 4 ? 0x7f800000ul : 0x7ff0000000000000ul))
#define LEAST ONES

// As in slices.Sort, all NaNs are equal and come first, and the two zeros are equal.
static inline BITS ascending(BITS x) {
	BITS magnitude = x & ~SIGN;
	return magnitude > GREATEST ? 0 : ~GREATEST + (x & SIGN ? -magnitude : magnitude);
}

#else

#define LEAST (SIGNED ? SIGN : 0)
#define GREATEST (~LEAST)
static inline BITS ascending(BITS x) { return x ^ LEAST; }

#endif

#define LAST (DESCENDING ? LEAST : GREATEST)
#define KEY(x) key_of(AS(BITS, x))

static inline BITS key_of(BITS x) { return DESCENDING ? ~ascending(x) : ascending(x); }

// element_of sets x to the element that has a key, and reports whether only one has.
static inline bool element_of(BITS key, BITS *x) {
	if (DESCENDING) key = ~key;
#if FLOATING
	*x = key < ~GREATEST ? SIGN | (~GREATEST - key) : key - ~GREATEST;
	return key != 0 && key != ~GREATEST;
#else
	*x = key ^ LEAST;
	return true;
#endif
}
