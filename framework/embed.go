// Package framework carries the sources of the web framework, which is written in
// .wo, so that any program can use it without fetching anything.
package framework

import "embed"

// Files holds the library as the root of a dependency.
//
//go:embed wo.toml *.wo */*.wo */*/*.wo internal/live.js
var Files embed.FS
