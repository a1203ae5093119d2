// philox is the generator Philox2x32-10. It has no state: the result depends on the counter and the key alone.
uint2 philox(uint2 counter, uint key) {
	const uint multiplier = 0xD256D193u;
	for (int i = 0; i < 10; i++) {
		counter = (uint2)(mul_hi(multiplier, counter.x) ^ key ^ counter.y, multiplier * counter.x);
		key += 0x9E3779B9u;
	}
	return counter;
}

// normal is Box and Muller's transform. The logarithm's argument is never 0.
float normal(uint2 bits) {
	float u = ((bits.x >> 8) + 1) * 0x1p-24f, v = (bits.y >> 8) * 0x1p-24f;
	return sqrt(-2 * log(u)) * cospi(2 * v);
}

// Each work-item adds up the discounted payoffs of its own paths, and their squares.
kernel void payoffs(global float *sums, global float *squares, uint seed, uint shard, uint paths,
		float spot, float strike, float rate, float volatility) {
	uint item = get_global_id(0);
	float sum = 0, square = 0;
	for (uint path = item * paths; path < (item + 1) * paths; path++) {
		float z = normal(philox((uint2)(path, shard), seed));
		float payoff = exp(-rate) * fmax(spot * exp(rate - volatility * volatility / 2 + volatility * z) - strike, 0.0f);
		sum += payoff;
		square += payoff * payoff;
	}
	sums[item] = sum;
	squares[item] = square;
}
