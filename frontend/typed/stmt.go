package typed

// A Stmt is a statement.
type Stmt interface {
	Node
	isStmt()
}

type (
	// Comment keeps the comment lines above a statement, without their dashes,
	// for the generated code.
	Comment struct {
		Place
		Text string
	}

	// Let declares Var.
	Let struct {
		Place
		Var   *Var
		Value Expr
	}

	// Assign evaluates Target's operands, then Value, then stores. Target is a
	// *Local, *FieldRef, *ColumnRef or *Index; for a map its type is that of
	// the map's values. `p += e` arrives as `p = p + e`, with any operand of p
	// that must run only once already in a variable.
	Assign struct {
		Place
		Target Expr
		Value  Expr
	}

	// ExprStmt evaluates X and drops its value.
	ExprStmt struct {
		Place
		X Expr
	}

	// Return leaves the function. Value is nil exactly when its result is Void.
	Return struct {
		Place
		Value Expr
	}

	// Break leaves the innermost loop.
	Break struct{ Place }

	// Continue starts the next pass of the innermost loop.
	Continue struct{ Place }

	// If runs Then or Else. An `else if` is an Else that holds only an If.
	If struct {
		Place
		Cond Expr
		Then *Block
		Else *Block // nil if there is none
	}

	// While is a while loop or, with BodyFirst, a do loop. A jump in Cond acts
	// on the loop around this one.
	While struct {
		Place
		Cond      Expr
		Body      *Block
		BodyFirst bool
	}

	// For walks the list or map Source.
	For struct {
		Place
		Key    *Var // nil for a list
		Value  *Var
		Source Expr
		Body   *Block
	}

	// Transaction commits the writes of Body as one. No jump leaves Body, but for
	// the returns of a FunctionTransaction.
	// `try transaction` is a Try whose body holds only this.
	Transaction struct {
		Place
		Kind TransactionKind
		Body *Block // its At is the closing brace, where a failed commit traps
	}
)

// TransactionKind tells how a [Transaction] was written.
type TransactionKind uint8

const (
	// BlockTransaction traps if it is directly within another.
	BlockTransaction TransactionKind = iota
	// FunctionTransaction is the whole body of a function, and a savepoint in whatever is open.
	FunctionTransaction
	// CompoundAssignment is `row.n += e`. Its body is one Assign, whose operands
	// are constants and variables, so it has nothing to undo.
	CompoundAssignment
)

func (*Comment) isStmt()     {}
func (*Let) isStmt()         {}
func (*Assign) isStmt()      {}
func (*ExprStmt) isStmt()    {}
func (*Return) isStmt()      {}
func (*Break) isStmt()       {}
func (*Continue) isStmt()    {}
func (*If) isStmt()          {}
func (*While) isStmt()       {}
func (*For) isStmt()         {}
func (*Transaction) isStmt() {}
