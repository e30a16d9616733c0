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

// A Decl is a top-level declaration: *Use, *Const, *Func, *Class, *Union,
// *Interface or *Migration.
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

// Const is `const NAME = value`, at top level or in a class.
type Const struct {
	At
	Doc
	Pub    bool
	Static bool
	Name   Ident
	Value  Expr
}

// Func is a function, a method, or the signature in an interface.
type Func struct {
	At
	Doc
	Pub        bool
	Static     bool
	Optional   bool // in an interface
	Name       Ident
	TypeParams []TypeParam
	Params     []Param
	Result     *Type  // nil if there is none
	Body       *Block // nil in an interface

	tokens []token
}

// TypeParam is `T` or `T: Bound`, between the angle brackets after a declared name.
type TypeParam struct {
	Name  Ident
	Bound *Type // nil if there is none
}

// Migration is `migration "name" {…}`.
type Migration struct {
	At
	Doc
	Name *TextLit
	Body *Block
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
	Mode    Mode
	Name    Ident
	Type    *Type // nil only in a FuncLit
	Default Expr  // nil if there is none; only a Func with a body has any
}

// Class is `class N {…}`, `type N {…}` or the record `typedef N = {…}`.
type Class struct {
	At
	Doc
	Pub        bool
	Record     bool
	Table      *Table   // nil without @table
	Was        *TextLit // the name in @was, or nil
	Name       Ident
	TypeParams []TypeParam
	Fields     []*Field
	Methods    []*Func
	Consts     []*Const
}

// Table is the annotation @table.
type Table struct {
	At
	Name     *TextLit // nil if not given
	Indexes  [][]Ident
	Uniques  [][]Ident
	Search   []Ident
	Volatile bool // durable: false
}

// Field is a field of a class or record.
type Field struct {
	At
	Doc
	ReadOnly bool // pub(read)
	Unique   bool
	Cascade  bool
	Nullify  bool
	Secret   bool
	JSONName *TextLit // the key in @json, or nil
	Was      *TextLit // the name in @was, or nil
	WasType  *Type    // the type in @was, or nil
	Fill     Expr     // the argument of @fill, or nil
	Checks   []Check
	Name     Ident
	Type     *Type
	Default  Expr // nil if there is none; a bare `now` is the call now()
}

// Check is `@check(condition, message)`.
type Check struct {
	At
	Cond, Message Expr
}

// Union is `type N = A | B(x: T)`.
type Union struct {
	At
	Doc
	Pub        bool
	Name       Ident
	TypeParams []TypeParam
	Variants   []Variant
}

// Variant is one alternative of a union.
type Variant struct {
	At
	Doc
	Name    Ident
	Payload []Param
	Was     *TextLit // the name in @was, or nil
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
	NamedType    TypeKind = iota // Name, Name<Args> or Qualifier.Name
	MultiType                    // multi Elem
	MapType                      // map<Key, Elem>
	RefType                      // ref Name
	BacklinkType                 // backlink Qualifier.Name
	ActorType                    // actor Name, or actor Name<Args>
	FuncType                     // fn(Args) -> Elem, where Elem is nil if there is no result
	RecordType                   // { Fields }, which have only names and types
)

// Type is a type as written.
type Type struct {
	At
	Kind      TypeKind
	Optional  bool
	Qualifier Ident
	Name      Ident
	Key, Elem *Type
	Args      []*Type
	Fields    []*Field
}

func (*Use) isDecl()       {}
func (*Const) isDecl()     {}
func (*Func) isDecl()      {}
func (*Class) isDecl()     {}
func (*Union) isDecl()     {}
func (*Interface) isDecl() {}
func (*Migration) isDecl() {}
