// The order of a radix sort. Elements move as their bits, of the unsigned type BITS, so that none is ever altered.
// key_of maps an element to a number that orders as it does, and LAST is the element with the greatest key.

#pragma clang diagnostic ignored "-Weverything" // PoCL would print the number of warnings

#define DIGITS 256
#define NOTHING 0
#define RUN_PARAMS global const T *from, uint from_skip, ulong n, ulong span, uint shift
#define SIGN ((BITS)1 << (8 * sizeof(BITS) - 1))

#if FLOATING

#define LAST ((BITS)(sizeof(BITS) == 4 ? 0x7f800000ul : 0x7ff0000000000000ul))

// As in slices.Sort, all NaNs are equal and come first, and the two zeros are equal.
static inline BITS key_of(BITS x) {
	BITS magnitude = x & ~SIGN;
	return magnitude > LAST ? 0 : ~LAST + (x & SIGN ? -magnitude : magnitude);
}

#elif SIGNED

#define LAST (~SIGN)
static inline BITS key_of(BITS x) { return x ^ SIGN; }

#else

#define LAST (~(BITS)0)
static inline BITS key_of(BITS x) { return x; }

#endif

static inline uint digit_of(BITS x, uint shift) { return (uint)(key_of(x) >> shift) % DIGITS; }

// NOTE_BITS sets bits in two words, since a device need not have 64-bit atomics.
#define NOTE_BITS(words, bits) (atomic_or(&(words)[0], (uint)(bits)), atomic_or(&(words)[1], (uint)((ulong)(bits) >> 32)))
