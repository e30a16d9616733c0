// Package cow has what the store's structures need to be copied on write.
//
// A structure is forked by copying its header. From then on both sides share its
// parts, and whichever changes one copies it first. Each part is stamped with the
// time at which it was made, so a fork costs nothing for each part, and once no
// fork is in use, nothing is copied.
package cow

// A Stamp is a time. The zero Stamp is always safe: at worst its part is copied once in vain.
type Stamp uint64

// A Clock tells which parts are shared. By the zero Clock, none is.
type Clock struct {
	now    Stamp
	shared Stamp // the parts that are older
}

// Freeze makes all parts so far shared, and returns a time for [Clock.Thaw].
func (c *Clock) Freeze() Stamp {
	c.now++
	c.shared = c.now
	return c.now
}

// Thaw takes back every Freeze after the one that returned last, or all if that is 0.
func (c *Clock) Thaw(last Stamp) { c.shared = last }

// Now returns the stamp for a new part.
func (c Clock) Now() Stamp { return c.now }

// Shares reports whether a part with a stamp must be copied before it is changed.
func (c Clock) Shares(part Stamp) bool { return part < c.shared }

// SharesAny reports whether any part may have to be.
func (c Clock) SharesAny() bool { return c.shared > 0 }

// Claim is Shares for a caller that then copies the part, whose stamp it renews.
func (c Clock) Claim(part *Stamp) (mustCopy bool) {
	if mustCopy = c.Shares(*part); mustCopy {
		*part = c.now
	}
	return mustCopy
}
