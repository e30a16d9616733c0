// Package uuid is the standard module uuid.
package uuid

import (
	"github.com/google/uuid"

	"wo/rt"
)

// V4 is uuid.v4.
func V4() string { return uuid.NewString() }

// V7 is uuid.v7. Its only error would be that of crypto/rand, which has none.
func V7() string { return uuid.Must(uuid.NewV7()).String() }

// Parse is uuid.parse.
func Parse(text string) rt.Opt[string] {
	if uuid.Validate(text) != nil { // Parse alone takes any two bytes for braces
		return rt.Opt[string]{}
	}
	id, err := uuid.Parse(text)
	return rt.Maybe(id.String(), err == nil)
}
