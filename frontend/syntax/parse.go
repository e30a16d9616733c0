package syntax

import (
	"wo/frontend/diag"
	"wo/frontend/source"
)

// Parse parses src with the given -D flags set.
func Parse(src *source.File, flags []string, diags *diag.List) *File {
	return &File{Source: src}
}
