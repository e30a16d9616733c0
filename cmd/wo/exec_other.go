//go:build !unix

package main

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"

	"wo/cmd/internal/driver"
)

// become runs the executable on this process's streams and passes on its exit status.
func become(executable string, args []string) error {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // the console tells the program too
	program := exec.Command(executable, args...)
	program.Stdin, program.Stdout, program.Stderr = os.Stdin, os.Stdout, os.Stderr
	err := program.Run()
	if exited, ok := errors.AsType[*exec.ExitError](err); ok {
		return driver.Status(exited.ExitCode())
	}
	return err
}
