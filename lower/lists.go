package lower

import (
	"slices"

	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// This file lets a loop work on the slices behind its lists, as a Go programmer's would.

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
func dependsOn(e typed.Expr, vars map[*typed.Var]bool) bool {
	return typed.Contains(e, func(n typed.Node) bool {
		local, isLocal := n.(*typed.Local)
		_, isLength := n.(*typed.BuiltinCall)
		return isLength || isLocal && vars[local.Var]
	})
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
