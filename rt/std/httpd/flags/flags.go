// Package flags is the cache behind the framework's Flags. It belongs to the
// process, so that reading a flag makes no request stateful.
package flags

import (
	"sync/atomic"

	"wo/rt"
)

// An edition is all the flags at one version of their table. It never changes.
type edition struct {
	version int64
	values  *rt.Map[string, string]
}

type cache struct{ atomic.Pointer[edition] }

// Cached returns the value of a flag, which is empty if it was never set. It
// returns nil unless the cache holds that version.
func Cached(t *rt.Task, version int64, name string) rt.Opt[string] {
	if kept := rt.State[cache](t.Process).Load(); kept != nil && kept.version == version {
		return rt.Some(kept.values.Value(name))
	}
	return rt.Opt[string]{}
}

// Keep makes values, which it takes over, the cache.
func Keep(t *rt.Task, version int64, values *rt.Map[string, string]) {
	rt.State[cache](t.Process).Store(&edition{version, values})
}
