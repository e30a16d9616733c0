package plan

// This file takes expressions apart, and makes those that plans add to a program's own.

import (
	"wo/frontend/typed"
)

// infoAt is for a node that stands where n starts, and has no text of its own.
func infoAt(n typed.Node, t typed.Type) typed.Info {
	place := *n.Where()
	place.Span.End = place.Span.Start
	return typed.Info{Place: place, T: t}
}

func isWritten(n typed.Node) bool { return n.Where().Span.End > n.Where().Span.Start }

// newVar makes a variable that can hold value.
func newVar(name string, value typed.Expr) *typed.Var {
	return &typed.Var{Name: name, Span: value.Where().Span, Type: value.Type()}
}

func read(v *typed.Var, at typed.Node) typed.Expr {
	return &typed.Local{Info: infoAt(at, v.Type), Var: v}
}

func number(at typed.Node, n int64) typed.Expr {
	return &typed.IntLit{Info: infoAt(at, typed.Int), Value: n}
}

func truth(at typed.Node, b bool) typed.Expr {
	return &typed.BoolLit{Info: infoAt(at, typed.Bool), Value: b}
}

func convert(kind typed.Conversion, x typed.Expr, to typed.Type) typed.Expr {
	return &typed.Convert{Info: infoAt(x, to), Kind: kind, X: x}
}

// wrapLike makes x optional, if other is and x is not.
func wrapLike(other, x typed.Expr) typed.Expr {
	if typed.IsOptional(other.Type()) && !typed.IsOptional(x.Type()) {
		return convert(typed.Wrap, x, &typed.Optional{Elem: x.Type()})
	}
	return x
}

func binary(x typed.Expr, op typed.Op, y typed.Expr) typed.Expr {
	return &typed.Binary{Info: infoAt(x, typed.Bool), Op: op, X: x, Y: y}
}

func isPresent(x typed.Expr) typed.Expr {
	return &typed.IsNil{Info: infoAt(x, typed.Bool), X: x, Negated: true}
}

func columnRef(row typed.Expr, column *typed.Field) typed.Expr {
	return &typed.ColumnRef{Info: infoAt(row, column.Type), Row: row, Column: column}
}

// namesRow is false if a handle is 0 or nil.
func namesRow(handle typed.Expr) typed.Expr {
	zero := convert(typed.Retag, number(handle, 0), typed.Plain(handle.Type()))
	return binary(handle, typed.Gt, wrapLike(handle, zero))
}

// operandsOf flattens a chain of And or of Or.
func operandsOf(e typed.Expr, op typed.Op) (operands []typed.Expr) {
	var add func(typed.Expr)
	add = func(e typed.Expr) {
		if chain, ok := e.(*typed.Binary); ok && chain.Op == op {
			add(chain.X)
			add(chain.Y)
		} else {
			operands = append(operands, e)
		}
	}
	add(e)
	return operands
}

// asKey strips the conversions that do not change a value's place in key order.
func asKey(e typed.Expr) typed.Expr {
	for {
		convert, ok := e.(*typed.Convert)
		if !ok || convert.Kind != typed.Wrap && convert.Kind != typed.Retag && convert.Kind != typed.BoolToInt {
			return e
		}
		e = convert.X
	}
}

// unwrapped is asKey for a value that is known, or else checked, not to be nil.
func unwrapped(e typed.Expr) typed.Expr {
	e = asKey(e)
	if convert, ok := e.(*typed.Convert); ok && (convert.Kind == typed.Unwrap || convert.Kind == typed.Present) {
		return asKey(convert.X)
	}
	return e
}

func canBeNil(key typed.Expr) bool { return typed.IsOptional(asKey(key).Type()) }

// asID makes a row id of a key. Nil becomes 0, which names no row.
func asID(key typed.Expr) typed.Expr {
	if plain := typed.Plain(key.Type()); plain != key.Type() {
		key = convert(typed.OrZero, key, plain)
	}
	if key.Type() == typed.Bool {
		key = convert(typed.BoolToInt, key, typed.Int)
	}
	return key
}

func isVar(n typed.Node, v *typed.Var) bool {
	local, ok := n.(*typed.Local)
	return ok && local.Var == v
}

// columnOf returns the column of row that n reads, if that is all n is.
func columnOf(n typed.Node, row *typed.Var) *typed.Field {
	if ref, ok := n.(*typed.ColumnRef); ok && isVar(ref.Row, row) {
		return ref.Column
	}
	return nil
}

// pairing returns the conditions that say what a join on key does.
func pairing(key typed.JoinKey) []typed.Expr {
	equal := binary(key.Inner, typed.Eq, key.Outer)
	if canBeNil(key.Inner) && canBeNil(key.Outer) {
		return []typed.Expr{isPresent(asKey(key.Outer)), equal}
	}
	return []typed.Expr{equal}
}

// referring returns the conditions under which row is in the backlink link of owner.
// A ref may hold 0, which is no row and so has no backlinks.
func referring(row *typed.Var, link *typed.BacklinkRef, owner typed.Expr) []typed.Expr {
	ref := columnRef(read(row, link), link.Backlink.Column)
	return []typed.Expr{namesRow(owner), binary(ref, typed.Eq, wrapLike(ref, owner))}
}
