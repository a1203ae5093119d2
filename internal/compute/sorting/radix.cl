// What the kernels of a radix sort share. They sort rows of n elements, which begin from_skip elements into their array, by the
// digit at bit shift. Each row has so many groups, and so many entries of the table. A run is span elements.

#define DIGITS 256
#define RADIX_PARAMS global const T *from, uint from_skip, ulong n, uint groups, ulong entries, ulong span, uint shift
#define ROW(array, skip, row) ((global BITS *)(array) + (skip) + (row) * n)

static inline uint digit_of(BITS x, uint shift) { return (uint)(key_of(x) >> shift) % DIGITS; }

// NOTE_BITS records the bits in which keys differ. It uses two words, since a device need not have 64-bit atomics.
#define NOTE_BITS(words, bits) (atomic_or(&(words)[0], (uint)(bits)), atomic_or(&(words)[1], (uint)((ulong)(bits) >> 32)))
