package own

import (
	"wo/frontend/builtin"
	"wo/frontend/typed"
)

// A role is what a local may do with the value that it names.
type role uint8

const (
	untracked role = iota
	alias
	borrower
	owner
)

// A local is a variable of any but a basic type, with what the walk knows of it.
type local struct {
	*typed.Var
	role role

	stands     path      // for an alias its source, else the local itself
	parent     *local    // the local that an alias was taken through
	loans      *loanTree // on the places with this root; nil until the first
	holdsQuery bool      // it was given the result of a query
	exemptAt   int       // the time of the last access that its loan does not restrict

	// For an owner of owned type, which can move:
	movable    bool
	slot       int // in a moveSet
	declaredAt int
	uses       []use // those inside loops, in order
}

// declare gives v its role. Variables of basic types need none, and yield nil.
func (w *walker) declare(v *typed.Var, r role) *local {
	if _, basic := typed.Plain(v.Type).(typed.Basic); basic {
		return nil
	}
	l := &local{Var: v, role: r, movable: r == owner && isOwned(v.Type)}
	l.stands.root, w.locals[v] = l, l
	if l.movable {
		l.slot, l.declaredAt = w.slots, w.tick()
		w.slots++
	}
	return l
}

func (w *walker) declareParameter(v *typed.Var) {
	if v.Mode != typed.Take && isOwned(v.Type) {
		w.declare(v, borrower)
	} else {
		w.declare(v, owner)
	}
}

// declareAlias makes v stand for source, or for what the steps lead to from there.
func (w *walker) declareAlias(v *typed.Var, source place, steps ...step) {
	l := w.declare(v, alias)
	if l == nil || source.root == nil {
		return
	}
	l.stands, l.parent = source.resolve().then(steps...), source.root
	if isOwned(v.Type) {
		w.lend(l)
	}
}

// declarePart declares a for variable or a payload name, taken from whole.
func (w *walker) declarePart(v *typed.Var, whole typed.Expr, steps ...step) {
	switch {
	case v == nil:
	case w.isUntracked(whole) || w.isQueryResult(whole):
		w.declare(v, untracked)
	default:
		w.declareAlias(v, w.placeOf(whole), steps...)
	}
}

func (w *walker) let(s *typed.Let) {
	w.walk(s.Value)
	v, kind := s.Var, typed.KindOf(s.Var.Type)
	if _, basic := v.Type.(typed.Basic); basic {
		return
	}
	source := w.placeOf(s.Value)
	switch {
	case v.Name == "" || !v.Annotated && w.isUntracked(s.Value):
		w.declare(v, untracked)
	case kind == typed.OwnedKind && !source.isWholeOwner() && rootName(source.expr) != nil,
		kind == typed.SharedKind && isElement(source.expr) && rootName(source.expr) != nil:
		w.declareAlias(v, source)
	default:
		if source.isWholeOwner() && source.root.movable && kind != typed.InterfaceKind {
			w.move(source)
		}
		if l := w.declare(v, owner); l != nil {
			l.holdsQuery = !v.Annotated && w.isQueryResult(s.Value)
		}
	}
}

func isElement(e typed.Expr) bool {
	_, isField := e.(*typed.FieldRef)
	return !isField && holderOf(e) != nil
}

// isUntracked reports whether e is an untracked source, or part of one.
func (w *walker) isUntracked(e typed.Expr) bool {
	switch e := unconverted(e).(type) {
	case *typed.Local:
		l := w.locals[e.Var]
		return l != nil && l.role == untracked
	case *typed.FieldRef:
		return w.isUntracked(e.X)
	case *typed.ColumnRef:
		return w.isUntracked(e.Row)
	case *typed.BacklinkRef:
		return w.isUntracked(e.Row)
	case *typed.Index:
		return w.isQueryResult(e.X) || w.isUntracked(e.X)
	case *typed.Try:
		return e.Body.Value != nil && w.isUntracked(e.Body.Value)
	case *typed.InterfaceCall, *typed.GoCall, *typed.Bad:
		return true
	case *typed.Call:
		return e.Qualified
	case *typed.BuiltinCall:
		op := e.Func.Op
		return e.Func.Module != "" || op == builtin.Pop || op == builtin.Shift || op == builtin.Slice || holderOf(e) != nil
	}
	return false
}

func (w *walker) isQueryResult(e typed.Expr) bool {
	switch e := unconverted(e).(type) {
	case *typed.Query:
		return true
	case *typed.Local:
		l := w.locals[e.Var]
		return l != nil && l.holdsQuery
	}
	return false
}
