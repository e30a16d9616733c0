package lower

import (
	"wo/frontend/typed"
	"wo/lower/ir"
	. "wo/lower/shorthand"
	"wo/lower/values"
)

// transaction lowers s to a call of the runtime, with the body as a function literal.
func (f *function) transaction(s *typed.Transaction) {
	body := func() { f.block(s.Body, discard) }
	run := func(name string, body *ir.Closure) *ir.Call {
		return Call(Txn(name), f.Task, body, f.SiteOf(s), f.SiteOf(s.Body))
	}
	switch result := f.Source.Result; {
	case s.Kind == typed.BlockTransaction:
		f.Emit(Do(run("Run", f.Closure(nil, body))))
	case s.Kind == typed.CompoundAssignment && !f.Facts.Concurrent:
		body()
	case s.Kind == typed.CompoundAssignment:
		f.Emit(Do(Call(Txn("AsOne"), f.Task, f.Closure(nil, body), f.SiteOf(s))))
	case result == typed.Void:
		f.Emit(Do(run("Do", f.Closure(nil, body))))
	default: // it is all of the function, so the literal's returns are the function's
		f.Emit(Returns(run("Call", f.Closure(f.GoType(result), func() {
			body()
			f.Emit(Returns(values.Zero(f.Unit, result))) // for a main that gives no status
		}))))
	}
}
