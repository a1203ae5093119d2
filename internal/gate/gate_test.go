package gate

import (
	"sync"
	"sync/atomic"
	"testing"
)

func TestReleaseWaitsForTheLastUser(t *testing.T) {
	var g Gate
	releases := 0
	g.Enter()
	g.Enter()
	released := g.Close(func() { releases++ })
	again := g.Close(func() { t.Error("a second Close's release was called") })
	if g.Leave(); g.Enter() || !g.Closed() || releases != 0 {
		t.Fatalf("with one user left: closed is %v, and %d releases", g.Closed(), releases)
	}
	g.Leave()
	<-released
	<-again
	if releases != 1 {
		t.Errorf("%d releases", releases)
	}
}

func TestNoUserMeetsAReleasedResource(t *testing.T) {
	for range 200 {
		var g Gate
		var releases atomic.Int32
		var wg sync.WaitGroup
		for range 4 {
			wg.Go(func() {
				for i := 0; i < 50 && g.Enter(); i++ {
					if releases.Load() != 0 {
						t.Error("released while in use")
					}
					g.Leave()
				}
				if <-g.Close(func() { releases.Add(1) }); releases.Load() != 1 {
					t.Errorf("%d releases", releases.Load())
				}
			})
		}
		wg.Wait()
	}
}
