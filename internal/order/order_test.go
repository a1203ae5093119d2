package order

import (
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"
)

func TestOperationsTakeEffectInTheOrderOfAdmission(t *testing.T) {
	var line Line
	var resources [4]Resource
	var writes, admitted [len(resources)]int
	var wg sync.WaitGroup
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		written, read := random.IntN(2*len(resources)), random.IntN(len(resources))
		turns := Add(nil, &resources[read], false)
		want := admitted[read]
		if written < len(resources) {
			turns = Add(turns, &resources[written], true)
			admitted[written]++
		}
		line.Admit(turns)
		wg.Go(func() {
			line.Await(turns)
			defer line.Finish(turns)
			if runtime.Gosched(); writes[read] != want {
				t.Errorf("a reader saw %d writes, and came after %d", writes[read], want)
			}
			if written < len(resources) {
				writes[written]++
			}
		})
	}
	wg.Wait()
}

func TestHolderClaimsOnlyWhatFollowsItsOwn(t *testing.T) {
	var line Line
	var r Resource
	var mine, other Holder
	admit := func(exclusive bool) []Turn {
		turns := Add(nil, &r, exclusive)
		line.Admit(turns)
		return turns
	}
	first, second, reader, last := admit(true), admit(true), admit(false), admit(true)
	if !line.Claim(&mine, first) || line.Claim(&other, second) || !line.Claim(&mine, second) {
		t.Fatal("a chain must go to the holder of its first link")
	}
	line.Finish(first)
	line.Finish(second)
	if line.Claim(&mine, last) {
		t.Fatal("a holder has passed a reader")
	}
	if line.Finish(reader); !line.Claim(&other, last) {
		t.Fatal("an operation that waits for nothing was not claimed")
	}
}
