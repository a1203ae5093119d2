kernel void wide(global long *l, global ulong *u, long a, ulong b) {
	l[0] = a;
	u[0] = b;
}

kernel void sum(global float *sums, global const float *v, local float *tmp) {
	size_t i = get_local_id(0);
	tmp[i] = v[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	if (i == 0) {
		float total = 0;
		for (size_t j = 0; j < get_local_size(0); j++) total += tmp[j];
		sums[get_group_id(0)] = total;
	}
}

kernel void ids(global int *out, int n) {
	size_t i = get_global_id(0);
	if (i < n) out[i] = i;
}

kernel __attribute__((reqd_work_group_size(4, 2, 1))) void tiled(global float *out) {
	local float tile[8];
	size_t i = get_local_id(1) * 4 + get_local_id(0);
	tile[i] = i;
	barrier(CLK_LOCAL_MEM_FENCE);
	out[i] = tile[7 - i];
}
