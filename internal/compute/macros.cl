// The macros that all the written kernels begin with.

#define JOIN(a, b) a##b
#define NAME(a, b) JOIN(a, b) // joins what a and b expand to
#define VECTOR(type, lanes) JOIN(type, lanes)
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
// PLAIN leaves a loop as it is. A CPU's compiler would take seconds to unroll and vectorize loops that gain nothing by it.
#define PLAIN _Pragma("clang loop unroll(disable) vectorize(disable)")
