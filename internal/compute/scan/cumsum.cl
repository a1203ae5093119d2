// What a running sum adds up, in the type SUM, and what it does with the sums. A FILTER counts the elements that KEEP marks.

#if FILTER

// A device may treat subnormal floats as zero, so the bits of a float's fraction are tested too. LLVM would turn a test
// of all the bits but the sign back into a comparison of floats.
static inline bool is_set(KEEP_T x) {
	const union { KEEP_T value; uint bits; } mask = {x};
	const bool is_float = sizeof(KEEP_T) == 4 && (KEEP_T)0.5f != 0;
	return x != 0 || (is_float && mask.bits << 9 != 0);
}

// The running count of the kept elements gives each its place. It stays below room, even if another goroutine changes the mask.
#define PARAMS SRC_PARAMS, KEEP_PARAMS
#define ARGS SRC_ARGS, KEEP_ARGS
#define TERM(k) ((SUM)is_set(KEEP(k)))
#define STORE(k, sum, before) if ((sum) != (before) && (before) < room) dst[before] = SRC(k)

#else

#define PARAMS SRC_PARAMS
#define ARGS SRC_ARGS
#define TERM(k) ((SUM)SRC(k))
#define STORE(k, sum, before) dst[k] = (sum)

#endif

// Adding the negative zero changes no float, not even a negative zero.
#define NOTHING ((SUM)-0.0f)
