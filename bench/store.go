package bench

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrBadStore reports that a Search's Store is damaged, is some other kind of file, or is of a later version. The
// file is left as it is.
var ErrBadStore = errors.New("it cannot be read as tuning results")

// A store's first line is its header. Each further line is a record, so that saving one does not rewrite the others.
// Version 1 was a single JSON object, with the records in its "trials".
const (
	storeFormat = "oclrun-tuning"
	storeHeader = `{"format":"` + storeFormat + `","version":2}` + "\n"
)

// decodeStore returns all the records in a file, those that later ones replace included.
func decodeStore(data []byte) ([]record, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || len(bytes.TrimSpace(data)) == 0 { // as from mktemp: there is nothing to lose
		return nil, err
	}
	var head struct {
		Format  string
		Version int
	}
	switch err := json.NewDecoder(bytes.NewReader(data)).Decode(&head); {
	case err != nil:
		return nil, err
	case head.Format != storeFormat:
		return nil, fmt.Errorf(`its "format" is not %q`, storeFormat)
	case head.Version != 1 && head.Version != 2:
		return nil, fmt.Errorf("its version is %d, and this oclrun reads versions 1 and 2", head.Version)
	}
	var first struct {
		Format  string
		Version int
		Trials  []record
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields() // which the next rewrite would drop
	if err := decoder.Decode(&first); err != nil {
		return nil, err
	}
	records := first.Trials
	for {
		var r record
		end := decoder.InputOffset()
		if err := decoder.Decode(&r); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) && isPartOfALine(data[end:]) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("after trial %d: %w", len(records), err)
		}
		records = append(records, r)
	}
	for i := range records {
		if !records[i].valid() {
			return nil, fmt.Errorf("trial %d lacks its key, or has neither a sound time nor a failure", i+1)
		}
	}
	return records, nil
}

// isPartOfALine reports whether the end of a file is a record that is being appended, or one that a crash has cut short.
func isPartOfALine(rest []byte) bool {
	return !bytes.Contains(bytes.TrimLeft(rest, " \t\r\n"), []byte("\n"))
}

func encodeRecords(records []record) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	for i := range records {
		if err := encoder.Encode(&records[i]); err != nil {
			return nil, err
		}
	}
	return text.Bytes(), nil
}

// A store is the path of a file of trials. "" keeps nothing.
type store string

// load returns the stored records: none, if the file does not exist.
func (s store) load() ([]record, error) {
	if s == "" {
		return nil, nil
	}
	data, err := os.ReadFile(string(s))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	records, err := decodeStore(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %w; it is unchanged: repair it, remove it, or name another file", s, ErrBadStore, err)
	}
	return records, nil
}

// append adds records to the file. With none, it still finds out whether the file can be written.
func (s store) append(records ...record) error {
	return s.locked(func(path string) error {
		text, err := encodeRecords(records)
		if err != nil {
			return err
		}
		// Opened as any program would, a new file gets the usual permissions, and one that is read-only is refused.
		f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
		if err != nil {
			return err
		}
		if isAppendable(f) {
			_, err = f.Write(text)
			return errors.Join(err, f.Sync(), f.Close())
		}
		if err := f.Close(); err != nil {
			return err
		}
		return s.rewrite(path, records)
	})
}

// isAppendable reports whether a file has the header and ends with a whole line. One that is new, of version 1, saved
// in another encoding or cut short does not.
func isAppendable(f *os.File) bool {
	has := func(text string, offset int64) bool {
		found := make([]byte, len(text))
		_, err := f.ReadAt(found, offset)
		return err == nil && string(found) == text
	}
	info, err := f.Stat()
	return err == nil && has(storeHeader, 0) && has("\n", info.Size()-1)
}

// compact removes the records that later ones have replaced.
func (s store) compact() error {
	return s.locked(func(path string) error { return s.rewrite(path, nil) })
}

// rewrite replaces the file atomically. It reads the file anew, to keep what other searches have saved.
func (s store) rewrite(path string, added []record) error {
	records, err := s.load()
	if err != nil {
		return err
	}
	text, err := encodeRecords(current(append(records, added...)))
	if err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(append([]byte(storeHeader), text...)))
}

// locked calls write with the file's own path, while no other search writes it.
func (s store) locked(write func(path string) error) error {
	if s == "" {
		return nil
	}
	path := string(s)
	if target, err := filepath.EvalSymlinks(path); err == nil { // or the link would be replaced
		path = target
	}
	lock := flock.New(path+".lock", flock.SetPermissions(0o666))
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		err = lock.Lock()
	}
	if err == nil {
		err = errors.Join(write(path), lock.Close())
	}
	if err != nil {
		return fmt.Errorf("saving to %s: %w", s, err)
	}
	return nil
}
