package random

import "strings"

type kind int

const (
	basicKind kind = iota
	bareKind
	payloadKind
	classKind // records too
	interfaceKind
	listKind
	mapKind
	optionalKind
	rowKind
	functionKind
)

// A typ is a type. Two are the same if their names are.
type typ struct {
	kind     kind
	name     string
	key      *typ    // of a map
	elem     *typ    // of a container or an optional
	fields   []field // of a class or a table
	variants []variant
	impls    []*typ    // the classes that satisfy an interface
	table    *typ      // of a row or a ref
	searched bool      // a table has a word index
	method   *function // of an interface or a function type

	// A generic or nameless type is built under the name of its constructor, and
	// only where a destination settles it.
	constructor string
	inferred    bool
}

type field struct {
	name              string
	key               string // in JSON, if not its name
	typ               *typ
	hasDefault        bool
	indexed, backlink bool
}

type variant struct {
	name   string
	fields []field
}

var (
	intType   = &typ{name: "Int"}
	floatType = &typ{name: "Float"}
	boolType  = &typ{name: "Bool"}
	textType  = &typ{name: "Text"}
	bytesType = &typ{name: "Bytes"}
	jsonType  = &typ{name: "json.Value"}
	errorType = &typ{kind: classKind, name: "Error", fields: []field{
		{name: "code", typ: intType}, {name: "line", typ: intType}, {name: "method", typ: textType}, {name: "msg", typ: textType},
		{name: "file", typ: textType},
	}}
)

func listOf(elem *typ) *typ { return &typ{kind: listKind, name: "multi " + elem.name, elem: elem} }

func mapOf(key, elem *typ) *typ {
	return &typ{kind: mapKind, name: "map<" + key.name + ", " + elem.name + ">", key: key, elem: elem}
}

func optional(t *typ) *typ {
	if t.kind == optionalKind {
		return t
	}
	return &typ{kind: optionalKind, name: "?" + t.name, elem: t}
}

func refTo(table *typ) *typ { return &typ{kind: rowKind, name: "ref " + table.name, table: table} }

func (t *typ) is(other *typ) bool { return t != nil && other != nil && t.name == other.name }

func (t *typ) plain() *typ {
	if t.kind == optionalKind {
		return t.elem
	}
	return t
}

// members returns the fields that a dot reaches.
func (t *typ) members() []field {
	if t.kind == rowKind {
		return t.table.fields
	}
	return t.fields
}

// zeroBacked reports whether a missing entry of a map of t reads as zero.
func (t *typ) zeroBacked() bool { return t == intType || t == floatType || t == boolType }

// isMutable reports whether a t has parts that programs change.
func (t *typ) isMutable() bool {
	return t.kind == listKind || t.kind == mapKind || len(t.fields) > 0 && t != errorType
}

// isKey reports whether t can be indexed, sorted and joined on.
func (t *typ) isKey() bool {
	t = t.plain()
	return t.zeroBacked() || t == textType || t.kind == bareKind || t.kind == rowKind
}

func (t *typ) fitsHole() bool { return t.kind != optionalKind && t.isKey() || t == jsonType }

// decodable reports whether `as` takes t.
func (t *typ) decodable() bool {
	if t.elem != nil {
		return t.elem.decodable()
	}
	return t.kind != interfaceKind && t.table != t
}

// built is the start of a constructor of t.
func (t *typ) built() string {
	if t.inferred {
		return t.constructor
	}
	return t.name
}

// least is the simplest expression that a destination of type t accepts.
func (t *typ) least() string {
	var given []string
	switch t.kind {
	case bareKind, payloadKind:
		return t.variants[0].name
	case classKind:
		for _, f := range t.fields {
			if f.typ.kind != optionalKind || t.inferred {
				given = append(given, f.name+": "+f.typ.least())
			}
		}
		return "(" + t.built() + " { " + strings.Join(given, ", ") + " })"
	case interfaceKind:
		return t.impls[0].least()
	case functionKind:
		params := []string{"p", "q"}[:len(t.method.params)]
		return "((" + strings.Join(params, ", ") + ") => " + t.method.result.least() + ")"
	case listKind:
		return "[]"
	case mapKind:
		return "map_new()"
	case optionalKind:
		return "nil"
	case rowKind:
		return "1"
	}
	return map[*typ]string{
		intType: "0", floatType: "0.0", boolType: "true", textType: `""`, bytesType: `bytes_of_text("")`, jsonType: `"1"`,
	}[t]
}
