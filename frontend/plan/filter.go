package plan

import (
	"slices"

	"wo/frontend/builtin"
	"wo/frontend/facts"
	"wo/frontend/typed"
)

// A Filter is a condition on the rows of one table, in the terms of a db.Filter.
// The expressions in it are the same for every row.
type Filter interface{ isFilter() }

// The filters.
type (
	// A Comparison has Eq or an ordering, and a Key of any key type. Or it has Ne and no
	// Key, and passes all but nil.
	Comparison struct {
		Subject
		Op  typed.Op
		Key typed.Expr
	}

	// An Among passes the elements of the list Keys, or the keys of that map.
	Among struct {
		Subject
		Keys typed.Expr
	}

	// A Link passes the rows whose key in Near is the key in Far of a row that Where
	// passes. Nil and NaN match nothing.
	Link struct {
		Near, Far Subject
		Where     Filter
	}

	// Words passes the rows of Table that match the text Query.
	Words struct {
		Table *Table
		Query typed.Expr
	}

	// A Choice is Then if Cond is true, and otherwise Else. Only that one is evaluated.
	Choice struct {
		Cond       typed.Expr
		Then, Else Filter
	}

	// All passes the rows that all its parts do, and so every row if it has none.
	All []Filter
	// Any passes the rows that one of its parts does.
	Any []Filter
)

func (*Comparison) isFilter() {}
func (*Among) isFilter()      {}
func (*Link) isFilter()       {}
func (*Words) isFilter()      {}
func (*Choice) isFilter()     {}
func (All) isFilter()         {}
func (Any) isFilter()         {}

// A Subject is a column of a key type, or the id if Column is nil.
type Subject struct {
	Table  *Table
	Column *typed.Field
}

func (s Subject) canBeNil() bool { return s.Column != nil && typed.IsOptional(s.Column.Type) }

// allOf is All, but for a single part.
func allOf(parts []Filter) Filter {
	if len(parts) == 1 {
		return parts[0]
	}
	return All(parts)
}

func passesAll(f Filter) bool {
	all, ok := f.(All)
	return ok && len(all) == 0
}

// eachFilter visits f and all the filters in it, those on other tables too.
func eachFilter(f Filter, visit func(Filter)) {
	visit(f)
	var parts []Filter
	switch f := f.(type) {
	case All:
		parts = f
	case Any:
		parts = f
	case *Choice:
		parts = []Filter{f.Then, f.Else}
	case *Link:
		parts = []Filter{f.Where}
	}
	for _, part := range parts {
		eachFilter(part, visit)
	}
}

// valuesOf lists the expressions that making f may evaluate.
func valuesOf(f Filter) (values []typed.Expr) {
	eachFilter(f, func(f Filter) {
		switch f := f.(type) {
		case *Comparison:
			if f.Key != nil {
				values = append(values, f.Key)
			}
		case *Among:
			values = append(values, f.Keys)
		case *Words:
			values = append(values, f.Query)
		case *Choice:
			values = append(values, f.Cond)
		}
	})
	return values
}

// A translation turns conditions into filters on the rows of one source.
type translation struct {
	*Planner
	row *Source
	// varying has the variables that a filter cannot evaluate, among them that of row.
	varying []*typed.Var
}

func (t translation) isFixed(e typed.Expr) bool { return !typed.Uses(e, t.varying...) }

// filter returns one that passes the rows for which cond is true, and no others but
// those for which it traps. It returns nil if there is none.
func (t translation) filter(cond typed.Expr) Filter {
	if t.isFixed(cond) {
		return &Choice{cond, All{}, Any{}}
	}
	switch e := cond.(type) {
	case *typed.Binary:
		if e.Op == typed.And || e.Op == typed.Or {
			return t.chain(e.Op, operandsOf(e, e.Op))
		}
		if q := t.nonEmpty(e); q != nil {
			return t.exists(q)
		}
		if op, isComparison := mirrored[e.Op]; isComparison && t.isFixed(e.X) {
			return t.comparison(e.Y, op, e.X)
		} else if isComparison {
			return t.comparison(e.X, e.Op, e.Y)
		}
	case *typed.IsNil:
		return t.nilTest(e)
	case *typed.In:
		return t.membership(e)
	case *typed.BuiltinCall:
		return t.words(e)
	case *typed.Unary:
		return t.comparison(e.X, typed.Eq, truth(e, false))
	default:
		return t.comparison(e, typed.Eq, truth(e, true))
	}
	return nil
}

var mirrored = map[typed.Op]typed.Op{
	typed.Eq: typed.Eq, typed.Lt: typed.Gt, typed.Le: typed.Ge, typed.Gt: typed.Lt, typed.Ge: typed.Le,
}

// chain translates And or Or. The operands that are the same for every row go first,
// since they may settle it, and often keep the others from trapping.
func (t translation) chain(op typed.Op, operands []typed.Expr) Filter {
	var parts []Filter
	var fixed typed.Expr
	for _, e := range operands {
		if t.isFixed(e) && fixed == nil {
			fixed = e
		} else if t.isFixed(e) {
			fixed = binary(fixed, op, e)
		} else if parts = append(parts, t.filter(e)); parts[len(parts)-1] == nil {
			return nil
		}
	}
	rest := allOf(parts)
	if op == typed.Or && len(parts) > 1 {
		rest = Any(parts)
	}
	switch {
	case fixed == nil:
		return rest
	case op == typed.Or:
		return &Choice{fixed, All{}, rest}
	}
	return &Choice{fixed, rest, Any{}}
}

func (t translation) comparison(subject typed.Expr, op typed.Op, key typed.Expr) Filter {
	if !t.isFixed(key) {
		return nil
	}
	return t.on(subject, canBeNil(key), func(s Subject) Filter { return &Comparison{s, op, asKey(key)} })
}

func (t translation) nilTest(e *typed.IsNil) Filter {
	if call, ok := e.X.(*typed.BuiltinCall); ok && call.Func.Op == builtin.First && e.Negated {
		if q := t.AsQuery(call.Args[0]); q != nil && !typed.IsOptional(q.Select.Type()) {
			return t.exists(q)
		}
	}
	return t.on(e.X, !e.Negated, func(s Subject) Filter {
		if e.Negated {
			return &Comparison{s, typed.Ne, nil}
		}
		return &Comparison{s, typed.Eq, &typed.Zero{Info: infoAt(e, e.X.Type())}}
	})
}

func (t translation) membership(e *typed.In) Filter {
	if q := t.AsQuery(e.Container); q != nil {
		if f := t.exists(q, binary(q.Select, typed.Eq, e.X)); f != nil {
			return f
		}
	}
	if call, ok := e.Container.(*typed.BuiltinCall); ok && call.Func.Op == builtin.Range {
		return t.chain(typed.And, []typed.Expr{binary(e.X, typed.Ge, call.Args[0]), binary(e.X, typed.Lt, call.Args[1])})
	}
	// A map, unlike a list, can find a NaN.
	if _, isMap := e.Container.Type().(*typed.Map); !t.isFixed(e.Container) || isMap && typed.Plain(e.X.Type()) == typed.Float {
		return nil
	}
	return t.on(e.X, canBeNil(e.X) || unwrapped(e.X) != asKey(e.X) && typed.IsOptional(e.X.Type()),
		func(s Subject) Filter { return &Among{s, e.Container} })
}

func (t translation) words(e *typed.BuiltinCall) Filter {
	if e.Func.Op != builtin.Matches || !t.isFixed(e.Args[1]) {
		return nil
	}
	words := &Words{t.Schema.Table(e.Table), e.Args[1]}
	return t.on(e.Args[0], false, func(s Subject) Filter {
		if s == (Subject{Table: words.Table}) {
			return words
		}
		return &Link{s, Subject{Table: words.Table}, words}
	})
}

// on makes a filter on what e reads: a column or the id, of the row or of one that
// its refs lead to. If that filter passes nil, nil must be what e then gives.
func (t translation) on(e typed.Expr, passesNil bool, filter func(Subject) Filter) Filter {
	if e = asKey(e); !passesNil {
		e = unwrapped(e)
	}
	if s, ok := t.row.subject(e); ok {
		return filter(s)
	}
	row, column := ownerOf(e, !passesNil)
	if row == nil {
		return nil
	}
	far := t.Schema.Table(typed.Plain(row.Type()).(*typed.Row).Class)
	if !isKey(column.Type) {
		return nil
	}
	return t.on(row, false, func(near Subject) Filter { return &Link{near, Subject{Table: far}, filter(Subject{far, column})} })
}

// ownerOf takes `row.column` apart, and `row?.column` if orNil is set.
func ownerOf(e typed.Expr, orNil bool) (row typed.Expr, column *typed.Field) {
	switch e := e.(type) {
	case *typed.ColumnRef:
		return e.Row, e.Column
	case *typed.Switch:
		if !orNil || len(e.Cases) != 1 || len(e.Cases[0].Tests) != 1 || e.Default == nil {
			break
		}
		test, _ := e.Cases[0].Tests[0].(*typed.IsNil)
		ifNil, otherwise := e.Cases[0].Body, e.Default
		_, givesNil := ifNil.Value.(*typed.Zero)
		ref, _ := asKey(otherwise.Value).(*typed.ColumnRef)
		if test != nil && !test.Negated && isVar(test.X, e.Var) && givesNil && typed.IsOptional(ifNil.Value.Type()) &&
			len(ifNil.Stmts)+len(otherwise.Stmts) == 0 && ref != nil && isVar(unwrapped(ref.Row), e.Var) {
			return e.Subject, ref.Column
		}
	}
	return nil, nil
}

// subject returns what e is, if it is the id or a column of a key type in the rows of s.
func (s *Source) subject(e typed.Expr) (_ Subject, ok bool) {
	e = asKey(e)
	column := columnOf(e, s.Var)
	return Subject{s.Table, column}, s.Table != nil && (isVar(e, s.Var) || column != nil && isKey(column.Type))
}

func isKey(t typed.Type) bool {
	switch t := typed.Plain(t).(type) {
	case typed.Basic:
		return t != typed.Bytes && t != typed.JSON
	case *typed.Union:
		return t.Bare
	case *typed.Row:
		return true
	}
	return false
}

// nonEmpty returns the query of which e says that it has results, or nil.
func (t translation) nonEmpty(e *typed.Binary) *typed.Query {
	count, ok := e.X.(*typed.BuiltinCall)
	n, isConstant := facts.ConstInt(e.Y)
	if ok && count.Func.Op == builtin.Len && isConstant && (n == 0 && (e.Op == typed.Gt || e.Op == typed.Ne) || n == 1 && e.Op == typed.Ge) {
		return t.AsQuery(count.Args[0])
	}
	return nil
}

// exists returns the filter that passes a row if q then has a result that meets
// more conditions, or nil.
func (t translation) exists(q *typed.Query, more ...typed.Expr) Filter {
	if q.Group != nil || q.Take != nil || q.Skip != nil {
		return nil
	}
	w := &web{}
	for _, step := range append([]Step{{Join: &Join{Source: t.source(q.From)}}}, t.steps(q.Clauses)...) {
		if step.Join == nil {
			w.conds = append(w.conds, step.Where)
			continue
		}
		s := &step.Join.Source
		if link, ok := s.List.(*typed.BacklinkRef); ok {
			s.Table = t.Schema.Table(link.Backlink.Source)
			if conds := referring(s.Var, link, link.Row); isVar(link.Row, t.row.Var) {
				w.conds = append(w.conds, conds[1])
			} else {
				w.conds = append(w.conds, conds...)
			}
		}
		if s.Table == nil || step.Join.Optional != nil {
			return nil
		}
		w.add(step.Join)
		t.varying = append(slices.Clip(t.varying), s.Var)
	}
	w.conds = append(w.conds, more...)
	if f := allOf(w.filtersOn(t)); len(w.sources)+len(w.conds) == 0 {
		return f
	}
	return nil
}

// A web is tables and conditions, among them equalities that join them. Each is
// taken out as it goes into a filter.
type web struct {
	sources []*Source
	conds   []typed.Expr
}

func (w *web) add(join *Join) {
	w.sources = append(w.sources, &join.Source)
	for _, key := range join.Keys {
		w.conds = append(w.conds, pairing(key)...)
	}
}

// filtersOn takes out the conditions on t's row, and those that it can be linked to.
func (w *web) filtersOn(t translation) (parts []Filter) {
	given := slices.Clone(w.conds)
	w.conds = slices.DeleteFunc(w.conds, func(cond typed.Expr) bool {
		f := t.filter(cond)
		if f != nil {
			parts = append(parts, f)
		}
		return f != nil
	})
	return append(parts, w.linksFrom(t, given)...)
}

// linksFrom takes out the tables that t's row is joined to. All of given hold too.
func (w *web) linksFrom(t translation, given []typed.Expr) (links []Filter) {
	for i := 0; i < len(w.conds); i++ {
		equal, ok := w.conds[i].(*typed.Binary)
		if !ok || equal.Op != typed.Eq || pairsNils(equal, given) {
			continue
		}
		own, other := equal.X, equal.Y
		if _, ok := t.row.subject(own); !ok {
			own, other = other, own
		}
		near, isNear := t.row.subject(own)
		at := slices.IndexFunc(w.sources, func(s *Source) bool { _, ok := s.subject(other); return ok })
		if !isNear || at < 0 {
			continue
		}
		onward := t
		onward.row = w.sources[at]
		w.sources, w.conds, i = slices.Delete(w.sources, at, at+1), slices.Delete(w.conds, i, i+1), -1
		far, _ := onward.row.subject(other)
		links = append(links, &Link{near, far, allOf(w.filtersOn(onward))})
	}
	return links
}

// pairsNils reports whether equal could be true of two nils, when given hold.
func pairsNils(equal *typed.Binary, given []typed.Expr) bool {
	return canBeNil(equal.X) && canBeNil(equal.Y) && !slices.ContainsFunc(given, func(cond typed.Expr) bool {
		test, ok := cond.(*typed.IsNil)
		return ok && test.Negated && (test.X == asKey(equal.X) || test.X == asKey(equal.Y))
	})
}
