package typed

import (
	"slices"
	"strings"
)

// A Type is a Basic, *Optional, *List, *Map, *Class, *Row, *Union, *Interface,
// *Actor or *Opaque. String gives it as source would. Compare types with [Identical].
type Type interface {
	String() string
	isType()
}

// Basic is a type with no parts. Timestamp, Id and net.Conn are Int.
type Basic uint8

// The basic types.
const (
	Invalid Basic = iota // of an expression with a reported error
	Void                 // of an expression that has no value
	Int
	Float
	Bool
	Text
	Bytes
	JSON // json.Value
	HTML // markup that is safe to show
)

// An Optional is ?Elem. Elem is never optional itself.
type Optional struct {
	Elem Type
	// ZeroBacked marks a map read that counts as zero where a plain value is
	// needed. It matters only to the checker.
	ZeroBacked bool
}

// A List is multi Elem.
type List struct{ Elem Type }

// A Map is map<Key, Value>.
type Map struct{ Key, Value Type }

// A Row is a handle to a row of Class. With Ref it was written `ref C`, and
// Class may then lack a table.
type Row struct {
	Class *Class
	Ref   bool
}

// An Actor is the address of an actor that receives Message.
type Actor struct{ Message Type }

// A Class is a class, a record or the declaration of a table. As a Type it is a
// reference to an object; values of a table's type are a [Row].
type Class struct {
	Named
	Fields  []*Field // backlinks are not among them
	Methods []*Func  // static ones too
	Consts  []*Const

	TypeArgs []Type // what made this instance of a generic class
	Was      string // its earlier name in the store, from @was
	// Closure marks the class behind a function value. Its fields are what that
	// captures, and its one method is a Literal or an Adapter. Only interface
	// values hold its objects.
	Closure bool

	// Shape is set for records only: the first record in Program.Classes with
	// these field names and types. Records of one Shape are one type, but each
	// has its own defaults. The record of a projection, or of a Go function's
	// results, has no Name.
	Shape *Class
	// Library marks a predeclared record, which the runtime also declares.
	Library bool

	Table     *Table // nil without @table
	Backlinks []*Backlink
	Inserted  bool // some insert names this class
}

// Canonical returns the one Class that stands for all that are identical to c.
func (c *Class) Canonical() *Class {
	if c.Shape != nil {
		return c.Shape
	}
	return c
}

// A Field is a field of a class, a column of a table or a payload of a variant.
type Field struct {
	Named
	Index    int // position among its siblings
	Type     Type
	Default  *Func // nil if none is declared
	ReadOnly bool  // pub(read)
	Unique   bool
	OnDelete DeleteRule
	Checks   []*Check

	Was     string // its earlier name in the store, from @was
	WasType Type   // its earlier type, if @was gives one; then there is a Fill
	Fill    *Func  // nil without @fill, which only a column of a table can have

	JSONName string // its key in JSON: from @json, or else its name
	Secret   bool
}

// IsSecret reports whether f is kept from JSON: because it is marked so, or
// holds a predeclared record that is, as a PasswordHash does.
func (f *Field) IsSecret() bool {
	record, ok := Plain(f.Type).(*Class)
	return f.Secret || ok && record.Canonical().Library && record.Fields[0].Secret
}

// A DeleteRule says what deleting a row does to a row whose column refers to it.
type DeleteRule uint8

// The rules.
const (
	Restrict DeleteRule = iota // the delete traps
	Cascade                    // that row is deleted too
	Nullify                    // the column becomes nil
)

// A Check is a condition that a row, or a decoded object, must meet.
type Check struct {
	// Cond gives a Bool. It takes the values of Reads, and depends on nothing
	// else and changes nothing, though it may trap.
	Cond *Func
	// Reads has fields of the class. A nil stands for the row itself.
	Reads   []*Field
	Message string
}

// A Table is what @table says about a class.
type Table struct {
	Name    string // identifies the stored rows
	Durable bool
	Indexes [][]*Field // as declared
	Uniques [][]*Field // the keys of several columns; one of one is Field.Unique
	Search  []*Field   // the columns in its word index, each a Text or ?Text
}

// A Backlink lists the rows of Source whose Column refers to a row.
type Backlink struct {
	Named
	Source *Class
	Column *Field
}

// A Union is a choice of variants.
type Union struct {
	Named
	Variants []*Variant
	Bare     bool   // no variant has fields
	TypeArgs []Type // what made this instance of a generic union
}

// A Variant is one alternative of a union.
type Variant struct {
	Named
	Union  *Union
	Index  int
	Fields []*Field
	Was    string // its earlier name in the store, from @was
}

// An Interface is a set of method signatures.
type Interface struct {
	Named
	Methods []*Signature

	// Function marks a function type, which has one method, [CallMethod], and no
	// Name or File. A program has one for each signature.
	Function bool
	// Parameter marks a type parameter, which occurs only in [File.Generics].
	Parameter bool

	// Impls has an entry for each class whose objects or rows can be in a value
	// of this type: those converted to it, directly or through other
	// interfaces, and, if a column can hold it, all that satisfy it.
	Impls []*Impl
}

// CallMethod names the one method of a function type.
const CallMethod = "call"

// A Signature is a method of an interface.
type Signature struct {
	Named
	Interface *Interface
	Index     int
	Params    []*Var
	Result    Type
	// Optional lets a class lack the method. Its Impl then has an Adapter that does nothing.
	Optional bool
}

// An Impl is how one class satisfies an interface.
type Impl struct {
	Class *Class
	// Methods parallels Interface.Methods. Each has the signature's exact
	// types, being an Adapter where the class's own method does not.
	Methods []*Func
}

// ValueType returns the type of self in c's methods.
func (c *Class) ValueType() Type {
	if c.Table != nil {
		return &Row{Class: c}
	}
	return c
}

func (Basic) isType()      {}
func (*Optional) isType()  {}
func (*List) isType()      {}
func (*Map) isType()       {}
func (*Row) isType()       {}
func (*Actor) isType()     {}
func (*Class) isType()     {}
func (*Union) isType()     {}
func (*Interface) isType() {}

var basicNames = [...]string{
	Invalid: "an unknown type", Void: "no value",
	Int: "Int", Float: "Float", Bool: "Bool", Text: "Text", Bytes: "Bytes", JSON: "json.Value", HTML: "Html",
}

func (t Basic) String() string     { return basicNames[t] }
func (t *Optional) String() string { return "?" + t.Elem.String() }
func (t *List) String() string     { return "multi " + t.Elem.String() }
func (t *Map) String() string      { return "map<" + t.Key.String() + ", " + t.Value.String() + ">" }
func (t *Actor) String() string    { return "actor " + t.Message.String() }
func (t *Union) String() string    { return t.Name + typeArgsText(t.TypeArgs) }

func (t *Interface) String() string {
	if !t.Function {
		return t.Name
	}
	sig := t.Methods[0]
	params := make([]Type, len(sig.Params))
	for i, p := range sig.Params {
		params[i] = p.Type
	}
	if sig.Result == Void {
		return "fn(" + typesText(params) + ")"
	}
	return "fn(" + typesText(params) + ") -> " + sig.Result.String()
}

func typesText(types []Type) string {
	texts := make([]string, len(types))
	for i, t := range types {
		texts[i] = t.String()
	}
	return strings.Join(texts, ", ")
}

func typeArgsText(args []Type) string {
	if len(args) == 0 {
		return ""
	}
	return "<" + typesText(args) + ">"
}

func (t *Row) String() string {
	if t.Ref {
		return "ref " + t.Class.Name
	}
	return t.Class.Name
}

func (c *Class) String() string {
	if c.Name != "" {
		return c.Name + typeArgsText(c.TypeArgs)
	}
	fields := make([]string, len(c.Fields))
	for i, f := range c.Fields {
		fields[i] = f.Name + ": " + f.Type.String()
	}
	return "{ " + strings.Join(fields, ", ") + " }"
}

// Identical reports whether a and b are one type. It looks past which record of
// a shape was named, whether a handle was written with ref, and zero-backing.
func Identical(a, b Type) bool {
	switch a := a.(type) {
	case *Optional:
		b, ok := b.(*Optional)
		return ok && Identical(a.Elem, b.Elem)
	case *List:
		b, ok := b.(*List)
		return ok && Identical(a.Elem, b.Elem)
	case *Map:
		b, ok := b.(*Map)
		return ok && Identical(a.Key, b.Key) && Identical(a.Value, b.Value)
	case *Row:
		b, ok := b.(*Row)
		return ok && a.Class == b.Class
	case *Actor:
		b, ok := b.(*Actor)
		return ok && Identical(a.Message, b.Message)
	case *Class:
		b, ok := b.(*Class)
		return ok && a.Canonical() == b.Canonical()
	case *Opaque:
		b, ok := b.(*Opaque)
		return ok && a.Go == b.Go
	}
	return a == b
}

// Plain returns t without its question mark, if it has one.
func Plain(t Type) Type {
	if o, ok := t.(*Optional); ok {
		return o.Elem
	}
	return t
}

// IsOptional reports whether t is some ?T.
func IsOptional(t Type) bool {
	_, ok := t.(*Optional)
	return ok
}

// Kind says what happens when a value is passed on.
type Kind uint8

// The kinds of type. Values of all but CopyKind are references.
const (
	CopyKind Kind = iota
	OwnedKind
	InterfaceKind
)

// KindOf returns the kind of t.
func KindOf(t Type) Kind {
	switch t := Plain(t).(type) {
	case *List, *Map, *Class:
		return OwnedKind
	case *Union:
		if !t.Bare {
			return OwnedKind
		}
	case *Interface, *Opaque:
		return InterfaceKind
	}
	return CopyKind
}

// IsReference reports whether a value of t, or of its plain type, refers to
// something: an object, a container or an actor.
func IsReference(t Type) bool {
	_, isActor := Plain(t).(*Actor)
	return isActor || KindOf(t) != CopyKind
}

// Parts returns the types of the values that a value of t holds directly. An
// interface value holds one of its implementations; handles and addresses hold
// nothing.
func Parts(t Type) []Type {
	var parts []Type
	switch t := t.(type) {
	case *Optional:
		return []Type{t.Elem}
	case *List:
		return []Type{t.Elem}
	case *Map:
		return []Type{t.Key, t.Value}
	case *Class:
		for _, f := range t.Fields {
			parts = append(parts, f.Type)
		}
	case *Union:
		for _, v := range t.Variants {
			for _, f := range v.Fields {
				parts = append(parts, f.Type)
			}
		}
	case *Interface:
		for _, impl := range t.Impls {
			parts = append(parts, impl.Class.ValueType())
		}
	}
	return parts
}

// EachWithin visits t and the types of all that a t can hold, at any depth.
func EachWithin(t Type, visit func(Type)) {
	seen := map[Type]bool{}
	var walk func(Type)
	walk = func(t Type) {
		if seen[t] {
			return
		}
		seen[t] = true
		visit(t)
		for _, part := range Parts(t) {
			walk(part)
		}
	}
	walk(t)
}

// HoldsItself reports whether a value of t can have another within it.
func HoldsItself(t Type) (holds bool) {
	EachWithin(t, func(within Type) { holds = holds || slices.Contains(Parts(within), t) })
	return holds
}
