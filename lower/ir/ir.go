// Package ir is the small subset of Go that programs are lowered to. In it the
// order of evaluation, temporaries, jumps and names are all settled, so printing
// it takes no decisions.
package ir

import "wo/frontend/source"

// A Program is one Go package.
type Program struct {
	Name    string
	Package string // main, unless it is a library
	Files   []*File
	// Origins says which source a function or statement begins.
	Origins map[Node]source.Span
	// Profiled asks for a table of those, by which a running program's profiles get their lines.
	Profiled bool
}

// APIFile is the file with all that a library exports.
const APIFile = "api.go"

// A File is one Go file.
type File struct {
	PackageDoc string
	Name       string
	Doc        string
	Kept       []string // the packages that it imports even if it does not mention them
	Decls      []Decl
}

// A Node is a Decl, Stmt or Expr.
type Node interface{ isNode() }

type node struct{}

func (node) isNode() {}

// A Decl is a *Func, *TypeDecl or *Values.
type Decl interface {
	Node
	isDecl()
}

type decl struct{ node }

func (decl) isDecl() {}

// A Func is a function or, with a Receiver, a method.
type Func struct {
	decl
	Doc      string
	Receiver *Var
	Name     string
	*Closure
}

// A TypeDecl names a type.
type TypeDecl struct {
	decl
	Doc   string
	Name  string
	Alias bool
	Type  Type
}

// Values declares a group of constants or package variables.
type Values struct {
	decl
	Doc   string
	Const bool
	Specs []Value
}

// A Value is one of [Values]. Type and Value may be nil.
type Value struct {
	Doc   string
	Name  string
	Type  Type
	Value Expr
}

// A Stmt is a statement.
type Stmt interface {
	Node
	isStmt()
}

type stmt struct{ node }

func (stmt) isStmt() {}

type (
	// Comment is text for the reader. It may hold any bytes.
	Comment struct {
		stmt
		Text string
	}

	// Define is `a, b := value`.
	Define struct {
		stmt
		Vars  []*Var
		Value Expr
	}

	// Declare is `var v T`, with a Value unless that is nil.
	Declare struct {
		stmt
		Var   *Var
		Value Expr
	}

	// LocalType is `type v T` inside a function.
	LocalType struct {
		stmt
		Var *Var
	}

	// Assign stores Value with the operator Op: "=", "+=", and so on, or
	// "++" or "--" with no Value.
	Assign struct {
		stmt
		Targets []Expr
		Op      string
		Value   Expr
	}

	// Do makes a call for its effects.
	Do struct {
		stmt
		Call     *Call
		Deferred bool
	}

	// If has an optional Init.
	If struct {
		stmt
		Init       Stmt
		Cond       Expr
		Then, Else []Stmt
	}

	// Loop is a for statement: over Range with up to two Vars if that is set,
	// else with the clauses that are.
	Loop struct {
		stmt
		Label      string // set only if some Branch needs it
		Vars       []*Var
		Range      Expr
		Init, Post Stmt
		Cond       Expr
		Body       []Stmt
	}

	// Switch is on the value of Tag, on its type if OnType, or on conditions if
	// there is no Tag.
	Switch struct {
		stmt
		Tag    Expr
		OnType bool
		Var    *Var // what a type switch binds, if anything
		Cases  []Case
	}

	// Branch breaks or continues Loop.
	Branch struct {
		stmt
		Loop     *Loop
		Continue bool
		Labelled bool
	}

	// Return leaves the innermost function or closure.
	Return struct {
		stmt
		Values []Expr
	}
)

// A Case is an arm of a [Switch]: the default one if it has no Labels.
type Case struct {
	Labels []Expr
	Body   []Stmt
}

// An Expr is an expression.
type Expr interface {
	Node
	isExpr()
}

// A Type is an expression too, as in Go's own syntax.
type Type = Expr

type expr struct{ node }

func (expr) isExpr() {}

type (
	// Var is a local variable, parameter or local type, known by its identity.
	// Name is only a wish until [Settle] has run.
	Var struct {
		expr
		Name    string
		Type    Type // needed only by parameters, Declare and LocalType
		Mutable bool // statements may assign it after it has its first value
	}

	// Global is a name from a package, or from this one or Go itself if Package is empty.
	Global struct {
		expr
		Package, Name string
		Qualifier     string // what Package is imported as, if not its last element
	}

	// Int is an integer constant, written as Spelling if that is set.
	Int struct {
		expr
		Value    int64
		Spelling Expr
		Typed    bool // otherwise it would default to int
	}

	// Float is a finite constant other than minus zero.
	Float struct {
		expr
		Value    float64
		Spelling Expr
	}

	// Text is a string constant.
	Text struct {
		expr
		Value    string
		Spelling Expr
	}

	// Unary applies a prefix operator. With "*" and "[]" it also makes types.
	Unary struct {
		expr
		Op string
		X  Expr
	}

	// Binary applies an infix operator.
	Binary struct {
		expr
		Op   string
		X, Y Expr
	}

	// Select is X.Name.
	Select struct {
		expr
		X    Expr
		Name string
	}

	// Index is X[Args]: an element, or an instance of something generic.
	Index struct {
		expr
		X    Expr
		Args []Expr
	}

	// Call calls Func.
	Call struct {
		expr
		Func   Expr
		Args   []Expr
		Spread bool   // the last argument is a slice for a variadic parameter
		Frame  *Frame // set if a trap's stack may show the call
	}

	// Convert gives X a type. If Implicit, it is written as X alone, which is
	// right wherever Go assigns it to something of that type.
	Convert struct {
		expr
		Type     Type
		X        Expr
		Implicit bool
	}

	// Composite is a composite literal. Type may be nil inside another.
	Composite struct {
		expr
		Type  Type
		Items []Item
	}

	// Closure is a function literal, or the type of a method in an [Interface].
	Closure struct {
		expr
		Params  []*Var
		Results []Type
		Body    []Stmt
	}

	// FuncType is func(Params) Results.
	FuncType struct {
		expr
		Params, Results []Type
	}

	// MapType is map[Key]Value.
	MapType struct {
		expr
		Key, Value Type
	}

	// Struct is a struct type.
	Struct struct {
		expr
		Fields []Member
	}

	// Interface is an interface type. Each method's Type is a *Closure with no body.
	Interface struct {
		expr
		Methods []Member
	}
)

// A Frame is what a call adds to the stack of a trap that passes it. Its fields
// are those of rt.CallSite.
type Frame struct{ Callee, Site string }

// CallTable is the variable that lists the frames. Only the printer knows their
// lines, so it declares this itself.
var CallTable = &Global{Name: "callTable"}

// An Item is an element of a [Composite], with the name of its Field if it has one.
type Item struct {
	Field string
	Value Expr
}

// A Member is a field of a [Struct] or a method of an [Interface].
type Member struct {
	Doc  string
	Name string
	Type Type
}
