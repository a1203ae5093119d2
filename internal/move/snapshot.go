package move

import (
	"errors"

	"github.com/oclrun/oclrun/internal/pack"
)

// A Snapshot holds the contents of the arguments that a call may change, so that a benchmark can put them back.
type Snapshot struct {
	restores []func() error
	copies   []*Buffer
}

// Snapshot saves what the call may change. Buffers are saved on the device.
func (c *Call) Snapshot() (*Snapshot, error) {
	s := &Snapshot{}
	for i := range c.Args {
		var err error
		if a := &c.Args[i]; a.Receive && a.Kind == Resident {
			err = s.saveBuffer(a.Buffer, a.Data.Plan)
		} else if a.Receive {
			err = s.saveHost(a.Data.View, a.Image)
		}
		if err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

func (s *Snapshot) saveBuffer(b *Buffer, plan *pack.Plan) error {
	saved, err := b.Device().NewBuffer(b.Elem(), b.len, plan)
	if err != nil {
		return err
	}
	s.copies = append(s.copies, saved)
	s.restores = append(s.restores, func() error { return b.CopyFrom(saved) })
	return saved.CopyFrom(b)
}

func (s *Snapshot) saveHost(view pack.View, image *Image) error {
	data, saved := &pack.Data{View: view, Plan: pack.Bytes}, make([]byte, view.Size())
	s.restores = append(s.restores, func() error {
		var r pack.Receiver
		r.Reset(data, false)
		if err := r.Visit(saved, 0); err != nil || image == nil || image.Stored == nil {
			return err
		}
		return image.Stored()
	})
	return (*pack.Sender)(data).Visit(saved, 0)
}

// Restore puts the contents back. It may be called again and again.
func (s *Snapshot) Restore() (err error) {
	for _, restore := range s.restores {
		err = errors.Join(err, restore())
	}
	return err
}

// Close frees what the snapshot holds on the device.
func (s *Snapshot) Close() (err error) {
	for _, b := range s.copies {
		err = errors.Join(err, b.Close())
	}
	return err
}
