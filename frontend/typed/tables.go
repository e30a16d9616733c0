package typed

// Rows.
type (
	// Insert adds a row to Class, which may lack a table, and yields its id as
	// an Int. Inits is as in [New].
	Insert struct {
		Info
		Class *Class
		Inits []Init
	}

	// Update evaluates Row and then Inits, which name some of its columns once
	// each, and stores them in one write. Its type is Void.
	Update struct {
		Info
		Row   Expr
		Inits []Init
	}

	// Delete removes Row and yields its id as an Int.
	Delete struct {
		Info
		Row Expr
	}

	// ColumnRef reads a copy of one column of Row.
	ColumnRef struct {
		Info
		Row    Expr
		Column *Field
	}

	// BacklinkRef lists the rows that refer to Row.
	BacklinkRef struct {
		Info
		Row      Expr
		Backlink *Backlink
	}
)

// A Query yields a list. It runs in these steps:
//
//  1. From is evaluated, then each join's source followed by its inner keys.
//  2. Each candidate goes through Clauses, then Group's Key and Member.
//  3. The sort keys of each row or group are evaluated, and they are sorted.
//  4. Take and Skip are evaluated as written, and applied, Skip first.
//  5. Select is evaluated for what remains.
type Query struct {
	Info
	From      *Source
	Clauses   []*Clause
	Group     *Group // nil if there is none
	Order     []SortKey
	Take      Expr // nil if there is none
	Skip      Expr // nil if there is none
	SkipFirst bool // Skip is written before Take
	Select    Expr
}

// A Source is the rows of Table or, if that is nil, the elements of List.
type Source struct {
	Var   *Var
	Table *Class
	List  Expr
}

// A Clause is a where, or else a join.
type Clause struct {
	Where Expr
	Join  *Join
}

// A Join pairs each row so far with those of Source whose key is equal. The keys
// have identical types; nil and NaN match nothing.
type Join struct {
	Source *Source
	Outer  Expr // uses the earlier range variables
	Inner  Expr // uses Source.Var
}

// A Group gathers the Member of each row under its Key. Later clauses see two
// variables in place of the range variables.
type Group struct {
	Key, Member Expr
	KeyVar      *Var // g.key
	Members     *Var // a list; read only as the operand of Len or the Source of an Aggregate
}

// A SortKey is one key of an order by.
type SortKey struct {
	Key        Expr
	Descending bool
}

// An Aggregate folds Value over the list Source, with Elem bound to each element
// in turn. Source is a *Query or a group's Members. Value is an Int, a Float, a
// Text or an optional of one, whose nils are ignored; the node's type is that,
// optional only if it can be nil.
type Aggregate struct {
	Info
	Func   AggregateFunc
	Source Expr
	Elem   *Var
	Value  Expr
}

// AggregateFunc is a way to fold values into one.
type AggregateFunc uint8

// The aggregates. Counting is the builtin Len.
const (
	Sum AggregateFunc = iota
	Avg
	Min
	Max
)

func (f AggregateFunc) String() string { return [...]string{"sum", "avg", "min", "max"}[f] }
