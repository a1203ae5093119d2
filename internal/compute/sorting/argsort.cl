// An argsort sorts words of the unsigned type WORD, which have an index in their low bits and a part of that element's
// key above it.

#define JOIN(a, b) a##b
#define AS(type, x) JOIN(as_, type)(x)

// argsort_pack gives each word width bits of its key, from bit low on. At bit 0 the indices are in order.
kernel void argsort_pack(global T *to, global const T *from, ulong n, uint index_bits, uint low, uint width, SRC_PARAMS) {
	ulong k = get_global_id(0);
	if (k >= n) return;
	WORD index = low ? (WORD)from[k] & (((WORD)1 << index_bits) - 1) : k;
	ulong part = (ulong)(key_of(AS(BITS, SRC(index))) >> low) & ((1ul << width) - 1);
	to[k] = (WORD)part << index_bits | index;
}

kernel void argsort_unpack(global T *to, global const T *from, ulong n, uint index_bits) {
	ulong k = get_global_id(0);
	if (k < n) to[k] = (WORD)from[k] & (((WORD)1 << index_bits) - 1);
}
