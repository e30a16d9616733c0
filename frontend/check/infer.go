package check

import (
	"cmp"
	"slices"

	"wo/frontend/diag"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// An inference works out the type arguments of one call or constructor.
//
// Each argument is checked once, those that have a type of their own first.
// Within a container or an instance a type must match exactly, which fixes its
// parameter. Elsewhere it may be converted, so it is only an offer.
type inference struct {
	*body
	unknowns map[typed.Type]*unknown
	excused  bool // an error explains whatever stays unknown
}

type unknown struct {
	fixed    typed.Type
	offers   []typed.Type
	fallback typed.Type // what the destination would take
	takesNil bool
}

func (b *body) newInference(params []typed.Type) *inference {
	in := &inference{body: b, unknowns: map[typed.Type]*unknown{}}
	for _, param := range params {
		in.unknowns[param] = &unknown{}
	}
	return in
}

// A typing pairs an argument with the type that the template gives its place.
type typing struct {
	value   *syntax.Expr // replaced by its checked form
	pattern typed.Type
}

func typings(args []argument, params []*typed.Var) []typing {
	out := make([]typing, len(args))
	for i := range args {
		out[i] = typing{&args[i].value, params[args[i].param].Type}
	}
	return out
}

// infer returns a type for each of params, or nil after an error. The use of
// name has a result of the type pattern, which goes to d.
func (b *body) infer(name syntax.Ident, params []typed.Type, args []typing, pattern typed.Type, d dest) []typed.Type {
	in := b.newInference(params)
	if in.excused = d.typ == typed.Invalid; d.typ != nil {
		in.suggestion(pattern, d.typ)
	}
	slices.SortStableFunc(args, func(x, y typing) int { return cmp.Compare(b.relianceOf(*x.value), b.relianceOf(*y.value)) })
	for _, arg := range args {
		in.check(arg)
	}
	types := make([]typed.Type, len(params))
	for i, param := range params {
		if types[i] = in.substitute(param, fully); types[i] != nil {
			continue
		}
		if !in.excused {
			b.diags.Report(diag.BadGeneric, name.Span(), "nothing says what `%s` is in this `%s`; annotate where its value goes", param, name.Name)
		}
		return nil
	}
	return types
}

// Reliance is how much an expression needs from its destination.
type reliance uint8

const (
	typedAlone reliance = iota
	mayRely             // the use of a generic, which has arguments of its own
	relies
	reliesOnOthers // a function, whose parameters the other arguments decide
)

func (b *body) relianceOf(e syntax.Expr) reliance {
	switch e := unparen(e).(type) {
	case *syntax.FuncLit:
		return reliesOnOthers
	case *syntax.Ident:
		if b.namesGeneric(e.Name) && len(b.variantsCalled(e.Name)) > 0 && !b.isValue(e.Name) {
			return relies
		} else if !b.isValue(e.Name) && len(b.variantsCalled(e.Name)) == 0 {
			return reliesOnOthers
		}
	case *syntax.Selector:
		if owner, ok := e.X.(*syntax.Ident); ok && !b.isValue(owner.Name) && b.namesFunction(owner, e.Name.Name) {
			return reliesOnOthers
		}
	case *syntax.Ctor:
		if b.namesGeneric(e.Name.Name) {
			return mayRely
		}
	case *syntax.Call:
		if name, ok := e.Callee.(*syntax.Ident); ok && b.namesGeneric(name.Name) && len(e.Args) > 0 {
			return mayRely
		} else if ok && b.namesGeneric(name.Name) {
			return relies
		}
	}
	if b.hasNoType(e) {
		return relies
	}
	return typedAlone
}

// namesGeneric reports whether some generic function, type or variant has this name.
func (c *checker) namesGeneric(name string) bool {
	return slices.ContainsFunc(c.funcsByName[name], func(fn *typed.Func) bool { return c.generics[fn] != nil }) ||
		slices.ContainsFunc(c.types[name], func(decl typed.Decl) bool { return c.generics[decl] != nil }) ||
		slices.ContainsFunc(c.variants[name], func(v *typed.Variant) bool { return c.generics[v.Union] != nil })
}

// An effort says how far substitute goes to decide a parameter.
type effort uint8

const (
	ifFixed   effort = iota
	ifOffered        // it fixes the parameter, as the next does
	fully
)

var efforts = [...]effort{typedAlone: ifFixed, mayRely: ifOffered, relies: fully, reliesOnOthers: fully}

func (in *inference) check(arg typing) {
	e := *arg.value
	if u := in.unknowns[typed.Plain(arg.pattern)]; u != nil && isNil(e) {
		u.takesNil = u.takesNil || !typed.IsOptional(arg.pattern)
		return
	}
	reliance := in.relianceOf(e)
	var d dest
	if reliance == reliesOnOthers && isFunction(typed.Plain(arg.pattern)) {
		d = in.outline(soleMethod(arg.pattern))
	} else {
		d.typ = in.substitute(arg.pattern, efforts[reliance])
	}
	if bound := in.bounds[arg.pattern]; d.typ == nil && bound != nil && reliance == reliesOnOthers {
		d.typ = bound
	}
	if d.typ == nil && d.outline == nil && in.excused {
		d.typ = typed.Invalid
	}
	x := in.value(e, d)
	*arg.value = &checked{e, x}
	if in.excused = in.excused || x.Type() == typed.Invalid; !isNever(x) {
		in.offer(arg.pattern, plainIfZeroBacked(x.Type()))
	}
}

// outline returns the destination of a function that must have the signature sig.
func (in *inference) outline(sig *typed.Signature) dest {
	want := &outline{params: mapped(sig.Params, func(p *typed.Var) typed.Type { return in.substitute(p.Type, fully) })}
	if want.result = in.substitute(sig.Result, ifOffered); slices.Contains(want.params, nil) && in.excused {
		return dest{}
	}
	return dest{outline: want}
}

// suggestion learns from a destination of type t for a value of the type pattern.
func (in *inference) suggestion(pattern, t typed.Type) {
	u := in.unknowns[typed.Plain(pattern)]
	switch {
	case t == typed.Invalid:
	case u == nil:
		in.match(typed.Plain(pattern), typed.Plain(t))
	case u.fallback != nil:
	case typed.IsOptional(pattern):
		u.fallback = typed.Plain(t)
	default:
		u.fallback = withoutZero(t)
	}
}

// offer learns from a value of type t that goes to a place of the type pattern.
func (in *inference) offer(pattern, t typed.Type) {
	if typed.IsOptional(pattern) {
		pattern, t = typed.Plain(pattern), typed.Plain(t)
	}
	switch u := in.unknowns[pattern]; {
	case t == typed.Invalid || t == typed.Void:
	case u != nil:
		u.offers = append(u.offers, t)
	case isFunction(pattern) && isFunction(typed.Plain(t)):
		wanted, given := soleMethod(pattern), soleMethod(t)
		for i := range min(len(wanted.Params), len(given.Params)) {
			in.suggestion(wanted.Params[i].Type, given.Params[i].Type)
		}
		in.offer(wanted.Result, given.Result)
	default:
		in.match(pattern, typed.Plain(t))
	}
}

// match fixes the parameters in pattern so as to make it t, as far as the two are alike.
func (in *inference) match(pattern, t typed.Type) {
	if u := in.unknowns[pattern]; u != nil {
		if u.fixed == nil && t != typed.Void {
			u.fixed = withoutZero(t)
		}
		return
	}
	if !in.isAbstract(pattern) {
		return
	}
	patterns, parts := in.alike(pattern, t)
	for i := range min(len(patterns), len(parts)) {
		in.match(patterns[i], parts[i])
	}
}

// alike returns the parts of a and b, if they are built the same way.
func (c *checker) alike(a, b typed.Type) (ofA, ofB []typed.Type) {
	same := false
	switch a := a.(type) {
	case *typed.Optional:
		same = typed.IsOptional(b)
	case *typed.List:
		_, same = b.(*typed.List)
	case *typed.Map:
		_, same = b.(*typed.Map)
	case *typed.Actor:
		_, same = b.(*typed.Actor)
	case *typed.Interface:
		same = a.Function && isFunction(b)
	case *typed.Union:
		same = c.genericOf(a) == c.genericOf(b)
	case *typed.Class:
		same = c.genericOf(a) != nil && c.genericOf(a) == c.genericOf(b)
		if record, ok := b.(*typed.Class); ok && !same && a.Shape != nil && record.Shape != nil && !typed.HoldsItself(a) {
			return typed.Parts(a), typed.Parts(record)
		}
	}
	if !same {
		return nil, nil
	}
	return spelledParts(a), spelledParts(b)
}

// substitute returns pattern with its parameters replaced, or nil if one is undecided.
func (in *inference) substitute(pattern typed.Type, try effort) typed.Type {
	if u := in.unknowns[pattern]; u != nil {
		if u.fixed == nil && (try == fully || try == ifOffered && len(u.offers) > 0) {
			u.fixed = in.decide(u, in.bounds[pattern])
		}
		return u.fixed
	}
	if !in.isAbstract(pattern) || isTypeParam(pattern) {
		return pattern
	}
	parts := mapped(spelledParts(pattern), func(t typed.Type) typed.Type { return in.substitute(t, try) })
	if slices.Contains(parts, nil) {
		return nil
	}
	return in.rebuild(pattern, parts)
}

// rebuild returns the type that is built as t is, but of these spelled parts.
func (b *body) rebuild(t typed.Type, parts []typed.Type) typed.Type {
	switch t := t.(type) {
	case *typed.Optional:
		return optionalOf(parts[0])
	case *typed.List:
		return listOf(parts[0])
	case *typed.Map:
		return mapOf(parts[0], parts[1])
	case *typed.Actor:
		return &typed.Actor{Message: parts[0]}
	case *typed.Interface:
		return b.functionType(parts[:len(parts)-1], parts[len(parts)-1])
	case *typed.Class:
		if t.Name == "" {
			return b.namelessRecord(b.file, t.Span, mapped(t.Fields, func(f *typed.Field) *typed.Field {
				return &typed.Field{Named: f.Named, Type: parts[f.Index]}
			}))
		}
	}
	return b.instanceType(b.genericOf(t), parts, b.fn.Span)
}

// decide picks the first of the offers, or else the fallback, that takes all of them.
func (in *inference) decide(u *unknown, bound *typed.Interface) typed.Type {
	candidates := u.offers
	if u.fallback != nil {
		candidates = append(slices.Clip(candidates), u.fallback)
	}
	if len(candidates) == 0 {
		return nil
	}
	takesAll := func(t typed.Type) bool {
		return !slices.ContainsFunc(u.offers, func(offer typed.Type) bool { return !in.accepts(offer, t) })
	}
	t := candidates[max(0, slices.IndexFunc(candidates, takesAll))]
	switch {
	case u.takesNil || slices.ContainsFunc(u.offers, typed.IsOptional):
		return optionalOf(t)
	case bound != nil && isFunction(t) && in.accepts(t, bound):
		return bound
	}
	return t
}

// instanceFor returns the instance of the generic fn that a call needs, or nil after an error.
// A static method of a generic class needs an instance of that class first.
func (b *body) instanceFor(name syntax.Ident, fn *typed.Func, args []argument, receiver []typed.Expr, d dest) *typed.Func {
	var params []typed.Type
	var ofClass *generic
	if fn.Self == nil && b.generics[fn.Class] != nil {
		ofClass = b.generics[fn.Class]
		params = slices.Clone(ofClass.params)
	}
	if own := b.generics[fn]; own != nil {
		params = append(params, own.params...)
	}
	if params == nil {
		return fn
	}
	declared := fn.Params
	var values []typing
	if fn.Self == nil && len(receiver) > 0 {
		values, declared = []typing{{new(syntax.Expr(&checked{&name, receiver[0]})), declared[0].Type}}, declared[1:]
	}
	types := b.infer(name, params, append(values, typings(args, declared)...), fn.Result, d)
	if types != nil && ofClass != nil {
		fn, types = b.method(b.instanceType(ofClass, types[:len(ofClass.params)], name.Span()), fn.Name), types[len(ofClass.params):]
	}
	switch {
	case types == nil:
		return nil
	case fn != nil && b.generics[fn] != nil:
		fn, _ = b.instantiate(b.generics[fn], types, name.Span()).(*typed.Func)
	}
	return fn
}

// inferredType returns the instance of g that is built from args, or Invalid.
func (b *body) inferredType(name syntax.Ident, g *generic, args []typing, d dest) typed.Type {
	return b.instanceType(g, b.infer(name, g.params, args, g.template.(typed.Type), d), name.Span())
}

// matching returns the arguments for params that make pattern exactly t. Those
// that pattern does not mention are nil, and the list is if there are none.
func (b *body) matching(params []typed.Type, pattern, t typed.Type) []typed.Type {
	in := b.newInference(params)
	in.match(pattern, t)
	if matched := in.substitute(pattern, ifFixed); matched == nil || !typed.Identical(matched, t) {
		return nil
	}
	return mapped(params, func(param typed.Type) typed.Type { return in.unknowns[param].fixed })
}

// extends reports whether fn's first parameter can have exactly the type t.
func (b *body) extends(fn *typed.Func, t typed.Type) bool {
	if g := b.generics[fn]; g != nil {
		return b.matching(g.params, fn.Params[0].Type, t) != nil
	}
	return typed.Identical(fn.Params[0].Type, t)
}
