// What QR shares with the reductions of package spectral. A sum of squares below NEGLIGIBLE counts as zero, since underflow may
// have spoiled it. The matrix has been scaled to about 1, so no square overflows.

// A Reflector is I - tau·v·vᵀ, which takes (head, x) to (beta, 0). v is (1, scale·x).
typedef struct { T beta, tau, scale; } Reflector;

INLINE Reflector reflector(T head, T squares) {
	if (squares < NEGLIGIBLE) return (Reflector){head, 0, 0};
	T beta = -copysign(sqrt(head * head + squares), head);
	return (Reflector){beta, (beta - head) / beta, 1 / (head - beta)};
}

// Groups that wait for each other count the tasks that they have taken and those that are done, in separate cache lines.
enum { TAKEN = 0, DONE = 32 };

// OpenCL's fence need not reach beyond the work-group. NVIDIA's for the whole device also drops what its first cache holds.
#if PTX
#define FENCE() __asm__ volatile("membar.gl;" ::: "memory")
#else
#define FENCE() mem_fence(CLK_GLOBAL_MEM_FENCE)
#endif
