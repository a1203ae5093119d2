// The source SRC, as the product of the sources X and Y. They have one type, and one number of lanes.

#define SRC_T X_T
#define SRC_V X_V
#define SRC_LANES X_LANES
#define SRC_PARAMS X_PARAMS, Y_PARAMS
#define SRC_ARGS X_ARGS, Y_ARGS

// Integers are multiplied without a sign, so that they wrap around.
static inline SRC_V src_times(SRC_V x, SRC_V y) { return AS_SRC_V(AS_WRAPPING_V(x) * AS_WRAPPING_V(y)); }

#define SRC_VECTOR(k) src_times(X_VECTOR(k), Y_VECTOR(k))
#define SRC_ALIGNED(k) src_times(X_ALIGNED(k), Y_ALIGNED(k))
#define SRC_PARTIAL(k, n) src_times(X_PARTIAL(k, n), Y_PARTIAL(k, n))
