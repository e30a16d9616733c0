//go:build !unix

package proc

import (
	"errors"
	"os"
	"os/exec"
)

var errNoTerminals = errors.New("spawn_pty is not supported on this system")

func attachTerminal(*exec.Cmd, int64, int64) (ours, theirs *os.File, err error) {
	return nil, nil, errNoTerminals
}

func resize(*os.File, int64, int64) error { return errNoTerminals }
