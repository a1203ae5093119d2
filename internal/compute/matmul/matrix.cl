// What the matrix kernels share. They are given:
//
//   ELEM    the arrays' element
//   T       the type that is computed in: ELEM, but unsigned for integers, so that they wrap
//   W       the lanes of a vector

#define TW VECTOR(T, W)
// ALONE gives a work-item a core to itself. The hint spares Intel's compiler a second of vectorizing across work-items.
#define ALONE __attribute__((reqd_work_group_size(1, 1, 1), vec_type_hint(TW)))

// A vector at any element's address.
typedef TW __attribute__((aligned(sizeof(T)))) Unaligned;

// Element (i, j) of a result is at c[c_at + i * c_down + j * c_right], and becomes alpha times its sum plus beta times itself.
// If k is cut into parts, each has a result of its own, m rows after the last.
#define RESULT(type) global type *c, long c_at, long c_down, long c_right, ELEM alpha, ELEM beta
#define FACTOR(type, x) global const type *x, long x##_at, long x##_pitch
#define UPDATE(element, sum) ((element) = beta == 0 ? (T)alpha * (sum) : (T)alpha * (sum) + (T)beta * (element))

// is_idle reports whether a tile lies outside the triangle that is needed: the lower for 1, the upper for -1, and for 0 all.
INLINE bool is_idle(int triangle, long top, long left, long rows, long cols) {
	return triangle > 0 ? left >= top + rows : triangle < 0 && top >= left + cols;
}

// tile_of returns the column and the row of a group's tile. Groups that run together take a band of rows, and so share more of
// what they read.
INLINE uint2 tile_of(uint group, uint down, uint across) {
	const uint band = 8, top = group / (band * across) * band, height = min(down - top, band), within = group - top * across;
	return (uint2)(within / height, top + within % height);
}

// gather adds up the results for the parts of k, each of size elements in rows of n. The order is fixed, so sums repeat exactly.
kernel void gather(RESULT(ELEM), global const ELEM *results, long first, long size, long n, int parts) {
	long i = get_global_id(0);
	if (i >= size) return;
	T sum = 0;
	_Pragma("unroll 16") for (int p = 0; p < parts; p++) sum += (T)results[first + p * size + i];
	UPDATE(((global T *)c)[c_at + (c_down == n && c_right == 1 ? i : i / n * c_down + i % n * c_right)], sum);
}
