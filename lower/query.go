package lower

import (
	"wo/frontend/plan"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
	"wo/lower/values"
)

// A query becomes nested loops. Each clause is a stage that wraps the one before,
// and what consumes the results, be it a list, a count or a sum, sits innermost.

// A stage emits the loops that bind the query's variables to each row in turn,
// calling body where they are bound.
type stage func(body func())

// queryState is what the queries around the code being lowered have bound.
type queryState struct {
	inView bool
	// rows holds the pointer to the row of each variable that a table source binds.
	rows map[*typed.Var]ir.Expr
	// groups holds the current group by its members, and folded what it has worked out on the way.
	groups map[*typed.Var]*group
	folded map[*typed.Aggregate]ir.Expr
	// wanted holds how many rows a window needs of a source, and tally the innermost count.
	wanted map[*plan.Source]ir.Expr
	tally  ir.Expr
}

func newQueryState() queryState {
	return queryState{
		rows: map[*typed.Var]ir.Expr{}, groups: map[*typed.Var]*group{}, folded: map[*typed.Aggregate]ir.Expr{},
		wanted: map[*plan.Source]ir.Expr{},
	}
}

func lookupLocal[T any](in map[*typed.Var]T, e typed.Expr) (found T) {
	if local, ok := e.(*typed.Local); ok {
		return in[local.Var]
	}
	return found
}

func (s *queryState) rowOf(e typed.Expr) ir.Expr { return lookupLocal(s.rows, e) }

func (s *queryState) groupSize(e typed.Expr) ir.Expr {
	if g := lookupLocal(s.groups, e); g != nil {
		return g.size
	}
	return nil
}

// viewedFor is viewed for a query.
func (f *function) viewedFor(p *plan.Plan, result ir.Type, build func() ir.Expr) ir.Expr {
	if p.Brief {
		return f.viewed("Glance", true, result, build)
	}
	return f.viewed("View", p.View, result, build)
}

// viewed lowers what build does, inside that kind of view of the tables if it needs one.
func (f *function) viewed(kind string, needed bool, result ir.Type, build func() ir.Expr) ir.Expr {
	if !needed || f.queries.inView {
		return build()
	}
	f.queries.inView = true
	body := f.Closure(result, func() {
		value := build()
		f.Emit(Returns(value))
	})
	f.queries.inView = false
	return Call(DB(kind), f.Task, body)
}

func (f *function) queryList(q *typed.Query) ir.Expr {
	p := f.Planner.Query(q)
	return f.viewedFor(p, f.GoType(q.Type()), func() ir.Expr {
		found := f.Temp("found", values.Zero(f.Unit, q.Type()))
		f.eachResult(p, func() { f.gather(Field(found, "Items"), f.expr(p.Select)) })
		return found
	})
}

// queryOne gives the result of a query that has at most one, or nil.
func (f *function) queryOne(q *typed.Query) ir.Expr {
	p, elem := f.Planner.Query(q), q.Select.Type()
	optional := f.GoType(&typed.Optional{Elem: typed.Plain(elem)})
	return f.viewedFor(p, optional, func() ir.Expr {
		found := f.Declare("found", optional)
		f.eachResult(p, func() { f.Emit(Assign(found, emit.Wrap(f.expr(p.Select), elem))) })
		return found
	})
}

func (f *function) queryCount(q *typed.Query) ir.Expr {
	p := f.Planner.Count(q)
	if whole := p.WholeTable(); whole != nil {
		return Method(f.Tables[whole.Class].Descriptor, "Count", f.Task)
	}
	return f.viewedFor(p, GoInt64, func() ir.Expr {
		count := f.Declare("count", GoInt64)
		defer func(outer ir.Expr) { f.queries.tally = outer }(f.queries.tally)
		f.queries.tally = count
		f.eachResult(p, func() {
			if p.SelectTraps {
				f.Drop(f.expr(p.Select))
			}
			f.Emit(Update(count, "++", nil))
		})
		return count
	})
}

// eachResult emits the query, calling consume where Select is to be evaluated.
func (f *function) eachResult(p *plan.Plan, consume func()) {
	for _, let := range p.Lets {
		f.stmt(let)
	}
	rows := f.filtered(p)
	var group *binding
	if p.Group != nil {
		if rows, group = f.grouped(p, rows); len(p.Group.Where) > 0 {
			rows = f.collected(p, f.sifted(rows, p.Group.Where...), group, false)
		}
	}
	switch inOrder := p.Pure && len(p.Order) == 0; {
	case inOrder && (p.Streams || p.Group != nil):
		rows = f.limited(p, rows)
	case inOrder:
		rows = f.collected(p, f.limited(p, rows), nil, false)
	default:
		if len(p.Order) > 0 && p.Group == nil && !p.KeysEarly {
			rows = f.collected(p, rows, nil, false)
		}
		rows = f.collected(p, rows, group, true)
	}
	rows(consume)
	for _, source := range p.Sources() {
		delete(f.queries.rows, source.Var)
	}
}

// filtered evaluates the sources, and returns the stage of the rows that pass all steps.
func (f *function) filtered(p *plan.Plan) stage {
	rows := f.scan(&p.From)
	for _, step := range p.Steps {
		if step.Where != nil {
			rows = f.sifted(rows, step.Where)
			continue
		}
		outer, inner := rows, f.join(step.Join)
		rows = func(body func()) { outer(func() { inner(body) }) }
	}
	return rows
}

// sifted returns the stage of those of rows that meet conds.
func (f *function) sifted(rows stage, conds ...typed.Expr) stage {
	return func(body func()) { rows(func() { f.guarded(conds, body) }) }
}

func (f *function) guarded(conds []typed.Expr, body func()) {
	if len(conds) == 0 {
		body()
		return
	}
	f.filter(f.expr(conds[0]), func() { f.guarded(conds[1:], body) })
}

// filter emits body under cond, as one test with a filter that body starts with.
func (f *function) filter(cond ir.Expr, body func()) {
	then := f.Capture(body)
	if len(then) == 1 {
		if inner, ok := then[0].(*ir.If); ok && inner.Init == nil && inner.Else == nil && !looksMistaken(cond, "&&", inner.Cond) {
			cond, then = Binary(cond, "&&", inner.Cond), inner.Then
		}
	}
	f.Emit(When(cond, then...))
}

// window evaluates the plan's skip and take, as written. Each is nil if absent.
func (f *function) window(p *plan.Plan) (skip, take ir.Expr) {
	evaluate := func(name string, e typed.Expr) ir.Expr {
		if e == nil {
			return nil
		}
		return f.KeepAs(name, f.expr(e))
	}
	if p.SkipFirst {
		skip = evaluate("skip", p.Skip)
	}
	if take = evaluate("take", p.Take); !p.SkipFirst {
		skip = evaluate("skip", p.Skip)
	}
	if f.queries.wanted[&p.From] = take; take != nil && skip != nil {
		f.queries.wanted[&p.From] = Call(Query("Reach"), skip, take)
	}
	return skip, take
}

// limited applies skip and take to rows as they come, stopping at the last.
func (f *function) limited(p *plan.Plan, rows stage) stage {
	skip, take := f.window(p)
	if skip != nil {
		all := rows
		rows = func(body func()) {
			toSkip := f.Temp("toSkip", skip)
			all(func() {
				f.Emit(&ir.If{Cond: Binary(toSkip, ">", Integer(0)), Then: []ir.Stmt{Update(toSkip, "--", nil)}, Else: f.Capture(body)})
			})
		}
	}
	if take == nil {
		return rows
	}
	return func(body func()) {
		stop := &ir.Branch{}
		last := []ir.Stmt{stop}
		if !SamePlace(take, Integer(1)) {
			wanted := f.Temp("wanted", take)
			last = []ir.Stmt{Update(wanted, "--", nil), When(Binary(wanted, "==", Integer(0)), stop)}
		}
		loops := breakable(stop, f.Capture(func() {
			rows(func() {
				body()
				f.Emit(last...)
			})
		}))
		if n, ok := take.(*ir.Int); !ok || n.Value <= 0 {
			loops = []ir.Stmt{When(Binary(take, ">", Integer(0)), loops...)}
		}
		f.Emit(loops...)
	}
}

// breakable aims stop at the outermost loop that holds it, if the rows come from a loop.
func breakable(stop *ir.Branch, list []ir.Stmt) []ir.Stmt {
	if len(list) > 0 {
		if loop, ok := list[len(list)-1].(*ir.Loop); ok {
			stop.Loop = loop
			return list
		}
	}
	return stoppable(list, stop)
}

// stoppable returns statements that run list until it reaches stop: as nested ifs
// where those will do, and otherwise as a loop of one pass.
func stoppable(list []ir.Stmt, stop *ir.Branch) []ir.Stmt {
	const deepest = 3
	if nested := nest(list, stop, deepest); !ir.Contains(&ir.Loop{Body: nested}, func(n ir.Node) bool { return n == stop }) {
		return nested
	}
	stop.Loop = &ir.Loop{Range: Integer(1), Body: list}
	return []ir.Stmt{stop.Loop}
}

// nest moves what follows each `if … { …; stop }` into its else.
func nest(list []ir.Stmt, stop *ir.Branch, depth int) []ir.Stmt {
	for i, s := range list {
		if s == stop {
			return list[:i]
		}
		guard, ok := s.(*ir.If)
		if ok && depth > 0 && guard.Else == nil && len(guard.Then) > 0 && guard.Then[len(guard.Then)-1] == stop {
			branch := &ir.If{Init: guard.Init, Cond: guard.Cond, Then: guard.Then[:len(guard.Then)-1], Else: nest(list[i+1:], stop, depth-1)}
			return append(list[:i:i], branch)
		}
	}
	return list
}
