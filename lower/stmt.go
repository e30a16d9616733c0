package lower

import (
	"slices"

	"wo/frontend/typed"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// A sink is where the value of an expression goes. Handing it down into the arms
// of a switch or try lets them be plain statements.
type sink struct {
	target  ir.Expr // a variable to assign
	isZero  bool    // the target holds Go's zero until then
	returns bool
}

var discard = sink{}

// into lowers e and delivers its value.
func (f *function) into(e typed.Expr, to sink) {
	switch e := e.(type) {
	case *typed.Block:
		f.block(e, to)
	case *typed.Switch:
		if isStatement(e) {
			f.switchOnValue(e, to)
		} else {
			f.deliver(f.expr(e), to)
		}
	case *typed.Match:
		f.match(e, to)
	case *typed.Try:
		f.try(e, to)
	default:
		f.deliver(f.expr(e), to)
	}
}

// isStatement reports whether Go has only a statement for e.
func isStatement(e typed.Expr) bool {
	switch e := e.(type) {
	case *typed.Switch:
		return !hasFallback(e) && !leavesOnNil(e)
	case *typed.Match, *typed.Try:
		return true
	}
	return false
}

func (f *function) deliver(value ir.Expr, to sink) {
	switch {
	case to.returns:
		f.leave(returning, value)
	case to.target != nil:
		f.store(to.target, value)
	default:
		f.Drop(value)
	}
}

// store assigns a variable or field, as Go programmers would write it.
func (f *function) store(target, value ir.Expr) {
	if SamePlace(target, value) {
		return
	}
	if b, ok := value.(*ir.Binary); ok && isArithmetic(b.Op) && SamePlace(target, b.X) {
		f.Emit(compound(target, b.Op, b.Y))
		return
	}
	f.Emit(Assign(target, value))
}

func isArithmetic(op string) bool {
	return slices.Contains([]string{"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"}, op)
}

func compound(target ir.Expr, op string, value ir.Expr) ir.Stmt {
	if n, ok := value.(*ir.Int); ok && n.Value == 1 && n.Spelling == nil && (op == "+" || op == "-") {
		return Update(target, op+op, nil)
	}
	return Update(target, op+"=", value)
}

func (f *function) block(b *typed.Block, to sink) {
	f.stmts(b.Stmts)
	if b.Value != nil {
		f.into(b.Value, to)
	}
}

// body returns the statements of b, which may be nil.
func (f *function) body(b *typed.Block, to sink) []ir.Stmt {
	if b == nil {
		return nil
	}
	return f.Capture(func() { f.block(b, to) })
}

func (f *function) stmts(list []typed.Stmt) {
	for _, s := range list {
		first := len(f.Out)
		f.stmt(s)
		if span := s.Where().Span; first < len(f.Out) && span.File != nil {
			f.Origins[f.Out[first]] = span
		}
	}
}

func (f *function) stmt(s typed.Stmt) {
	switch s := s.(type) {
	case *typed.Comment:
		f.Emit(&ir.Comment{Text: s.Text})
	case *typed.Let:
		f.let(s)
	case *typed.Assign:
		f.assign(s)
	case *typed.ExprStmt:
		f.into(s.X, discard)
	case *typed.Return:
		if s.Value == nil {
			f.leave(returning, nil)
		} else {
			f.into(s.Value, sink{returns: true})
		}
	case *typed.Break:
		f.leave(breaking, nil)
	case *typed.Continue:
		f.leave(continuing, nil)
	case *typed.If:
		cond := f.expr(s.Cond)
		f.Emit(&ir.If{Cond: cond, Then: f.body(s.Then, discard), Else: f.body(s.Else, discard)})
	case *typed.While:
		f.expectPushes(s)
		f.withSlices(s, func() { f.while(s) })
	case *typed.For:
		if !f.fill(s) {
			f.expectPushes(s)
			f.withSlices(s, func() { f.forEach(s) })
		}
	case *typed.Transaction:
		f.transaction(s)
	}
}

func (f *function) let(s *typed.Let) {
	if isStatement(s.Value) {
		v := f.bind(s.Var)
		f.Emit(&ir.Declare{Var: v})
		f.into(s.Value, sink{target: v, isZero: true})
		return
	}
	first := len(f.Out)
	value, v := f.expr(s.Value), f.bind(s.Var)
	if made, ok := value.(*ir.Var); ok && slices.ContainsFunc(f.Out[first:], func(s ir.Stmt) bool { return defines(s, made) }) {
		made.Name, made.Mutable, f.vars[s.Var] = v.Name, v.Mutable, made // a temporary can simply stay on
		return
	}
	f.Initialise(v, value)
}

func defines(s ir.Stmt, v *ir.Var) bool {
	d, ok := s.(*ir.Define)
	return ok && slices.Contains(d.Vars, v)
}

func (f *function) assign(s *typed.Assign) {
	switch target := s.Target.(type) {
	case *typed.Local:
		f.hazard |= assigns
		if !f.appendInLoop(target, s) {
			f.into(s.Value, sink{target: f.vars[target.Var]})
		}
	case *typed.FieldRef:
		args := f.sequence(f.operand(target.X), f.assigned(s))
		f.store(Field(args[0], f.Names.Of[target.Field]), args[1])
	case *typed.ColumnRef:
		f.setColumn(target, s.Value)
	case *typed.Index:
		args := f.sequence(f.indexed(target.X), f.operand(target.Key), f.assigned(s))
		if _, isMap := target.X.Type().(*typed.Map); isMap {
			f.setEntry(args[0], args[1], args[2])
		} else {
			f.setElement(target.X, args, f.SiteOf(target))
		}
	}
}

// setEntry stores value in a map. For m[k] += n it looks the key up only once.
func (f *function) setEntry(m, key, value ir.Expr) {
	if b, ok := value.(*ir.Binary); ok && isArithmetic(b.Op) && !HasCall(b.Y) {
		if read, ok := b.X.(*ir.Call); ok && SamePlace(read.Func, Field(m, "Value")) && SamePlace(read.Args[0], key) {
			f.Emit(compound(&ir.Unary{Op: "*", X: Method(m, "Slot", key)}, b.Op, b.Y))
			return
		}
	}
	f.Emit(Do(Method(m, "Set", key, value)))
}
