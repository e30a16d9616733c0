package lower

import (
	"fmt"
	"go/types"

	"wo/frontend/typed"
	"wo/lower/ir"
)

var callback = from(runtimeRoot + "rt/gocall/callback")

// goCallback returns the function of gocalls.go that makes a Go function of one of
// the program's, building it at first use.
func (l *lowerer) goCallback(m *typed.GoMapping) ir.Expr {
	key := helperKey{types.TypeString(m.Go, nil), typeKey(m.Type)}
	if l.helperNames[key] == nil {
		d := &ir.Func{Name: l.names.globals.Take("give" + l.names.label(m.Type))}
		l.helperNames[key], l.goCalls = global(d.Name), append(l.goCalls, d)
		d.Closure = l.newFunction(nil).giveToGo(m)
	}
	return l.helperNames[key]
}

func (f *function) giveToGo(m *typed.GoMapping) *ir.Closure {
	sig := m.Go.Underlying().(*types.Signature)
	task, fn, at := variable("task", taskType), variable("fn", f.goType(m.Type)), variable("at", rt("Site"))
	return f.closure(f.spell(m.Go), func() {
		given := f.temp("given", call(callback("Give"), task, boolean(f.facts.CallbackUsesTables(m)), at))
		adapter := &ir.Closure{Results: f.spellAll(sig.Results())}
		for _, t := range f.spellAll(sig.Params()) {
			adapter.Params = append(adapter.Params, variable("arg", t))
		}
		adapter.Body = f.capture(func() {
			var results []ir.Expr
			for i, t := range adapter.Results {
				results = append(results, f.declare(fmt.Sprint("r", i), t))
			}
			var failure ir.Expr = ir.Nil
			if m.Func.Fails {
				failure = addressOf(results[len(results)-1])
			}
			f.emit(do(method(given, "Run", failure, f.entered(nil, func(g *function) {
				g.at = at
				g.callBack(m, fn, adapter.Params, results)
			}))))
			if results != nil {
				f.emit(returns(results...))
			}
		})
		f.emit(returns(adapter))
	}, task, fn, at)
}

// callBack emits the call of fn on Go's params, and sets Go's results.
func (f *function) callBack(m *typed.GoMapping, fn ir.Expr, params []*ir.Var, results []ir.Expr) {
	at, args, mapped := func() ir.Expr { return f.at }, []ir.Expr{fn}, m.Func.Results
	for i, param := range params {
		args = append(args, f.fromGo(param, m.Func.Params[i], at))
	}
	value := f.invoke(m.Method(), args)
	switch record, isRecord := m.Func.Result.(*typed.Class); {
	case len(mapped) == 0:
		f.emit(do(value))
	case len(mapped) == 1:
		f.emit(assign(results[0], f.toGo(value, mapped[0], at)))
	case isRecord:
		result := f.temp("result", value)
		for i, part := range record.Fields {
			f.emit(assign(results[i], f.toGo(field(result, f.names.of[part]), mapped[i], at)))
		}
	default:
		f.ifPresent(value, m.Func.Result, func(x ir.Expr) {
			f.emit(assign(results[0], f.toGo(x, mapped[0], at)), assign(results[1], goTrue))
		})
	}
}

func (l *lowerer) spellAll(vars *types.Tuple) (list []ir.Type) {
	for v := range vars.Variables() {
		list = append(list, l.spell(v.Type()))
	}
	return list
}
