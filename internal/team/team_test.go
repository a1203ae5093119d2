package team

import (
	"slices"
	"sync"
	"testing"
)

type tally []int

func (t tally) Piece(i int) { t[i]++ }

func TestEveryPieceRunsOnceBeforeDoReturns(t *testing.T) {
	var wg sync.WaitGroup
	var teams [2]Team
	for g := range 3 {
		wg.Go(func() {
			for round := range 2000 {
				pieces, meanwhile := make(tally, round%40), 0
				teams[g%2].Do(pieces, len(pieces), func() { meanwhile++ })
				if meanwhile != 1 || slices.ContainsFunc(pieces, func(runs int) bool { return runs != 1 }) {
					t.Errorf("meanwhile ran %d times, and the pieces %v", meanwhile, pieces)
					return
				}
			}
		})
	}
	wg.Wait()
}
