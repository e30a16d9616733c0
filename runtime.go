// Package wo carries the sources that the tools copy into the modules they write.
package wo

import "embed"

// Sources holds the runtime, which goes into every generated module, and the rest
// of what a VM with Go packages linked in is built from. go.mod and go.sum name the
// versions of what they import.
//
//go:embed go.mod go.sum rt
//go:embed frontend/*.go frontend/*/*.go vm/*.go vm/*/*.go framework
var Sources embed.FS
