package lower

import (
	"slices"

	"wo/frontend/builtin"
	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// This file gives loops over lists the form that a Go programmer would: they work
// on slices, and make room before they append.

// withSlices lowers a loop after loading the items of the lists that it indexes
// and cannot resize. Go would otherwise load them again after every store.
func (f *function) withSlices(loop typed.Stmt, lower func()) {
	var loaded []*typed.Var
	for _, list := range indexedInvariants(loop) {
		if f.loops.slices[list.Var] == nil && f.resizes.keepsLength(f.Source, list, loop) {
			f.loops.slices[list.Var] = f.Temp(emit.Camel(list.Var.Name)+"Items", Field(f.vars[list.Var], "Items"))
			loaded = append(loaded, list.Var)
		}
	}
	rows := f.loadRows(loop)
	lower()
	for _, row := range rows {
		delete(f.loops.rows, row)
	}
	for _, v := range loaded {
		delete(f.loops.slices, v)
	}
}

// loadRows does the same for each grid[i] that loop indexes further, where neither the
// grid nor i can change. An i that is out of range traps only where grid[i] stands.
func (f *function) loadRows(loop typed.Stmt) (loaded []*typed.Index) {
	varies := varying(loop)
	var loads []*ir.Define
	typed.Inspect(loop, func(n typed.Node) bool {
		row := indexedRow(n)
		if row == nil || f.loops.rows[row] != nil || f.itemsOf(row.X) == nil || !isCheap(row.Key) ||
			dependsOn(row.Key, varies) || !f.resizes.keepsRows(f.Source, row, loop) {
			return true
		}
		load := Call(RT("Row"), f.itemsOf(row.X), f.expr(row.Key))
		i := slices.IndexFunc(loads, func(d *ir.Define) bool { return ir.Same(d.Value, load) })
		if i < 0 {
			i, loads = len(loads), append(loads, Define(load, Variable(emit.Camel(row.X.(*typed.Local).Var.Name)+"Row", nil)))
			f.Emit(loads[i])
		}
		f.loops.rows[row], loaded = loads[i].Vars[0], append(loaded, row)
		return true
	})
	return loaded
}

// indexedRow returns grid[i] if n is grid[i][j], for a list of lists.
func indexedRow(n typed.Node) *typed.Index {
	if cell, ok := n.(*typed.Index); ok && isList(cell.X) {
		if row, ok := cell.X.(*typed.Index); ok && isList(row.X) {
			return row
		}
	}
	return nil
}

func isList(e typed.Expr) bool {
	_, ok := e.Type().(*typed.List)
	return ok
}

// dependsOn reports whether the cheap e reads one of vars, or a length.
func dependsOn(e typed.Expr, vars map[*typed.Var]bool) (found bool) {
	typed.Inspect(e, func(n typed.Node) bool {
		local, isLocal := n.(*typed.Local)
		_, isLength := n.(*typed.BuiltinCall)
		found = found || isLength || isLocal && vars[local.Var]
		return !found
	})
	return found
}

// indexedInvariants lists the list variables that loop indexes, and that hold
// one list from before it starts until it ends.
func indexedInvariants(loop typed.Stmt) (lists []*typed.Local) {
	skip := varying(loop)
	typed.Inspect(loop, func(n typed.Node) bool {
		if index, ok := n.(*typed.Index); ok {
			if local, ok := index.X.(*typed.Local); ok && isList(local) && !skip[local.Var] {
				lists, skip[local.Var] = append(lists, local), true
			}
		}
		return true
	})
	return lists
}

// varying returns the variables that loop declares or assigns.
func varying(loop typed.Stmt) map[*typed.Var]bool {
	varies := map[*typed.Var]bool{}
	typed.Inspect(loop, func(n typed.Node) bool {
		for _, v := range typed.Declares(n) {
			varies[v] = true
		}
		if store, ok := n.(*typed.Assign); ok {
			if local, ok := store.Target.(*typed.Local); ok {
				varies[local.Var] = true
			}
		}
		return true
	})
	return varies
}

// itemsOf returns the slice that stands for list in this loop, if there is one.
func (f *function) itemsOf(list typed.Expr) ir.Expr {
	return lookupLocal(f.loops.slices, list)
}

// indexed lowers what stands before an index. For a row that this loop has loaded, that is its slice.
func (f *function) indexed(container typed.Expr) operand {
	if items := f.loops.rows[container]; items != nil {
		return operand{value: Call(RT("Found"), items, f.SiteOf(container))}
	}
	return f.operand(container)
}

func (f *function) element(list typed.Expr, args []ir.Expr, at ir.Expr) ir.Expr {
	return f.access("At", list, args, at)
}

func (f *function) setElement(list typed.Expr, args []ir.Expr, at ir.Expr) {
	f.Emit(Do(f.access("Set", list, args, at)))
}

// access reads or writes an element. args starts with the list and the index.
func (f *function) access(how string, list typed.Expr, args []ir.Expr, at ir.Expr) *ir.Call {
	items := f.itemsOf(list)
	if f.loops.rows[list] != nil {
		items = args[0]
	}
	if items != nil {
		rest := args[1:]
		if how == "Set" {
			rest = []ir.Expr{args[1], asElement(args[2])}
		}
		return Call(RT(how), slices.Concat([]ir.Expr{items}, rest, []ir.Expr{at})...)
	}
	return Method(args[0], how, append(args[1:], at)...)
}

// asElement prepares x for a generic function that takes a slice and an element. Go
// infers from both, so a constant adapts, but an object must be converted.
func asElement(x ir.Expr) ir.Expr {
	if _, isConverted := x.(*ir.Convert); isConverted {
		return Explicit(x)
	}
	return x
}

// pushOf returns the list variable and the value, if s is a push onto a variable.
func pushOf(s typed.Stmt) (*typed.Local, typed.Expr) {
	if s, ok := s.(*typed.ExprStmt); ok && isBuiltin(s.X, builtin.Push) {
		args := s.X.(*typed.BuiltinCall).Args
		if list, ok := args[0].(*typed.Local); ok {
			return list, args[1]
		}
	}
	return nil, nil
}

// fill lowers a loop that only pushes one value again and again, which is how a
// program makes an array, and reports whether s was one.
func (f *function) fill(s *typed.For) bool {
	if !isRange(s.Source) || len(s.Body.Stmts) != 1 {
		return false
	}
	list, value := pushOf(s.Body.Stmts[0])
	if list == nil || !isAtom(value) || typed.Uses(value, s.Value) {
		return false
	}
	bounds := f.operands(s.Source.(*typed.BuiltinCall).Args...)
	f.Emit(Do(Method(f.expr(list), "Fill", f.expr(value), bounds[0], bounds[1], f.SiteOf(s))))
	return true
}

// isAtom reports whether e is a literal, constant or variable.
func isAtom(e typed.Expr) bool {
	switch e.(type) {
	case *typed.IntLit, *typed.FloatLit, *typed.BoolLit, *typed.TextLit, *typed.ConstRef, *typed.Local:
		return true
	}
	return false
}

// expectPushes makes room in the list that each pass of loop pushes onto.
func (f *function) expectPushes(loop typed.Stmt) {
	var body *typed.Block
	var start, end typed.Expr
	switch loop := loop.(type) {
	case *typed.For:
		if body = loop.Body; isRange(loop.Source) {
			bounds := loop.Source.(*typed.BuiltinCall).Args
			start, end = bounds[0], bounds[1]
		}
	case *typed.While:
		if test, ok := loop.Cond.(*typed.Binary); ok && test.Op == typed.Lt && stepsByOne(loop.Body, test.X) {
			body, start, end = loop.Body, test.X, test.Y
		}
	}
	if end == nil {
		return
	}
	list := alwaysPushed(body)
	if list == nil || varying(loop)[list.Var] || f.Facts.Of(body).Has(facts.Jumps) || !isCheap(start) || !isCheap(end) ||
		shrinks(body) {
		return
	}
	passes := f.expr(end)
	if from := f.expr(start); !SamePlace(from, Integer(0)) {
		passes = arithmetic(typed.Sub, passes, from, typed.Int)
	}
	f.Emit(Do(Method(f.expr(list), "Expect", passes)))
}

// alwaysPushed returns a list variable that every way through b pushes onto, or nil.
func alwaysPushed(b *typed.Block) *typed.Local {
	for _, s := range b.Stmts {
		if list, _ := pushOf(s); list != nil {
			return list
		}
		if choice, ok := s.(*typed.If); ok && choice.Else != nil {
			if list, other := alwaysPushed(choice.Then), alwaysPushed(choice.Else); list != nil && other != nil && list.Var == other.Var {
				return list
			}
		}
	}
	return nil
}

// shrinks reports whether b itself takes elements out of a list, as with a queue.
func shrinks(b *typed.Block) (found bool) {
	typed.Inspect(b, func(n typed.Node) bool {
		e, ok := n.(typed.Expr)
		found = found || ok && (isBuiltin(e, builtin.Pop) || isBuiltin(e, builtin.Shift))
		return !found
	})
	return found
}

// stepsByOne reports whether b ends by adding 1 to the Int variable counter.
func stepsByOne(b *typed.Block, counter typed.Expr) bool {
	i, ok := counter.(*typed.Local)
	if !ok || i.Type() != typed.Int || len(b.Stmts) == 0 {
		return false
	}
	step, ok := b.Stmts[len(b.Stmts)-1].(*typed.Assign)
	if !ok || !typed.Uses(step.Target, i.Var) {
		return false
	}
	sum, ok := step.Value.(*typed.Binary)
	if !ok || sum.Op != typed.Add {
		return false
	}
	by, _ := facts.ConstInt(sum.Y)
	return by == 1
}

// isCheap reports whether the Int e can be evaluated once more without anyone noticing.
func isCheap(e typed.Expr) bool {
	switch e := e.(type) {
	case *typed.Binary:
		return !facts.NeedsCheck(e) && isCheap(e.X) && isCheap(e.Y)
	case *typed.BuiltinCall:
		return e.Func.Op == builtin.Len && isAtom(e.Args[0])
	}
	return isAtom(e)
}
