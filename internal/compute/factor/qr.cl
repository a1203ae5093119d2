// Householder's QR of a row-major panel. Each group takes a share of the rows.
//
// Step j applies reflector j, and in the same pass multiplies column j + 1 by the columns from there on, below the diagonal.
// Those sums and row j + 1 are all that the next reflector needs, and step -1 only finds them. They pass to the next step in a
// table: a row of sums for each group, and then row j + 1. The even steps have one table, and the odd steps another.
//
// A launch begins at step first, and each group takes so many steps. Only a lone group can take more than one.

#define REFLECT_PARAMS global T *a, long a_at, long pitch, long rows, int cols, long share, global T *tau, long tau_at, \
	global T *table, int groups, int first, int steps, volatile global uint *counts, uint counted
#define TABLE(step) (table + ((step) & 1) * (groups + 1) * PANEL)

#if TILED

// A launch may have groups for several steps, if the device lets one wait for another that has begun. They take their work in the
// order in which they begin, and wait for the step before theirs. Both counts start at counted.
KERNEL void reflect(REFLECT_PARAMS) {
	local T sums[LINES][PANEL], head[PANEL], vector[GROUP], next[GROUP];
	local uint order[1];
	bool waits = (int)get_num_groups(0) > groups;
	if (ITEM == 0) {
		uint mine = order[0] = waits ? atomic_inc(counts + TAKEN) - counted : get_group_id(0);
		if (mine >= (uint)groups) {
			while (counts[DONE] - counted < mine - mine % groups) {}
			FENCE();
		}
	}
	SYNC_GLOBAL();
	first += order[0] / groups;
	int group = order[0] % groups, c = LANE;
	long start = group * share, end = min(start + share, rows);
	a += a_at;
	for (int j = first; j < first + steps; j++) {
		T sum = 0;
		if (j >= 0) {
			for (int g = LINE; g < groups; g += LINES) sum += TABLE(j)[g * PANEL + c];
			if (LINE == 0) head[c] = TABLE(j)[groups * PANEL + c];
		}
		sums[LINE][c] = sum;
		SYNC();

		// Each column from j + 1 on loses the vector times its weight.
		Reflector h = {0, 0, 0};
		T weight = 0, next_weight = 0;
		if (j >= 0) {
			T squares = 0;
			UNROLL for (int l = 0; l < LINES; l++) squares += sums[l][j], weight += sums[l][c], next_weight += sums[l][(j + 1) % PANEL];
			h = reflector(head[j], squares);
			weight = h.tau * (head[c] + h.scale * weight);
			next_weight = h.tau * (head[(j + 1) % PANEL] + h.scale * next_weight);
			if (group == 0 && ITEM == 0) tau[tau_at + j] = h.tau;
		}
		sum = 0;
		for (long top = start; top < end; top += GROUP) {
			long i = top + ITEM;
			T v = 0, x = 0;
			if (i < end && i >= j) {
				global T *row = a + i * pitch;
				if (j + 1 < cols) x = row[j + 1];
				if (j >= 0) v = i == j ? 1 : row[j] * h.scale, row[j] = i == j ? h.beta : v;
				if (j + 1 < cols) row[j + 1] = x -= v * next_weight;
			}
			vector[ITEM] = v, next[ITEM] = x;
			SYNC();
			int height = c > j && c < cols ? min(end - top, (long)GROUP) : 0;
			for (int y = LINE; y < height; y += 8 * LINES) {
				T held[8]; // so that the loads overlap
				UNROLL for (int u = 0; u < 8; u++) held[u] = c > j + 1 && y + u * LINES < height ? a[(top + y + u * LINES) * pitch + c] : 0;
				UNROLL for (int u = 0; u < 8; u++) {
					int k = y + u * LINES;
					if (k >= height) continue;
					T value = c == j + 1 ? next[k] : held[u] - vector[k] * weight;
					if (c > j + 1) a[(top + k) * pitch + c] = value;
					if (top + k == j + 1) TABLE(j + 1)[groups * PANEL + c] = value;
					if (top + k > j + 1) sum += next[k] * value;
				}
			}
			SYNC();
		}
		sums[LINE][c] = sum;
		SYNC();
		if (LINE == 0) {
			UNROLL for (int l = 1; l < LINES; l++) sum += sums[l][c];
			TABLE(j + 1)[group * PANEL + c] = sum;
		}
		SYNC_GLOBAL();
	}
	if (waits && ITEM == 0) {
		FENCE();
		atomic_inc(counts + DONE);
	}
}

#else

typedef union { T16 vectors[PANEL / 16]; T each[PANEL]; } Row;

KERNEL void reflect(REFLECT_PARAMS) {
	int group = get_group_id(0);
	long start = group * share, end = min(start + share, rows);
	a += a_at;
	PLAIN for (int j = first + ITEM; j < first + steps; j++) {
		Reflector h = {0, 0, 0};
		Row weight = {{0, 0}}, sum = {{0, 0}};
		if (j >= 0) {
			PLAIN for (int g = 0; g < groups; g++) PLAIN for (int c = j; c < cols; c++) weight.each[c] += TABLE(j)[g * PANEL + c];
			global const T *head = TABLE(j) + groups * PANEL;
			h = reflector(head[j], weight.each[j]);
			PLAIN for (int c = j; c < cols; c++) weight.each[c] = c == j ? 0 : h.tau * (head[c] + h.scale * weight.each[c]);
			if (group == 0) tau[tau_at + j] = h.tau;
		}
		int next = min(j + 1, cols - 1);
		T16 low = 0, high = 0;
		PLAIN for (long i = max(start, (long)j); i < end; i++) {
			global T *row = a + i * pitch;
			T v = j < 0 ? 0 : i == j ? 1 : row[j] * h.scale;
			if (cols == PANEL) {
				global Unaligned *halves = (global Unaligned *)row;
				T16 left = halves[0] - v * weight.vectors[0], right = halves[1] - v * weight.vectors[1];
				halves[0] = left, halves[1] = right;
				T x = i > j + 1 ? row[next] : 0;
				low += x * left, high += x * right;
			} else {
				for (int c = j + 1; c < cols; c++) row[c] -= v * weight.each[c];
				T x = i > j + 1 ? row[next] : 0;
				for (int c = j + 1; c < cols; c++) sum.each[c] += x * row[c];
			}
			if (j >= 0) row[j] = i == j ? h.beta : v;
			if (i == j + 1) PLAIN for (int c = 0; c < cols; c++) TABLE(j + 1)[groups * PANEL + c] = row[c];
		}
		global Unaligned *to = (global Unaligned *)(TABLE(j + 1) + group * PANEL);
		to[0] = low + sum.vectors[0], to[1] = high + sum.vectors[1];
	}
}

#endif
