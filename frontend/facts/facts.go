// Package facts works out what holds for a checked program as a whole: what each
// function may do, which functions are used or recurse, and how far
// an operation reaches into a value.
// Back ends use it to leave out work that no program could observe.
package facts

import (
	"maps"
	"slices"

	"wo/frontend/builtin"
	"wo/frontend/typed"
)

// Facts are the results of [Analyze].
type Facts struct {
	// Concurrent is false if the program never has a second task, here or on another machine.
	Concurrent bool
	// Handlers has the interfaces whose methods run in requests.
	Handlers []*typed.Interface
	// Runners has those of them that are asked about for a job.
	Runners []*typed.Interface
	// Callers leads from each callee to those that may call it.
	Callers Graph

	calls   Graph
	effects map[Callee]Effect
	live    map[Callee]bool
	cycle   map[Callee]int
	fresh   map[*typed.Var]bool

	inRequests map[Callee]bool
	goInJobs   map[*typed.GoFunc]bool
}

// A Callee is a *typed.Func, or a *typed.Signature, which counts as calling each
// method behind it.
type Callee interface{ Declared() *typed.Named }

// Analyze studies a program without errors. The back end itself will call extra.
func Analyze(prog *typed.Program, extra ...Callee) *Facts {
	f := &Facts{
		calls:   Graph{},
		effects: map[Callee]Effect{},
		fresh:   map[*typed.Var]bool{},
	}
	var funcs []Callee
	started := Graph{}
	for _, fn := range prog.Funcs {
		funcs = append(funcs, fn)
		started[fn] = f.scan(fn)
	}
	for _, iface := range prog.Interfaces {
		for i, sig := range iface.Methods {
			for _, impl := range iface.Impls {
				f.calls[sig] = append(f.calls[sig], impl.Methods[i])
			}
		}
	}
	f.Callers = f.calls.reversed()
	f.propagate()
	f.cycle = findCycles(funcs, f.Calls)
	f.markLive(prog, started, slices.Clone(extra))
	f.findHandlers(prog)
	f.propagate()
	return f
}

// scan records fn's own effects and its calls, and returns what it has other
// tasks run.
func (f *Facts) scan(fn *typed.Func) (started []Callee) {
	var effects Effect
	typed.Inspect(fn.Body, func(n typed.Node) bool {
		switch n := n.(type) {
		case *typed.Let:
			if !n.Var.Reassigned && IsNew(n.Value) {
				f.fresh[n.Var] = true
			}
		case *typed.Spawn:
			started = append(started, n.Receive)
		}
		effects |= f.Direct(n)
		f.calls[fn] = append(f.calls[fn], Callees(n)...)
		return true
	})
	f.effects[fn] = effects &^ (ChangesLocals | Jumps)
	return started
}

// propagate gives each function the effects of all that it calls.
func (f *Facts) propagate() {
	changed := slices.Collect(maps.Keys(f.effects))
	for len(changed) > 0 {
		callee := changed[len(changed)-1]
		changed = changed[:len(changed)-1]
		for _, caller := range f.Callers[callee] {
			if merged := f.effects[caller] | f.effects[callee]; merged != f.effects[caller] {
				f.effects[caller] = merged
				changed = append(changed, caller)
			}
		}
	}
}

func (f *Facts) markLive(prog *typed.Program, started Graph, pending []Callee) {
	for _, fn := range prog.Funcs {
		byStore := fn.Kind == typed.Default || fn.Kind == typed.Condition || fn.Kind == typed.Fill || fn.Kind == typed.Migration
		if byStore || fn.File == nil || fn.File.Dependency == "" {
			pending = append(pending, fn)
		}
	}
	for _, iface := range prog.Interfaces {
		// Go needs the methods behind a declared interface or a function type. Those behind the runtime's
		// callback would drag a server into programs that never start one.
		for _, sig := range iface.Methods {
			if iface.File != nil || iface.Function {
				pending = append(pending, sig)
			}
		}
	}
	f.live, f.Concurrent = Reached(pending, f.calls, started), f.Concurrent || prog.Postgres
	for c := range f.live {
		f.Concurrent = f.Concurrent || f.effects[c].Has(StartsTasks)
	}
}

// Live reports whether fn is worth compiling. Only a dependency's functions are
// ever left out.
func (f *Facts) Live(fn *typed.Func) bool { return f.live[fn] }

// Calls lists what c may call, with repeats.
func (f *Facts) Calls(c Callee) []Callee { return f.calls[c] }

// Callees lists what n itself calls.
func Callees(n typed.Node) []Callee {
	if _, isDelete := n.(*typed.Delete); !isDelete && Written(n) != nil {
		return checksOf(Written(n))
	}
	switch n := n.(type) {
	case *typed.Call:
		return []Callee{n.Func}
	case *typed.InterfaceCall:
		return []Callee{n.Method}
	case *typed.GoCall:
		return goCallees(n)
	case *typed.BuiltinCall:
		if n.Func.Op == builtin.Decode {
			return decodingCalls(n.Target)
		}
		for i, param := range n.Func.Params {
			if param == builtin.Callback {
				return []Callee{n.Args[i].Type().(*typed.Interface).Methods[0]}
			}
		}
	}
	return nil
}

// decodingCalls lists the defaults and checks that decoding a t may need.
func decodingCalls(t typed.Type) (callees []Callee) {
	typed.EachWithin(t, func(t typed.Type) {
		if class, ok := t.(*typed.Class); ok {
			for _, field := range class.Fields {
				if field.Default != nil {
					callees = append(callees, field.Default)
				}
			}
			callees = append(callees, checksOf(class)...)
		}
	})
	return callees
}

// checksOf lists the conditions that decoding a class, or writing a row of it, may run.
func checksOf(class *typed.Class) (conditions []Callee) {
	for _, field := range class.Fields {
		for _, check := range field.Checks {
			conditions = append(conditions, check.Cond)
		}
	}
	return conditions
}
