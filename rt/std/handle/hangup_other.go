//go:build !unix

package handle

// hungUp cannot tell here, so a close is noticed only when it is read.
func hungUp(uintptr) bool { return false }
