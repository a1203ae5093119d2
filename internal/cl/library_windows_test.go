package cl

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/windows"
)

func TestTheWorkingFolderIsNotSearched(t *testing.T) {
	system, errFolder := windows.GetSystemDirectory()
	dll, errRead := os.ReadFile(filepath.Join(system, "version.dll"))
	planted := filepath.Join(t.TempDir(), "planted.dll")
	if err := errors.Join(errFolder, errRead, os.WriteFile(planted, dll, 0o600)); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Dir(planted))
	if _, err := openLibrary("planted.dll"); err == nil {
		t.Error("a library was loaded from the working folder")
	}
	if _, err := openLibrary(planted); err != nil {
		t.Error("by its full path:", err)
	}
	// Windows cannot remove a library that is loaded.
	var module windows.Handle
	if windows.GetModuleHandleEx(windows.GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT, windows.StringToUTF16Ptr(planted), &module) == nil {
		_ = windows.FreeLibrary(module)
	}
}
