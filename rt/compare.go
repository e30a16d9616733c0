package rt

// maxNesting is how deep a comparison or a copy goes on Go's stack. What lies
// deeper is put off until the stack has unwound.
const maxNesting = 200

// A Comparison is one run of == on values that can hold themselves. Two such
// values are equal if no path through them leads to a difference.
//
// It ends on cycles, and stays linear on shared parts, by assuming that a pair
// which it has met before is equal. Noting every pair would slow down the usual
// value, a tree, so each new one that is noted pays for some that are not.
type Comparison struct {
	depth   int
	unnoted int               // how many pairs may yet go by
	assumed map[operand]*peer // a union-find of the pairs that are noted
	pending []func(*Comparison) bool
}

// An operand keeps the two sides apart: with a NaN in it, a value differs from itself.
type operand struct {
	object any
	isLeft bool
}

type peer struct{ leader *peer }

// Alike compares the records or variants a and b by their parts. It starts a
// comparison if c is nil, and only then is a result of true final.
func Alike[T comparable](c *Comparison, a, b T, parts func(c *Comparison, a, b T) bool) bool {
	const unnotedFirst, unnotedBetween = 1000, 64
	switch {
	case c == nil:
		c = &Comparison{unnoted: unnotedFirst}
		return parts(c, a, b) && c.finish()
	case c.unnoted > 0:
		c.unnoted--
	case c.assume(a, b):
		c.unnoted = unnotedBetween
	default:
		return true
	}
	if c.depth == maxNesting {
		c.pending = append(c.pending, func(c *Comparison) bool { return parts(c, a, b) })
		return true
	}
	c.depth++
	equal := parts(c, a, b)
	c.depth--
	return equal
}

func (c *Comparison) finish() bool {
	for len(c.pending) > 0 {
		if !pop(&c.pending)(c) {
			return false
		}
	}
	return true
}

func pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}

// assume notes that a equals b, and reports whether that is news.
func (c *Comparison) assume(a, b any) bool {
	left, right := c.leader(operand{a, true}), c.leader(operand{b, false})
	left.leader = right
	return left != right
}

func (c *Comparison) leader(of operand) *peer {
	p := c.assumed[of]
	if p == nil {
		if c.assumed == nil {
			c.assumed = map[operand]*peer{}
		}
		p = new(peer)
		p.leader, c.assumed[of] = p, p
	}
	for ; p.leader != p; p = p.leader {
		p.leader = p.leader.leader
	}
	return p
}

// EqualMaps reports whether a and b have the same keys, in any order, and equal values.
func EqualMaps[K comparable, V any](a, b *Map[K, V], equal func(a, b V) bool) bool {
	if a.Len() != b.Len() {
		return false
	}
	for key, value := range a.All() {
		if other, found := b.Lookup(key); !found || !equal(value, other) {
			return false
		}
	}
	return true
}

// MinFloat is min. It orders as [FloatCmp] does, and gives a if the two are equal.
func MinFloat(a, b float64) float64 {
	if FloatCmp(b, a) < 0 {
		return b
	}
	return a
}

// MaxFloat is max, likewise.
func MaxFloat(a, b float64) float64 {
	if FloatCmp(b, a) > 0 {
		return b
	}
	return a
}
