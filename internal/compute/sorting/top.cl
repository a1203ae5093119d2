// What the searches for the first few elements share. A row is cut into runs of about one length, and a work-group stores the
// first keep elements of each. Those of a row are the source of the next search, in which labels has their indices.

#define TOP_PARAMS RESULT_PARAMS, global const T *labels, int has_labels, ulong cols, uint runs, SRC_PARAMS
#define TOP_ARGS RESULT_ARGS, labels, has_labels, cols, runs, SRC_ARGS

typedef struct { ulong start, col; uint size; } Run; // start counts from the first row, and col within the run's own

static inline Run top_run(ulong cols, uint runs) {
	uint id = get_group_id(0), mine = id % runs;
	ulong each = cols / runs, longer = cols - each * runs, col = mine * each + min((ulong)mine, longer);
	return (Run){id / runs * cols + col, col, each + (mine < longer)};
}

// store_top stays within the run even if another goroutine has changed the elements.
INLINE void store_top(TOP_PARAMS, Run r, uint rank, uint place) {
	place = min(place, r.size - 1);
	store(RESULT_ARGS, get_group_id(0), rank, SRC(r.start + place), has_labels ? labels[r.start + place] : r.col + place);
}
