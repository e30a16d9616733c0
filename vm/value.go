package vm

// This file holds all of the package's unsafe code: values without tags, and
// access to registers, fields and instructions without bounds checks. It is sound
// because the compiler knows the type of every register and the size of every
// frame and object. checks.go tests that.

import (
	"math"
	"unsafe"

	"wo/rt"
)

// A value is two words, whose meaning depends on its static type:
//
//	type                           n               p
//	Int, Bool, handle, bare union  the number      nil
//	Float                          its bits        nil
//	Text, Bytes, json.Value        the length      the bytes
//	class, record                  0               the fields
//	payload union                  the variant     the fields, or present if none
//	list, map, actor               0               the runtime's object
//	interface holding an object    the class       the fields
//	interface holding a row        the id          the class's place in a tagSet
//
// The zero value is nil. Any other optional is its plain value, with present for p
// if that would be nil. So == is the language's equality for all but Floats, Texts
// and what compares by content.
type value struct {
	n int64
	p unsafe.Pointer
}

// present is an address that stands for no object.
var present = unsafe.Pointer(new(byte))

func ofInt(n int64) value     { return value{n: n} }
func ofBool(b bool) value     { return value{n: rt.BoolToInt(b)} }
func ofFloat(x float64) value { return value{n: int64(math.Float64bits(x))} }
func ofText(s string) value   { return value{int64(len(s)), unsafe.Pointer(unsafe.StringData(s))} }

// ofPointer holds one of the runtime's objects, or of the machine's own.
func ofPointer[T any](p *T) value { return value{p: unsafe.Pointer(p)} }

// ofFields returns an object that takes fields over. Even an empty one has an
// address of its own.
func ofFields(fields []value) value {
	if checksBounds {
		fields = counted(fields)
	}
	if len(fields) == 0 {
		return ofPointer(new(value))
	}
	return ofPointer(&fields[0])
}

func (v value) int() int64     { return v.n }
func (v value) bool() bool     { return v.n != 0 }
func (v value) float() float64 { return math.Float64frombits(uint64(v.n)) }
func (v value) isNil() bool    { return v.p == nil }

func (v value) text() string {
	// unsafe.String would check the length at every use.
	header := struct {
		data unsafe.Pointer
		size int
	}{v.p, int(v.n)}
	return *(*string)(unsafe.Pointer(&header))
}

// pointer undoes [ofPointer].
func pointer[T any](v value) *T { return (*T)(v.p) }

// fields returns the fields of an object that has count of them.
func (v value) fields(count int) []value {
	if count == 0 {
		return nil
	}
	if checksBounds {
		v.checkFields(count)
	}
	return unsafe.Slice((*value)(v.p), count)
}

// field returns the place of one field of an object.
func (v value) field(o offset) *value {
	if checksBounds {
		v.checkFields(int(o/valueSize) + 1)
	}
	return v.object().at(o)
}

// some makes a number or a text optional.
func (v value) some() value {
	if v.p == nil {
		v.p = present
	}
	return v
}

// tagged gives an object its class or its variant.
func (v value) tagged(tag int64) value { return value{tag, v.p} }

// An untagged is a value whose n is 0, which fits in an interface without allocating.
type untagged struct{ p unsafe.Pointer }

func (u untagged) value() value { return value{p: u.p} }

// boxed returns v, as an untagged if it is one.
func (v value) boxed() any {
	if v.n == 0 {
		return untagged{v.p}
	}
	return v
}

// setInt spares the garbage collector's barrier where there is no pointer to clear.
func (v *value) setInt(n int64) {
	v.n = n
	if v.p != nil {
		v.p = nil
	}
}

func (v *value) setFloat(x float64) { v.setInt(int64(math.Float64bits(x))) }

// roomForNumbers returns an empty slice in memory that the garbage collector does
// not scan. The only pointer in a number is present, which is never collected.
func roomForNumbers(count int) []value {
	words := make([][2]uint64, count)
	return unsafe.Slice((*value)(unsafe.Pointer(&words[0])), count)[:0]
}

// A tagSet is a range of addresses, one for each class that is behind an interface.
type tagSet []byte

// row returns the interface value of a row.
func (s tagSet) row(class, id int64) value { return value{id, unsafe.Pointer(&s[class])} }

// open returns the class of an interface value, and the object or handle in it.
func (s tagSet) open(v value) (class int64, self value) {
	if i := uintptr(v.p) - uintptr(unsafe.Pointer(unsafe.SliceData(s))); i < uintptr(len(s)) {
		return int64(i), value{n: v.n}
	}
	return v.n, value{p: v.p}
}

// An offset is a distance in bytes: between registers, fields or instructions.
type offset int32

const (
	valueSize = offset(unsafe.Sizeof(value{}))
	instrSize = offset(unsafe.Sizeof(instr{}))
)

// A window is the registers of a frame, or the fields of an object.
type window struct{ first unsafe.Pointer }

func windowAt(first *value) window { return window{unsafe.Pointer(first)} }

func (v value) object() window { return window{v.p} }

func (w window) at(o offset) *value    { return (*value)(unsafe.Add(w.first, o)) }
func (w window) moved(o offset) window { return window{unsafe.Add(w.first, o)} }

// span returns count values from o on.
func (w window) span(o offset, count int64) []value { return unsafe.Slice(w.at(o), count) }

// index returns the place of w in the stack that holds it.
func (w window) index(stack []value) int {
	return int((uintptr(w.first) - uintptr(unsafe.Pointer(unsafe.SliceData(stack)))) / uintptr(valueSize))
}

// fits reports whether w can be size bytes long and end before last.
func (w window) fits(size offset, last *value) bool {
	return uintptr(w.first)+uintptr(size) <= uintptr(unsafe.Pointer(last))
}

func (in *instr) moved(o offset) *instr { return (*instr)(unsafe.Add(unsafe.Pointer(in), o)) }

// entry returns the first instruction of a function, which always has one.
func (f *function) entry() *instr { return unsafe.SliceData(f.code) }
