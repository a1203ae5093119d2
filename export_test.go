package oclrun

// SetCacheSize sets the size of the caches of the runtimes that are opened until restore is called.
func SetCacheSize(n int) (restore func()) {
	old := cacheSize
	cacheSize = n
	return func() { cacheSize = old }
}
