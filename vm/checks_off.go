//go:build !vmchecks

package vm

const checksBounds = false
