package host

import "wo/rt"

// A Border is the state of converting one value to or from its plain Go type.
type Border struct {
	At    rt.Site
	depth int
}

// Enter and Leave go around a value that may lead back to itself.
func (b *Border) Enter() {
	b.depth++
	rt.CheckDepth(b.depth, b.At)
}

// Leave undoes Enter.
func (b *Border) Leave() { b.depth-- }

// Variant traps unless n is the position of one of count variants.
func (b *Border) Variant(n, count int64) int64 {
	if n < 0 || n >= count {
		panic(&rt.Trap{Code: rt.Bounds, Msg: rt.IntToText(n) + " is no variant of its union", At: b.At})
	}
	return n
}

// VariantName is the String method of a union without payloads.
func VariantName(n int64, names ...string) string {
	if n < 0 || n >= int64(len(names)) {
		return rt.IntToText(n)
	}
	return names[n]
}
