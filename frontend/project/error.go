package project

import (
	"fmt"

	"wo/frontend/diag"
)

// An Error is a fault in a manifest, a lock or a dependency. It has a Code or
// else a Line.
type Error struct {
	Path    string // of the manifest or lock
	Line    int
	Code    diag.Code
	Message string
}

func (e *Error) Error() string {
	if e.Code != "" {
		return fmt.Sprintf("%s: error %s: %s", e.Path, e.Code, e.Message)
	}
	return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Message)
}
