// Package typed is the checked program: what the front end hands to both back
// ends.
//
// The checker makes the implicit explicit, so that no back end repeats a typing
// rule. In a program without errors:
//
//   - every name is a pointer to its declaration;
//   - every value has exactly the type of the place it goes to (see [Identical]),
//     through [Convert] nodes where the source had none;
//   - omitted fields and arguments are spelled out, generics are instances, and
//     function values are objects in interfaces;
//   - operands run in the order of their node's fields;
//   - no expression or statement is shared between two parents.
//
// A program with errors has the same form, with [Bad] in place of what could
// not be checked.
package typed

import "wo/frontend/source"

// A Program is everything that is compiled together.
type Program struct {
	Name  string  // of the executable and of the default data directory
	Files []*File // in source order
	Main  *Func   // nil without an entry point

	// HasManifest is false for a script, whose tables default to memory.
	HasManifest bool
	// Retired has the stored tables and columns that the manifest says are left out on purpose.
	Retired []string
	// Postgres says that the manifest lets the store be in PostgreSQL.
	Postgres bool
	// GoImports has the path of each Go package that some file imports, once. Each
	// is linked in and initialised, whether or not it is used.
	GoImports []string

	// Funcs holds every function of every [FuncKind].
	Funcs []*Func
	// Migrations holds the functions of that kind, in source order.
	Migrations []*Func
	// Entries parallels those of the project, which has some only in a console.
	Entries []*ConsoleEntry
	// Classes holds every class, table and record: the library's, the
	// declared ones in source order, then those of projections and of the
	// results of Go functions.
	Classes    []*Class
	Unions     []*Union
	Interfaces []*Interface

	// Error is the record that a catch arm binds.
	Error *Class
}

// A File is the declarations of one source file.
type File struct {
	Source     *source.File
	Module     string // "" for the root; a dependency's modules start with its key
	Dependency string // the dependency's key; "" for the project's own files
	Doc        string // the comment that opens the file, if it belongs to no declaration
	// Decls is in source order, and members hang off their class. Instances stand
	// in place of their generic declaration, and closures come last.
	Decls []Decl
	// Generics has the generic declarations themselves, for editors.
	Generics []Decl
}

// A Decl is a *Class, *Union, *Interface, *Const or *Func, or a member of a
// type: a *Field, *Backlink, *Variant or *Signature.
type Decl interface{ Declared() *Named }

// Named is what all declarations have.
type Named struct {
	Name string
	Span source.Span // of the name; zero if nothing in the source declares it
	File *File       // nil for the library's records and interfaces
	Doc  string      // the comment lines above, without their dashes
	Pub  bool
}

// Declared returns n, and makes the declarations that embed it a [Decl].
func (n *Named) Declared() *Named { return n }

// A Const is a named literal.
type Const struct {
	Named
	Class *Class // nil at top level
	Value Expr   // an *IntLit, *FloatLit, *BoolLit or *TextLit
}

// FuncKind tells where a function comes from.
type FuncKind uint8

const (
	// Declared is a function or method in the source.
	Declared FuncKind = iota
	// Default computes the default of a field or a parameter. It has no parameters,
	// and its body is one return. Traps in it are located where it was called.
	Default
	// Adapter is a method that has an interface's exact signature and calls a
	// merely compatible one. It has the name and position of that method.
	Adapter
	// Literal is the body of a function literal, as the one method of its closure.
	Literal
	// Fill computes a column for the row Self. If the column has a WasType, the
	// one parameter is the stored value. It has the name of the column.
	Fill
	// Condition is the condition of a [Check], and has the name of its field.
	Condition
	// Migration is the block of a migration, and has its name, which is any text.
	// It is among the Decls of its file.
	Migration
)

// A Func is a function or method.
type Func struct {
	Named
	Kind   FuncKind
	Class  *Class // the class it is declared in, also when static
	Self   *Var   // nil unless it is an instance method
	Params []*Var

	TypeArgs []Type // what made this instance of a generic function
	Within   *Func  // the function, itself no Literal, in which a Literal is written

	// Result is Void if none is declared, except that an entry point which
	// returns a value has Int.
	Result Type

	// Body cannot reach its end unless Result is Void.
	Body *Block
}

// Mode is how a parameter takes its argument.
type Mode uint8

// The parameter modes.
const (
	Read Mode = iota
	Mut
	Take
)

// A Var is a local variable or parameter. Each let makes a new one.
type Var struct {
	Name       string // "" if the checker made it up
	Span       source.Span
	Type       Type
	Mode       Mode  // parameters only
	Default    *Func // parameters only; it is among the Decls of its file
	Reassigned bool  // some assignment has it as the whole target
}
