package transfer

import (
	"sync"

	"github.com/oclrun/oclrun/internal/pack"
	"github.com/oclrun/oclrun/internal/team"
)

const (
	// minPiece is the least that is worth another core's time.
	minPiece = 16 << 10
	// piecesPerCore keeps short the wait for the last piece. With more, each begins with too much that is not prefetched.
	piecesPerCore = 16
)

// A sweep hands a chunk to a Visitor in pieces, on as many cores as are free.
type sweep struct {
	team          *team.Team
	visitor       pack.Visitor
	chunk         []byte
	offset, piece int

	mu     sync.Mutex
	err    error // of the earliest piece that has failed, so that the message does not depend on timing
	failed int
}

func (s *sweep) run(v pack.Visitor, chunk []byte, grain int) error {
	return s.during(v, chunk, 0, grain, func() {})
}

// during is run for a chunk at an offset, with something else for this goroutine to do first.
func (s *sweep) during(v pack.Visitor, chunk []byte, offset, grain int, meanwhile func()) error {
	s.visitor, s.chunk, s.offset, s.err = v, chunk, offset, nil
	s.piece = max(max(len(chunk)/piecesPerCore/s.team.Cores()&^(minPiece-1), minPiece)/grain, 1) * grain
	s.team.Do(s, (len(chunk)+s.piece-1)/s.piece, meanwhile)
	s.visitor, s.chunk = nil, nil
	return s.err
}

// Piece implements team.Task.
func (s *sweep) Piece(i int) {
	start := i * s.piece
	if err := s.visitor.Visit(s.chunk[start:min(start+s.piece, len(s.chunk))], s.offset+start); err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.err == nil || i < s.failed {
			s.err, s.failed = err, i
		}
	}
}
