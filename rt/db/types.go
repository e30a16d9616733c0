package db

import (
	"strings"

	"wo/rt"
	"wo/rt/db/wire"
)

// A Type says how a column whose Go type is V is stored and indexed.
type Type[V any] struct {
	text     string // in the language's syntax
	target   string // the table that a ref points into
	optional bool
	write    func([]byte, V) []byte
	read     func(cell []byte, _ *wire.Texts) (_ V, ok bool)
	key      func(V) Key // nil unless it is a key type
}

// The types of plain columns. Timestamp and Id are Int.
var (
	Int   = Type[int64]{text: "Int", write: wire.AppendInt, read: wire.IntIn[int64], key: IntKey[int64]}
	Float = Type[float64]{text: "Float", write: wire.AppendFloat, read: wire.FloatIn, key: FloatKey}
	Bool  = Type[bool]{text: "Bool", write: wire.AppendBool, read: wire.BoolIn, key: BoolKey}
	Text  = textType("Text")
	Bytes = textType("Bytes")
	JSON  = textType("json.Value")
	HTML  = textType("Html")
)

func textType(text string) Type[string] {
	return Type[string]{text: text, write: wire.AppendText[string], read: wire.TextIn, key: TextKey}
}

// Own returns a text that holds only its own bytes, for a column to keep. A text
// may be a part of a larger one, such as a request's body, and keep all of it alive.
func Own(s string) string { return strings.Clone(s) }

// OwnOptional is [Own] for an optional text.
func OwnOptional(o rt.Opt[string]) rt.Opt[string] { return rt.Opt[string]{Val: Own(o.Val), OK: o.OK} }

// ID is the type of a handle that protects nothing. It is stored as an Int.
func ID[H ~int64]() Type[H] {
	return Type[H]{
		text:  "Int",
		write: func(b []byte, h H) []byte { return wire.AppendInt(b, int64(h)) },
		read:  wire.IntIn[H],
		key:   IntKey[H],
	}
}

// Ref is the type of a ref column that points into the named table.
func Ref[H ~int64](table string) Type[H] {
	ref := ID[H]()
	ref.target = table
	return ref
}

// Enum is the type of a union without payloads, given to [Schema.Declare] as declName.
func Enum[V ~int64](declName string) Type[V] {
	enum := ID[V]()
	enum.text = declName
	return enum
}

// Optional is the type ?T of a column that is not [Packed].
func Optional[V any](of Type[V]) Type[rt.Opt[V]] {
	return Type[rt.Opt[V]]{
		text:     "?" + of.text,
		target:   of.target,
		optional: true,
		write: func(b []byte, o rt.Opt[V]) []byte {
			if b = wire.AppendBool(b, o.OK); o.OK {
				b = of.write(b, o.Val)
			}
			return b
		},
		read: func(cell []byte, texts *wire.Texts) (o rt.Opt[V], ok bool) {
			r := wire.Reader{Data: cell}
			if o.OK = r.Bool(); !o.OK {
				return o, r.Finish() == nil
			}
			o.Val, ok = of.read(r.Data, texts)
			return o, ok
		},
		key: func(o rt.Opt[V]) Key { return OptKey(o, of.key) },
	}
}

// Packed is the type of every other column. typeText is in the language's
// syntax, over the names given to [Schema.Declare].
func Packed(typeText string) Type[Blob] {
	return Type[Blob]{
		text:  typeText,
		write: func(b []byte, v Blob) []byte { return append(b, v.data...) },
		read:  func(cell []byte, texts *wire.Texts) (Blob, bool) { return Blob{data: texts.Of(cell)}, true },
	}
}
