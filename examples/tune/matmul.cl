// c = a b, for n by n matrices in row-major order, where TILE divides n.
//
// A work-group computes a square of c with sides of TILE, and brings the squares of a and b that it needs through local
// memory. A work-item computes WORK by WORK of its elements, so that it uses each value it reads WORK times. They are
// SIDE apart, which keeps neighbouring work-items on neighbouring addresses.

#define SIDE (TILE / WORK)
#define EACH(i) _Pragma("unroll") for (int i = 0; i < WORK; i++)

kernel void matmul(global float *c, global const float *a, global const float *b, int n) {
	local float as[TILE][TILE], bs[TILE][TILE];
	int x = get_local_id(0), y = get_local_id(1);
	int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
	float sum[WORK][WORK] = {{0}};

	for (int start = 0; start < n; start += TILE) {
		EACH(i) EACH(j) {
			int row = y + i * SIDE, col = x + j * SIDE;
			as[row][col] = a[(top + row) * n + start + col];
			bs[row][col] = b[(start + row) * n + left + col];
		}
		barrier(CLK_LOCAL_MEM_FENCE);
		for (int k = 0; k < TILE; k++) {
			EACH(i) EACH(j) sum[i][j] += as[y + i * SIDE][k] * bs[k][x + j * SIDE];
		}
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	EACH(i) EACH(j) c[(top + y + i * SIDE) * n + left + x + j * SIDE] = sum[i][j];
}
