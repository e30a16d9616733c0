package vm

import (
	"go/types"
	"reflect"

	"wo/frontend/typed"
	"wo/rt"
	"wo/rt/gocall/callback"
)

// goCallback is toGo for a function.
func (p *Program) goCallback(m *typed.GoMapping, goType reflect.Type) toGo {
	methods, usesTables := p.dispatches[m.Method()], p.facts.CallbackUsesTables(m)
	params, deliver := mapSlice(m.Func.Params, fromGoAs), p.resultsToGo(m.Func)
	return func(t *rt.Task, self value, at rt.Site) reflect.Value {
		given, callee := callback.Give(t, usesTables, at), methods.choose(&self)
		return reflect.MakeFunc(goType, func(in []reflect.Value) []reflect.Value {
			out := make([]reflect.Value, goType.NumOut())
			for i := range out {
				out[i] = reflect.Zero(goType.Out(i))
			}
			var failure *error
			if m.Func.Fails {
				failure = new(error)
			}
			given.Run(failure, func(t *rt.Task) {
				args := append(make([]value, 0, 4), self)
				for i, convert := range params {
					args = append(args, convert(in[i], at))
				}
				deliver(t, callee.call(t, -1, at, args...), out, at)
			})
			if failure != nil && *failure != nil {
				out[len(out)-1] = reflect.ValueOf(*failure)
			}
			return out
		})
	}
}

// resultsToGo returns what spreads the one result of a function over those that Go wants.
func (p *Program) resultsToGo(fn *typed.GoFunc) func(t *rt.Task, v value, out []reflect.Value, at rt.Site) {
	converters := mapSlice(fn.Results, p.toGo)
	_, isRecord := fn.Result.(*typed.Class)
	return func(t *rt.Task, v value, out []reflect.Value, at rt.Site) {
		switch {
		case isRecord:
			for i, field := range v.fields(len(converters)) {
				out[i] = converters[i](t, field, at)
			}
		case len(converters) == 1:
			out[0] = converters[0](t, v, at)
		case len(converters) == 2 && !v.isNil():
			out[0], out[1] = converters[0](t, v, at), reflect.ValueOf(true)
		}
	}
}

func (s GoSymbols) typesOf(vars *types.Tuple) (list []reflect.Type) {
	for v := range vars.Variables() {
		list = append(list, s.typeOf(v.Type()))
	}
	return list
}
