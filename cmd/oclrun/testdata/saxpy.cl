// y = a·x + y
kernel void saxpy(global numeric *y, global const numeric *x, numeric a) {
	size_t i = get_global_id(0);
	y[i] += a * x[i];
}
