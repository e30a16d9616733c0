// Package cluster tests programs as real processes on a real PostgreSQL, all on loopback.
// The tests take the build tag full.
package cluster
