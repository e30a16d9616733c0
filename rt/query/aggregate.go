package query

import (
	"math/bits"

	"wo/rt"
)

// Each aggregate is a type whose zero value has seen nothing, with the methods
// Add and Result.

// A Sum adds Ints, wrapping, or Floats, in order.
type Sum[T int64 | float64] struct{ total T }

// Add takes in one value.
func (s *Sum[T]) Add(v T) { s.total += v }

// Result is zero if there were no values.
func (s *Sum[T]) Result() T { return s.total }

// An IntMean is the exact mean of Ints, truncated toward zero.
type IntMean struct {
	high, low uint64 // the sum, in 128-bit two's complement
	count     uint64
}

// Add takes in one value.
func (m *IntMean) Add(v int64) {
	var carry uint64
	m.low, carry = bits.Add64(m.low, uint64(v), 0)
	m.high += uint64(v>>63) + carry
	m.count++
}

// Result is nil if there were no values.
func (m *IntMean) Result() rt.Opt[int64] {
	if m.count == 0 {
		return rt.Opt[int64]{}
	}
	high, low, sign := m.high, m.low, int64(1)
	if int64(high) < 0 {
		var borrow uint64
		low, borrow = bits.Sub64(0, low, 0)
		high, sign = -high-borrow, -1
	}
	magnitude, _ := bits.Div64(high, low, m.count)
	return rt.Some(sign * int64(magnitude))
}

// A FloatMean is the sum of Floats over their count.
type FloatMean struct{ sum, count float64 }

// Add takes in one value.
func (m *FloatMean) Add(v float64) { m.sum, m.count = m.sum+v, m.count+1 }

// Result is nil if there were no values.
func (m *FloatMean) Result() rt.Opt[float64] {
	if m.count == 0 {
		return rt.Opt[float64]{}
	}
	return rt.Some(m.sum / m.count)
}

// Ordered is what min and max accept.
type Ordered interface{ int64 | float64 | string }

// precedes is key order, in which NaN, the one value unequal to itself, is last.
func precedes[T Ordered](a, b T) bool { return a < b || isNaN(b) && !isNaN(a) }

func isNaN[T Ordered](v T) bool { return v != v }

// A Min is the first of the least values.
type Min[T Ordered] struct{ best rt.Opt[T] }

// Add takes in one value.
func (m *Min[T]) Add(v T) {
	if !m.best.OK || precedes(v, m.best.Val) {
		m.best = rt.Some(v)
	}
}

// Result is nil if there were no values.
func (m *Min[T]) Result() rt.Opt[T] { return m.best }

// A Max is the first of the greatest values.
type Max[T Ordered] struct{ best rt.Opt[T] }

// Add takes in one value.
func (m *Max[T]) Add(v T) {
	if !m.best.OK || precedes(m.best.Val, v) {
		m.best = rt.Some(v)
	}
}

// Result is nil if there were no values.
func (m *Max[T]) Result() rt.Opt[T] { return m.best }
