// What comes before the counting.

kernel void histogram_clear(global long *counts, uint bins) {
	if (get_global_id(0) < bins) counts[get_global_id(0)] = 0;
}

#if EQUAL_BINS

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// histogram_equal clears the counts too, and makes the bounds that edges.go would make for equal bins.
kernel void histogram_equal(global long *counts, uint bins, global SRC_T *bounds, double lo, double hi) {
	uint b = get_global_id(0);
	if (b > bins) return;
	if (b < bins) counts[b] = 0;
	double edge = b < bins ? fmin(lo + b * (hi - lo) / bins, hi) : hi;
#if FLOATING
	SRC_T x = edge, beyond = b < bins ? INFINITY : -INFINITY;
	bounds[b] = (b < bins ? x < edge : x > edge) ? nextafter(x, beyond) : x;
#else
	bounds[b] = b < bins ? ceil(edge) : floor(edge);
#endif
}

#endif
