//go:build !full

package batch

// Full is set by the build tag full; see full_on.go.
const Full = false
