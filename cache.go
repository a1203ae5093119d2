package oclrun

import (
	"sync"
	"sync/atomic"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// cacheSize is the number of sources that a runtime keeps built. A program takes a few megabytes on PoCL.
var cacheSize = 128

// A cache holds the programs of the sources that were used last.
type cache struct {
	mu      sync.Mutex
	entries *simplelru.LRU[string, *cacheEntry]
	// newest is the entry that was used last, if it is built. Goroutines that all run one source need no lock.
	newest atomic.Pointer[cacheEntry]
}

type cacheEntry struct {
	source  string
	built   sync.Once
	program *Program // set under cache.mu
	err     error
	lent    atomic.Bool // a caller holds one of its kernels, so only the collector can tell when it is done with
}

func newCache() *cache {
	entries, _ := simplelru.NewLRU(cacheSize, func(_ string, e *cacheEntry) { // it fails only for a size below 1
		if e.program != nil && !e.lent.Load() {
			e.program.handle.Close()
		}
	})
	return &cache{entries: entries}
}

// cached returns the program of source, and builds it if need be: once, however many goroutines ask. Unless it is
// asked for to lend, it may be closed at any moment.
func (rt *Runtime) cached(source string, lend bool) (*Program, error) {
	c := rt.cache
	if e := c.newest.Load(); e != nil && e.source == source && (!lend || e.lent.Load()) {
		return e.program, nil
	}
	c.mu.Lock()
	e, ok := c.entries.Get(source)
	if ok && e.program != nil {
		c.newest.Store(e)
	} else {
		c.newest.Store(nil)
	}
	if !ok {
		e = &cacheEntry{source: source}
		c.entries.Add(source, e)
	}
	if lend {
		e.lent.Store(true)
	}
	c.mu.Unlock()

	e.built.Do(func() {
		program, err := rt.Compile(source, BuildOptions{})
		c.mu.Lock()
		defer c.mu.Unlock()
		e.program, e.err = program, err
		if current, _ := c.entries.Peek(source); err != nil && current == e {
			c.entries.Remove(source) // the cause may pass, as a missing header does
		}
	})
	return e.program, e.err
}
