kernel void talk(global int *out) {
	if (get_global_id(0) == 0) out[0] = 1 + 0 * printf("hello\n");
}
