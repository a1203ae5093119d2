package cl

import (
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// sigaction is the C library's struct sigaction on 64-bit Linux.
type sigaction struct {
	handler uintptr
	_       [16]uint64 // mask
	flags   uint32
	_       uintptr // restorer
}

const (
	saOnStack   = 0x08000000
	saResetHand = 0x80000000
	sigIgnore   = 1 // SIG_IGN; SIG_DFL is 0
)

func swapAction(sig int, set, old *sigaction) bool {
	return callLibc("sigaction", func(f *frame) []uintptr { return []uintptr{uintptr(sig), ref(f, set), ref(f, old)} })
}

// signals holds the handlers from before the first of the driver calls that are now under way.
var signals struct {
	sync.Mutex
	calls int
	saved [32]sigaction
}

// keepSignals records the signal handlers and returns a function that puts them back. The LLVM inside PoCL and
// Intel's runtime replaces fifteen of Go's handlers as it starts, after which a recovered nil dereference is fatal,
// signal.Notify loses signals and a handled interrupt fails a build.
func keepSignals() (restore func()) {
	signals.Lock()
	defer signals.Unlock()
	if signals.calls++; signals.calls == 1 {
		for sig := 1; sig < len(signals.saved); sig++ {
			swapAction(sig, nil, &signals.saved[sig])
		}
	}
	return restoreSignals
}

// watchSignals puts the handlers back as soon as they are replaced, until stop is called. The caller has called keepSignals.
// A signal that reaches LLVM's handler makes it delete its temporary files, and install itself again at the next build.
func watchSignals() (stop func()) {
	stopped, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		for tick := time.Tick(100 * time.Microsecond); ; {
			select {
			case <-stopped:
				return
			case <-tick:
				signals.Lock()
				restoreHandlers(syscall.SIGFPE) // PoCL may be about to install its own
				signals.Unlock()
			}
		}
	}()
	return func() {
		close(stopped)
		<-ended
	}
}

func restoreSignals() {
	signals.Lock()
	defer signals.Unlock()
	signals.calls--
	restoreHandlers(0)
}

func restoreHandlers(except syscall.Signal) {
	for sig := 1; sig < len(signals.saved); sig++ {
		var now sigaction
		saved := &signals.saved[sig]
		switch {
		case syscall.Signal(sig) == except:
		case !swapAction(sig, nil, &now) || now.handler == saved.handler || now.handler <= sigIgnore:
			// Unchanged, or the program itself has called signal.Ignore or signal.Reset meanwhile.
		case now.handler == signals.saved[syscall.SIGURG].handler:
			// Go's one handler: the program has called signal.Notify for a signal that was ignored.
		case syscall.Signal(sig) == syscall.SIGFPE && now.flags&saResetHand == 0:
			// PoCL's own handler, which steps over a kernel's integer x/0. Go tests its divisors and does not need
			// the signal, but insists that a handler runs on the alternate stack.
			now.flags |= saOnStack
			swapAction(sig, &now, nil)
			*saved = now
		case saved.handler == sigIgnore && !signal.Ignored(syscall.Signal(sig)):
			// signal.Notify for a signal that was ignored, after which the driver has replaced Go's handler.
			// On arm64, PoCL's LLVM does so at the first build.
			*saved = signals.saved[syscall.SIGURG]
			swapAction(sig, saved, nil)
		default:
			swapAction(sig, saved, nil)
		}
	}
}

// workerStack is address space, not memory: only the pages that a kernel touches are ever backed.
const workerStack = 128 << 20

// threadAttr is a pthread_attr_t, which is opaque, and at most 64 bytes.
type threadAttr [16]uint64

// call calls the C library's function on a, and reports whether it succeeded.
func (a *threadAttr) call(function string, args ...uintptr) bool {
	return callLibc(function, func(f *frame) []uintptr { return append([]uintptr{ref(f, a)}, args...) })
}

// widenStacks gives the threads that start before restore is called large stacks. PoCL keeps the private memory of a
// whole work-group on its worker's stack, so 16 KB per work-item overflows the usual 8 MB at groups of 1024.
func widenStacks() (restore func()) {
	var old, wide threadAttr
	if !old.call("pthread_getattr_default_np") {
		return func() {}
	}
	if wide.call("pthread_getattr_default_np") {
		wide.call("pthread_attr_setstacksize", workerStack)
		wide.call("pthread_setattr_default_np")
		wide.call("pthread_attr_destroy")
	}
	return func() {
		old.call("pthread_setattr_default_np")
		old.call("pthread_attr_destroy")
	}
}
