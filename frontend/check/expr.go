package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"wo/frontend/builtin"
	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// expr checks e. The destination lends its type to what has none of its own,
// but the result is not yet converted to it, and may be Void.
func (b *body) expr(e syntax.Expr, d dest) typed.Expr {
	if done, ok := e.(*checked); ok {
		return done.typed
	}
	x := b.form(e, d)
	b.noteOptional(e, x)
	return x
}

// form is expr for each form of expression.
func (b *body) form(e syntax.Expr, d dest) typed.Expr {
	switch e := e.(type) {
	case *syntax.Ident:
		return b.name(e, d)
	case *syntax.Call, *syntax.Selector, *syntax.Index:
		return b.chain(e, d)
	case *syntax.Binary:
		return b.binary(e, d)
	case *syntax.Unary:
		return b.unary(e)
	case *syntax.Force:
		return b.force(e)
	case *syntax.Paren:
		return b.expr(e.X, d)
	case *syntax.NilLit:
		return b.nilValue(e, d)
	case *syntax.TextLit, *syntax.Template:
		return b.text(e, d)
	case *syntax.ListLit:
		return b.list(e, d)
	case *syntax.MapLit:
		return b.mapLit(e, d)
	case *syntax.RecordLit:
		return b.record(e, d)
	case *syntax.FuncLit:
		return b.funcLit(e, d)
	case *syntax.Ctor:
		return b.ctor(e, d)
	case *syntax.As:
		return b.as(e)
	case *syntax.Delete:
		return b.delete(e)
	case *syntax.IfExpr:
		return b.ifExpr(e, d)
	case *syntax.Switch:
		return b.switchExpr(e, d)
	case *syntax.Try:
		return b.tryExpr(e, d)
	case *syntax.Query:
		return b.query(e, d)
	}
	return literal(e)
}

func literal(e syntax.Expr) typed.Expr {
	switch e := e.(type) {
	case *syntax.IntLit:
		return &typed.IntLit{Info: info(e, typed.Int), Value: e.Value}
	case *syntax.FloatLit:
		return &typed.FloatLit{Info: info(e, typed.Float), Value: e.Value}
	case *syntax.BoolLit:
		return &typed.BoolLit{Info: info(e, typed.Bool), Value: e.Value}
	}
	return &typed.TextLit{Info: info(e, typed.Text), Value: e.(*syntax.TextLit).Value}
}

// value is expr where a value is needed.
func (b *body) value(e syntax.Expr, d dest) typed.Expr { return b.valueOf(b.expr(e, d)) }

// valueOf gives a value to x if it has none: the Int 0, or no value of any type if x leaves.
func (b *body) valueOf(x typed.Expr) typed.Expr {
	if x.Type() != typed.Void {
		return x
	}
	block := sequence(x, &typed.IntLit{Info: typed.Info{Place: *x.Where(), T: typed.Int}})
	if b.leaving[x] {
		block.Value = nil
	}
	return block
}

// plain checks e where a value of any plain type is needed.
func (b *body) plain(e syntax.Expr, at source.Span) typed.Expr {
	if isNil(e) {
		return b.refuseNil(e, anyUse)
	}
	return unwrap(b.value(e, dest{}), at)
}

// checkAll checks expressions that an error left without a destination.
func (b *body) checkAll(list []syntax.Expr) (parts []typed.Expr) {
	for _, e := range list {
		parts = append(parts, b.value(e, into(typed.Invalid)))
	}
	return parts
}

// hint returns the destination for e where a t is likely but not required. It
// reaches only what may have no type without one.
func hint(e syntax.Expr, t typed.Type) dest {
	switch unparen(e).(type) {
	case *syntax.Ident, *syntax.Call, *syntax.Ctor, *syntax.ListLit, *syntax.MapLit, *syntax.RecordLit, *syntax.FuncLit:
		return into(t)
	}
	return dest{}
}

func (b *body) name(e *syntax.Ident, d dest) typed.Expr {
	if x := b.constrained(e); x != nil {
		return x
	}
	if v := b.lookupVar(e.Name); v != nil {
		if v.group != nil {
			return b.bad(diag.TableMisuse, e.Span(), "a group is used only as `%s.key`, or as the argument of `count`, `sum`, `avg`, `min` or `max`", e.Name)
		}
		b.notes.variable(e.Span(), v.Var)
		return read(b.reach(v, e.Span()), e.Span())
	}
	if constant := b.chooseConst(e.Span(), b.lookupConst(e.Name)); constant != nil {
		b.notes.decl(*e, constant)
		return b.constRef(e, constant)
	}
	if len(b.variantsCalled(e.Name)) > 0 {
		return b.variant(e, *e, nil, d)
	}
	if fn, found := b.lookupFunc(*e); found || outlineOf(d) != nil && (builtin.Lookup("", e.Name) != nil || b.funcsByName[e.Name] != nil) {
		return b.namedFunction(e, fn, d)
	}
	return b.unknownName(e, "")
}

// isValue reports whether a variable or a constant has this name.
func (b *body) isValue(name string) bool {
	return b.lookupVar(name) != nil || b.lookupConst(name).constant != nil
}

// unknownName reports e, with the advice given if it has none better.
func (b *body) unknownName(e *syntax.Ident, otherwise string) typed.Expr {
	name, advice := e.Name, ""
	switch {
	case b.mayBeDropped(name) || slices.Contains(b.file.broken, name):
		return invalid(e.Span())
	case b.scope[name] != nil:
		return b.bad(diag.TableMisuse, e.Span(), "`%s` is out of reach here: `take`, `skip` and the source of a `join` see no variable "+
			"of their query, and the clauses after `group` see only the group", name)
	case (b.home.Self != nil || b.constrains != nil) && b.fields[memberName{b.home.Class, name}] != nil:
		advice = "; write `self." + name + "`"
	case name == "self":
		advice = "; only a method that is not `static` has it"
	case strings.HasSuffix(name, "--"):
		advice = "; there is no `--` operator, so write `-= 1`"
	case strings.Contains(name, "-") && b.isValue(name[:strings.IndexByte(name, '-')]):
		advice = "; a `-` inside a word is part of the name, so write `" + strings.ReplaceAll(name, "-", " - ") + "` to subtract"
	case b.funcsByName[name] != nil || builtin.Lookup("", name) != nil:
		advice = "; it is a function, so call it: `" + name + "(…)`"
	case b.types[name] != nil:
		advice = "; it is a type"
	default:
		advice = cmp.Or(foreignHint(foreignValues, name), b.suggest(name, maps.Keys(b.scope), maps.Keys(b.variants), b.constNames), otherwise)
	}
	return b.bad(diag.Meaningless, e.Span(), "there is no variable `%s`%s", name, advice)
}

// constNames lists the constants that can be named bare here.
func (b *body) constNames(yield func(string) bool) {
	for key := range b.consts {
		if (key.reach == inProgram || key.reach == inClass && key.class == b.home.Class) && !yield(key.name) {
			return
		}
	}
}

func (b *body) nilValue(e syntax.Expr, d dest) typed.Expr {
	switch {
	case d.typ == typed.Invalid:
		return invalid(e.Span())
	case d.typ == nil:
		return b.bad(diag.Meaningless, e.Span(), "nothing says which type this `nil` has; annotate it, as in `let x: ?Int = nil`")
	case !typed.IsOptional(d.typ):
		return b.refuseNil(e, d.use)
	}
	return zero(withoutZero(d.typ), e.Span())
}

func (b *body) refuseNil(e syntax.Expr, u use) typed.Expr {
	code := diag.OptionalStored
	if u == returned || u == operand {
		code = diag.OptionalUsed
	}
	return b.bad(code, e.Span(), "a value is needed here, not `nil`; only an optional type such as `?Int` can be nil")
}

// selector checks `x.name` where it is not called.
func (b *body) selector(e *syntax.Selector, d dest) typed.Expr {
	if x := b.constrained(e); x != nil {
		return x
	}
	if owner, ok := e.X.(*syntax.Ident); ok {
		if v := b.lookupVar(owner.Name); v != nil && v.group != nil && v.frame == b.frame && e.Name.Name == "key" {
			if b.standsFor == nil {
				b.standsFor = map[*typed.Var]*varPath{}
			}
			b.standsFor[v.group.KeyVar] = v.path.field("key")
			return read(v.group.KeyVar, e.Span())
		}
		if !b.isValue(owner.Name) {
			if b.namesFunction(owner, e.Name.Name) {
				return b.namedFunction(e, b.qualifiedFunc(owner, e.Name.Name), d)
			}
			if x := b.qualifiedName(e, owner); x != nil {
				return x
			}
		}
	}
	return b.field(e, b.owner(e))
}

// qualifiedName checks `owner.name` if owner is a type or a module, and otherwise returns nil.
func (b *body) qualifiedName(e *syntax.Selector, owner *syntax.Ident) typed.Expr {
	name := e.Name.Name
	switch t := b.lookupType(b.file, *owner).(type) {
	case *typed.Class:
		if constant := b.chooseConst(e.Span(), b.classConst(t, name)); constant != nil {
			b.notes.decl(e.Name, constant)
			return b.constRef(e, constant)
		}
		return b.bad(diag.Meaningless, e.Name.Span(), "the class `%s` has no constant `%s`; fields belong to its objects, and a call needs `()`", t, name)
	case *typed.Union:
		return b.bad(diag.Meaningless, e.Span(), "variants are never qualified; write `%s`", name)
	case typed.Basic:
		if t == typed.Invalid {
			return invalid(e.Span())
		}
	}
	if owner.Name == "Trap" {
		return b.trapCode(e)
	}
	if pkg := b.file.goPackage(owner.Name); pkg != nil {
		return b.goName(e, pkg)
	}
	if imports := b.qualifiedBy(owner.Name); len(imports) > 0 || builtin.IsModule(owner.Name) {
		return b.bad(diag.Meaningless, e.Span(), "only functions are qualified by a module, and `%s` has none called `%s`; a constant is just `%[2]s`", owner.Name, name)
	}
	return nil
}

// field reads the field that e names from x, which is plain.
func (b *body) field(e *syntax.Selector, x typed.Expr) typed.Expr {
	name, at := e.Name.Name, e.Name.Span()
	if row, ok := x.Type().(*typed.Row); x.Type() == typed.Invalid || ok && !b.isTable(row.Class, &e.Name) {
		return invalid(e.Span(), x)
	}
	if opaque, ok := x.Type().(*typed.Opaque); ok {
		return b.goField(e, x, opaque)
	}
	class := classOf(x.Type())
	field := b.fields[memberName{class, name}]
	if field != nil {
		b.notes.decl(e.Name, field)
	}
	switch {
	case field != nil && class.Table != nil:
		return &typed.ColumnRef{Info: infoAt(e, at, field.Type), Row: x, Column: field}
	case field != nil:
		return &typed.FieldRef{Info: infoAt(e, at, field.Type), X: x, Field: field}
	case class == nil:
		b.diags.Report(diag.Meaningless, at, "`%s` has no fields%s", x.Type(), fieldlessHint(x.Type(), name))
	case name == "id" && class.Table != nil && b.links[memberName{class, name}] == nil:
		return &typed.Convert{Info: infoAt(e, at, typed.Int), Kind: typed.Retag, X: x}
	case b.links[memberName{class, name}] == nil:
		b.diags.Report(diag.NoField, at, "`%s` has no field `%s`%s", class, name, b.suggestField(class, name))
	default:
		if link := b.links[memberName{class, name}]; link.Source != nil {
			b.notes.decl(e.Name, link)
			return &typed.BacklinkRef{Info: infoAt(e, at, listOf(link.Source.ValueType())), Row: x, Backlink: link}
		}
	}
	return invalid(e.Span(), x)
}

func fieldlessHint(t typed.Type, name string) string {
	switch {
	case isUnion(t):
		return "; reach the payload of a variant with `switch`"
	case name == "len" || name == "length" || name == "size":
		return "; write `len(x)`"
	case t == typed.Int:
		return "; an id becomes a row by `find(Table, id)`"
	}
	return ""
}

func (c *checker) suggestField(class *typed.Class, name string) string {
	if c.method(class, name) != nil {
		return "; it is a method, so write `" + name + "(…)`"
	}
	return c.suggest(name, membersOf(c.fields, class), membersOf(c.links, class))
}
