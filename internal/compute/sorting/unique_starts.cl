// The loader KEEP of a filter that keeps each of the sorted elements X at which a run of equal ones begins.

#define KEEP_T int
#define KEEP_PARAMS X_PARAMS
#define KEEP_ARGS X_ARGS
#define KEEP(k) starts_run(X_ARGS, k)

static inline int starts_run(X_PARAMS, long k) { return (k == 0) | (KEY(X(k)) != KEY(X(max(k - 1, 0l)))); }
