package db

import (
	"math/bits"
	"sync"
	"unsafe"

	"wo/rt"
	"wo/rt/db/wire"
)

// A Blob is a list, map, record or union as a row holds it: immutable, and in
// its stored encoding. Packing and unpacking are the language's deep copies.
//
//	?T      Present, then T if it is
//	multi   Len, then the items
//	map     Len, then each key and its value
//	record  the fields in order
//	choice  Case, then that case's fields
type Blob struct {
	data   string
	actors *[]*rt.Actor // the addresses in it, in order; they do not outlive the process
}

// A Packer writes the parts of a value.
type Packer struct {
	At rt.Site

	data   []byte
	actors []*rt.Actor
	depth  uint
	// landmarks holds the objects that are open at the depths 1, 2, 4 and so on, from index 1.
	landmarks [15]any
}

var packers = sync.Pool{New: func() any { return new(Packer) }}

// Pack returns the blob that pack makes of v.
func Pack[T any](v T, pack func(*Packer, T), at rt.Site) Blob {
	p := packers.Get().(*Packer)
	p.At = at
	pack(p, v)
	b := Blob{data: string(p.data)}
	if p.actors != nil {
		b.actors = new(p.actors)
	}
	*p = Packer{data: recycle(p.data)}
	packers.Put(p)
	return b
}

// Int writes an Int or a handle.
func (p *Packer) Int(n int64) { p.data = wire.AppendInt(p.data, n) }

// Float writes a Float.
func (p *Packer) Float(x float64) { p.data = wire.AppendFloat(p.data, x) }

// Bool writes a Bool.
func (p *Packer) Bool(b bool) { p.data = wire.AppendBool(p.data, b) }

// Text writes a Text, Bytes or json.Value.
func (p *Packer) Text(s string) { p.data = wire.AppendText(p.data, s) }

// Len writes the length of a list or a map.
func (p *Packer) Len(n int64) { p.data = wire.AppendLen(p.data, int(n)) }

// Present writes whether an optional has a value.
func (p *Packer) Present(ok bool) { p.Bool(ok) }

// Case writes the position of a variant, or of the class behind an interface.
func (p *Packer) Case(i int64) { p.Int(i) }

// Actor writes an address.
func (p *Packer) Actor(a *rt.Actor) {
	if p.Bool(a != nil); a != nil {
		p.actors = append(p.actors, a)
	}
}

// Enter comes before the fields of an object, and traps if that contains itself
// or lies too deep. A cycle is found within a few laps, by Brent's method.
func (p *Packer) Enter(object any) {
	switch {
	case p.landmarks[bits.Len(p.depth)] == object:
		panic(&rt.Trap{Code: rt.Stack, Msg: "a column cannot hold an object that contains itself", At: p.At})
	case p.depth == rt.MaxDepth:
		panic(&rt.Trap{Code: rt.Stack, Msg: "a column cannot hold objects nested more than 10000 deep", At: p.At})
	}
	if p.depth++; bits.OnesCount(p.depth) == 1 {
		p.landmarks[bits.Len(p.depth)] = object
	}
}

// Leave undoes Enter.
func (p *Packer) Leave() { p.depth-- }

// An Unpacker reads back what a [Packer] wrote.
type Unpacker struct {
	r      wire.Reader
	actors []*rt.Actor
}

// Unpack returns the value that unpack makes of b.
func Unpack[T any](b Blob, unpack func(*Unpacker) T) T {
	// The reader only reads, so it may look at the string's own bytes.
	u := &Unpacker{r: wire.Reader{Data: unsafe.Slice(unsafe.StringData(b.data), len(b.data))}}
	if b.actors != nil {
		u.actors = *b.actors
	}
	return unpack(u)
}

// Int reads an Int or a handle.
func (u *Unpacker) Int() int64 { return u.r.Int() }

// Float reads a Float.
func (u *Unpacker) Float() float64 { return u.r.Float() }

// Bool reads a Bool.
func (u *Unpacker) Bool() bool { return u.r.Bool() }

// Text reads a Text, Bytes or json.Value, which shares the blob's memory.
func (u *Unpacker) Text() string {
	span := u.r.Span()
	if len(span) == 0 {
		return ""
	}
	return unsafe.String(&span[0], len(span))
}

// Len reads the length of a list or a map.
func (u *Unpacker) Len() int64 { return int64(u.r.Len()) }

// Present reads whether an optional has a value.
func (u *Unpacker) Present() bool { return u.r.Bool() }

// Case reads the position of a variant, or of the class behind an interface.
func (u *Unpacker) Case() int64 { return u.r.Int() }

// Actor reads an address. One that an earlier process stored is dead.
func (u *Unpacker) Actor() *rt.Actor {
	switch {
	case !u.r.Bool():
		return nil
	case len(u.actors) == 0:
		return new(rt.Actor)
	}
	a := u.actors[0]
	u.actors = u.actors[1:]
	return a
}

// recycle empties a scratch buffer, or lets go of one that a rare large job grew.
func recycle[T any](buffer []T) []T {
	if uintptr(cap(buffer))*unsafe.Sizeof(*new(T)) > 1<<20 {
		return nil
	}
	return buffer[:0]
}
