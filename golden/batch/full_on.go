//go:build full

package batch

// Full is set by the build tag full, which .ci/run gives. It adds the checks that
// cost most: generated Go is optimised and vetted, and the tests with that tag run.
const Full = true
