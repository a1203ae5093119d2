package bench

import (
	"cmp"
	"slices"
	"time"

	"github.com/oclrun/oclrun"
)

// A record is a trial as it is stored, which docs/tuning.md describes. It is apart from Result so that Result
// can change while the format stays.
type record struct {
	Key       string           `json:"key"`
	Config    string           `json:"config"`
	Name      string           `json:"name"`
	Range     string           `json:"range"`
	Device    string           `json:"device"`
	Driver    string           `json:"driver"`
	Precision oclrun.Precision `json:"precision"`

	// Lookup goes by these. A record from version 1 has none of them until a search resumes it.
	Source  string            `json:"source,omitempty"`
	Kernel  string            `json:"kernel,omitempty"`
	Tag     string            `json:"tag,omitempty"`
	N       int               `json:"n,omitempty"`
	Defines map[string]string `json:"defines,omitempty"`
	Group   []int             `json:"group,omitempty"`

	Median     time.Duration `json:"median_ns,omitempty"`
	Low        time.Duration `json:"low_ns,omitempty"`
	High       time.Duration `json:"high_ns,omitempty"`
	Samples    int           `json:"samples,omitempty"`
	Stop       Stop          `json:"stop,omitempty"`
	Remeasured bool          `json:"remeasured,omitempty"`

	Failed Stage  `json:"failed,omitempty"`
	Reason string `json:"reason,omitempty"`

	// Begun is how often the trial has begun and never ended. In a record with no outcome, 0 withdraws a beginning.
	Begun int `json:"begun,omitempty"`
}

// recordOf returns the record of a configuration, without an outcome.
func (s *Search) recordOf(config Config, c *Case) (record, error) {
	id, err := s.identity(config)
	if err != nil {
		return record{}, err
	}
	label := s.blank(config, c)
	r := record{
		Key: keyOf(id, c), Config: config.String(), Name: label.Name, Range: label.Range,
		Device: label.Device, Driver: label.Driver, Precision: label.Precision,
		Source: id.sourceDigest(), Kernel: s.Kernel, Tag: s.Tag, N: label.N, Defines: map[string]string{}, Group: config.Group,
	}
	for name, value := range config.Defines {
		r.Defines[name] = macroText(value)
	}
	return r, nil
}

// with returns the record with a result as its outcome.
func (r record) with(result Result) record {
	r.Name, r.Precision = result.Name, result.Precision
	r.Median, r.Low, r.High = result.Kernel.Median, result.Kernel.Low, result.Kernel.High
	r.Samples, r.Stop, r.Failed, r.Reason = result.Samples, result.Stop, result.Failed, result.Reason
	return r
}

// fill gives a labelled result the record's outcome.
func (r *record) fill(result *Result) {
	result.Name = cmp.Or(result.Name, r.Name)
	result.Precision, result.Kernel = r.Precision, Timing{Median: r.Median, Low: r.Low, High: r.High}
	result.Samples, result.Stop, result.Failed, result.Reason = r.Samples, r.Stop, r.Failed, r.Reason
}

// ended reports whether the record has an outcome: a time or a failure.
func (r *record) ended() bool {
	return r.Samples != 0 || r.Median != 0 || r.Failed != "" || r.Reason != ""
}

// valid reports whether the record is exactly one of a time, a failure, and a count of beginnings.
func (r *record) valid() bool {
	switch {
	case r.Key == "" || r.Begun < 0 || r.N < 0 || len(r.Group) > 3 || len(r.Group) > 0 && slices.Min(r.Group) < 1:
		return false
	case !r.ended():
		return true
	case r.Begun > 0:
		return false
	case r.Failed != "":
		return slices.Contains([]Stage{Build, Launch, Verify}, r.Failed) && r.Samples == 0 && r.Median == 0
	}
	return r.Samples > 0 && 0 <= r.Low && r.Low <= r.Median && r.Median <= r.High && r.High > 0
}

// current returns the record that counts for each key, in their order. That is the last one, except that only an
// outcome replaces an outcome, which may be another process's, or that of the search before a Fresh one.
func current(records []record) []record {
	last := make(map[string]int, len(records))
	for i := range records {
		if old, ok := last[records[i].Key]; !ok || records[i].ended() || !records[old].ended() {
			last[records[i].Key] = i
		}
	}
	kept := make([]record, 0, len(last))
	for i := range records {
		if r := &records[i]; last[r.Key] == i && (r.ended() || r.Begun > 0) {
			kept = append(kept, *r)
		}
	}
	return kept
}
