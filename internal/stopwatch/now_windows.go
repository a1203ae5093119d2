package stopwatch

import (
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// On Windows, time.Now moves in steps of half a millisecond or more. The performance counter is much finer.
var (
	kernel32  = windows.NewLazySystemDLL("kernel32.dll")
	counter   = kernel32.NewProc("QueryPerformanceCounter")
	frequency = sync.OnceValue(func() int64 { return query(kernel32.NewProc("QueryPerformanceFrequency")) })
)

func query(proc *windows.LazyProc) (n int64) {
	_, _, _ = proc.Call(uintptr(unsafe.Pointer(&n))) // it writes to n, and cannot fail
	return n
}

func now() time.Duration {
	perSecond, ticks := frequency(), query(counter)
	return time.Duration(ticks/perSecond)*time.Second + time.Duration(ticks%perSecond*int64(time.Second)/perSecond)
}
