// What a running sum adds up, and what it does with the sums.

#if FILTER

// The running count of the kept elements gives each its place. room guards against a slice that another goroutine changes.
#define PARAMS SRC_PARAMS, KEEP_PARAMS
#define ARGS SRC_ARGS, KEEP_ARGS
#define TERM(k) ((SUM)(KEEP(k) != 0))
#define STORE(k, sum, before) if ((sum) != (before) && (before) < room) dst[before] = SRC(k)

#else

#define PARAMS SRC_PARAMS
#define ARGS SRC_ARGS
#define TERM(k) ((SUM)SRC(k))
#define STORE(k, sum, before) dst[k] = (sum)

#endif

// Adding the negative zero changes no float, not even a negative zero.
#define NOTHING ((SUM)-0.0f)
