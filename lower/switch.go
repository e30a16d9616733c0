package lower

import (
	"slices"

	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

func (f *function) switchOnValue(e *typed.Switch, to sink) {
	if testsNil(e) {
		f.ifNil(e, to)
		return
	}
	var subject ir.Expr
	if e.Subject != nil {
		subject = f.KeepAs("subject", f.expr(e.Subject))
		f.vars[e.Var] = subject
	}

	tests := make([]operand, len(e.Cases))
	for i, c := range e.Cases {
		tests[i] = f.operand(anyOf(c.Tests))
	}
	if subject == nil || slices.ContainsFunc(tests, func(o operand) bool { return len(o.setup) > 0 }) {
		f.ifChain(tests, e.Cases, e.Default, to)
		return
	}

	s := &ir.Switch{}
	for i, c := range e.Cases {
		arm := ir.Case{Body: f.body(c.Body, to)}
		anyTerm(tests[i].value, "||", func(label ir.Expr) bool {
			arm.Labels = append(arm.Labels, label)
			return false
		})
		s.Cases = append(s.Cases, arm)
	}
	compareWithTag(s, subject)
	f.Emit(WithDefault(s, f.body(e.Default, to)))
}

func anyOf(tests []typed.Expr) typed.Expr {
	either := tests[0]
	for _, test := range tests[1:] {
		either = &typed.Binary{Info: typed.Info{Place: *test.Where(), T: typed.Bool}, Op: typed.Or, X: either, Y: test}
	}
	return either
}

// compareWithTag rewrites `switch { case x == 1 }` as `switch x { case 1 }`, if all
// labels allow it. Go would reject a constant that is there twice.
func compareWithTag(s *ir.Switch, subject ir.Expr) {
	type constant struct {
		n int64
		x float64
		s string
	}
	seen := map[constant]bool{}
	cases := slices.Clone(s.Cases)
	for i, c := range cases {
		cases[i].Labels = nil
		for _, test := range c.Labels {
			eq, ok := test.(*ir.Binary)
			if !ok || eq.Op != "==" || eq.X != subject {
				return
			}
			var value constant
			switch label := eq.Y.(type) {
			case *ir.Int:
				value.n = label.Value
			case *ir.Float:
				value.x = label.Value
			case *ir.Text:
				value.s = label.Value
			default:
				return
			}
			if seen[value] {
				return
			}
			seen[value] = true
			cases[i].Labels = append(cases[i].Labels, eq.Y)
		}
	}
	if len(cases) > 0 {
		s.Tag, s.Cases = Explicit(subject), cases
	}
}

// ifChain is for an `if`, and for labels that need statements, which may run only when reached.
func (f *function) ifChain(tests []operand, cases []*typed.Case, otherwise *typed.Block, to sink) {
	if len(tests) == 0 {
		f.Emit(f.body(otherwise, to)...)
		return
	}
	f.Emit(tests[0].setup...)
	choice := When(tests[0].value, f.body(cases[0].Body, to)...)
	rest := f.Capture(func() { f.ifChain(tests[1:], cases[1:], otherwise, to) })
	if !ir.Leaves(choice.Then) {
		choice.Else, rest = rest, nil
	}
	f.Emit(choice)
	f.Emit(rest...)
}

func (f *function) match(e *typed.Match, to sink) {
	union, subject := e.Subject.Type().(*typed.Union), f.expr(e.Subject)
	if !union.Bare && HasCall(subject) {
		subject = f.Temp(emit.Camel(union.Name), subject)
	}
	s := &ir.Switch{Tag: emit.TagOf(subject, union)}
	for _, arm := range e.Arms {
		if len(arm.Variants) == 0 {
			continue
		}
		var c ir.Case
		for _, v := range arm.Variants {
			c.Labels = append(c.Labels, f.Tag(v))
		}
		c.Body = f.WithPayload(subject, arm.Variants[0], func(payload ir.Expr) {
			f.bindPayload(arm, payload)
			f.block(arm.Body, to)
		})
		s.Cases = append(s.Cases, c)
	}
	otherwise := f.body(e.Default, to)
	if e.Default == nil && !slices.ContainsFunc(s.Cases, func(c ir.Case) bool { return !ir.Leaves(c.Body) }) {
		otherwise = []ir.Stmt{Unreachable()}
	}
	f.Emit(WithDefault(s, otherwise))
}

// bindPayload lets each binding that is never assigned stand for its field, which cannot change.
func (f *function) bindPayload(arm *typed.Arm, payload ir.Expr) {
	for i, v := range arm.Bindings {
		if value := Field(payload, f.Names.Of[arm.Variants[0].Fields[i]]); v.Reassigned {
			f.Initialise(f.bind(v), value)
		} else {
			f.vars[v] = value
		}
	}
}
