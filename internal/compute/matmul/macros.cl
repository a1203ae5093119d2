// The macros that all the kernels of linear algebra begin with.

#define JOIN(a, b) a##b
#define VECTOR(type, lanes) JOIN(type, lanes)
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
// PLAIN leaves a loop as it is. A CPU's compiler would take seconds to unroll and vectorize loops that gain nothing by it.
#define PLAIN _Pragma("clang loop unroll(disable) vectorize(disable)")
