// Each work-item doubles STEP numbers. A STEP of 3 does not build, and one of 4 is wrong.
kernel void twice(global float *x) {
#if STEP == 3
#error no threes
#endif
	for (int j = 0; j < STEP; j++) x[get_global_id(0) * STEP + j] *= STEP == 4 ? 3 : 2;
}
