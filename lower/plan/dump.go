package plan

import (
	"fmt"
	"io"
	"strings"

	"wo/frontend/facts"
	"wo/frontend/typed"
)

// Dump describes how each query of a program runs.
func Dump(w io.Writer, prog *typed.Program) {
	known := facts.Analyze(prog)
	planner := New(prog, known)
	for _, fn := range prog.Funcs {
		typed.Inspect(fn.Body, func(n typed.Node) bool {
			if q, ok := n.(*typed.Query); ok {
				fmt.Fprintf(w, "%s:%d in %s\n", q.Span.File.Rel, q.Span.Line(), fn.Name)
				for _, line := range planner.describe(planner.Query(q)) {
					fmt.Fprintf(w, "  %s\n", line)
				}
			}
			return known.Live(fn)
		})
	}
}

func (p *Planner) describe(plan *Plan) []string {
	lines := p.describeSource("", &plan.From)
	for _, step := range plan.Steps {
		switch {
		case step.Where != nil:
			lines = append(lines, "filter "+quote(step.Where))
		case step.Nested != nil:
			lines = append(lines, p.describeSource("join by ", step.Nested)...)
		default:
			lines = append(lines, p.describeSource("hash join with ", &step.Hash.Source)...)
		}
	}
	if plan.Group != nil {
		lines = append(lines, "group by "+quote(plan.Group.Key))
	}
	for _, key := range plan.Order {
		lines = append(lines, "sort by "+quote(key.Key)+direction(key.Descending))
	}
	if plan.Skip != nil {
		lines = append(lines, "skip "+quote(plan.Skip))
	}
	if plan.Take != nil {
		lines = append(lines, "take "+quote(plan.Take))
	}
	return lines
}

func (p *Planner) describeSource(prefix string, s *Source) []string {
	if inner, ok := s.List.(*typed.Query); ok && inner.From.Var == s.Var {
		lines := p.describe(p.Query(inner))
		lines[0] = prefix + lines[0]
		return append(lines, "fix the candidates, because what follows has effects")
	}
	switch {
	case s.List != nil:
		return []string{prefix + "list " + quote(s.List)}
	case s.ID != nil:
		return []string{prefix + "lookup of " + s.Table.Name + " with id " + quote(s.ID)}
	case s.Probe != nil:
		return []string{prefix + s.Probe.String()}
	}
	return []string{prefix + "scan of " + s.Table.Name}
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

func direction(descending bool) string {
	if descending {
		return " desc"
	}
	return ""
}

// quote gives the source of e on one line.
func quote(e typed.Expr) string {
	if test, ok := e.(*typed.IsNil); ok && test.Span == test.X.Where().Span { // added by the planner
		return quote(test.X) + " != nil"
	}
	return strings.Join(strings.Fields(e.Where().Span.Text()), " ")
}
