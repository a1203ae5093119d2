//go:build !amd64

package pack

// These are the plain forms of what bulk_amd64.go speeds up.

func stream(dst, src []byte) { copy(dst, src) }

func narrowMany(_, _ run, _ int) (done int) { return 0 }

func widenMany(_, _ run, _ int) (done int) { return 0 }
