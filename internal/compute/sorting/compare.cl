// What the kernels that compare keys share. They store the first keep elements of each row.

#define RESULT_PARAMS global SRC_T *values, global T *indices, int has_values, int has_indices, uint keep
#define RESULT_ARGS values, indices, has_values, has_indices, keep

INLINE void store(RESULT_PARAMS, ulong row, uint rank, SRC_T x, T index) {
	if (rank >= keep) return;
	if (has_values) values[row * keep + rank] = x;
	if (has_indices) indices[row * keep + rank] = index;
}
