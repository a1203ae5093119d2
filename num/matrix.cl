// What the matrix kernels share. They are given:
//
//   ELEM    the arrays' element
//   T       the type that is computed in: ELEM, but unsigned for integers, so that they wrap
//   W       the lanes of a vector

#define JOIN(a, b) a##b
#define VECTOR(type, lanes) JOIN(type, lanes)
#define TW VECTOR(T, W)
#define UNROLL _Pragma("unroll")
#define INLINE static inline __attribute__((always_inline))
// A work-item that has a core to itself. The hint spares Intel's compiler a second of vectorizing across work-items.
#define ALONE __attribute__((reqd_work_group_size(1, 1, 1), vec_type_hint(TW)))

// A vector at any element's address.
typedef TW __attribute__((aligned(sizeof(T)))) loose;

// gather adds up the results for the parts of k. The order is fixed, so the sum is the same in every run.
kernel void gather(global ELEM *c, global const ELEM *results, long size, int parts) {
	long i = get_global_id(0);
	if (i >= size) return;
	T sum = 0;
	_Pragma("unroll 16") for (int p = 0; p < parts; p++) sum += (T)results[p * size + i];
	c[i] = sum;
}
