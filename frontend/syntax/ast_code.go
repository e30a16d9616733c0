package syntax

import "wo/frontend/source"

// A Stmt is a statement.
type Stmt interface {
	Node
	Lines() []string // the comment above it
	setComment([]string)
}

func (d *Doc) setComment(lines []string) { d.Comment = lines }

// Block is `{ statements }`, or the statements of a switch arm.
type Block struct {
	At
	Stmts []Stmt
}

// The statements.
type (
	// BadStmt stands where a syntax error discarded a statement.
	BadStmt struct {
		At
		Doc
		Declares Ident // the variable, if the statement was a `let` that got so far
	}

	// Let is `let name: Type = value`.
	Let struct {
		At
		Doc
		Name  Ident
		Type  *Type // nil if not written
		Value Expr
	}

	// Assign is `target = value` or `target op= value`.
	Assign struct {
		At
		Doc
		Target Expr
		Op     Token // Equals, or the operator before the `=`: Plus for `+=`
		OpSpan source.Span
		Value  Expr
	}

	// Update is `update row { column: value, … }`.
	Update struct {
		At
		Doc
		Row   Expr
		Inits []Init
	}

	// ExprStmt is an expression evaluated for its effect, or an arm's value.
	ExprStmt struct {
		At
		Doc
		X Expr
	}

	// Return is `return` or `return value`.
	Return struct {
		At
		Doc
		Value Expr // nil if there is none
	}

	// Jump is `break` or `continue`.
	Jump struct {
		At
		Doc
		Keyword Token
	}

	// If is a whole chain `if a {…} else if b {…} else {…}`.
	If struct {
		At
		Doc
		Branches []Branch
		Else     *Block // nil if there is none
	}

	// While is `while cond {…}`.
	While struct {
		At
		Doc
		Cond Expr
		Body *Block
	}

	// DoWhile is `do {…} while cond`.
	DoWhile struct {
		At
		Doc
		Body *Block
		Cond Expr
	}

	// For is `for a in source {…}` or `for a, b in source {…}`.
	For struct {
		At
		Doc
		Vars   []Ident
		Source Expr
		Body   *Block
	}

	// Transaction is `transaction {…}`. With Function it is the only statement of
	// a `transaction fn`, and has that function's braces.
	Transaction struct {
		At
		Doc
		Function bool
		Body     *Block
	}

	// TryStmt is `try {…} catch (e) {…}`. A `transaction` or `update` in place
	// of the first block, or an expression in place of the second, is the one
	// statement of a block without braces.
	TryStmt struct {
		At
		Doc
		Body    *Block
		Caught  Ident
		Handler *Block
	}
)

// Branch is one condition of an If and the block that it guards.
type Branch struct {
	At
	Cond Expr
	Body *Block
}

// An Expr is an expression.
type Expr interface {
	Node
	isExpr()
}

// The expressions, apart from Ident.
type (
	// IntLit is an integer literal, as its 64-bit pattern.
	IntLit struct {
		At
		Value int64
	}

	// FloatLit is a floating-point literal.
	FloatLit struct {
		At
		Value float64
	}

	// BoolLit is `true` or `false`.
	BoolLit struct {
		At
		Value bool
	}

	// NilLit is `nil`.
	NilLit struct{ At }

	// TextLit is a literal without holes, with escapes and margin resolved.
	TextLit struct {
		At
		Value string
	}

	// Template is a literal with holes.
	Template struct {
		At
		Parts []Part
	}

	// ListLit is `[a, b]`.
	ListLit struct {
		At
		Elems []Expr
	}

	// MapLit is `{ "a": x, (k): y }`, or `{}`.
	MapLit struct {
		At
		Entries []Entry
	}

	// RecordLit is `{ a: x, b: y }`.
	RecordLit struct {
		At
		Inits []Init
	}

	// FuncLit is `fn(n: Int) -> Text {…}` or, with Arrow, `n => …`. Exactly one
	// of Value and Block is set.
	FuncLit struct {
		At
		Arrow  bool
		Params []Param
		Result *Type // nil if none is written
		Value  Expr
		Block  *Block
	}

	// IfExpr is an `if` where a value is expected. One that starts a statement
	// is an If, even where that is the value of an arm.
	IfExpr struct {
		At
		If *If
	}

	// Leave is a *Return or a *Jump on the right of `??`.
	Leave struct {
		At
		Stmt Stmt
	}

	// Force is `x!`.
	Force struct {
		At
		X Expr
	}

	// Paren is `(x)`.
	Paren struct {
		At
		X Expr
	}

	// Unary is `-x` or `not x`.
	Unary struct {
		At
		Op Token
		X  Expr
	}

	// Binary is `x op y`. The operators include `??` and `in`.
	Binary struct {
		At
		Op     Token
		OpSpan source.Span
		X, Y   Expr
	}

	// As is `x as Type`.
	As struct {
		At
		X    Expr
		Type *Type
	}

	// Selector is `x.name` or, with Optional, `x?.name`.
	Selector struct {
		At
		Optional bool
		X        Expr
		Name     Ident
	}

	// Index is `x[i]`.
	Index struct {
		At
		X, Index Expr
	}

	// Call is `f(args)`.
	Call struct {
		At
		Callee Expr
		Args   []Expr
		Names  []Ident // of the last len(Names) arguments, which are written `name: value`
	}

	// Ctor is `Name {…}`, alone or after `spawn` or `insert`.
	Ctor struct {
		At
		Kind      CtorKind
		Qualifier Ident // a Go package, if any
		Name      Ident
		Inits     []Init
	}

	// Delete is `delete row`.
	Delete struct {
		At
		Row Expr
	}

	// Switch is `switch subject {…}`.
	Switch struct {
		At
		Subject Expr
		Arms    []Arm
	}

	// Try is `try x catch (e) handler`. Exactly one of Value and Block is set.
	Try struct {
		At
		X      Expr
		Caught Ident
		Value  Expr
		Block  *Block
	}

	// Query is `from v in source … select x`.
	Query struct {
		At
		Var        Ident
		Source     Expr
		Clauses    []Clause
		Group      *Group // nil if there is none
		Order      []SortKey
		Take, Skip Expr // nil if not given
		Distinct   bool
		Select     Expr
	}
)

// Part is a piece of a Template: text, or a hole.
type Part struct {
	Text    string
	Hole    Expr // nil for text
	Escaped bool // written {{ hole }}
}

// A CtorKind says what is done with a constructor literal.
type CtorKind uint8

// The uses of a constructor literal.
const (
	Construct CtorKind = iota
	Spawn
	Insert
)

// Init is `name: value`.
type Init struct {
	Name  Ident
	Value Expr
}

// Entry is `key: value` in a MapLit.
type Entry struct{ Key, Value Expr }

// Arm is `case labels: …`, or `default: …` when it has no labels.
type Arm struct {
	At
	Doc
	Labels []Expr
	Body   *Block
}

// Clause is `where Cond` or, when Cond is nil, `join Var in Source on Keys`.
type Clause struct {
	At
	Cond   Expr
	Left   bool // it is a `left join`
	Var    Ident
	Source Expr
	Keys   []JoinKey // with `and` between them
}

// JoinKey is `X == Y` after `on`.
type JoinKey struct{ X, Y Expr }

// Group is `group Elem by Key into Var`, and the `where` clauses after it.
type Group struct {
	At
	Elem, Key Expr
	Var       Ident
	Where     []Expr
}

// SortKey is one key of `order by`.
type SortKey struct {
	Key  Expr
	Desc bool
}

func (*Ident) isExpr()     {}
func (*IntLit) isExpr()    {}
func (*FloatLit) isExpr()  {}
func (*BoolLit) isExpr()   {}
func (*NilLit) isExpr()    {}
func (*TextLit) isExpr()   {}
func (*Template) isExpr()  {}
func (*ListLit) isExpr()   {}
func (*MapLit) isExpr()    {}
func (*Paren) isExpr()     {}
func (*Unary) isExpr()     {}
func (*Binary) isExpr()    {}
func (*As) isExpr()        {}
func (*Selector) isExpr()  {}
func (*Index) isExpr()     {}
func (*Call) isExpr()      {}
func (*Ctor) isExpr()      {}
func (*Delete) isExpr()    {}
func (*Switch) isExpr()    {}
func (*Try) isExpr()       {}
func (*Query) isExpr()     {}
func (*RecordLit) isExpr() {}
func (*FuncLit) isExpr()   {}
func (*IfExpr) isExpr()    {}
func (*Leave) isExpr()     {}
func (*Force) isExpr()     {}
