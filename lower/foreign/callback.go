package foreign

import (
	"fmt"
	"go/types"

	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

var callback = Runtime("rt/gocall/callback")

// giver returns the function of gocalls.go that makes a Go function of one of
// the program's, building it at first use.
func giver(u *emit.Unit, m *typed.GoMapping) ir.Expr {
	return u.Once(emit.GoCallsFile, emit.JobKey(types.TypeString(m.Go, nil), m.Type), "give"+u.Names.Label(m.Type), func(name string) ir.Decl {
		return &ir.Func{Name: name, Closure: giveToGo(u.NewFunc(), m)}
	})
}

func giveToGo(f *emit.Func, m *typed.GoMapping) *ir.Closure {
	sig := m.Go.Underlying().(*types.Signature)
	task, fn, at := Variable("task", TaskType), Variable("fn", f.GoType(m.Type)), Variable("at", RT("Site"))
	return f.Closure(f.Spell(m.Go), func() {
		given := f.Temp("given", Call(callback("Give"), task, Boolean(f.Facts.CallbackUsesTables(m)), at))
		adapter := &ir.Closure{Results: f.SpellAll(sig.Results())}
		for _, t := range f.SpellAll(sig.Params()) {
			adapter.Params = append(adapter.Params, Variable("arg", t))
		}
		adapter.Body = f.Capture(func() {
			var results []ir.Expr
			for i, t := range adapter.Results {
				results = append(results, f.Declare(fmt.Sprint("r", i), t))
			}
			var failure ir.Expr = ir.Nil
			if m.Func.Fails {
				failure = AddressOf(results[len(results)-1])
			}
			f.Emit(Do(Method(given, "Run", failure, f.Entered(nil, func(g *emit.Func) {
				g.At = at
				callBack(g, m, fn, adapter.Params, results)
			}))))
			if results != nil {
				f.Emit(Returns(results...))
			}
		})
		f.Emit(Returns(adapter))
	}, task, fn, at)
}

// callBack emits the call of fn on Go's params, and sets Go's results.
func callBack(f *emit.Func, m *typed.GoMapping, fn ir.Expr, params []*ir.Var, results []ir.Expr) {
	at, args, mapped := func() ir.Expr { return f.At }, []ir.Expr{fn}, m.Func.Results
	for i, param := range params {
		args = append(args, FromGo(f, param, m.Func.Params[i], at))
	}
	value := f.Invoke(m.Method(), args)
	switch record, isRecord := m.Func.Result.(*typed.Class); {
	case len(mapped) == 0:
		f.Emit(Do(value))
	case len(mapped) == 1:
		f.Emit(Assign(results[0], ToGo(f, value, mapped[0], at)))
	case isRecord:
		result := f.Temp("result", value)
		for i, part := range record.Fields {
			f.Emit(Assign(results[i], ToGo(f, Field(result, f.Names.Of[part]), mapped[i], at)))
		}
	default:
		f.IfPresent(value, m.Func.Result, func(x ir.Expr) {
			f.Emit(Assign(results[0], ToGo(f, x, mapped[0], at)), Assign(results[1], GoTrue))
		})
	}
}
