// Package env is the standard module env.
package env

import (
	"os"

	"wo/rt"
)

// Get is env.get.
func Get(name string) rt.Opt[string] { return rt.Maybe(os.LookupEnv(name)) }

// Stopping is env.stopping.
func Stopping(t *rt.Task) bool {
	t.Process.WatchForStop()
	return t.Process.StopRequested()
}
