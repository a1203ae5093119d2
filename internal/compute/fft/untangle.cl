// This pass turns the transform of a real signal's pairs, taken as n complex numbers, into the first n + 1 elements of the
// signal's own transform. If flip is -1 it does the reverse. A work-item takes an element and its mirror image.
kernel void pass(global const NAME(FROM, 2) *from, global NAME(TO, 2) *to, global const Pair *unused, PARAMETERS) {
	Pass p = PASS(0, 2);
	if (get_global_id(0) >= p.lines) return;
	INDEX item = get_global_id(0), line = item / p.columns, k = item - line * p.columns, mirror = p.n - k;
	from += p.from.skip + line * p.from.length, to += p.to.skip + line * p.to.length;
	Complex a = CONVERT(NAME(T, 2), from[k]), b = conjugate(CONVERT(NAME(T, 2), from[mirror < p.from.length ? mirror : 0]));
	if (k == 0 && p.flip < 0) a.y = b.y = 0;
	Complex w = root(k, p.twiddle), even = (a + b) / 2, odd = times((a - b) / 2, (Complex){w.y, -w.x * p.flip});
	to[k] = CONVERT(NAME(TO, 2), even + odd);
	if (mirror != k && mirror < p.to.length) to[mirror] = CONVERT(NAME(TO, 2), conjugate(even - odd));
}
