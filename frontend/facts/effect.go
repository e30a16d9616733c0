package facts

import (
	"fmt"

	"wo/frontend/builtin"
	"wo/frontend/typed"
)

// Effect is a set of things that running some code may do.
type Effect uint16

// The effects.
const (
	Traps         Effect = 1 << iota
	Mutates              // changes an object or container that others may hold
	ChangesLocals        // assigns a variable, or changes what its function has just made
	Jumps                // returns, breaks or continues
	ReadsTables
	WritesTables
	Acts // does I/O, waits or sends
	StartsTasks
	NeedsTask // calls the runtime with the running task
)

// Impure is the effects that forbid leaving code out or running it early.
const Impure = Mutates | ChangesLocals | Jumps | WritesTables | Acts

// Has reports whether e has any of the given effects.
func (e Effect) Has(effects Effect) bool { return e&effects != 0 }

// OfCallee returns what calling c may do.
func (f *Facts) OfCallee(c Callee) Effect { return f.effects[c] }

// Of returns what running n may do. A nil n does nothing.
func (f *Facts) Of(n typed.Node) (effects Effect) {
	if n != nil {
		typed.Inspect(n, func(n typed.Node) bool {
			effects |= f.Own(n)
			return true
		})
	}
	return effects
}

// Own is [Facts.Of] without n's operands and blocks.
func (f *Facts) Own(n typed.Node) Effect {
	effects := f.Direct(n)
	for _, callee := range Callees(n) {
		effects |= f.effects[callee]
	}
	return effects
}

const (
	readsRows  = ReadsTables | NeedsTask
	writesRows = WritesTables | readsRows | Traps
)

// Written returns the table that n itself writes to, or nil.
func Written(n typed.Node) *typed.Class {
	var row typed.Expr
	switch n := n.(type) {
	case *typed.Insert:
		return n.Class
	case *typed.Update:
		row = n.Row
	case *typed.Delete:
		row = n.Row
	case *typed.Assign:
		if column, ok := n.Target.(*typed.ColumnRef); ok {
			row = column.Row
		}
	}
	if row == nil {
		return nil
	}
	return row.Type().(*typed.Row).Class
}

// Direct is [Facts.Own] without the functions that n calls.
func (f *Facts) Direct(n typed.Node) Effect {
	if Written(n) != nil {
		return writesRows
	}
	switch n := n.(type) {
	case *typed.Call, *typed.InterfaceCall:
		return Traps
	case *typed.BuiltinCall:
		return f.ofBuiltin(n)
	case *typed.Binary:
		return trapsIf(NeedsCheck(n))
	case *typed.Convert:
		return trapsIf(n.Kind == typed.Unwrap)
	case *typed.Index:
		_, isList := n.X.Type().(*typed.List)
		return trapsIf(isList)
	case *typed.For:
		return Traps
	case *typed.Assign:
		return f.ofStore(n.Target)
	case *typed.Return, *typed.Break, *typed.Continue:
		return Jumps
	case *typed.ColumnRef:
		return readsRows | Traps
	case *typed.BacklinkRef:
		return readsRows
	case *typed.Query:
		return ofSources(n)
	case *typed.Transaction: // it commits
		return writesRows
	case *typed.GoCall, *typed.GoName, *typed.GoField, *typed.GoStore, *typed.GoNew:
		return ofGo(n)
	case *typed.Spawn:
		return Acts | StartsTasks | NeedsTask
	case *typed.IntLit, *typed.FloatLit, *typed.BoolLit, *typed.TextLit, *typed.Zero, *typed.ConstRef, *typed.Local,
		*typed.Unary, *typed.IsNil, *typed.Concat, *typed.In, *typed.FieldRef, *typed.Aggregate,
		*typed.New, *typed.NewVariant, *typed.NewList, *typed.NewMap,
		*typed.Block, *typed.Switch, *typed.Match, *typed.Try,
		*typed.Comment, *typed.Let, *typed.ExprStmt, *typed.If, *typed.While:
		return 0
	}
	// To guess that it does nothing would let back ends leave it out.
	panic(fmt.Sprintf("facts: unexpected %T", n))
}

func trapsIf(may bool) Effect {
	if may {
		return Traps
	}
	return 0
}

// NeedsCheck reports whether the operator of e can trap.
func NeedsCheck(e *typed.Binary) bool {
	n, known := ConstInt(e.Y)
	switch e.Op {
	case typed.Div, typed.Rem:
		return e.Type() == typed.Int && (!known || n == 0 || n == -1)
	case typed.Shl, typed.Shr:
		return !known || n < 0 || n > 63
	}
	return false
}

// ConstInt returns the value of an Int literal or constant.
func ConstInt(e typed.Expr) (n int64, known bool) {
	switch e := e.(type) {
	case *typed.IntLit:
		return e.Value, true
	case *typed.ConstRef:
		return ConstInt(e.Const.Value)
	}
	return 0, false
}

func (f *Facts) ofStore(target typed.Expr) Effect {
	switch target := target.(type) {
	case *typed.FieldRef:
		return f.ofChanging(target.X) | Traps
	case *typed.Index:
		return f.ofChanging(target.X) | Traps
	}
	return ChangesLocals
}

// ofChanging keeps a function that builds its result in place from counting as
// one that changes its caller's data.
func (f *Facts) ofChanging(object typed.Expr) Effect {
	if f.FreshVar(object) != nil {
		return ChangesLocals
	}
	return Mutates
}

// FreshVar returns the variable that e reads, if it only ever holds an object
// that its own let made. Otherwise it returns nil.
func (f *Facts) FreshVar(e typed.Expr) *typed.Var {
	if local, ok := e.(*typed.Local); ok && f.fresh[local.Var] {
		return local.Var
	}
	return nil
}

// IsNew reports whether e always makes a new object or container.
func IsNew(e typed.Expr) bool {
	switch e := e.(type) {
	case *typed.New, *typed.NewList, *typed.NewMap, *typed.Query, *typed.ColumnRef, *typed.BacklinkRef:
		return true
	case *typed.BuiltinCall:
		op := e.Func.Op
		return op == builtin.Plain || op == builtin.Clone || op == builtin.Slice || op == builtin.Keys || op == builtin.Values
	}
	return false
}

func ofSources(q *typed.Query) Effect {
	reads := q.From.Table != nil
	for _, clause := range q.Clauses {
		reads = reads || clause.Join != nil && clause.Join.Source.Table != nil
	}
	if reads {
		return readsRows
	}
	return 0
}

var traitEffects = []struct {
	trait  builtin.Trait
	effect Effect
}{
	{builtin.Task, NeedsTask},
	{builtin.Traps, Traps},
	{builtin.Acts, Acts},
	{builtin.Concurrent, StartsTasks},
}

func (f *Facts) ofBuiltin(call *typed.BuiltinCall) (effects Effect) {
	for _, pair := range traitEffects {
		if call.Func.Has(pair.trait) {
			effects |= pair.effect
		}
	}
	if call.Func.Has(builtin.Mutates) {
		effects |= f.ofChanging(call.Args[0])
	}
	if call.Table != nil {
		effects |= readsRows
	}
	if call.Func == builtin.DecodeWholePayload {
		effects |= readsRows
	}
	if call.Func.Op == builtin.Encode && call.Func != builtin.EncodePayload {
		typed.EachWithin(call.Args[0].Type(), func(t typed.Type) {
			if row, ok := t.(*typed.Row); ok && !row.Ref {
				effects |= readsRows
			}
		})
	}
	return effects
}
