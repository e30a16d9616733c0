package typed

import (
	"wo/frontend/builtin"
	"wo/frontend/source"
)

// A Node is an Expr or a Stmt.
type Node interface{ Where() *Place }

// Place locates a node in its source.
type Place struct {
	Span source.Span // all of it
	At   source.Span // the token that a trap here names: operator, bracket, field, callee or keyword
}

// Where returns p, and makes the structs that embed it a [Node].
func (p *Place) Where() *Place { return p }

// An Expr is an expression. Its type is Void only directly under an [ExprStmt].
type Expr interface {
	Node
	Type() Type
}

// Info is what all expressions have.
type Info struct {
	Place
	T Type
}

// Type returns the expression's static type.
func (i *Info) Type() Type { return i.T }

// Literals and names.
type (
	// Bad stands for an expression with a reported error. Parts are those of
	// its operands that could be checked.
	Bad struct {
		Info
		Parts []Expr
	}

	// IntLit is an Int.
	IntLit struct {
		Info
		Value int64
	}

	// FloatLit is a Float. It may be infinite or minus zero.
	FloatLit struct {
		Info
		Value float64
	}

	// BoolLit is true or false.
	BoolLit struct {
		Info
		Value bool
	}

	// TextLit is a Text with no holes.
	TextLit struct {
		Info
		Value string
	}

	// Zero is the nil of its type, which is optional.
	Zero struct{ Info }

	// ConstRef reads a constant.
	ConstRef struct {
		Info
		Const *Const
	}

	// Local reads a variable, and has its type.
	Local struct {
		Info
		Var *Var
	}
)

// Operators.
type (
	// Unary is Neg on an Int or Float, or Not on a Bool.
	Unary struct {
		Info
		Op Op
		X  Expr
	}

	// Binary is arithmetic, a comparison, And or Or. X and Y have identical
	// types. Ordering applies to Int, Float, Text, Bytes, JSON, handles and bare
	// unions and, only in a where clause, to their optionals: then it is false
	// if either is nil. Lists, maps, records and variants are equal by content.
	Binary struct {
		Info
		Op   Op
		X, Y Expr
	}

	// IsNil compares X, which is optional or opaque, with nil.
	IsNil struct {
		Info
		X       Expr
		Negated bool
	}

	// In reports whether X equals an element of the list Container, or a key of
	// the map Container. X has exactly their type.
	In struct {
		Info
		X, Container Expr
	}

	// Concat joins Texts: a whole chain of `..`, or a literal with holes. One
	// that is HTML has its escapers spelled out, and may have parts that are HTML.
	Concat struct {
		Info
		Parts []Expr
	}

	// Convert gives X the node's type.
	Convert struct {
		Info
		Kind Conversion
		X    Expr
	}
)

// Op is an operator.
type Op uint8

// The operators.
const (
	Add Op = iota
	Sub
	Mul
	Div
	Rem
	BitAnd
	BitOr
	BitXor
	Shl
	Shr
	Eq
	Ne
	Lt
	Le
	Gt
	Ge
	And
	Or
	Neg
	Not
)

var opNames = [...]string{
	Add: "+", Sub: "-", Mul: "*", Div: "/", Rem: "%", BitAnd: "&", BitOr: "|", BitXor: "^", Shl: "<<", Shr: ">>",
	Eq: "==", Ne: "!=", Lt: "<", Le: "<=", Gt: ">", Ge: ">=", And: "and", Or: "or", Neg: "-", Not: "not",
}

func (op Op) String() string { return opNames[op] }

// IsOrdering reports whether op is one of < <= > >=.
func (op Op) IsOrdering() bool { return Lt <= op && op <= Ge }

// Conversion is a way to change a value's type.
type Conversion uint8

// The conversions. Retag, BoolToInt, IntToBool and ToInterface also go from an
// optional to an optional, keeping nil.
const (
	Wrap        Conversion = iota // T to ?T
	Unwrap                        // ?T to T; nil traps
	Present                       // ?T to T, of a value that cannot be nil
	OrZero                        // ?T to T; nil gives zero
	Retag                         // the same number or bytes: among Int and handles, bare union to Int, among the strings
	BoolToInt                     // 1 or 0
	IntToBool                     // true unless 0
	ToInterface                   // an object, a row or another interface's value
	Format                        // Int, Float, Bool, handle or bare union to Text, as in a hole
)

// Objects and containers.
type (
	// New builds an object of Class. Inits has every field once: the given ones
	// as written, then the omitted ones, each a Call of its Default or a Zero.
	// Class is a table only directly under json.encode, and then so is the type.
	New struct {
		Info
		Class *Class
		Inits []Init
	}

	// NewVariant builds a value of a union. All values of a variant without
	// fields are the same object.
	NewVariant struct {
		Info
		Variant *Variant
		Args    []Expr
	}

	// NewList builds a list.
	NewList struct {
		Info
		Elems []Expr
	}

	// NewMap builds a map, by setting its entries in turn.
	NewMap struct {
		Info
		Entries []Entry
	}

	// FieldRef reads a field of the object X. For a record, Field may belong to
	// any record of the same shape.
	FieldRef struct {
		Info
		X     Expr
		Field *Field
	}

	// Index reads X[Key]: an element of a list, or the optional value of a map.
	Index struct {
		Info
		X, Key Expr
	}
)

// An Init gives one field its value.
type Init struct {
	Field *Field
	Value Expr
}

// An Entry is a key of a map and its value.
type Entry struct{ Key, Value Expr }

// Calls.
type (
	// Call calls a known function. The receiver of an instance method is the
	// first of Args.
	Call struct {
		Info
		Func *Func
		Args []Expr
	}

	// InterfaceCall calls a method of the interface value Args[0].
	InterfaceCall struct {
		Info
		Method *Signature
		Args   []Expr
	}

	// BuiltinCall calls a builtin or a member of a standard module. See
	// [builtin.Op] for those whose types depend on their arguments.
	BuiltinCall struct {
		Info
		Func *builtin.Func
		Args []Expr
		// Table is the table that find, table_version or table_wait names, which is
		// not among Args, or whose row matches or relevance is given.
		Table *Class
		// Target is the type after the `as` of json.decode or json.validate.
		Target Type
	}

	// Spawn starts an actor on a deep copy of State, which is a *New.
	Spawn struct {
		Info
		State   Expr
		Receive *Func
	}
)

// Control flow. As a statement each has type Void, and so have its blocks.
type (
	// Block runs Stmts in a scope of their own and then yields Value. Value is
	// nil if the type is Void or the block leaves. The checker also uses blocks
	// to give a value to what has none, such as fail or a call without a result.
	Block struct {
		Info
		Stmts []Stmt
		Value Expr
	}

	// Switch stores Subject in Var and runs the first case with a true test. One
	// that stands for an `if` has neither, and its tests are the conditions.
	Switch struct {
		Info
		Var     *Var
		Subject Expr
		Cases   []*Case
		Default *Block
	}

	// Match is a switch on a union. No variant is in two arms.
	Match struct {
		Info
		Subject Expr
		Arms    []*Arm
		Default *Block // nil if none was written
	}

	// Try runs Body and, if that traps, binds Err and runs Catch.
	Try struct {
		Info
		Body  *Block
		Err   *Var
		Catch *Block
	}
)

// A Case is an arm of a [Switch]. Each test compares Switch.Var, on the left,
// with one label: it is a *Binary with Eq, an *IsNil, or whatever else `==`
// on the two would be.
type Case struct {
	Tests []Expr
	Body  *Block
}

// An Arm is an arm of a [Match]. It has no variants if earlier arms took them all.
type Arm struct {
	Variants []*Variant
	Bindings []*Var // none, or one for each field of the only variant
	Body     *Block
}
