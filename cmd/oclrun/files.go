package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/argument"
)

// destination returns the file that writing to path would write, if that can be replaced.
func destination(path string) (string, error) {
	path = argument.ExpandHome(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not an ordinary file", path)
	} else if err == nil && info.Mode().Perm()&0o222 == 0 { // which would not stop a rename
		return "", fmt.Errorf("%s is read-only; name another file", path)
	}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return "", fmt.Errorf("there is no folder %s", filepath.Dir(path))
	}
	return filepath.Abs(path)
}

// checkFolder finds out whether a file can be made beside path, by making one.
func checkFolder(path string) error {
	_, release := holdSignals(context.Background())
	defer release()
	draft := draftFor(path)
	f, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return fmt.Errorf("no file can be made in %s (%w); name another folder", filepath.Dir(path), errors.Unwrap(err))
	}
	return errors.Join(f.Close(), os.Remove(draft))
}

// checkWritable finds out whether path can be written in place.
func checkWritable(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, os.ErrNotExist) {
		return checkFolder(path)
	} else if err != nil {
		return err
	}
	return f.Close()
}

func draftFor(path string) string { return filepath.Join(filepath.Dir(path), ".oclrun-"+rand.Text()) }

// holdSignals makes the signals that would end the process end a context instead, until release is called.
func holdSignals(ctx context.Context) (_ context.Context, release func()) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(ctx, signals...)
}

// A file is the new content for a path that destination has given.
type file struct {
	path string
	data []byte
}

// replaceFiles replaces no file until all are written, since one may be an input that a second try needs. A signal
// leaves no draft behind: either all the files are replaced, or none.
func replaceFiles(ctx context.Context, files ...file) error {
	ctx, release := holdSignals(ctx)
	defer release()
	drafts := make([]string, len(files))
	for i, f := range files {
		drafts[i] = draftFor(f.path)
		defer os.Remove(drafts[i])
		if err := errors.Join(writeDraft(drafts[i], f.path, f.data), ctx.Err()); err != nil {
			return fmt.Errorf("saving %s: %w", f.path, err)
		}
	}
	for i, f := range files {
		if err := os.Rename(drafts[i], f.path); err != nil {
			return fmt.Errorf("saving %s: %w", f.path, err)
		}
	}
	return nil
}

// writeDraft writes a new file to the disk, with the permissions of the one that it is to replace.
func writeDraft(draft, replaced string, data []byte) error {
	f, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if old, statErr := os.Stat(replaced); statErr == nil {
		err = f.Chmod(old.Mode().Perm())
	}
	if err == nil {
		_, err = f.Write(data)
	}
	return errors.Join(err, f.Sync(), f.Close())
}
