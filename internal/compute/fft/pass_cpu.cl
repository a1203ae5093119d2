// A pass for CPUs. A work-item copies a line for each lane into a tile, which stays in its cache through the stages of
// Stockham's algorithm. Sizes and modes are arguments, so one kernel serves nearly all transforms.
//
//   LONGEST    the greatest size
//   RADICES    a STAGE for each radix that the kernel has
//   EACH_LANE  the vector 0, 1, 2, ...
//   ZIP_LOW    interleaves the low halves of two vectors, and ZIP_HIGH the high ones

#if (defined(__x86_64__) || defined(__aarch64__)) && !SIMULATED
#define PREFETCH(p, written) __builtin_prefetch(p, written, 2)
#else
#define PREFETCH(p, written) (void)0
#endif
#define LOAD NAME(vload, LANES)
#define STORE NAME(vstore, LANES)

// Elements pass between an array and the tile in blocks of so many for each line.
#define BLOCK 16
typedef union { Pair pairs[LANES]; Real halves[2]; } Row;

// Lines says where a tile's lines lie in the array of one side.
typedef struct {
	ulong at[LANES], twiddle[LANES];
	INDEX address[LANES], count[LANES]; // count is of the elements that exist
	INDEX stride, together;             // the first together elements of all the lines lie side by side, as vectors
} Lines;

static void locate(Lines *all, const Pass *p, const Side *s) {
	all->stride = s->step * p->inner, all->together = p->size;
	PLAIN for (uint lane = 0; lane < LANES; lane++) {
		Line l = line_of(p, s, (INDEX)get_global_id(0) * LANES + lane);
		INDEX count = l.at + (p->size - 1) * s->step < l.end ? p->size : l.at < l.end ? (l.end - l.at - 1) / s->step + 1 : 0;
		all->at[lane] = l.at, all->twiddle[lane] = l.twiddle, all->address[lane] = l.address, all->count[lane] = count;
		all->together = l.address == all->address[0] + lane ? min(all->together, count) : 0;
	}
}

// twiddle applies the factors between two passes to a block. Each is the product of one for the block's start, and one for the
// row within the block. The first block computes the latter, and leaves them in within for the others.
static void twiddle(Complex *rows, uint count, uint first, Complex *within, const Lines *all, const Pass *p) {
	Whole j = LOAD(0, all->twiddle);
	Complex start;
	PLAIN for (uint k = first ? count : 0; k <= count; k++)
		*(k < count ? within + k : &start) = root(j * (k < count ? k : first), p->twiddle);
	PLAIN for (uint k = 0; k < count; k++) rows[k] = times(rows[k], times(start, within[k]));
}

#define EVEN(a, b) (Real)((a).even, (b).even)
#define ODD(a, b) (Real)((a).odd, (b).odd)

// gather fills a block with the elements from first on.
static void gather(Row *block, uint count, uint first, global const FROM *from, const Lines *all, bool real) {
	INDEX stride = all->stride;
	if (first + count <= all->together && !real) {
		PLAIN for (uint k = 0; k < count; k++) {
			global const FROM *row = from + 2 * (size_t)(all->address[0] + (first + k) * stride);
			PREFETCH(row + 2 * BLOCK * (size_t)stride, 0), PREFETCH(row + 2 * BLOCK * (size_t)stride + LANES, 0);
			block[k].halves[0] = CONVERT(T, LOAD(0, row)), block[k].halves[1] = CONVERT(T, LOAD(1, row));
		}
		return;
	}
	PLAIN for (uint lane = 0; lane < LANES; lane++) {
		uint k = 0, exist = clamp((long)all->count[lane] - first, 0L, (long)count);
		size_t address = all->address[lane] + first * stride;
		if (real)
			PLAIN for (; k < exist; k++, address += stride) block[k].pairs[lane] = (Pair)((T)from[address], 0);
		else
			PLAIN for (; k < exist; k++, address += stride) block[k].pairs[lane] = NAME(convert_, NAME(T, 2))(vload2(address, from));
		PLAIN for (; k < count; k++) block[k].pairs[lane] = 0;
	}
}

// scatter stores a block as the elements from first on.
static void scatter(const Row *block, uint count, uint first, global TO *to, const Lines *all, bool real) {
	INDEX stride = all->stride;
	if (first + count <= all->together && !real) {
		PLAIN for (uint k = 0; k < count; k++) {
			global TO *row = to + 2 * (size_t)(all->address[0] + (first + k) * stride);
			PREFETCH(row + 2 * BLOCK * (size_t)stride, 1), PREFETCH(row + 2 * BLOCK * (size_t)stride + LANES, 1);
			STORE(CONVERT(TO, block[k].halves[0]), 0, row), STORE(CONVERT(TO, block[k].halves[1]), 1, row);
		}
		return;
	}
	PLAIN for (uint lane = 0; lane < LANES; lane++) {
		uint exist = clamp((long)all->count[lane] - first, 0L, (long)count);
		size_t address = all->address[lane] + first * stride;
		if (real)
			PLAIN for (uint k = 0; k < exist; k++, address += stride) to[address] = (TO)block[k].pairs[lane].x;
		else
			PLAIN for (uint k = 0; k < exist; k++, address += stride)
				vstore2(NAME(convert_, NAME(TO, 2))(block[k].pairs[lane]), address, to);
	}
}

static void read_tile(Complex *tile, global const FROM *from, const Pass *p) {
	Lines all;
	Row block[BLOCK];
	Complex within[BLOCK];
	locate(&all, p, &p->from);
	PLAIN for (uint first = 0; first < p->size; first += BLOCK) {
		uint count = min(p->size - first, (uint)BLOCK);
		gather(block, count, first, from, &all, p->mode & REAL_FROM);
		PLAIN for (uint k = 0; k < count; k++) {
			Real a = block[k].halves[0], b = block[k].halves[1];
			tile[first + k] = entering(p, (Complex){EVEN(a, b), ODD(a, b)}, LOAD(0, all.at) + (first + k) * p->from.step);
		}
		if (p->mode & TWIDDLE_FROM) twiddle(tile + first, count, first, within, &all, p);
	}
}

static void write_tile(Complex *tile, global TO *to, const Pass *p) {
	Lines all;
	Row block[BLOCK];
	Complex within[BLOCK];
	locate(&all, p, &p->to);
	PLAIN for (uint first = 0; first < p->size; first += BLOCK) {
		uint count = min(p->size - first, (uint)BLOCK);
		if (p->mode & TWIDDLE_TO) twiddle(tile + first, count, first, within, &all, p);
		PLAIN for (uint k = 0; k < count; k++) {
			Complex v = leaving(p, tile[first + k], LOAD(0, all.at) + (first + k) * p->to.step);
			block[k].halves[0] = ZIP_LOW(v.x, v.y), block[k].halves[1] = ZIP_HIGH(v.x, v.y);
		}
		scatter(block, count, first, to, &all, p->mode & REAL_TO);
	}
}

// convolve multiplies a tile by the filter. It also conjugates it, so that a second forward transform serves as the inverse.
static void convolve(Complex *tile, global const T *filter, const Pass *p) {
	Lines all;
	Row block[BLOCK];
	locate(&all, p, &p->to);
	PLAIN for (uint first = 0; first < p->size; first += BLOCK) {
		uint count = min(p->size - first, (uint)BLOCK);
		PLAIN for (uint lane = 0; lane < LANES; lane++)
			PLAIN for (uint k = 0; k < count; k++) block[k].pairs[lane] = vload2(filter_index(p, all.at[lane] + first + k), filter);
		PLAIN for (uint k = 0; k < count; k++) {
			Real a = block[k].halves[0], b = block[k].halves[1];
			tile[first + k] = conjugate(times(tile[first + k], (Complex){EVEN(a, b), ODD(a, b)}));
		}
	}
}

// STAGE is the case for a radix. done is the product of the earlier stages' radices.
#define STAGE(R) case R: \
	PLAIN for (uint j = 0; j < apart; j += done) \
		PLAIN for (uint u = j; u < j + done; u++) { \
			Complex w[R]; \
			UNROLL for (uint k = 0; k < R; k++) w[k] = in[u + k * apart]; \
			dft##R(w); \
			if (j > 0) UNROLL for (uint k = 1; k < R; k++) w[k] = times(w[k], (Complex){(Real)cosines[j * k], (Real)sines[j * k]}); \
			UNROLL for (uint k = 0; k < R; k++) out[u + j * (R - 1) + k * done] = w[k]; \
		} \
	break;

static void stage(Complex *out, const Complex *in, uint radix, uint done, uint apart, const T *cosines, const T *sines) {
	switch (radix) { RADICES }
}

// radices has those of the stages, 8 bits for each. A work-item has a core to itself, and the hint spares Intel's compiler
// seconds of vectorizing across work-items.
kernel __attribute__((reqd_work_group_size(1, 1, 1), vec_type_hint(Real)))
void pass(global const FROM *from, global TO *to, global const T *filter, PARAMETERS, int mode, int size, long radices, Turn turn) {
	Pass p = PASS(mode, size);
	Complex tiles[2 * LONGEST], *tile = tiles, *spare = tiles + size;
	T cosines[LONGEST], sines[LONGEST];
	PLAIN for (uint k = 0; k < size; k += LANES) {
		Complex w = root(EACH_LANE + k, turn);
		STORE(w.x, 0, cosines + k), STORE(w.y, 0, sines + k);
	}
	read_tile(tile, from, &p);
	PLAIN for (uint round = 0; round < (mode & CONVOLVES ? 2 : 1); round++) {
		if (round > 0) convolve(tile, filter, &p);
		uint done = 1;
		PLAIN for (long rest = radices; rest != 0; done *= rest & 0xff, rest >>= 8) {
			stage(spare, tile, rest & 0xff, done, size / (uint)(rest & 0xff), cosines, sines);
			Complex *results = spare;
			spare = tile, tile = results;
		}
	}
	write_tile(tile, to, &p);
}
