package lower

import (
	"wo/frontend/typed"
	"wo/lower/ir"
)

// transaction lowers s to a call of the runtime, with the body as a function literal.
func (f *function) transaction(s *typed.Transaction) {
	body := func() { f.block(s.Body, discard) }
	run := func(name string, body *ir.Closure) *ir.Call {
		return call(txn(name), f.task, body, f.siteOf(s), f.siteOf(s.Body))
	}
	switch result := f.source.Result; {
	case s.Kind == typed.BlockTransaction:
		f.emit(do(run("Run", f.closure(nil, body))))
	case s.Kind == typed.CompoundAssignment && !f.facts.Concurrent:
		body()
	case s.Kind == typed.CompoundAssignment:
		f.emit(do(call(txn("AsOne"), f.task, f.closure(nil, body), f.siteOf(s))))
	case result == typed.Void:
		f.emit(do(run("Do", f.closure(nil, body))))
	default: // it is all of the function, so the literal's returns are the function's
		f.emit(returns(run("Call", f.closure(f.goType(result), func() {
			body()
			f.emit(returns(f.zero(result))) // for a main that gives no status
		}))))
	}
}
