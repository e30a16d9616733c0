package check

import (
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// A varPath is a variable, or a chain of fields from one.
type varPath struct {
	root     *variable
	parent   *varPath
	name     string // of its last field
	fields   map[string]*varPath
	narrowed bool // it is known not to be nil
}

func (p *varPath) field(name string) *varPath {
	if p.fields[name] == nil {
		if p.fields == nil {
			p.fields = map[string]*varPath{}
		}
		p.fields[name] = &varPath{root: p.root, parent: p, name: name}
	}
	return p.fields[name]
}

// spelling returns the name of p's variable, and then those of its fields.
func (p *varPath) spelling() []string {
	if p.parent == nil {
		return []string{p.root.Name}
	}
	return append(p.parent.spelling(), p.name)
}

// narrowing tracks which paths are known not to be nil. The state is a flag on
// each path; a trail of changes lets a branch be undone.
type narrowing struct {
	trail   []*varPath // each flag that was flipped, in order
	widened []*varPath // each path that was assigned what may be nil, in order

	// loopWidens spells the narrowed paths that each loop was found to widen.
	loopWidens map[syntax.Stmt][][]string
	// standsFor gives the paths behind the variables and results of `?.`.
	standsFor map[*typed.Var]*varPath
	yields    map[typed.Expr]*varPath
}

func (n *narrowing) setNarrowed(p *varPath, narrowed bool) {
	if p.narrowed != narrowed {
		p.narrowed, n.trail = narrowed, append(n.trail, p)
	}
}

// An outcome is the end of a branch: the paths whose flag it flipped.
type outcome struct {
	flipped map[*varPath]bool
	leaves  bool
}

// branch runs check, which reports whether the branch leaves, and undoes what
// it did to narrowing.
func (n *narrowing) branch(check func() bool) outcome {
	mark := len(n.trail)
	end := outcome{leaves: check()}
	if len(n.trail) > mark {
		end.flipped = map[*varPath]bool{}
	}
	for _, p := range n.trail[mark:] {
		p.narrowed, end.flipped[p] = !p.narrowed, !end.flipped[p]
	}
	n.trail = n.trail[:mark]
	return end
}

// join narrows what is narrowed at the end of every branch that does not leave,
// and reports whether all of them leave.
func (n *narrowing) join(ends ...outcome) (leaves bool) {
	flips, staying := map[*varPath]int{}, 0
	for _, end := range ends {
		if end.leaves {
			continue
		}
		staying++
		for p, flipped := range end.flipped {
			if flipped {
				flips[p]++
			}
		}
	}
	for p, count := range flips {
		n.setNarrowed(p, !p.narrowed && count == staying)
	}
	return staying == 0
}

// widenSince ends the narrowing of what was assigned a possible nil since
// len(n.widened) was mark, and returns the paths that this affects.
func (n *narrowing) widenSince(mark int) (affected []*varPath) {
	for _, p := range n.widened[mark:] {
		if p.narrowed {
			n.setNarrowed(p, false)
			affected = append(affected, p)
		}
	}
	return affected
}

// widen ends the narrowing of p and of all below it.
func (n *narrowing) widen(p *varPath) {
	n.setNarrowed(p, false)
	n.widened = append(n.widened, p)
	n.widenFields(p)
}

func (n *narrowing) widenFields(p *varPath) {
	for _, field := range p.fields {
		n.widen(field)
	}
}

// pathOf returns the path that x reads, or nil if it reads none.
func (b *body) pathOf(x typed.Expr) *varPath {
	var holder typed.Expr
	var field *typed.Field
	switch x := x.(type) {
	case *typed.Local:
		if v := b.variableOf(x); v != nil {
			return v.path
		}
		return b.standsFor[x.Var]
	case *typed.Convert:
		if x.Kind == typed.Unwrap || x.Kind == typed.Present {
			return b.pathOf(x.X)
		}
		return nil
	case *typed.FieldRef:
		holder, field = x.X, x.Field
	case *typed.ColumnRef:
		holder, field = x.Row, x.Column
	default:
		return b.yields[x]
	}
	if p := b.pathOf(holder); p != nil {
		return p.field(field.Name)
	}
	return nil
}

// narrow notes that x is not nil, and so neither is anything on the way to it.
func (b *body) narrow(x typed.Expr) {
	for p := b.pathOf(x); p != nil; p = p.parent {
		b.setNarrowed(p, true)
	}
}

// assume narrows what cond proves when it has the given truth.
func (b *body) assume(cond typed.Expr, truth bool) {
	switch cond := cond.(type) {
	case *typed.IsNil:
		if cond.Negated == truth {
			b.narrow(cond.X)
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

// noteAssignment updates narrowing for a store of value, not yet converted, in a
// place of type t. The place is p, or no path if that is nil.
func (b *body) noteAssignment(p *varPath, t typed.Type, value typed.Expr) {
	switch {
	case p == nil:
	case typed.IsOptional(t) && b.mayBeNil(value):
		b.widen(p)
	default:
		b.widenFields(p)
		b.setNarrowed(p, true)
	}
}

// repeatedly checks the parts of a loop that repeat. An assignment ends
// narrowing from the top of the loop, so when check finds one that matters, it
// runs again. That changes no type, and repeated errors are dropped.
func (b *body) repeatedly(loop syntax.Stmt, check func()) (end outcome) {
	b.repeating = append(b.repeating, loop)
	defer func() { b.repeating = b.repeating[:len(b.repeating)-1] }()
	for _, names := range b.loopWidens[loop] {
		p := b.lookupVar(names[0]).path
		for _, name := range names[1:] {
			p = p.field(name)
		}
		b.setNarrowed(p, false)
	}
	for again := true; again; {
		mark := len(b.widened)
		end = b.branch(func() bool { check(); return false })
		again = false
		for _, p := range b.widenSince(mark) {
			if b.lookupVar(p.root.Name) == p.root {
				if b.loopWidens == nil {
					b.loopWidens = map[syntax.Stmt][][]string{}
				}
				b.loopWidens[loop], again = append(b.loopWidens[loop], p.spelling()), true
			}
		}
	}
	return end
}
