// unique_store stores the first element and the length of each of the runs that n sorted elements fall into.
kernel void unique_store(global SRC_T *values, global T *counts, int has_counts, global const SUM *starts, ulong runs, ulong n, SRC_PARAMS) {
	ulong k = get_global_id(0);
	if (k >= runs) return;
	values[k] = SRC(starts[k]);
	if (has_counts) counts[k] = (k + 1 < runs ? starts[k + 1] : n) - starts[k];
}
