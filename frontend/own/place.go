package own

import (
	"slices"
	"strconv"

	"wo/frontend/builtin"
	"wo/frontend/source"
	"wo/frontend/typed"
)

// A place is a tracked local and any fields and elements below it.
type place struct {
	expr typed.Expr  // without conversions
	root *local      // nil if the expression is no place, or is exempt
	at   source.Span // the root's name
}

// placeOf returns the place that e names, if any.
func (w *walker) placeOf(e typed.Expr) place {
	p := place{expr: unconverted(e)}
	if name := rootName(p.expr); name != nil {
		if root := w.locals[name.Var]; root != nil && root.role != untracked {
			p.root, p.at = root, name.Span
		}
	}
	return p
}

// ownedPlace is placeOf for expressions of owned type. Others are no place to it.
func (w *walker) ownedPlace(e typed.Expr) place {
	if !isOwned(unconverted(e).Type()) {
		return place{}
	}
	return w.placeOf(e)
}

func (p place) isWhole() bool {
	_, whole := p.expr.(*typed.Local)
	return whole
}

func (p place) isWholeOwner() bool { return p.root != nil && p.root.role == owner && p.isWhole() }

// String quotes the place for a message, which has only one line.
func (p place) String() string {
	const longest = 60
	if text := p.expr.Where().Span.Text(); len(text) <= longest && strconv.CanBackquote(text) {
		return "`" + text + "`"
	}
	return "part of `" + p.root.Name + "`"
}

func isOwned(t typed.Type) bool { return typed.KindOf(t) == typed.OwnedKind }

func unconverted(e typed.Expr) typed.Expr {
	for {
		convert, ok := e.(*typed.Convert)
		if !ok {
			return e
		}
		e = convert.X
	}
}

// holderOf returns what e is a field or an element of, or nil.
func holderOf(e typed.Expr) typed.Expr {
	switch e := e.(type) {
	case *typed.FieldRef:
		return unconverted(e.X)
	case *typed.Index:
		return unconverted(e.X)
	case *typed.BuiltinCall:
		switch e.Func.Op {
		case builtin.Get, builtin.First, builtin.Latest, builtin.KeyAt, builtin.ValAt:
			return unconverted(e.Args[0])
		}
	}
	return nil
}

// rootName returns the local that e is or is part of, or nil.
func rootName(e typed.Expr) *typed.Local {
	for ; e != nil; e = holderOf(e) {
		if name, ok := e.(*typed.Local); ok {
			return name
		}
	}
	return nil
}

// A path is a place with its aliases replaced by their sources.
type path struct {
	root  *local
	steps []step
}

type step struct {
	kind stepKind
	name string // of the field, or the index as spelled
}

type stepKind uint8

const (
	anyIndex stepKind = iota
	namedIndex
	literalIndex
	field
	stepKinds
)

// isConstant reports whether steps of kind k with different names lead to different places.
func (k stepKind) isConstant() bool { return k == literalIndex || k == field }

func (p place) resolve() path {
	var steps []step
	for e := p.expr; holderOf(e) != nil; e = holderOf(e) {
		steps = append(steps, stepTo(e))
	}
	slices.Reverse(steps)
	return p.root.stands.then(steps...)
}

func (p path) then(steps ...step) path { return path{p.root, append(slices.Clip(p.steps), steps...)} }

// stepTo returns the step from holderOf(e) to e.
func stepTo(e typed.Expr) step {
	switch e := e.(type) {
	case *typed.FieldRef:
		return step{kind: field, name: e.Field.Name}
	case *typed.Index:
		return indexStep(e.Key)
	case *typed.BuiltinCall:
		switch e.Func.Op {
		case builtin.Get:
			return indexStep(e.Args[1])
		case builtin.KeyAt, builtin.ValAt:
			// A position is no key, so it can equal only another position.
			if s := indexStep(e.Args[1]); s.kind != anyIndex {
				return step{namedIndex, e.Func.Name + " " + s.name}
			}
		}
	}
	return step{kind: anyIndex}
}

func indexStep(index typed.Expr) step {
	if literal, ok := unconverted(index).(*typed.IntLit); ok {
		return step{kind: literalIndex, name: strconv.FormatInt(literal.Value, 10)}
	}
	if spelling, ok := appendDotted(nil, index); ok {
		return step{kind: namedIndex, name: string(spelling)}
	}
	return step{kind: anyIndex}
}

// appendDotted spells e if it is a name or a dotted path.
func appendDotted(text []byte, e typed.Expr) ([]byte, bool) {
	member := func(of typed.Expr, name string) ([]byte, bool) {
		text, ok := appendDotted(text, of)
		return append(append(text, '.'), name...), ok
	}
	switch e := unconverted(e).(type) {
	case *typed.Local:
		return append(text, e.Var.Name...), true
	case *typed.ConstRef:
		return append(text, e.Span.Text()...), true
	case *typed.NewVariant:
		return append(text, e.Variant.Name...), len(e.Args) == 0
	case *typed.FieldRef:
		return member(e.X, e.Field.Name)
	case *typed.ColumnRef:
		return member(e.Row, e.Column.Name)
	}
	return nil, false
}

// A relation is how two paths lie to each other.
type relation uint8

const (
	disjoint relation = iota
	overlapping
	undecided
)

func compare(a, b path) relation {
	if a.root != b.root {
		return disjoint
	}
	for i := range min(len(a.steps), len(b.steps)) {
		switch x, y := a.steps[i], b.steps[i]; {
		case x.kind != y.kind || x.kind == anyIndex:
			return undecided
		case x.name == y.name:
		case x.kind.isConstant():
			return disjoint
		default:
			return undecided
		}
	}
	return overlapping
}
