package vm

import (
	exact "go/constant"
	"go/types"
	"reflect"
	"sync"

	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/rt"
	"wo/rt/gocall"
	"wo/rt/gocall/callback"
)

// The VM reaches Go by reflection, on the symbols that were linked in beside it.
// A native looks for its symbols when it first runs, so code can be compiled and
// shown without them.

// goExpr compiles the expressions that reach Go.
func (c *compiler) goExpr(dst reg, e typed.Expr) {
	first, p := c.top, c.Program
	var name string
	var link func() native
	switch e := e.(type) {
	case *typed.GoCall:
		name, link = e.Func.Object.Name(), func() native { return p.goCall(e) }
	case *typed.GoName:
		name, link = e.Object.Name(), func() native { return p.goName(e) }
	case *typed.GoField:
		c.window(e.X)
		name, link = "."+e.Name, func() native { return p.goField(e) }
	case *typed.GoStore:
		c.must(c.window(e.Target.X), e.Target)
		name, link = "set ."+e.Target.Name, func() native { return p.goStore(e) }
	case *typed.GoNew:
		name, link = "new "+e.Type().String(), func() native { return p.goNew(e) }
	}
	c.goArgs(e)
	linked := sync.OnceValue(link)
	c.native(dst, "go "+name, func(t *rt.Task, a []value, at rt.Site) value { return linked()(t, a, at) }, first, int(c.top-first), e)
}

// goArgs gives a register to each value that e hands to Go, and evaluates those that need it.
func (c *compiler) goArgs(e typed.Expr) {
	for _, method := range typed.GivenToGo(e) {
		c.dispatch(method) // for goCallback, which comes too late to make it
	}
	for _, arg := range typed.GoArgs(e) {
		if r := c.reserve(1); arg.Value != nil && arg.Constant() == nil {
			c.into(r, arg.Value)
		}
	}
}

// toGoInterface compiles the conversion of x to an opaque type.
func (c *compiler) toGoInterface(dst, x reg, e *typed.Convert) {
	from := e.X.Type()
	plain, mayBeNil := plainInGo(typed.Plain(from)), !needsMark(from)
	c.native(dst, "go interface", func(_ *rt.Task, a []value, _ rt.Site) value {
		if mayBeNil && a[0].isNil() {
			return value{}
		}
		return ofPointer(new(plain(a[0])))
	}, x, 1, e)
}

func (p *Program) goArg(arg typed.GoArg) toGo {
	var fixed reflect.Value
	switch known := arg.Constant(); {
	case known != nil:
		fixed = p.goSymbols.member(known)
	case arg.Value == nil:
		fixed = reflect.Zero(p.goSymbols.typeOf(arg.As.Go))
	default:
		return p.toGo(arg.As)
	}
	return func(*rt.Task, value, rt.Site) reflect.Value { return fixed }
}

func (p *Program) goName(e *typed.GoName) native {
	var x reflect.Value
	from := fromGoAs(e.From)
	switch known, isConstant := e.Object.(*types.Const); {
	case !isConstant:
		x, from = p.goSymbols.member(e.Object).Elem(), fromGoPlace(e.From)
	case typed.IsGoUntyped(known):
		x = reflect.ValueOf(untypedValue(known.Val(), e.Type()))
	default:
		x = p.goSymbols.member(known)
	}
	return func(_ *rt.Task, _ []value, at rt.Site) value { return from(x, at) }
}

// untypedValue returns the constant v in a Go type that holds it and maps to t.
func untypedValue(v exact.Value, t typed.Type) any {
	if t == typed.Float {
		x, _ := exact.Float64Val(v)
		return x
	}
	if t == typed.Int && exact.Sign(v) > 0 {
		n, _ := exact.Uint64Val(v)
		return n
	}
	return exact.Val(v)
}

// fieldIndex returns the way to a field in the struct that an opaque type t points to.
func (p *Program) fieldIndex(t typed.Type, name string) []int {
	field, _ := p.goSymbols.typeOf(t.(*typed.Opaque).Go).FieldByName(name)
	return field.Index
}

func (p *Program) goField(e *typed.GoField) native {
	index, from := p.fieldIndex(e.X.Type(), e.Name), fromGoPlace(e.From)
	return func(_ *rt.Task, a []value, at rt.Site) value { return from(a[0].goPointee(at).FieldByIndex(index), at) }
}

func (p *Program) goStore(e *typed.GoStore) native {
	index, convert := p.fieldIndex(e.Target.X.Type(), e.Target.Name), p.goArg(e.Value)
	return procedure(func(t *rt.Task, a []value, at rt.Site) {
		a[0].goPointee(at).FieldByIndex(index).Set(convert(t, a[1], at))
	})
}

func (p *Program) goNew(e *typed.GoNew) native {
	goType := p.goSymbols.typeOf(e.Type().(*typed.Opaque).Go)
	indexes := mapSlice(e.Inits, func(init typed.GoInit) []int { return p.fieldIndex(e.Type(), init.Field) })
	converters := mapSlice(typed.GoArgs(e), p.goArg)
	return func(t *rt.Task, a []value, at rt.Site) value {
		made := reflect.New(goType).Elem()
		switch goType.Kind() {
		case reflect.Map:
			made.Set(reflect.MakeMap(goType))
		case reflect.Slice:
			made.Set(reflect.MakeSlice(goType, 0, 0))
		}
		for i, convert := range converters {
			made.FieldByIndex(indexes[i]).Set(convert(t, a[i], at))
		}
		return ofGoValue(made.Addr())
	}
}

func (p *Program) goCall(e *typed.GoCall) native {
	fn := e.Func
	converters, callee, result := mapSlice(e.Args, p.goArg), p.goCallee(fn), goResult(fn)
	class, mayCallBack := facts.ClassOfGo(fn), facts.MayCallBack(fn)
	guarded := func(t *rt.Task, args []reflect.Value, at rt.Site) value {
		defer gocall.Guard(at)
		if mayCallBack {
			defer callback.Begin(t, at).End()
		}
		return result(callee(t, args), at)
	}
	waitsInJobs, manner := p.facts.WaitsInJobs(fn), gocall.Manner{Waits: class == facts.GoWaits, IsDeaf: facts.IsDeaf(fn)}
	return func(t *rt.Task, a []value, at rt.Site) (v value) {
		args := make([]reflect.Value, len(a))
		for i, convert := range converters {
			args[i] = convert(t, a[i], at)
		}
		if waitsInJobs {
			given := new(value) // which a call that is left behind may yet fill
			gocall.Outward(t, manner, at, func() { *given = guarded(t, args, at) })
			return *given
		}
		if class == facts.GoWaits {
			t.Depart(at)
		} else if class != facts.GoComputes {
			t.Outward(at)
		}
		if class != facts.GoWaits {
			return guarded(t, args, at)
		}
		t.Wait(func() { v = guarded(t, args, at) })
		return v
	}
}

// goCallee returns what calls fn on the arguments of a [typed.GoCall].
func (p *Program) goCallee(fn *typed.GoFunc) func(*rt.Task, []reflect.Value) []reflect.Value {
	var function reflect.Value
	var method func(receiver reflect.Value) reflect.Value
	if fn.Receiver == nil {
		function = p.goSymbols.member(fn.Object)
	} else {
		method = p.goMethod(fn)
	}
	return func(t *rt.Task, args []reflect.Value) []reflect.Value {
		callee := function
		if method != nil {
			callee, args = method(args[0]), args[1:]
		}
		if fn.Context {
			args = append([]reflect.Value{reflect.ValueOf(t.Context())}, args...)
		}
		if last := callee.Type().NumIn() - 1; fn.Rest != nil && len(args) == last { // Go passes nil, and Call an empty slice
			return callee.CallSlice(append(args, reflect.Zero(callee.Type().In(last))))
		}
		return callee.Call(args)
	}
}

// nowhere is always nil.
var nowhere *reflect.Value

// goMethod returns what binds fn to a receiver.
func (p *Program) goMethod(fn *typed.GoFunc) func(receiver reflect.Value) reflect.Value {
	goType := p.goSymbols.typeOf(fn.Receiver.Go)
	method, _ := goType.MethodByName(fn.Object.Name())
	isOwn := types.Identical(fn.Object.Signature().Recv().Type(), fn.Receiver.Go)
	followed := goType.Kind() == reflect.Interface || goType.Kind() == reflect.Pointer && !isOwn
	return func(receiver reflect.Value) reflect.Value {
		if receiver.Type() != goType {
			receiver = receiver.Convert(goType)
		}
		if followed && receiver.IsNil() {
			return *nowhere // the panic of compiled code; reflection has its own words
		}
		return receiver.Method(method.Index)
	}
}

// goResult returns what makes one value of the results of fn.
func goResult(fn *typed.GoFunc) func([]reflect.Value, rt.Site) value {
	converters := mapSlice(fn.Results, fromGoAs)
	return func(results []reflect.Value, at rt.Site) value {
		if fn.Fails {
			err, _ := results[len(results)-1].Interface().(error)
			gocall.Check(err, at)
		}
		switch t := fn.Result.(type) {
		case *typed.Optional:
			if !results[1].Bool() {
				return value{}
			} else if needsMark(t.Elem) {
				return converters[0](results[0], at).some()
			}
		case *typed.Class:
			fields := make([]value, len(converters))
			for i, convert := range converters {
				fields[i] = convert(results[i], at)
			}
			return ofFields(fields)
		}
		if fn.Result == typed.Void {
			return value{}
		}
		return converters[0](results[0], at)
	}
}
