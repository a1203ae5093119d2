// One generation on a square board whose edges join. A group first copies its square, and the cells around it, to tile.
kernel void life(global uchar *next, global const uchar *board, local uchar *tile) {
	int n = get_global_size(0), side = get_local_size(0), width = side + 2;
	int x = get_local_id(0), y = get_local_id(1);
	int left = get_group_id(0) * side - 1, top = get_group_id(1) * side - 1;
	for (int row = y; row < width; row += side)
		for (int col = x; col < width; col += side)
			tile[row * width + col] = board[(top + row + n) % n * n + (left + col + n) % n];
	barrier(CLK_LOCAL_MEM_FENCE);

	int alive = 0; // of the nine cells, this one included
	for (int row = y; row < y + 3; row++)
		for (int col = x; col < x + 3; col++)
			alive += tile[row * width + col];
	next[get_global_id(1) * n + get_global_id(0)] = alive == 3 || (alive == 4 && tile[(y + 1) * width + x + 1]);
}
