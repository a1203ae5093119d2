kernel void invert(read_only image2d_t src, write_only image2d_t dst, sampler_t s, int shift) {
	int2 at = (int2)(get_global_id(0), get_global_id(1));
	float4 c = read_imagef(src, s, at + (int2)(shift, 0));
	write_imagef(dst, at, (float4)(1 - c.xyz, c.w));
}

kernel void reds(read_only image2d_t src, global const uchar4 *same, global uchar *out) {
	int2 at = (int2)(get_global_id(0), get_global_id(1));
	size_t i = at.y * get_global_size(0) + at.x;
	out[i] = (read_imageui(src, at).x + same[i].x) / 2;
}
