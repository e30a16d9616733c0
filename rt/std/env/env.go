// Package env is the standard module env.
package env

import (
	"os"

	"wo/rt"
)

// Get is env.get.
func Get(name string) rt.Opt[string] { return rt.Maybe(os.LookupEnv(name)) }

// Stopping is env.stopping. A main that asks has started well.
func Stopping(t *rt.Task) bool {
	if t.Process.WatchForStop(); t.IsMain() {
		t.Process.Ready()
	}
	return t.Process.StopRequested()
}
