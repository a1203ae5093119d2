// What the kernels of a radix sort share. They sort each row of n elements. A row has so many work-groups, and so many entries
// of the table.

#define DIGITS 256
#define RUN_PARAMS global const T *from, uint from_skip, ulong n, uint groups, ulong entries, ulong span, uint shift
#define ROW(array, skip, row) ((global BITS *)(array) + (skip) + (row) * n)

static inline uint digit_of(BITS x, uint shift) { return (uint)(key_of(x) >> shift) % DIGITS; }

// NOTE_BITS sets bits in two words, since a device need not have 64-bit atomics.
#define NOTE_BITS(words, bits) (atomic_or(&(words)[0], (uint)(bits)), atomic_or(&(words)[1], (uint)((ulong)(bits) >> 32)))
