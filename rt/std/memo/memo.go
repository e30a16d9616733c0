// Package memo remembers what is slow to make from a name, such as a compiled
// pattern. The values depend on the name alone, so programs may share them.
package memo

import (
	"strings"
	"sync"
	"sync/atomic"
)

// Names may come from a program's users, so a cache is bounded.
const (
	maxEntries = 1024
	maxName    = 1024
)

// A Cache is ready for use, by any number of tasks.
type Cache[V any] struct {
	values sync.Map
	stored atomic.Int64
}

// Get returns the value for name, from build if it is not remembered. A full cache starts again.
func (c *Cache[V]) Get(name string, build func(name string) (V, error)) (V, error) {
	if v, ok := c.values.Load(name); ok {
		return v.(V), nil
	}
	name = strings.Clone(name) // it may be a small part of a large text
	v, err := build(name)
	if err == nil && len(name) <= maxName {
		if c.stored.Add(1)%maxEntries == 0 {
			c.values.Clear()
		}
		c.values.Store(name, v)
	}
	return v, err
}
