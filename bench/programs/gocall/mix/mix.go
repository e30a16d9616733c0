// Package mix is a call that does next to nothing, and so shows what one costs.
package mix

// Mix stirs n into state.
//
//go:noinline
func Mix(state, n int) int { return (state*31 + n) & 0xffffff }
