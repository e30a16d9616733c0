// Package syntax turns the bytes of a .wo file into a syntax tree.
//
// The parser recovers from errors by dropping the statement or declaration
// that holds them, so the tree is always well formed. Its depth is bounded
// (see MaxNesting and MaxDepth), so later phases may walk it recursively.
package syntax

import "wo/frontend/source"

// A Node is any part of the tree.
type Node interface{ Span() source.Span }

// At is the extent of a node. Every node embeds it.
type At struct{ Extent source.Span }

// Span returns the source text that the node covers.
func (a *At) Span() source.Span { return a.Extent }

// Doc is the run of comment lines directly above a declaration, member or
// statement, without their leading "--".
type Doc struct{ Comment []string }

// Lines returns the comment's lines.
func (d *Doc) Lines() []string { return d.Comment }

// A File is one parsed source file.
type File struct {
	Source   *source.File
	Decls    []Decl
	Comments []source.Span // every comment, in order

	// What syntax errors discarded, so that its uses are not reported too.
	Dropped   []Ident // names that discarded declarations may have declared
	Truncated bool    // the rest of the file could not be read at all
}

// An Ident is a name. As an expression it names a variable, constant or variant.
type Ident struct {
	At
	Name string
}

// A Decl is a top-level declaration: *Use, *Const, *Func, *Class, *Union or *Interface.
type Decl interface {
	Node
	isDecl()
}

// Use is `use a/b`, `using a/b` or `use go "path" as name`.
type Use struct {
	At
	Using  bool
	Path   []Ident // empty for a Go package
	GoPath string
	GoName Ident // the name after `as`, if any
}

// Const is `const NAME = literal`, at top level or in a class.
type Const struct {
	At
	Doc
	Pub    bool
	Static bool
	Name   Ident
	Value  Expr // *IntLit, *FloatLit, *TextLit or *BoolLit; a sign is folded in
}

// Func is a function, a method, or the signature in an interface.
type Func struct {
	At
	Doc
	Pub    bool
	Static bool
	Name   Ident
	Params []Param
	Result *Type  // nil if there is none
	Body   *Block // nil in an interface

	tokens []token
}

// A Mode says how an argument is passed.
type Mode uint8

// The parameter modes.
const (
	Borrow Mode = iota
	Mut
	Take
)

// Param is a parameter, or a payload of a variant.
type Param struct {
	At
	Mode Mode
	Name Ident
	Type *Type
}

// Class is `class N {…}`, `type N {…}` or the record `typedef N = {…}`.
type Class struct {
	At
	Doc
	Pub     bool
	Record  bool
	Table   *Table // nil without @table
	Name    Ident
	Fields  []*Field
	Methods []*Func
	Consts  []*Const
}

// Table is the annotation @table.
type Table struct {
	At
	Name     *TextLit // nil if not given
	Indexes  [][]Ident
	Volatile bool // durable: false
}

// Field is a field of a class or record.
type Field struct {
	At
	Doc
	ReadOnly bool // pub(read)
	Unique   bool
	Was      *TextLit // the name in @was, or nil
	Name     Ident
	Type     *Type
	Default  Expr // nil if there is none; a bare `now` is the call now()
}

// Union is `type N = A | B(x: T)`.
type Union struct {
	At
	Doc
	Pub      bool
	Name     Ident
	Variants []Variant
}

// Variant is one alternative of a union.
type Variant struct {
	At
	Doc
	Name    Ident
	Payload []Param
}

// Interface is `interface N {…}`.
type Interface struct {
	At
	Doc
	Pub     bool
	Name    Ident
	Methods []*Func
}

// A TypeKind says which form a written type has.
type TypeKind uint8

// The forms of a written type.
const (
	NamedType    TypeKind = iota // Name, or Qualifier.Name
	MultiType                    // multi Elem
	MapType                      // map<Key, Elem>
	RefType                      // ref Name
	BacklinkType                 // backlink Qualifier.Name
	ActorType                    // actor Name
)

// Type is a type as written.
type Type struct {
	At
	Kind      TypeKind
	Optional  bool
	Qualifier Ident
	Name      Ident
	Key, Elem *Type
}

func (*Use) isDecl()       {}
func (*Const) isDecl()     {}
func (*Func) isDecl()      {}
func (*Class) isDecl()     {}
func (*Union) isDecl()     {}
func (*Interface) isDecl() {}
