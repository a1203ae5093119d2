// One level of the divide-and-conquer SVD of a bidiagonal matrix: each pair of neighbouring blocks is merged. merge.go explains
// the method and the tables, whose fields have n numbers each. A team works on one root, one pole or one row.

enum { LO, MID, HI, POLES, SLOT, LEADS, SHARE, MIRROR, POLE, WEIGHT, FIRST, LAST };
enum { ORIGIN, OFFSET, NEW_FIRST, NEW_LAST, EXACT_WEIGHT, RIGHT_SCALE, LEFT_SCALE };

#define TABLES global const T *table, global T *roots, int n
#define GIVEN(field, i) table[(field) * n + (i)]
#define FOUND(field, i) roots[(field) * n + (i)]
// FIND_SLOT declares the team's slot i, and the slots from lo up to end that hold its block's poles. An idle team has none.
#define FIND_SLOT int i = get_group_id(0), lo = GIVEN(LO, i), end = lo + (int)GIVEN(POLES, i); if (i >= end) end = lo

// A root is kept as origin² + offset, where the origin is the nearest pole. So its distances from all poles are accurate.
INLINE T distance_to(T pole, T origin, T offset) { return (pole - origin) * (pole + origin) - offset; }

// model_root solves c + s/(0 - x) + far/(gap - x) = 0 for the x between the poles or, if beyond, for that on the other side of 0.
INLINE T model_root(T c, T s, T far, T gap, bool beyond) {
	c *= gap;
	T b = c + s + far, root = sqrt((c - s + far) * (c - s + far) + 4 * s * far) * (beyond ? -1 : 1);
	return gap * (b * root > 0 ? 2 * s / (b + root) : (b - root) / (2 * c));
}

// find_roots solves the secular equation, 1 + Σ weight²/(pole² - σ²) = 0, for the σ above pole i. Each step solves a model with
// two poles, which has the equation's value and slope. The poles behind the origin are counted with it or, if that has been slow,
// with the other pole (is_fixed). A step that leaves the bracket from least to most is replaced by a bisection.
KERNEL void find_roots(TABLES) {
	COMBINE_ROOM(4);
	FIND_SLOT;
	bool is_last = i >= end - 1, is_fixed = false, is_done = i >= end;
	int near = i;
	T origin = GIVEN(POLE, i), gap = is_last ? -1 : distance_to(GIVEN(POLE, i + 1), origin, 0);
	if (is_last && end > lo + 1) gap = distance_to(GIVEN(POLE, i - 1), origin, 0);
	T offset = is_last ? 2 : gap / 2, least = 0, most = 4, before = 0; // the weights' squares add up to at most 2
	for (int step = 0; step < 100 && !is_done; step++) {
		T sums[4] = {0, 0, 0, 0}; // of the terms, their sizes, and the slopes of those below and above the origin
		PLAIN for (int j = lo + MEMBER; j < end; j += TEAM) {
			T weight = GIVEN(WEIGHT, j), ratio = weight / distance_to(GIVEN(POLE, j), origin, offset), term = weight * ratio;
			sums[0] += term, sums[1] += fabs(term), sums[2] += j < near ? ratio * ratio : 0, sums[3] += j > near ? ratio * ratio : 0;
		}
		combine(sums, 4, false, room);
		T f = 1 + sums[0], size = fabs(offset), own = GIVEN(WEIGHT, near) * GIVEN(WEIGHT, near);
		if (step == 0 && !is_last && f < 0) { // the pole above is nearer
			origin = GIVEN(POLE, ++near), gap = -gap, offset = -offset, most = size;
			continue;
		}
		if ((f < 0) == (near == i)) least = size;
		else most = size;
		if (f * before > 0 && 10 * fabs(f) > fabs(before)) is_fixed = !is_fixed && !is_last;
		T behind = gap > 0 ? sums[2] : sums[3], ahead = gap > 0 ? sums[3] : sums[2], other = gap - offset;
		T s = own + (is_fixed ? 0 : offset * (offset * behind)), far = other * (other * (ahead + (is_fixed ? behind : 0)));
		T next = model_root(f + s / offset - far / other, s, far, gap, is_last) * (near == i ? 1 : -1);
		is_done = fabs(f) <= 2 * EPSILON * (1 + sums[1]) || (!is_fixed && fabs(next - size) <= EPSILON * size) ||
			most - least <= EPSILON * size;
		if (!(next > least && next < most) || (is_done && is_fixed))
			next = is_done ? size : least > 0 ? sqrt(least) * sqrt(most) : most / 16;
		offset = copysign(next, offset), before = f;
	}
	if (MEMBER == 0) FOUND(ORIGIN, i) = origin, FOUND(OFFSET, i) = offset;
}

// fit_weights finds the weights for which the computed roots are exact. Vectors that are made from those are orthogonal, however
// close the roots are (Gu and Eisenstat).
KERNEL void fit_weights(TABLES) {
	COMBINE_ROOM(1);
	FIND_SLOT;
	T pole = GIVEN(POLE, i), product = 1;
	PLAIN for (int r = lo + MEMBER; r < end; r += TEAM) {
		T paired = r == end - 1 ? -1 : distance_to(pole, GIVEN(POLE, r < i ? r : r + 1), 0); // which keeps each factor below 1
		product *= distance_to(pole, FOUND(ORIGIN, r), FOUND(OFFSET, r)) / paired;
	}
	combine(&product, 1, true, room);
	if (MEMBER == 0) FOUND(EXACT_WEIGHT, i) = sqrt(product);
}

// component returns element j of a root's right vector, which has not been scaled. The left vector's is pole j times that, except
// that its first is -offset.
INLINE T component(TABLES, int j, T origin, T offset) {
	return FOUND(EXACT_WEIGHT, j) * (offset / distance_to(GIVEN(POLE, j), origin, offset));
}

// measure finds the scales of root i's vectors, and its elements in the first and the last row of the block's right vectors.
KERNEL void measure(TABLES) {
	COMBINE_ROOM(4);
	FIND_SLOT;
	T origin = FOUND(ORIGIN, i), offset = FOUND(OFFSET, i), sums[4] = {0, 0, 0, 0};
	T lift = 1 / sqrt(origin * origin + offset); // or the left vector's squares could underflow
	PLAIN for (int j = lo + MEMBER; j < end; j += TEAM) {
		T right = component(table, roots, n, j, origin, offset), left = lift * (j == lo ? offset : GIVEN(POLE, j) * right);
		sums[0] += right * right, sums[1] += left * left, sums[2] += GIVEN(FIRST, j) * right, sums[3] += GIVEN(LAST, j) * right;
	}
	combine(sums, 4, false, room);
	if (MEMBER > 0) return;
	T scale = 1 / sqrt(sums[0]);
	FOUND(RIGHT_SCALE, i) = scale, FOUND(LEFT_SCALE, i) = lift / sqrt(sums[1]);
	FOUND(NEW_FIRST, i) = sums[2] * scale, FOUND(NEW_LAST, i) = sums[3] * scale;
}

// write_factor writes row i of the orthogonal factor that takes the halves' left or right vectors to their block's.
KERNEL void write_factor(TABLES, global T *factor, long pitch, int is_left) {
	int i = get_group_id(0), lo = GIVEN(LO, i), hi = GIVEN(HI, i), slot = GIVEN(SLOT, i);
	bool is_middle = is_left && slot == lo; // the left vectors have no null vectors to mix
	T mirror = is_middle ? 0 : GIVEN(MIRROR, i);
	T share = is_middle ? GIVEN(LEADS, i) : slot < 0 ? 0 : GIVEN(SHARE, i) * (is_left ? GIVEN(POLE, slot) : 1);
	PLAIN for (int j = lo + MEMBER; j < hi; j += TEAM) {
		int root = GIVEN(SLOT, j);
		T x = 0;
		if (GIVEN(LEADS, j) == 0) {
			x = (i == j) - (root == slot ? mirror * GIVEN(MIRROR, j) : 0);
		} else if (share != 0) {
			T offset = FOUND(OFFSET, root), scale = FOUND(is_left ? LEFT_SCALE : RIGHT_SCALE, root);
			x = share * (scale * (is_middle ? -offset : component(table, roots, n, slot, FOUND(ORIGIN, root), offset)));
		}
		factor[i * pitch + j] = x;
	}
}

// apply_factor sets row i of to to that of from times the factor, for blocks that are too small to have launches of their own.
KERNEL void apply_factor(global const T *table, int n, global T *to, global const T *from, global const T *factor, long pitch) {
	int i = get_group_id(0), lo = GIVEN(LO, i), mid = GIVEN(MID, i), hi = GIVEN(HI, i);
	int begin = i < mid ? lo : mid, end = i < mid ? mid : hi;
	PLAIN for (int j = lo + MEMBER; j < hi; j += TEAM) {
		T sum = 0;
		_Pragma("unroll 8") for (int k = begin; k < end; k++) sum += from[i * pitch + k] * factor[k * pitch + j];
		to[i * pitch + j] = sum;
	}
}

// arrange puts the columns in order, and multiplies the last row by sign.
KERNEL void arrange(global const T *order, int n, global T *to, global const T *from, long pitch, int sign) {
	int i = get_group_id(0);
	PLAIN for (int j = MEMBER; j < n; j += TEAM) to[i * pitch + j] = from[i * pitch + (int)order[j]] * (i == n - 1 ? sign : 1);
}
