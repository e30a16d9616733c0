//go:build !amd64 && !arm64

package callback

import (
	"bytes"
	"runtime"
)

// A goroutine tells one running goroutine from all others.
type goroutine string

// currentGoroutine reads the heading of a stack trace: "goroutine 7 [running]".
func currentGoroutine() goroutine {
	trace := make([]byte, 32)
	return goroutine(bytes.Fields(trace[:runtime.Stack(trace, false)])[1])
}
