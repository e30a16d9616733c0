package traits

import (
	"cmp"
	"slices"

	"wo/frontend/typed"
)

// An origin is what a function's text says of an object or an interface value. The
// zero origin says nothing.
type origin struct {
	class *typed.Class // if it is known

	// Either it was made here, with these fields,
	fields []origin
	// or it is reached from a parameter, which counts from 1 and includes the receiver.
	param int
	path  []*typed.Field
}

// How far origins are followed. Beyond that a call may be of any method behind its interface.
const (
	maxPath    = 3
	maxNesting = 6
)

// origins works out those of expressions.
type origins struct {
	assigned map[*typed.Field]bool // somewhere, so that its value is not for life
	params   map[*typed.Var]int
	lets     map[*typed.Var]typed.Expr
	ofVars   map[*typed.Var]origin
	results  map[*typed.Func]origin
}

func newOrigins(prog *typed.Program) *origins {
	o := &origins{
		assigned: map[*typed.Field]bool{}, params: map[*typed.Var]int{}, lets: map[*typed.Var]typed.Expr{},
		ofVars: map[*typed.Var]origin{}, results: map[*typed.Func]origin{},
	}
	for _, fn := range prog.Funcs {
		for i, param := range parameters(fn) {
			o.params[param] = i + 1
		}
		typed.Inspect(fn.Body, func(n typed.Node) bool {
			if let, ok := n.(*typed.Let); ok {
				o.lets[let.Var] = let.Value
			} else if choice, ok := n.(*typed.Switch); ok {
				o.lets[choice.Var] = choice.Subject
			} else if target := assignedField(n); target != nil {
				o.assigned[fieldOf(target)] = true
			}
			return true
		})
	}
	return o
}

func (o *origins) of(e typed.Expr) (found origin) {
	class := classOf(e.Type())
	if _, isInterface := typed.Plain(e.Type()).(*typed.Interface); class == nil && !isInterface {
		return origin{}
	}
	switch e := e.(type) {
	case *typed.Local:
		found = o.ofVar(e.Var)
	case *typed.Convert:
		found = o.of(e.X)
	case *typed.FieldRef:
		found = o.field(o.of(e.X), fieldOf(e))
	case *typed.New:
		found.fields = make([]origin, len(e.Class.Fields))
		for _, init := range e.Inits {
			found.fields[init.Field.Index] = o.of(init.Value)
		}
	case *typed.Block, *typed.Switch: // as `??` and `?.` are
		if values := presentValues(e); len(values) == 1 {
			found = o.of(values[0])
		}
	case *typed.Call:
		found = o.given(o.result(e.Func), o.ofAll(e.Args), maxNesting)
	}
	found.class = cmp.Or(class, found.class)
	return found
}

// presentValues lists the expressions that may give e a value other than nil.
func presentValues(e typed.Expr) (values []typed.Expr) {
	switch e := e.(type) {
	case nil, *typed.Zero:
	case *typed.Block:
		if e != nil {
			return presentValues(e.Value)
		}
	case *typed.Switch:
		for _, c := range e.Cases {
			values = append(values, presentValues(c.Body)...)
		}
		return append(values, presentValues(e.Default)...)
	default:
		return []typed.Expr{e}
	}
	return nil
}

func (o *origins) ofAll(list []typed.Expr) (all []origin) {
	for _, e := range list {
		all = append(all, o.of(e))
	}
	return all
}

func (o *origins) ofVar(v *typed.Var) origin {
	if v.Reassigned {
		return origin{}
	} else if o.lets[v] == nil {
		return origin{param: o.params[v]}
	}
	if _, known := o.ofVars[v]; !known {
		o.ofVars[v] = o.of(o.lets[v])
	}
	return o.ofVars[v]
}

// result returns the origin of what fn returns, if it has only one return.
func (o *origins) result(fn *typed.Func) origin {
	if found, known := o.results[fn]; known {
		return found
	}
	o.results[fn] = origin{} // for a recursion
	var values []typed.Expr
	typed.Inspect(fn.Body, func(n typed.Node) bool {
		if ret, ok := n.(*typed.Return); ok {
			values = append(values, ret.Value)
		}
		return true
	})
	if len(values) == 1 {
		o.results[fn] = o.of(values[0])
	}
	return o.results[fn]
}

func (o *origins) field(holder origin, f *typed.Field) (found origin) {
	switch {
	case o.assigned[f]:
	case holder.fields != nil:
		found = holder.fields[f.Index]
	case holder.param > 0 && len(holder.path) < maxPath:
		found.param, found.path = holder.param, append(slices.Clip(holder.path), f)
	}
	found.class = cmp.Or(classOf(f.Type), found.class)
	return found
}

// given turns an origin within a callee into one for the caller that passed args, or some first of them.
func (o *origins) given(inner origin, args []origin, nesting int) (outer origin) {
	switch {
	case 0 < inner.param && inner.param <= len(args):
		outer = args[inner.param-1]
		for _, f := range inner.path {
			outer = o.field(outer, f)
		}
	case nesting > 0:
		for _, f := range inner.fields {
			outer.fields = append(outer.fields, o.given(f, args, nesting-1))
		}
	}
	outer.class = cmp.Or(inner.class, outer.class)
	return outer
}

// parameters lists those of fn, after its receiver if it has one.
func parameters(fn *typed.Func) []*typed.Var {
	if fn.Self == nil {
		return fn.Params
	}
	return append([]*typed.Var{fn.Self}, fn.Params...)
}

// classOf returns the canonical class of an object or a row, or nil.
func classOf(t typed.Type) *typed.Class {
	switch t := typed.Plain(t).(type) {
	case *typed.Class:
		return t.Canonical()
	case *typed.Row:
		return t.Class
	}
	return nil
}

// fieldOf returns the one field that stands for e's in all records of its shape.
func fieldOf(e *typed.FieldRef) *typed.Field { return classOf(e.X.Type()).Fields[e.Field.Index] }

// assignedField returns the field that n assigns, or nil.
func assignedField(n typed.Node) (target *typed.FieldRef) {
	if assign, ok := n.(*typed.Assign); ok {
		target, _ = assign.Target.(*typed.FieldRef)
	}
	return target
}

// implementation returns the method of class behind sig, or nil if it is never there.
func implementation(sig *typed.Signature, class *typed.Class) *typed.Func {
	for _, impl := range sig.Interface.Impls {
		if impl.Class.Canonical() == class {
			return impl.Methods[sig.Index]
		}
	}
	return nil
}
