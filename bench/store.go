package bench

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/oclrun/oclrun"
)

// ErrBadStore reports that a Search's Store is damaged, is some other kind of file, or is of a later version. The
// file is left as it is.
var ErrBadStore = errors.New("it cannot be read as tuning results")

const (
	storeFormat  = "oclrun-tuning"
	storeVersion = 1
)

// storeFile and record are the stored format, which docs/benchmarking.md describes. They are apart from Result so that
// it can change and they cannot.
type storeFile struct {
	Format  string   `json:"format"`
	Version int      `json:"version"`
	Trials  []record `json:"trials"`
}

type record struct {
	Key       string           `json:"key"`
	Config    string           `json:"config"`
	Name      string           `json:"name"`
	Range     string           `json:"range"`
	Device    string           `json:"device"`
	Driver    string           `json:"driver"`
	Precision oclrun.Precision `json:"precision"`

	Median  time.Duration `json:"median_ns,omitempty"`
	Low     time.Duration `json:"low_ns,omitempty"`
	High    time.Duration `json:"high_ns,omitempty"`
	Samples int           `json:"samples,omitempty"`
	Stop    Stop          `json:"stop,omitempty"`

	Failed Stage  `json:"failed,omitempty"`
	Reason string `json:"reason,omitempty"`

	Begun int `json:"begun,omitempty"` // how often the trial has begun and never ended
}

func recordOf(key string, t Trial) record {
	return record{
		Key: key, Config: t.Config.String(), Name: t.Name, Range: t.Range, Device: t.Device, Driver: t.Driver, Precision: t.Precision,
		Median: t.Kernel.Median, Low: t.Kernel.Low, High: t.Kernel.High, Samples: t.Samples, Stop: t.Stop,
		Failed: t.Failed, Reason: t.Reason,
	}
}

// fill gives a labelled result the record's outcome.
func (r *record) fill(result *Result) {
	result.Name = cmp.Or(result.Name, r.Name)
	result.Precision, result.Kernel = r.Precision, Timing{Median: r.Median, Low: r.Low, High: r.High}
	result.Samples, result.Stop, result.Failed, result.Reason = r.Samples, r.Stop, r.Failed, r.Reason
}

// valid reports whether the record is exactly one of a time, a failure and a beginning.
func (r *record) valid() bool {
	switch {
	case r.Key == "" || r.Begun < 0:
		return false
	case r.Failed != "":
		return slices.Contains([]Stage{Build, Launch, Verify}, r.Failed) && r.Samples == 0 && r.Median == 0 && r.Begun == 0
	case r.Begun > 0:
		return r.Samples == 0 && r.Median == 0
	}
	return r.Samples > 0 && 0 <= r.Low && r.Low <= r.Median && r.Median <= r.High && r.High > 0
}

// A store is the path of a file of trials. "" keeps nothing.
type store string

// load returns the stored trials: none, if the file does not exist.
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

func decodeStore(data []byte) ([]record, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || len(bytes.TrimSpace(data)) == 0 { // as from mktemp: there is nothing to lose
		return nil, err
	}
	var head struct {
		Format  string
		Version int
	}
	switch err := json.Unmarshal(data, &head); {
	case err != nil:
		return nil, err
	case head.Format != storeFormat:
		return nil, fmt.Errorf(`its "format" is not %q`, storeFormat)
	case head.Version != storeVersion:
		return nil, fmt.Errorf("its version is %d, and this oclrun reads version %d", head.Version, storeVersion)
	}
	var file storeFile
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields() // which the next save would drop
	if err := decoder.Decode(&file); err != nil {
		return nil, err
	}
	for i := range file.Trials {
		if !file.Trials[i].valid() {
			return nil, fmt.Errorf("trial %d lacks its key, or has neither a sound time nor a failure", i+1)
		}
	}
	return file.Trials, nil
}

// merged returns records with r in place of the one that has its key; a nil r withdraws a beginning. Only an outcome
// replaces an outcome, which may be another process's, or that of the search before a Fresh one.
func merged(records []record, key string, r *record) []record {
	isOutcome := r != nil && r.Begun == 0
	records = slices.DeleteFunc(records, func(old record) bool { return old.Key == key && (isOutcome || old.Begun > 0) })
	if r != nil && !slices.ContainsFunc(records, func(old record) bool { return old.Key == key }) {
		records = append(records, *r)
	}
	return append([]record{}, records...) // not nil, which would be stored as null
}

// put merges a record into the file. It reads the file anew, under a lock, to keep what other searches have saved.
func (s store) put(key string, r *record) (err error) {
	if s == "" {
		return nil
	}
	path := string(s)
	if target, err := filepath.EvalSymlinks(path); err == nil { // or the link would be replaced
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return fmt.Errorf("saving to %s: %w", s, err)
	}
	lock := flock.New(path+".lock", flock.SetPermissions(0o666))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("saving to %s: %w", s, err)
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	records, err := s.load()
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err := indented(&text).Encode(storeFile{storeFormat, storeVersion, merged(records, key, r)}); err != nil {
		return err
	}
	if err := replaceFile(path, &text); err != nil {
		return fmt.Errorf("saving to %s: %w", s, err)
	}
	return nil
}

// replaceFile first opens the file as any program would, so that a new one gets the usual permissions and one that is
// read-only is refused.
func replaceFile(path string, content io.Reader) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if err := f.Close(); err != nil {
		return err
	}
	return atomic.WriteFile(path, content)
}
