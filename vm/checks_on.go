//go:build vmchecks

package vm

const checksBounds = true
