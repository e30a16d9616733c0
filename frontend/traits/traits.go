// Package traits works out how the steps of each handler must run: whether it can
// write to tables, and whether it uses objects that requests share and change. It
// may say so of a handler that never does, but never the reverse.
//
// A function has the traits of its own code and of what it calls. A call through
// a parameter, or through fields of one that are never assigned, stays an open
// question, which each caller answers for its own argument. What is still open for
// the self of a handler is asked of that value at run time. So a wrapper is as
// precise as what it wraps.
package traits

import (
	"slices"

	"wo/frontend/builtin"
	"wo/frontend/facts"
	"wo/frontend/source"
	"wo/frontend/typed"
)

// An Analysis is the result of [Analyze].
type Analysis struct {
	known     *facts.Facts
	origins   *origins
	summaries map[facts.Callee]*Summary // that of a signature is for a receiver of any class
}

// A Summary is the traits of some code: Traits, and those of each of Questions.
type Summary struct {
	Traits    builtin.StepTraits
	Questions []Question

	causes map[builtin.StepTraits]*Cause // of each of Traits
}

// A Question stands for the traits of a method of the value at the end of a path
// of fields. All but the last hold objects, and any may be nil.
type Question struct {
	param  int
	Path   []*typed.Field
	Method *typed.Signature
}

// A Cause is a link in the chain that leads to a trait.
type Cause struct {
	At   source.Span
	What string
	Next *Cause
}

// A call is one that a function makes, with what is known of its arguments.
type call struct {
	at     source.Span
	callee facts.Callee
	args   []origin
}

// Analyze studies a program without errors.
func Analyze(prog *typed.Program, known *facts.Facts) *Analysis {
	a := &Analysis{known: known, origins: newOrigins(prog), summaries: map[facts.Callee]*Summary{}}
	stateful := findStateful(prog, known)
	var all []facts.Callee
	calls := map[facts.Callee][]call{}
	for _, fn := range prog.Funcs {
		if a.summaries[fn] = new(Summary); known.Live(fn) {
			all, calls[fn] = append(all, fn), a.scan(fn)
			if cause := stateful[fn]; cause != nil {
				a.summaries[fn].add(builtin.Stateful, cause)
			}
		}
	}
	for _, iface := range prog.Interfaces {
		for _, sig := range iface.Methods {
			all, a.summaries[sig] = append(all, sig), &Summary{}
			for _, method := range known.Calls(sig) {
				calls[sig] = append(calls[sig], call{callee: method})
			}
		}
	}
	for grew := true; grew; {
		grew = false
		for _, caller := range all {
			s := a.summaries[caller]
			traits, questions := s.Traits, len(s.Questions)
			for _, c := range calls[caller] {
				a.include(s, c)
			}
			grew = grew || s.Traits != traits || len(s.Questions) != questions
		}
	}
	return a
}

// scan notes what fn does itself, and returns its calls.
func (a *Analysis) scan(fn *typed.Func) (calls []call) {
	s := a.summaries[fn]
	typed.Inspect(fn.Body, func(n typed.Node) bool {
		at := n.Where().Span
		if table := facts.Written(n); table != nil {
			s.add(builtin.WritesTables, &Cause{At: at, What: "writes to `" + table.Name + "`"})
		}
		if a.known.Direct(n).Has(facts.ReadsTables) {
			s.add(builtin.UsesTables, &Cause{At: at, What: "uses a table"})
		}
		if target := assignedField(n); target != nil && a.selectsRoute(target) {
			s.add(builtin.Reroutes, &Cause{At: at, What: "assigns `" + target.Field.Name + "`"})
		}
		if fn.Kind == typed.Adapter {
			at = source.Span{} // the program did not write its calls
		}
		for _, callee := range facts.Callees(n) {
			calls = append(calls, call{at, callee, a.origins.ofAll(argumentsOf(n))})
		}
		return true
	})
	return calls
}

// argumentsOf returns those of a call that the program wrote.
func argumentsOf(n typed.Node) []typed.Expr {
	switch n := n.(type) {
	case *typed.Call:
		return n.Args
	case *typed.InterfaceCall:
		return n.Args
	}
	return nil
}

// selectsRoute reports whether e is the method or the path of something that handlers are given.
func (a *Analysis) selectsRoute(e *typed.FieldRef) bool {
	isHolder := func(param *typed.Var) bool { return typed.Identical(param.Type, e.X.Type()) }
	takesHolder := func(sig *typed.Signature) bool { return slices.ContainsFunc(sig.Params, isHolder) }
	return (e.Field.Name == "method" || e.Field.Name == "path") &&
		slices.ContainsFunc(a.known.Handlers, func(iface *typed.Interface) bool { return slices.ContainsFunc(iface.Methods, takesHolder) })
}

func (s *Summary) add(trait builtin.StepTraits, why *Cause) {
	if s.causes == nil {
		s.causes = map[builtin.StepTraits]*Cause{}
	}
	if s.Traits&trait == 0 {
		s.Traits, s.causes[trait] = s.Traits|trait, why
	}
}

// include adds to s what c does, as far as that is known yet.
func (a *Analysis) include(s *Summary, c call) {
	if sig, ok := c.callee.(*typed.Signature); ok && len(c.args) > 0 {
		if receiver := c.args[0]; receiver.class != nil && implementation(sig, receiver.class) != nil {
			c.callee = implementation(sig, receiver.class)
		} else if receiver.class == nil && receiver.param > 0 {
			s.ask(Question{receiver.param, receiver.path, sig})
			return
		}
	}
	callee := a.summaries[c.callee]
	for trait, why := range callee.causes {
		if s.Traits&trait == 0 {
			s.add(trait, c.leadingTo(why))
		}
	}
	for _, q := range callee.Questions {
		receiver := a.origins.given(origin{param: q.param, path: q.Path}, c.args, 0)
		a.include(s, call{c.at, q.Method, []origin{receiver}})
	}
}

func (s *Summary) ask(q Question) {
	same := func(p Question) bool {
		return p.param == q.param && p.Method == q.Method && slices.Equal(p.Path, q.Path)
	}
	if !slices.ContainsFunc(s.Questions, same) {
		s.Questions = append(s.Questions, q)
	}
}

// leadingTo puts c in front of a chain, if it is a call that the program wrote.
func (c call) leadingTo(next *Cause) *Cause {
	fn, isKnown := c.callee.(*typed.Func)
	switch {
	case c.at.File == nil || isKnown && fn.Kind == typed.Adapter:
		return next
	case !isKnown:
		return &Cause{c.at, "may call any `" + c.callee.(*typed.Signature).Interface.String() + "`", next}
	case fn.Kind == typed.Literal:
		return &Cause{c.at, "calls a function value", next}
	}
	return &Cause{c.at, "calls `" + facts.Title(fn) + "`", next}
}

// OfFunc returns the traits of fn, whatever its arguments.
func (a *Analysis) OfFunc(fn *typed.Func) builtin.StepTraits {
	var s Summary
	a.include(&s, call{callee: fn})
	return s.Traits
}

// OfMethod returns the traits of the method of class behind sig. The paths of its
// questions start at the object.
func (a *Analysis) OfMethod(sig *typed.Signature, class *typed.Class) (s Summary) {
	a.include(&s, call{callee: sig, args: []origin{{class: class.Canonical(), param: 1}}})
	return s
}

// OfValue returns the traits of all methods of the interface value e, as far as its text tells.
func (a *Analysis) OfValue(e typed.Expr) (s Summary) {
	for _, sig := range typed.Plain(e.Type()).(*typed.Interface).Methods {
		a.include(&s, call{callee: sig, args: []origin{a.origins.of(e)}})
	}
	return s
}
