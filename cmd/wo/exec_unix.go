//go:build unix

package main

import (
	"os"
	"syscall"
)

// become replaces this process with the executable, so that the streams,
// signals and exit status are the program's own.
func become(executable string, args []string) error {
	err := syscall.Exec(executable, append([]string{executable}, args...), os.Environ())
	return &os.PathError{Op: "run", Path: executable, Err: err}
}
