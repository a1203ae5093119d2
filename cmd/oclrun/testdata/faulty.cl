// Each work-item doubles a number. With FAULT at 1 the kernel never ends, and at 2 it writes far outside its argument.
kernel void twice(global volatile int *x) {
	while (FAULT == 1 && x[get_global_id(0)] > 0) {}
	x[FAULT == 2 ? (size_t)1 << 45 : get_global_id(0)] *= 2;
}
