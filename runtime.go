// Package wo carries the sources that wo2go copies into the modules it writes.
package wo

import "embed"

// Runtime holds the rt directory, and this module's go.mod and go.sum, which
// name the versions of what rt imports.
//
//go:embed go.mod go.sum rt
var Runtime embed.FS
