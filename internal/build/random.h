// Element n of what num.Uniform and num.Normal make of a seed, by Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011):
//
//   uniform(seed, n), normal(seed, n)    as numeric
//   uniform_float, normal_float, uniform_double, normal_double, uniform_uint, uniform_ulong
//
// After OCLRUN_RANDOM(8), there are also uniform_float8 and so on, which take vectors of ulong.

#ifndef OCLRUN_RANDOM

// Block b is the four words for the counter (low half of b, high half of b, stream, 0) under the key (low half of the seed,
// high half). The words are kept in 64-bit lanes, where a CPU multiplies them in one instruction and need not shuffle.
#define OCLRUN_WORDS(N) \
	static inline void oclrun_philox##N(ulong##N c[4], ulong##N key0, ulong##N key1) { \
		_Pragma("unroll") for (int step = 0; step < 10; step++, key0 += 0x9E3779B9ul, key1 += 0xBB67AE85ul) { \
			const ulong##N p = (c[0] & 0xFFFFFFFFul) * 0xD2511F53ul, q = (c[2] & 0xFFFFFFFFul) * 0xCD9E8D57ul; \
			c[0] = (q >> 32) ^ c[1] ^ key0, c[1] = q; \
			c[2] = (p >> 32) ^ c[3] ^ key1, c[3] = p; \
		} \
		_Pragma("unroll") for (int j = 0; j < 4; j++) c[j] &= 0xFFFFFFFFul; \
	} \
	static inline void oclrun_block##N(ulong##N c[4], ulong##N seed, ulong##N b, int stream) { \
		c[0] = b, c[1] = b >> 32, c[2] = stream, c[3] = 0; \
		oclrun_philox##N(c, seed, seed >> 32); \
	} \
	static inline ulong##N oclrun_word##N(const ulong##N c[4], ulong##N n) { \
		return (n & 2) != 0 ? ((n & 1) != 0 ? c[3] : c[2]) : ((n & 1) != 0 ? c[1] : c[0]); \
	} \
	static inline ulong##N oclrun_pair##N(const ulong##N c[4], ulong##N n) { \
		return (n & 1) != 0 ? c[2] | c[3] << 32 : c[0] | c[1] << 32; \
	} \
	static inline uint##N uniform_uint##N(ulong##N seed, ulong##N n) { \
		ulong##N c[4]; \
		oclrun_block##N(c, seed, n >> 2, 0); \
		return convert_uint##N(oclrun_word##N(c, n)); \
	} \
	static inline ulong##N uniform_ulong##N(ulong##N seed, ulong##N n) { \
		ulong##N c[4]; \
		oclrun_block##N(c, seed, n >> 1, 0); \
		return oclrun_pair##N(c, n); \
	}

// A uniform number is a whole number times a power of two, so no device rounds it. Two normal ones come from two uniform ones,
// by Box and Muller's transform. Its radius takes a number in (0, 1], which is fine near zero, for the sake of the tails.
#define OCLRUN_FLOATS(T, N, bits_of, shift, whole, fine) \
	static inline T##N oclrun_fraction_##T##N(ulong##N bits) { return whole; } \
	static inline T##N oclrun_radius_##T##N(ulong##N bits) { return sqrt(fabs(2 * log(oclrun_fraction_##T##N(bits) + (fine)))); } \
	static inline T##N uniform_##T##N(ulong##N seed, ulong##N n) { \
		ulong##N c[4]; \
		oclrun_block##N(c, seed, n >> shift, 0); \
		return oclrun_fraction_##T##N(bits_of##N(c, n)); \
	} \
	static inline T##N normal_##T##N(ulong##N seed, ulong##N n) { \
		ulong##N c[4]; \
		oclrun_block##N(c, seed, n >> shift, 1); \
		const T##N turn = 2 * oclrun_fraction_##T##N(bits_of##N(c, n | 1)); \
		return oclrun_radius_##T##N(bits_of##N(c, n & 2)) * (OCLRUN_SMALL(T, N, n & 1) != 0 ? sinpi(turn) : cospi(turn)); \
	}
#define OCLRUN_SMALL(T, N, x) convert_##T##N(convert_int##N(x))

#define OCLRUN_SINGLES(N) OCLRUN_FLOATS(float, N, oclrun_word, 2, \
	OCLRUN_SMALL(float, N, bits >> 8) * 0x1p-24f, (OCLRUN_SMALL(float, N, bits & 0xFF) + 0.5f) * 0x1p-32f)

// The type's name is pasted together, since a source that names it no longer has its literals read as numeric.
#ifdef cl_khr_fp64
#define OCLRUN_DOUBLES(N) OCLRUN_DOUBLES_AS(dou##ble, N)
#define OCLRUN_DOUBLES_AS(T, N) OCLRUN_FLOATS(T, N, oclrun_pair, 1, \
	OCLRUN_SMALL(T, N, bits >> 33) * (T)0x1p-31f + OCLRUN_SMALL(T, N, bits >> 11 & 0x3FFFFF) * (T)0x1p-53f, (T)0x1p-54f)
#define OCLRUN_NUMERIC(name, seed, n) ((numeric)(sizeof(numeric) == 4 ? name##_float(seed, n) : name##_double(seed, n)))
#else
#define OCLRUN_DOUBLES(N)
#define OCLRUN_NUMERIC(name, seed, n) name##_float(seed, n)
#endif

#define OCLRUN_RANDOM(N) OCLRUN_WORDS(N) OCLRUN_SINGLES(N) OCLRUN_DOUBLES(N)
OCLRUN_RANDOM()

#define uniform(seed, n) OCLRUN_NUMERIC(uniform, seed, n)
#define normal(seed, n) OCLRUN_NUMERIC(normal, seed, n)

#endif
