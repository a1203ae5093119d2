package bench

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/oclrun/oclrun"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

// fixture is a file of format version 1. Users have such files, so it must never be changed to make a test pass.
const fixture = "testdata/store-v1.json"

func readText(t *testing.T, path string) string { return string(ocltest.Must(os.ReadFile(path))(t)) }

func writeStore(t *testing.T, text string) store {
	path := filepath.Join(t.TempDir(), "tuning.json")
	ocltest.Check(t, os.WriteFile(path, []byte(text), 0o600))
	return store(path)
}

func timed(key string) record { return record{Key: key, Median: 2, Low: 1, High: 3, Samples: 3} }

func wantRecords(t *testing.T, got []record, want ...record) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %+v\nwant %+v", got, want)
	}
}

func TestVersion1IsReadAndMigratedWhole(t *testing.T) {
	s := Search{Source: "kernel void k(global float *y) {}\n", Build: oclrun.BuildOptions{Flags: []string{"-w"}}}
	text, flags, err := s.expand(Config{Defines: map[string]any{"TILE": 8}})
	ocltest.Check(t, err)
	key := keyOf(identity{text, flags, "k", oclrun.Single, "Some GPU", "Some Platform 1.2", ""},
		&Case{Size: ocl.Dim(1024).Group(64), Args: []any{ramp(1024, 1)}, Verify: func() error { return nil }})

	records := ocltest.Must(store(fixture).load())(t)
	wantRecords(t, records[:1], record{
		Key: key, Config: "TILE=8 group=64", Name: "k TILE=8 group=64", Range: "Dim(1024).Group(64)", Device: "Some GPU",
		Driver: "Some Platform 1.2", Precision: oclrun.Single, Median: 1500, Low: 1490, High: 1520, Samples: 12, Stop: Steady,
	})
	if len(records) != 3 || records[1].Failed != Verify || records[2].Begun != 1 {
		t.Fatalf("got %+v", records)
	}
	migrated := writeStore(t, readText(t, fixture))
	ocltest.Check(t, migrated.append(timed("new")))
	wantRecords(t, ocltest.Must(migrated.load())(t), append(records, timed("new"))...)
	if text := readText(t, string(migrated)); !strings.HasPrefix(text, storeHeader) || strings.Count(text, "\n") != 5 {
		t.Errorf("it is written as:\n%s", text)
	}
}

func TestVersion2IsReadAndWrittenAsItWas(t *testing.T) {
	const fixture = "testdata/store-v2.json"
	again := writeStore(t, "")
	ocltest.Check(t, again.append(ocltest.Must(store(fixture).load())(t)...))
	ocltest.WantText(t, readText(t, string(again)), readText(t, fixture))

	s := Search{Source: "kernel void k(global float *y) {}\n"}
	text, flags, err := s.expand(Config{Defines: map[string]any{"TILE": 8}})
	ocltest.Check(t, err)
	ocltest.WantText(t, identity{text: text, flags: flags}.sourceDigest(), ocltest.Must(again.load())(t)[0].Source)
}

func TestASearchOnlyAppendsToALargeStore(t *testing.T) {
	s, _ := doubling(t)
	others := make([]record, 100)
	for i := range others {
		others[i] = timed(strconv.Itoa(i))
	}
	ocltest.Check(t, store(s.Store).append(others...))
	before, text := ocltest.Must(os.Stat(s.Store))(t), readText(t, s.Store)
	s.Progress = func(Progress) {
		if !os.SameFile(before, ocltest.Must(os.Stat(s.Store))(t)) {
			t.Error("the file has been replaced")
		}
	}
	ocltest.Must(Tune(t.Context(), s))(t)
	records := ocltest.Must(store(s.Store).load())(t)
	if !strings.HasPrefix(readText(t, s.Store), text) || len(records) != 106 || len(current(records)) != 103 {
		t.Errorf("the file has %d records, of which %d count", len(records), len(current(records)))
	}
}

func TestALineThatACrashHasCutShortIsDropped(t *testing.T) {
	whole := storeHeader + string(ocltest.Must(encodeRecords([]record{timed("a"), timed("b")}))(t))
	for cut, want := range map[int][]record{1: {timed("a"), timed("b")}, 2: {timed("a")}, 40: {timed("a")}} {
		s := writeStore(t, whole[:len(whole)-cut])
		ocltest.Check(t, s.append(timed("c")))
		wantRecords(t, ocltest.Must(s.load())(t), append(want, timed("c"))...)
	}
}

func TestAStoreAsAnEditorSavesIt(t *testing.T) {
	text, want := readText(t, fixture), ocltest.Must(store(fixture).load())(t)
	utf16 := ocltest.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))(t)
	for _, saved := range []string{"\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), utf16} {
		wantRecords(t, ocltest.Must(writeStore(t, saved).load())(t), want...)
	}
}

func TestADamagedStoreIsReportedAndLeftInPlace(t *testing.T) {
	good := readText(t, fixture)
	for phrase, text := range map[string]string{
		"unexpected EOF":     good[:len(good)/2],
		"invalid character":  "kernel void k() {}",
		"after trial 3":      good + good,
		"after trial 0":      storeHeader + "{\"key\":\n{}\n",
		`"format" is not`:    `{"version": 1}`,
		"its version is 3":   strings.Replace(good, `"version": 1`, `"version": 3, "new": true`, 1),
		`unknown field "my"`: strings.Replace(good, `"begun"`, `"my": 1, "begun"`, 1),
		"trial 1 lacks":      strings.Replace(good, "1500", "-1500", 1),
		"trial 2 lacks":      strings.Replace(good, `"verify"`, `""`, 1),
		"not a precision":    strings.Replace(good, `"single"`, `"triple"`, 1),
	} {
		s, _ := doubling(t)
		s.Store, s.Fresh = string(writeStore(t, text)), len(phrase)%2 == 0
		tuning, err := Tune(t.Context(), s)
		ocltest.WantError(t, err, s.Store, phrase, "it is unchanged")
		if !errors.Is(err, ErrBadStore) || !errors.Is(store(s.Store).compact(), ErrBadStore) ||
			len(tuning.Trials) != 0 || readText(t, s.Store) != text {
			t.Errorf("%s: got %v, and the file holds %s", phrase, err, readText(t, s.Store))
		}
	}
}

func TestSearchesThatShareAStoreLoseNothing(t *testing.T) {
	s := store(filepath.Join(t.TempDir(), "new folder", "tuning.json"))
	var group sync.WaitGroup
	for i := range 12 {
		group.Go(func() {
			_, err := s.load() // which never sees half a file
			if err = errors.Join(err, s.append(timed(strconv.Itoa(i))), s.compact()); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if records := ocltest.Must(s.load())(t); len(records) != 12 {
		t.Errorf("%d of 12 trials are left", len(records))
	}
	if files := ocltest.Must(os.ReadDir(filepath.Dir(string(s))))(t); len(files) != 2 {
		t.Errorf("the folder holds %v; want the file and its lock", files)
	}
}

func TestOnlyAnOutcomeReplacesAnOutcome(t *testing.T) {
	old, begun, withdrawn, newer := timed("k"), record{Key: "k", Begun: 1}, record{Key: "k"}, record{Key: "k", Failed: Build}
	wantRecords(t, current([]record{old, begun}), old)
	wantRecords(t, current([]record{old, begun, withdrawn}), old)
	wantRecords(t, current([]record{old, timed("other"), begun, newer}), timed("other"), newer)
	wantRecords(t, current([]record{begun, timed("other"), withdrawn}), timed("other"))
}

func TestAStoreKeepsItsLinkAndItsPermissions(t *testing.T) {
	target, link := writeStore(t, ""), filepath.Join(t.TempDir(), "link.json")
	ocltest.Check(t, os.Chmod(string(target), 0o640))
	ocltest.Check(t, os.Symlink(string(target), link))
	ocltest.Check(t, store(link).append(timed("k")))
	wantRecords(t, ocltest.Must(target.load())(t), timed("k"))
	if mode := ocltest.Must(os.Stat(string(target)))(t).Mode(); mode != 0o640 {
		t.Errorf("the mode is now %v", mode)
	}
}
