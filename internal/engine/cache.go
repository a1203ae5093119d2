package engine

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/oclrun/oclrun/internal/build"
)

const (
	// cacheSize is the number of programs in a cache. One takes a few megabytes on PoCL.
	cacheSize = 128
	maxMemos  = 2048
)

// A cache holds the programs that were used last.
type cache struct {
	mu      sync.Mutex
	entries *simplelru.LRU[any, *cacheEntry]
	// newest is the entry that was used last, if it is built. Goroutines that all run one source need no lock.
	newest atomic.Pointer[cacheEntry]
}

type cacheEntry struct {
	key     any
	built   chan struct{} // closed once program or err is set
	program *Program      // set under cache.mu
	err     error
	lent    atomic.Bool // a caller holds one of its kernels, so only the collector can tell when it is done with
}

func newCache() *cache {
	entries, _ := simplelru.NewLRU(cacheSize, func(_ any, e *cacheEntry) { // it fails only for a size below 1
		if e.program != nil && !e.lent.Load() {
			e.program.handle.Close()
		}
	})
	return &cache{entries: entries}
}

// ResizeCache sets the number of the caller's sources that stay built.
func (rt *Runtime) ResizeCache(size int) {
	rt.sources.mu.Lock()
	defer rt.sources.mu.Unlock()
	rt.sources.entries.Resize(size)
}

// lookUp returns the entry for a key. If it had to add that, the caller must fill it. Unless the program is asked for to
// lend, it may be closed at any moment.
func lookUp[K comparable](c *cache, key K, lend bool) (e *cacheEntry, added bool) {
	if e := c.newest.Load(); e != nil && (!lend || e.lent.Load()) {
		if newest, ok := e.key.(K); ok && newest == key {
			return e, false
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	e, found := c.entries.Get(key)
	if found && e.program != nil {
		c.newest.Store(e)
	} else {
		c.newest.Store(nil)
	}
	if !found {
		e = &cacheEntry{key: key, built: make(chan struct{})}
		c.entries.Add(e.key, e)
	}
	if lend {
		e.lent.Store(true)
	}
	return e, !found
}

func (c *cache) fill(e *cacheEntry, program *Program, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e.program, e.err = program, err
	close(e.built)
	if current, _ := c.entries.Peek(e.key); err != nil && current == e {
		c.entries.Remove(e.key) // the cause may pass, as a missing header does
	}
}

// startBuild fills a new entry in the background: a build cannot be stopped, so it goes on if the caller's context ends. The
// caller has entered the runtime.
func (rt *Runtime) startBuild(c *cache, e *cacheEntry, build func() (*Program, error)) {
	rt.device.gate.Join()
	go func() {
		defer rt.leave()
		program, err := build()
		c.fill(e, program, err)
	}()
}

// await returns the entry's program, once it is built.
func (e *cacheEntry) await(ctx context.Context) (*Program, error) {
	select {
	case <-e.built:
		return e.program, e.err
	default:
	}
	select {
	case <-e.built:
		return e.program, e.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// program returns the program of a caller's source, and builds it if need be: once, however many goroutines ask. A build
// cannot be stopped, so it goes on in the background if ctx ends.
func (rt *Runtime) program(ctx context.Context, source string, lend bool) (*Program, error) {
	e, added := lookUp(rt.sources, source, lend)
	if added {
		go func(source string) {
			program, err := rt.CompileText(source, build.Options{Double: rt.config.Double})
			rt.sources.fill(e, program, rt.config.Wrap("build", err))
		}(source)
	}
	return e.await(ctx)
}

// Kernel returns a kernel of a caller's source, which is built if it is not among those that were used last.
func (rt *Runtime) Kernel(source, name string) (*Kernel, error) {
	if err := rt.enter(); err != nil {
		return nil, rt.config.Wrap("build", err)
	}
	defer rt.leave()
	p, err := rt.program(context.Background(), source, true)
	if err != nil {
		return nil, err
	}
	return p.Kernel(name)
}

// Builtin returns a kernel of one of the project's own sources, which have a cache apart from the caller's. key must be all
// that the source depends on.
func Builtin[K comparable](op *Operation, key K, source func(K) (string, error), name string) (*Kernel, error) {
	rt := op.runtime
	e, added := lookUp(rt.builtins, key, true)
	if added {
		text, err := source(key)
		rt.startBuild(rt.builtins, e, func() (*Program, error) {
			if err != nil {
				return nil, err
			}
			program, err := rt.compile(build.Text(text), build.Options{Double: rt.config.Double})
			return program, rt.config.Wrap("build", err)
		})
	}
	p, err := e.await(op.ctx)
	if err != nil {
		return nil, err
	}
	return p.Kernel(name)
}

// Memo returns what create makes of key. The runtime remembers the results that were used last, but no errors. Each use of
// Memo needs a type of key of its own.
func Memo[K comparable, V any](op *Operation, key K, create func(K) (V, error)) (V, error) {
	if v, ok := op.runtime.memos.Get(key); ok {
		return v.(V), nil
	}
	v, err := create(key)
	if err == nil {
		op.runtime.memos.Add(key, v)
	}
	return v, err
}
