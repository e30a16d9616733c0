package check

import (
	"wo/frontend/diag"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// narrowing tracks which optional variables are known not to be nil. The state
// is a flag on each variable; a trail of changes lets a branch be undone.
type narrowing struct {
	trail   []*variable // each flag that was flipped, in order
	widened []*variable // each variable that was assigned what may be nil, in order
	lenient int         // inside a constructor or a receiver, where nothing is required

	// loopWidens holds the narrowed variables that each loop was found to widen.
	loopWidens map[syntax.Stmt][]string
}

func (n *narrowing) setNarrowed(v *variable, narrowed bool) {
	if v.narrowed != narrowed {
		v.narrowed, n.trail = narrowed, append(n.trail, v)
	}
}

// An outcome is the end of a branch: the variables whose flag it flipped.
type outcome struct {
	flipped map[*variable]bool
	leaves  bool
}

// branch runs check, which reports whether the branch leaves, and undoes what
// it did to narrowing.
func (n *narrowing) branch(check func() bool) outcome {
	mark := len(n.trail)
	end := outcome{leaves: check()}
	if len(n.trail) > mark {
		end.flipped = map[*variable]bool{}
	}
	for _, v := range n.trail[mark:] {
		v.narrowed, end.flipped[v] = !v.narrowed, !end.flipped[v]
	}
	n.trail = n.trail[:mark]
	return end
}

// join narrows what is narrowed at the end of every branch that does not leave,
// and reports whether all of them leave.
func (n *narrowing) join(ends ...outcome) (leaves bool) {
	flips, staying := map[*variable]int{}, 0
	for _, end := range ends {
		if end.leaves {
			continue
		}
		staying++
		for v, flipped := range end.flipped {
			if flipped {
				flips[v]++
			}
		}
	}
	for v, count := range flips {
		n.setNarrowed(v, !v.narrowed && count == staying)
	}
	return staying == 0
}

// widenSince ends the narrowing of what was assigned a possible nil since
// len(n.widened) was mark, and returns the variables that this affects.
func (n *narrowing) widenSince(mark int) (affected []*variable) {
	for _, v := range n.widened[mark:] {
		if v.narrowed {
			n.setNarrowed(v, false)
			affected = append(affected, v)
		}
	}
	return affected
}

// assume narrows what cond proves when it has the given truth.
func (b *body) assume(cond typed.Expr, truth bool) {
	switch cond := cond.(type) {
	case *typed.IsNil:
		if v := b.variableOf(cond.X); v != nil && cond.Negated == truth {
			b.setNarrowed(v, true)
		}
	case *typed.Unary:
		if cond.Op == typed.Not {
			b.assume(cond.X, !truth)
		}
	case *typed.Binary:
		if cond.Op == typed.And && truth || cond.Op == typed.Or && !truth {
			b.assume(cond.X, truth)
			b.assume(cond.Y, truth)
		}
	}
}

// noteAssignment updates narrowing for `v = value`, before value is converted.
func (b *body) noteAssignment(v *variable, value typed.Expr) {
	_, isNil := value.(*typed.Zero)
	switch {
	case !typed.IsOptional(v.Type):
	case !typed.IsOptional(value.Type()):
		b.setNarrowed(v, true)
	case isNil || b.needsCheck(value):
		b.setNarrowed(v, false)
		b.widened = append(b.widened, v)
	}
}

// repeatedly checks the parts of a loop that repeat. An assignment ends
// narrowing from the top of the loop, so when check finds one that matters, it
// runs again. Less narrowing only adds errors, and repeated ones are dropped.
func (b *body) repeatedly(loop syntax.Stmt, check func()) (end outcome) {
	for _, name := range b.loopWidens[loop] {
		b.setNarrowed(b.lookupVar(name), false)
	}
	for again := true; again; {
		mark := len(b.widened)
		end = b.branch(func() bool { check(); return false })
		again = false
		for _, v := range b.widenSince(mark) {
			if b.lookupVar(v.Name) == v {
				if b.loopWidens == nil {
					b.loopWidens = map[syntax.Stmt][]string{}
				}
				b.loopWidens[loop], again = append(b.loopWidens[loop], v.Name), true
			}
		}
	}
	return end
}

// isDeclared reports whether the type of x was written by the programmer, who
// is then held to any question mark in it.
func (b *body) isDeclared(x typed.Expr) bool {
	switch x := x.(type) {
	case *typed.Local:
		v := b.variableOf(x)
		return v != nil && v.declared
	case *typed.New:
		return true
	case *typed.BuiltinCall:
		return x.Func == jsonDecode
	case *typed.Convert:
		return b.isDeclared(x.X)
	case *typed.FieldRef:
		return b.isDeclared(x.X)
	case *typed.ColumnRef:
		return !x.Row.Type().(*typed.Row).Ref && b.isDeclared(x.Row)
	case *typed.BacklinkRef:
		return !x.Row.Type().(*typed.Row).Ref && b.isDeclared(x.Row)
	case *typed.Index:
		_, isList := x.X.Type().(*typed.List)
		return isList && b.isDeclared(x.X)
	}
	return false
}

func isNarrowed(x typed.Expr) bool {
	local, ok := x.(*typed.Local)
	return ok && local.Narrowed
}

// needsCheck reports whether x is a declared optional that is not narrowed.
func (b *body) needsCheck(x typed.Expr) bool {
	return typed.IsOptional(x.Type()) && !isNarrowed(x) && b.isDeclared(x)
}

// requireNarrowed reports x if it is used as a plain value without a check,
// and returns whether all is well.
func (b *body) requireNarrowed(x typed.Expr, code diag.Code) bool {
	if b.lenient > 0 || !b.needsCheck(x) {
		return true
	}
	if local, ok := x.(*typed.Local); ok {
		b.diags.Report(code, local.Span, "`%s` may be nil here; test it first with `if %[1]s != nil`", local.Var.Name)
	} else {
		b.diags.Report(code, x.Where().Span, "this `%s` may be nil; put it in a variable, and test that with `!= nil`", x.Type())
	}
	return false
}
