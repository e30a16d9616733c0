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
//  2. Each candidate goes through Clauses, then Group's Key and Member. Then
//     each group goes through Group's Where.
//  3. The sort keys of each row or group are evaluated, and they are sorted.
//  4. Take and Skip are evaluated as written, and applied, Skip first.
//  5. Select is evaluated for what remains.
//
// With Distinct, step 5 comes before step 4, which sees only the first of equal values.
type Query struct {
	Info
	From      *Source
	Clauses   []*Clause
	Group     *Group // nil if there is none
	Order     []SortKey
	Take      Expr // nil if there is none
	Skip      Expr // nil if there is none
	SkipFirst bool // Skip is written before Take
	Distinct  bool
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

// A Join pairs each row so far with those of Source whose keys are all equal.
type Join struct {
	Source *Source
	Keys   []JoinKey
	// Optional makes it a left join. Later clauses see this in place of Source.Var,
	// and a row without matches goes on once, with nil.
	Optional *Var
}

// A JoinKey is two expressions of identical types. Nil and NaN match nothing.
type JoinKey struct {
	Outer Expr // may use the earlier range variables
	Inner Expr // uses the variable of the join's Source
}

// A Group gathers the Member of each row under its Key. Later clauses see two
// variables in place of the range variables. Key is of a key type, or a record of those.
type Group struct {
	Key, Member Expr
	KeyVar      *Var // g.key
	Members     *Var // a list; read only as the operand of Len or the Source of an Aggregate
	Where       []Expr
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
