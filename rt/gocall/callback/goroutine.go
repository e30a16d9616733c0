//go:build amd64 || arm64

package callback

// A goroutine tells one running goroutine from all others.
type goroutine uintptr

// currentGoroutine returns the address of the Go runtime's record, which is in a
// register. The portable way takes microseconds, and a sort asks at each comparison.
func currentGoroutine() goroutine
