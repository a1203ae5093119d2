// The search for a pivot among a group's work-items.

// A Candidate is a row. Its key is the bits of its element's absolute value, plus one, or 0 if the work-item has no row left.
#if DOUBLE
typedef ulong Key;
INLINE Key key_of(T x) { return (as_ulong(x) & LONG_MAX) + 1; }
#else
typedef uint Key;
INLINE Key key_of(T x) { return (as_uint(x) & INT_MAX) + 1; }
#endif
typedef struct { Key key; int row; } Candidate;

INLINE Candidate better(Candidate a, Candidate b) { return b.key > a.key || (b.key == a.key && b.row < a.row) ? b : a; }

#if PTX

#define CANDIDATES LINES

INLINE uint warp_max(uint x) {
#if REDUX
	__asm__ volatile("redux.sync.max.u32 %0, %0, 0xffffffff;" : "+r"(x));
#else
	UNROLL for (int distance = 16; distance > 0; distance /= 2) {
		uint other;
		__asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(other) : "r"(x), "r"(distance));
		x = max(x, other);
	}
#endif
	return x;
}

INLINE Candidate warp_best(Candidate mine) {
#if DOUBLE
	uint high = warp_max(mine.key >> 32);
	Key key = upsample(high, warp_max(mine.key >> 32 == high ? (uint)mine.key : 0));
#else
	Key key = warp_max(mine.key);
#endif
	return (Candidate){key, ~warp_max(mine.key == key ? ~mine.row : 0)};
}

// best_row returns the best candidate's row to the whole group. There must be a barrier before it is called again.
INLINE int best_row(Candidate mine, local Candidate *all) {
	mine = warp_best(mine);
	if (LANE == 0) all[LINE] = mine;
	SYNC();
	return warp_best(all[LANE % LINES]).row;
}

#elif TILED

#define CANDIDATES GROUP

INLINE int best_row(Candidate mine, local Candidate *all) {
	all[ITEM] = mine;
	SYNC();
	if (ITEM < 16) {
		PLAIN for (int i = 16; i < GROUP; i += 16) mine = better(mine, all[ITEM + i]);
		all[ITEM] = mine;
	}
	SYNC();
	PLAIN for (int i = 0; i < 16; i++) mine = better(mine, all[i]);
	return mine.row;
}

#else

#define CANDIDATES 1
#define best_row(mine, all) (mine).row

#endif

// A panel is column-major, has no more columns than rows, and begins at row first of its matrix. pivots[first + k] becomes the
// row that row first + k is exchanged with, as in LAPACK.
#define PANEL_PARAMS global T *a, long a_at, long pitch, int rows, int cols, global int *pivots, int first
