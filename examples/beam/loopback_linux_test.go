package main

import (
	"fmt"
	"net/netip"
	"os"
	"strconv"
	"syscall"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/oclrun/oclrun/internal/ocltest"
)

func init() { register.Function1x1(checkListeners) }

// listeners returns the IP addresses on which this process listens.
func listeners() (addresses []netip.Addr, err error) {
	files, err := os.ReadDir("/proc/self/fd")
	for _, file := range files {
		fd, _ := strconv.Atoi(file.Name())
		if listens, err := syscall.GetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_ACCEPTCONN); err != nil || listens == 0 {
			continue
		}
		switch name, _ := syscall.Getsockname(fd); name := name.(type) {
		case *syscall.SockaddrInet4:
			addresses = append(addresses, netip.AddrFrom4(name.Addr))
		case *syscall.SockaddrInet6:
			addresses = append(addresses, netip.AddrFrom16(name.Addr))
		}
	}
	return addresses, err
}

// checkListeners is a step of a pipeline, because the workers' pool listens only while one runs.
func checkListeners(want int) error {
	addresses, err := listeners()
	if err != nil {
		return err
	}
	for _, address := range addresses {
		if !address.IsLoopback() {
			return fmt.Errorf("the process listens on %v", address)
		}
	}
	if len(addresses) != want {
		return fmt.Errorf("the process listens on %v; want %d addresses", addresses, want)
	}
	return nil
}

func TestListensOnLoopbackOnly(t *testing.T) {
	// Prism listens for jobs, and its pool for requests to start a worker. The direct runner does not listen at all.
	want := map[string]int{"direct": 0, "prism": 2}[*runner]
	pipeline, scope := beam.NewPipelineWithRoot()
	beam.ParDo0(scope, checkListeners, beam.Create(scope, want))
	ocltest.Must(beam.Run(t.Context(), *runner, pipeline))(t)
}
