// What the kernels that compare keys share. They store the first keep elements of each row.

#define RESULT_PARAMS global SRC_T *values, global T *indices, int has_values, int has_indices, uint keep
#define RESULT_ARGS values, indices, has_values, has_indices, keep

// An Entry is a key and its element's place, which settles ties. It is a vector, since Rusticl 25 miscompiles arrays of structs
// in these kernels.
#define PAIR_OF(type) JOIN(type, 2)
typedef PAIR_OF(BITS) Entry;
#define KEY_IN(e) (e).x
#define PLACE_IN(e) (uint)(e).y

INLINE bool follows(Entry a, Entry b) {
	if (sizeof(BITS) == 4) return upsample((uint)KEY_IN(a), PLACE_IN(a)) > upsample((uint)KEY_IN(b), PLACE_IN(b));
	return (KEY_IN(a) > KEY_IN(b)) | ((KEY_IN(a) == KEY_IN(b)) & (PLACE_IN(a) > PLACE_IN(b)));
}

INLINE void store(RESULT_PARAMS, ulong row, uint rank, SRC_T x, T index) {
	if (rank >= keep) return;
	if (has_values) values[row * keep + rank] = x;
	if (has_indices) indices[row * keep + rank] = index;
}
