// What the kernels share. They are given:
//
//   T, DOUBLE    the element, and whether that is double
//   TILED        groups have 256 work-items, as suits a GPU; otherwise a work-item has a core to itself
//   PTX          NVIDIA's warp instructions are there
//   REDUX        so is its reduction of a warp
//   SIMULATED    the device is Oclgrind
//   PANEL        the most columns of a panel
//   SIDE, TILE   the most rows of a triangle; the side of the squares that are copied
//   SPAN         the elements of a line that one group measures
//   BELOW        the rows that a group of cholesky takes besides a triangle
//   CHUNK        the elements of a flat array that one group fills
//   PROBES       the known solutions that Solve finds again

// OpenCL's own prefetch does nothing on PoCL. This one touches nothing, so its address may be past an array's end.
#if (defined(__x86_64__) || defined(__aarch64__)) && !SIMULATED
#define PREFETCH(p) __builtin_prefetch(p)
#else
#define PREFETCH(p)
#endif

// A group is LINES lines of LANES work-items.
#if TILED
#define LANES 32
#define LINES 8
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#define SHARED local
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#define SYNC_GLOBAL() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define LANES 1
#define LINES 1
// The hint spares Intel's compiler a second of vectorizing across work-items.
#define KERNEL kernel __attribute__((reqd_work_group_size(1, 1, 1), vec_type_hint(VECTOR(T, 8))))
#define SHARED
#define SYNC()
#define SYNC_GLOBAL()
#endif
// On a CPU this is 0, and outer loops begin at it all the same. PoCL 7 puts barriers into loops that it knows to be the same for
// all work-items, and then runs some of the code between them twice.
#define ITEM ((int)get_local_id(0))
#define GROUP (LANES * LINES)
#define LANE (ITEM % LANES)
#define LINE (ITEM / LANES)

// MATRIX is the parameters for a block of a matrix, in any layout. A kernel adds x_at to x before it uses AT.
#define MATRIX(x) T *x, long x##_at, long x##_down, long x##_right
#define AT(x, i, j) x[(i) * x##_down + (j) * x##_right]

// householder.cl takes a sum of squares below this for zero.
#if DOUBLE
#define NEGLIGIBLE (DBL_MIN / DBL_EPSILON)
#else
#define NEGLIGIBLE (FLT_MIN / FLT_EPSILON)
#endif

// A vector at any element's address.
typedef VECTOR(T, 16) T16;
typedef T16 __attribute__((aligned(sizeof(T)))) Unaligned;
