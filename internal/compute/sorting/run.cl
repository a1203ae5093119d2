// Kernels that read rows of cols elements, and take a work-group for each run of span.

#define BATCH 8
#define RUN_PARAMS ulong cols, uint runs, ulong span, SRC_PARAMS

typedef struct { ulong row, start, at, end; } Run; // start is where the row begins, and at and end count from there

static inline Run my_run(ulong cols, uint runs, ulong span) {
	uint id = get_group_id(0);
	Run r = {id / runs, id / runs * cols, id % runs * span, min(cols, (id % runs + 1) * span)};
	return r;
}
