package plan

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"wo/frontend/builtin"
	"wo/frontend/facts"
	"wo/frontend/typed"
)

// Dump describes how each query of a program runs.
func Dump(w io.Writer, prog *typed.Program) {
	known := facts.Analyze(prog)
	planner := New(prog, known)
	for _, fn := range prog.Funcs {
		var visit func(typed.Node) bool
		visit = func(n typed.Node) bool {
			q, plan := planner.planAt(n)
			if plan == nil {
				return known.Live(fn)
			}
			fmt.Fprintf(w, "%s:%d in %s\n", q.Span.File.Rel, q.Span.Line(), fn.Name)
			for _, line := range planner.describe(plan) {
				fmt.Fprintf(w, "  %s\n", line)
			}
			for _, e := range planner.evaluated(plan) {
				typed.Inspect(e, visit)
			}
			return false
		}
		typed.Inspect(fn.Body, visit)
	}
}

// planAt returns the query that n runs, planned for what n does with it, or nils.
func (p *Planner) planAt(n typed.Node) (*typed.Query, *Plan) {
	switch n := n.(type) {
	case *typed.Query:
		return n, p.Query(n)
	case *typed.Aggregate:
		if q, ok := n.Source.(*typed.Query); ok {
			return q, p.Aggregate(n)
		}
	case *typed.BuiltinCall:
		if n.Func.Op == builtin.Len {
			if q := p.AsQuery(n.Args[0]); q != nil {
				return q, p.Count(q)
			}
		} else if n.Func.Op == builtin.First {
			if q := p.First(n.Args[0]); q != nil {
				return q, p.Query(q)
			}
		}
	}
	return nil, nil
}

// evaluated lists the plan's expressions, which may hold more queries. Those that the
// store answers are no longer among them.
func (p *Planner) evaluated(plan *Plan) (all []typed.Expr) {
	source := func(s *Source) {
		if inner := s.candidates(); inner != nil {
			all = append(all, p.evaluated(p.Query(inner))...)
		} else {
			all = append(append(all, s.List, s.Value, s.ID), s.Guards...)
		}
		if s.Distinct != nil {
			all = append(all, p.evaluated(s.Distinct)...)
		}
		if s.Probe != nil {
			all = append(all, s.Probe.Keys()...)
		}
		if s.Selection != nil {
			all = append(all, valuesOf(s.Selection.Where)...)
		}
	}
	for _, let := range plan.Lets {
		all = append(all, let.Value)
	}
	source(&plan.From)
	for _, step := range plan.Steps {
		if step.Join != nil {
			source(&step.Join.Source)
			for _, key := range step.Join.Keys {
				all = append(all, key.Outer, key.Inner)
			}
		} else if !isFallback(step.Where) {
			all = append(all, step.Where)
		}
	}
	if g := plan.Group; g != nil {
		all = append(append(all, g.Key, g.Member), g.Where...)
	}
	for _, key := range plan.Order {
		all = append(all, key.Key)
	}
	return slices.DeleteFunc(append(all, plan.Skip, plan.Take, plan.Select), func(e typed.Expr) bool { return e == nil })
}

// isFallback reports whether a filter is only there for when a key traps.
func isFallback(cond typed.Expr) bool {
	either, ok := cond.(*typed.Binary)
	if !ok {
		return false
	}
	narrowed, ok := either.X.(*typed.Local)
	return ok && narrowed.Var.Name == narrowedName && !isWritten(narrowed)
}

func (p *Planner) describe(plan *Plan) []string {
	lines := p.describeSource("", &plan.From)
	filter := func(prefix string, conds ...typed.Expr) {
		for _, cond := range conds {
			if !isFallback(cond) {
				lines = append(lines, prefix+quote(cond))
			}
		}
	}
	for _, step := range plan.Steps {
		join := step.Join
		if join == nil {
			filter("filter ", step.Where)
			continue
		}
		kind := "join by "
		switch {
		case join.Source.Value != nil:
			continue
		case join.Sliced > 0:
			kind = "hash join, a slice at a time, with "
		case len(join.Keys) > 0:
			kind = "hash join with "
		}
		if join.Optional != nil {
			kind = "left " + kind
		}
		if lines = append(lines, p.describeSource(kind, &join.Source)...); len(join.Keys) == 0 {
			filter("filter ", join.Filters...)
		}
	}
	if plan.Group != nil {
		lines = append(lines, "group by "+quote(plan.Group.Key))
		filter("filter groups by ", plan.Group.Where...)
	}
	for i, key := range plan.Order {
		if i >= plan.Presorted {
			lines = append(lines, either(plan.Presorted > 0, "sort ties by ", "sort by ")+quote(key.Key)+direction(key.Descending))
		}
	}
	if plan.Skip != nil {
		lines = append(lines, "skip "+quote(plan.Skip))
	}
	if plan.Take != nil {
		lines = append(lines, "take "+quote(plan.Take))
	}
	return lines
}

func (p *Planner) describeSource(prefix string, s *Source) (lines []string) {
	for _, guard := range s.Guards {
		lines = append(lines, "only if "+quote(guard))
	}
	if inner := s.candidates(); inner != nil {
		return prefixed(prefix, append(p.describe(p.Query(inner)), "fix the candidates, because what follows has effects"))
	}
	switch {
	case s.Distinct != nil:
		return append(p.describe(s.Distinct), "drop repeats")
	case s.List != nil:
		lines = append(lines, prefix+"list "+quote(s.List))
	case s.ID != nil:
		lines = append(lines, prefix+"lookup of "+s.Table.Name+" with id "+quote(s.ID))
	case s.Probe != nil:
		lines = append(lines, prefix+s.Probe.String())
	case s.Selection != nil:
		lines = append(lines, prefixed(prefix, s.Selection.describe(s.Table))...)
	default:
		lines = append(lines, prefix+"scan of "+s.Table.Name)
	}
	if s.Tallied {
		lines = append(lines, "count those")
	}
	return lines
}

// candidates returns the query that was split off to list them, if that is the source.
func (s *Source) candidates() *typed.Query {
	if q, ok := s.List.(*typed.Query); ok && !isWritten(q) {
		return q
	}
	return nil
}

func prefixed(prefix string, lines []string) []string {
	lines[0] = prefix + lines[0]
	return lines
}

func (p *Probe) String() string {
	var names, terms []string
	for _, column := range p.Index.Columns {
		names = append(names, column.Name)
	}
	for i := range p.Equal {
		terms = append(terms, names[i]+" fixed")
	}
	if p.Low != nil || p.High != nil {
		terms = append(terms, names[len(p.Equal)]+" in a range")
	}
	if p.SortBy > 0 {
		terms = append(terms, "in order"+direction(p.Descending))
	}
	return fmt.Sprintf("index %s(%s): %s", p.Index.Table.Name, strings.Join(names, ", "), strings.Join(terms, ", "))
}

func (sel *Selection) describe(table *Table) []string {
	lines := []string{"cheapest path through " + table.Name + ", chosen as it runs"}
	for _, f := range partsOf(sel.Where) {
		lines = append(lines, "  where "+spell(f))
	}
	for _, f := range partsOf(sel.Hint) {
		lines = append(lines, "  or from the other side of a join: "+spell(f))
	}
	var keys []string
	for _, by := range sel.Order {
		keys = append(keys, by.name()+direction(by.Descending))
	}
	if keys != nil {
		lines = append(lines, "  in order of "+strings.Join(keys, ", "))
	}
	return lines
}

func partsOf(f Filter) []Filter {
	if all, ok := f.(All); ok {
		return all
	}
	return []Filter{f}
}

func (s Subject) name() string {
	if s.Column == nil {
		return "id"
	}
	return s.Column.Name
}

func spell(f Filter) string {
	group := func(parts []Filter, op, ifNone string) string {
		var words []string
		for _, part := range parts {
			words = append(words, spell(part))
		}
		return either(words == nil, ifNone, "("+strings.Join(words, op)+")")
	}
	switch f := f.(type) {
	case *Comparison:
		if f.Key == nil {
			return f.name() + " != nil"
		}
		return fmt.Sprint(f.name(), " ", f.Op, " ", quote(f.Key))
	case *Among:
		return f.name() + " in " + quote(f.Keys)
	case *Words:
		return "it matches " + quote(f.Query)
	case *Link:
		text := fmt.Sprintf("%s is the %s of some %s", f.Near.name(), f.Far.name(), f.Far.Table.Name)
		return either(passesAll(f.Where), text, text+" where "+spell(f.Where))
	case *Choice:
		if passesAll(f.Then) && !passesNone(f.Else) {
			return "(" + spell(f.Else) + ", unless " + quote(f.Cond) + ")"
		}
		return "(" + quote(f.Cond) + " and " + spell(f.Then) + ")"
	case All:
		return group(f, " and ", "true")
	}
	return group(f.(Any), " or ", "false")
}

func passesNone(f Filter) bool {
	parts, ok := f.(Any)
	return ok && len(parts) == 0
}

func direction(descending bool) string { return either(descending, " desc", "") }

func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

// quote gives e on one line, as the source has it if it does.
func quote(e typed.Expr) string {
	if isWritten(e) {
		return strings.Join(strings.Fields(e.Where().Span.Text()), " ")
	}
	switch e := e.(type) {
	case *typed.Local:
		return e.Var.Name
	case *typed.IntLit:
		return fmt.Sprint(e.Value)
	case *typed.BoolLit:
		return fmt.Sprint(e.Value)
	case *typed.Convert:
		return quote(e.X)
	case *typed.ColumnRef:
		return quote(e.Row) + "." + e.Column.Name
	case *typed.IsNil:
		return quote(e.X) + " != nil"
	case *typed.Binary:
		return fmt.Sprint(quote(e.X), " ", e.Op, " ", quote(e.Y))
	case *typed.BuiltinCall:
		return "count(…)"
	}
	return "nil"
}
