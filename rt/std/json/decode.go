package json

import (
	"strings"

	"wo/rt"
)

// Fit says how a value suits the type that was asked for.
type Fit uint8

// The fits.
const (
	Absent Fit = iota // a field that has yet to get a value
	Fits
	Misfit // and the decoder has been told why
)

// A Decoder reads one document. Once that is known to fail, nothing is left to
// read, so no reader need look at how the others fared.
type Decoder struct {
	Task *rt.Task // for evaluating defaults and checks
	At   rt.Site

	// Calls is how deep the program is in a recursion that goes through defaults.
	Calls int

	scanner
	source   Source
	lists    bool // a misfit is noted in problems, instead of failing the document
	problems []problem
}

// A Reader consumes exactly one value, whether or not it fits a T.
type Reader[T any] = func(*Decoder) (T, Fit)

// Decode is json.decode. The value is zero unless it fits.
func Decode[T any](t *rt.Task, text string, read Reader[T], at rt.Site) rt.Opt[T] {
	return document(&Decoder{Task: t, At: at, scanner: scan(text)}, read)
}

func document[T any](d *Decoder, read Reader[T]) rt.Opt[T] {
	if v, fit := read(d); d.finish() && fit == Fits {
		return rt.Some(v)
	}
	return rt.Opt[T]{}
}

// Int reads a whole number, however it is written.
func Int(d *Decoder) (int64, Fit) {
	const notWhole = "must be a whole number"
	if d.inForm() {
		return spelled(d, Int, numberLiteral)
	}
	if !startsNumber(d.peek()) {
		return 0, d.reject(notWhole)
	}
	if n, ok := d.shortInteger(); ok {
		return n, Fits
	}
	start := d.pos
	switch n, whole, inRange := exactInteger(d.number()); {
	case !whole:
		return 0, d.refuse(start, notWhole)
	case !inRange:
		return 0, d.refuse(start, outOfRange)
	default:
		return n, Fits
	}
}

const outOfRange = "is out of range"

// Float reads a number.
func Float(d *Decoder) (float64, Fit) {
	if d.inForm() {
		return spelled(d, Float, numberLiteral)
	}
	if !startsNumber(d.peek()) {
		return 0, d.reject("must be a number")
	}
	start := d.pos
	if x := rt.ParseFloat(d.number()); x.OK {
		return x.Val, Fits
	}
	return 0, d.refuse(start, outOfRange)
}

// Bool reads true, false, 1 or 0.
func Bool(d *Decoder) (bool, Fit) {
	if d.inForm() {
		return spelled(d, Bool, boolLiteral)
	}
	d.peek()
	start := d.pos
	switch d.skip(); d.text[start:d.pos] {
	case "true", "1":
		return true, Fits
	case "false", "0":
		return false, Fits
	}
	return false, d.refuse(start, "must be true or false")
}

// Text reads a string.
func Text(d *Decoder) (string, Fit) {
	if first := d.peek(); first == '[' && d.inForm() {
		return spelled(d, Text, stringLiteral)
	} else if first != '"' {
		return "", d.reject("must be a string")
	}
	s, shared := d.string()
	if shared {
		s = d.detach(s)
	}
	return s, Fits
}

// Bytes reads a string in base 64.
func Bytes(d *Decoder) (string, Fit) {
	const notBase64 = "must be a string of base64"
	if d.peek() != '"' {
		return "", d.reject(notBase64)
	}
	start := d.pos
	s, _ := d.string()
	if b := rt.Base64Decode(s); b.OK {
		return b.Val, Fits
	}
	return "", d.refuse(start, notBase64)
}

// Value reads the source text of any value, null included.
func Value(d *Decoder) (string, Fit) {
	d.peek()
	start := d.pos
	d.skip()
	return d.detach(d.text[start:d.pos]), Fits
}

// detach keeps a small piece from holding a large document in memory.
func (d *Decoder) detach(piece string) string {
	if len(d.text) > 4*len(piece)+256 {
		return strings.Clone(piece)
	}
	return piece
}

// Nothing is the reader of the types that no value fits.
func Nothing[T any](d *Decoder) (none T, _ Fit) { return none, d.reject("cannot be given") }

// Optional reads null as nil.
func Optional[T any](d *Decoder, read Reader[T]) (rt.Opt[T], Fit) {
	if d.nothing() {
		return rt.Opt[T]{}, Fits
	}
	v, fit := read(d)
	return rt.Some(v), fit
}

// OptionalValue reads a ?json.Value, for which null is a value like any other.
func OptionalValue(d *Decoder) (rt.Opt[string], Fit) {
	v, fit := Value(d)
	return rt.Some(v), fit
}

// List reads an array, or null for an empty one.
func List[T any](d *Decoder, read Reader[T]) (*rt.List[T], Fit) {
	list := rt.NewList[T]()
	if d.nothing() {
		return list, Fits
	}
	readItem := func() {
		item, _ := read(d)
		list.Push(item)
	}
	if d.inForm() {
		items := Group{d.pos, len(d.problems)}
		formItems(d, readItem)
		return list, d.Fit(items)
	}
	array, ok := d.enter('[', "must be an array")
	for ok && d.next(']') {
		readItem()
	}
	return list, d.Fit(array)
}

// Entries reads an object into a map, or null for an empty one.
func Entries[K, V any](d *Decoder, readKey Reader[K], readValue Reader[V], set func(K, V)) Fit {
	if d.null() {
		return Fits
	}
	object, ok := d.Object()
	for ok && d.next('}') {
		key, keyFits := mapKey(d, readKey)
		if !keyFits {
			d.peek()
			d.refuse(d.pos, "is not a valid key")
		}
		if value, _ := readValue(d); keyFits {
			set(key, value)
		}
	}
	return d.Fit(object)
}

// mapKey undoes [Encoder.KeyEnd]: a key fits as the string that it is, or else as
// the document within that.
func mapKey[K any](d *Decoder, read Reader[K]) (K, bool) {
	if d.peek() == '"' {
		before, lists := d.scanner, d.lists
		d.lists = false
		key, fit := read(d)
		if d.lists = lists; fit == Fits {
			d.colon()
			return key, true
		}
		d.scanner = before
	}
	key, fit := readAside(d, d.key(), read)
	return key, fit == Fits
}

// readAside reads another document, and leaves d as it was.
func readAside[T any](d *Decoder, text string, read Reader[T]) (T, Fit) {
	here, lists := d.scanner, d.lists
	d.scanner, d.lists = scanner{text: text, depth: d.depth}, false
	v, fit := read(d)
	if !d.finish() {
		fit = Misfit
	}
	d.scanner, d.lists = here, lists
	return v, fit
}

// A Group is an object or an array that is being read.
type Group struct {
	start    int
	problems int // how many there were before it
}

func (d *Decoder) enter(opener byte, otherwise string) (g Group, ok bool) {
	ok = d.peek() == opener
	if g = (Group{d.pos, len(d.problems)}); ok {
		d.open()
	} else {
		d.reject(otherwise)
	}
	return g, ok
}

// Fit says whether everything in g has fitted so far.
func (d *Decoder) Fit(g Group) Fit {
	if d.failed || len(d.problems) > g.problems {
		return Misfit
	}
	return Fits
}

// The fields of a class or a variant are read in these steps: Object, and NextKey
// until the end; Missing; then the defaults, if all has fitted; and last, Check.

// Object starts on an object, and reports whether there is one.
func (d *Decoder) Object() (Group, bool) { return d.enter('{', "must be an object") }

// NextKey reads up to the object's next value, or past its end.
func (d *Decoder) NextKey() (key string, ok bool) {
	if !d.next('}') {
		return "", false
	}
	if key = d.key(); d.source == FromBody && key == fileKey {
		key = ""
	}
	return key, !d.failed
}

// Skip reads the value of a key that names no field.
func (d *Decoder) Skip() { d.skip() }

// Defaulted reads a required field that has a default, which null asks for. So
// does a blank in a form, unless it fits as it is.
func Defaulted[T any](d *Decoder, read Reader[T]) (none T, _ Fit) {
	if d.blank() {
		d.skip()
		if v, fit := readAside(d, `""`, read); fit == Fits {
			return v, Fits
		}
		return none, Absent
	}
	if d.null() {
		return none, Absent
	}
	return read(d)
}

// Missing gives a required field that has no key and no default what null would.
func Missing[T any](d *Decoder, object Group, key string, read Reader[T]) (T, Fit) {
	v, fit := readAside(d, "null", read)
	if fit != Fits {
		d.note(problem{at: object.start, inField: true, key: key, message: required})
	}
	return v, fit
}

// Check judges a @check of the field called key, if all the fields that it reads
// fit. A condition that traps is not met.
func (d *Decoder) Check(object Group, key, message string, condition func() bool, reads ...Fit) {
	for _, fit := range reads {
		if fit != Fits {
			return
		}
	}
	if d.failed {
		return
	}
	met := false
	if rt.Catch(func() { met = condition() }); !met {
		d.note(problem{at: object.start, inField: true, key: key, message: message})
	}
}
