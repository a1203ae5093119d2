// What the kernels of a script call. Each of these takes one lane.

// OpenCL's own prefetch does nothing on PoCL. This one touches nothing, so its address may be past an array's end.
#if (defined(__x86_64__) || defined(__aarch64__)) && !SIMULATED
#define PREFETCH(p) __builtin_prefetch(p, 0, 2)
#else
#define PREFETCH(p)
#endif

static inline long wrap(long at, long n) {
	if ((ulong)at < (ulong)n || n == 0)
		return at;
	at %= n;
	return at < 0 ? at + n : at;
}

static inline long wrap_near(long at, long n) { return at < 0 ? at + n : at < n ? at : at - n; }

static inline long edge(long at, long n) { return max(min(at, n - 1), 0L); }

// The element at an edge is not repeated: -1 becomes 1.
static inline long mirror(long at, long n) {
	if ((ulong)at < (ulong)n || n == 0)
		return at;
	at = n == 1 ? 0 : wrap(at, 2 * n - 2);
	return at < n ? at : 2 * n - 2 - at;
}

static inline long mirror_near(long at, long n) { return at < 0 ? -at : at < n ? at : 2 * n - 2 - at; }

#if PTX
// from_lane returns x of the lane in the warp whose number differs by the bits of apart.
static inline uint from_lane_uint(uint x, int apart) {
	asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(x) : "r"(apart));
	return x;
}

static inline ulong from_lane_ulong(ulong x, int apart) { return upsample(from_lane_uint(x >> 32, apart), from_lane_uint(x, apart)); }
#endif

// A work-item notes its first mistake in fault: the site, and the value that was wrong.
static inline void note(long *fault, int happened, int site, long value) {
	if (happened && !fault[0])
		fault[0] = site, fault[1] = value;
}

static inline long checked(long at, long n, int counts, int site, long *fault) {
	const int inside = (ulong)at < (ulong)n;
	note(fault, counts && !inside, site, at);
	return inside ? at : 0;
}

static inline void report(const long *fault, global int *status) {
	if (fault[0] && atomic_cmpxchg(status, 0, (int)fault[0]) == 0)
		status[1] = (int)fault[1], status[2] = (int)(fault[1] >> 32);
}

static inline void raise_to(global uint *p, uint x) {
#if !SIMULATED // a stale value only costs an atomic operation, but Oclgrind reports the race
	if (*(volatile global uint *)p < x)
#endif
		atomic_max(p, x);
}

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

static inline void add_to(global ulong *p, ulong x) {
	if (x == 0)
		return;
#ifdef cl_khr_int64_base_atomics
	atom_add(p, x);
#else
	global uint *halves = (global uint *)p;
	const uint low = x, carry = atomic_add(halves, low) + low < low;
	atomic_add(halves + 1, (uint)(x >> 32) + carry);
#endif
}
