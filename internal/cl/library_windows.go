package cl

import (
	"cmp"
	"fmt"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// openLibrary opens the library at an absolute path, or with a name in the system folder, or else the system's own.
func openLibrary(named string) (lookup func(name string) (uintptr, error), err error) {
	name := cmp.Or(named, "OpenCL.dll")
	// By default Windows also searches the working folder, where anybody may have left a DLL.
	var search uintptr = windows.LOAD_LIBRARY_SEARCH_SYSTEM32
	if filepath.IsAbs(name) {
		search |= windows.LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR
	}
	library, err := windows.LoadLibraryEx(name, 0, search)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return func(name string) (uintptr, error) { return windows.GetProcAddress(library, name) }, nil
}

// FlushPrinted does nothing: here each driver prints through a C library of its own.
func FlushPrinted() {}
