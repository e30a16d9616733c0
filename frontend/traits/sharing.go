package traits

import (
	"go/types"

	"wo/frontend/builtin"
	"wo/frontend/facts"
	"wo/frontend/source"
	"wo/frontend/typed"
)

// This file finds the code that uses what requests share and change.
//
// Every place that can hold a reference is a cell: a variable, a result, a field of
// all the objects of a class, or the items of a container. A mark starts at the self
// of each handler, and follows each copy of a reference and each load from a marked
// one. A store through a marked reference makes that field, or that container,
// changeable. Code is stateful where it touches one through a marked reference.
//
// An object that a request makes and leaves in shared state needs no mark of its
// own: all others reach it through the changeable place where it was left.

// A cell stands for the references in one place.
type cell struct {
	marked bool
	onward []*cell // where the mark goes from here

	// Cells that may hold the same container form a union-find set, whose root has the rest.
	parent *cell
	items  *cell // its elements, or its keys and values
	change *touch
}

func (c *cell) root() *cell {
	for c.parent != nil {
		if c.parent.parent != nil {
			c.parent = c.parent.parent
		}
		c = c.parent
	}
	return c
}

func (c *cell) contents() *cell {
	if c = c.root(); c.items == nil {
		c.items = &cell{}
	}
	return c.items
}

func (c *cell) mark() {
	for pending := []*cell{c}; len(pending) > 0; pending = pending[1:] {
		if next := pending[0]; !next.marked {
			next.marked, pending = true, append(pending, next.onward...)
		}
	}
}

// alias notes that a and b may hold the same container. Like flow, it ignores
// nil, which is the cell of what is no reference.
func alias(a, b *cell) {
	if a == nil || b == nil || a.root() == b.root() {
		return
	}
	a, b = a.root(), b.root()
	if a.parent = b; b.items == nil {
		b.items = a.items
	} else {
		x, y := a.items, b.items
		flow(x, y)
		flow(y, x)
	}
}

// flow notes that the references in from are copied to to.
func flow(from, to *cell) {
	if from != nil && to != nil {
		from.onward = append(from.onward, to)
		alias(from, to)
	}
}

// load returns the cell of what is read from part, which is within holder.
func load(holder, part *cell) *cell {
	loaded := &cell{}
	holder.onward = append(holder.onward, loaded)
	flow(part, loaded)
	return loaded
}

// A touch is a use of what a reference leads to.
type touch struct {
	fn     *typed.Func
	at     source.Span
	of     *cell
	typ    typed.Type   // of the reference
	field  *typed.Field // nil for a container, or with reach
	reach  facts.Reach  // set if it reads all that this finds
	stores bool
}

// A slot is a parameter of a function or signature, counting the receiver, or its result.
type slot struct {
	callee facts.Callee
	index  int
}

const resultSlot = -1

type sharing struct {
	vars    map[*typed.Var]*cell
	fields  map[*typed.Field]*cell
	slots   map[slot]*cell
	changes map[*typed.Field]*touch

	fn      *typed.Func // being followed
	touches []*touch
	seeds   []*cell
	servers []facts.Callee // the code around handlers
}

func cellIn[K comparable](cells map[K]*cell, key K) *cell {
	if cells[key] == nil {
		cells[key] = &cell{}
	}
	return cells[key]
}

// findStateful returns why each function that is stateful by its own code is so.
func findStateful(prog *typed.Program, known *facts.Facts) map[*typed.Func]*Cause {
	s := &sharing{
		vars: map[*typed.Var]*cell{}, fields: map[*typed.Field]*cell{}, slots: map[slot]*cell{}, changes: map[*typed.Field]*touch{},
	}
	for _, fn := range prog.Funcs {
		if s.fn = fn; known.Live(fn) {
			for i, param := range parameters(fn) {
				flow(s.slot(fn, i), s.variable(param))
			}
			s.follow(fn.Body)
		}
	}
	for _, iface := range prog.Interfaces {
		for _, sig := range iface.Methods {
			for _, method := range known.Calls(sig) {
				for i := range 1 + len(sig.Params) {
					flow(s.slot(sig, i), s.slot(method, i))
				}
				flow(s.slot(method, resultSlot), s.slot(sig, resultSlot))
			}
		}
	}
	for _, iface := range known.Handlers {
		for _, sig := range iface.Methods {
			s.seeds, s.servers = append(s.seeds, s.slot(sig, 0)), append(s.servers, sig)
			for _, method := range known.Calls(sig) {
				s.handOver(method.(*typed.Func))
			}
		}
	}
	for _, seed := range s.seeds {
		seed.mark()
	}
	s.noteChanges(known.Reachable(s.servers...))

	causes := map[*typed.Func]*Cause{}
	for _, t := range s.touches {
		// A store explains more than a load does.
		if cause := s.judge(t); cause != nil && (causes[t.fn] == nil || t.stores && causes[t.fn].Next != nil) {
			causes[t.fn] = cause
		}
	}
	return causes
}

// handOver counts what the framework does with a handler's request and response as
// the handler's own doing, since it may have put shared objects there.
func (s *sharing) handOver(method *typed.Func) {
	s.fn = method
	data := func(t typed.Type) bool { return typed.KindOf(t) == typed.OwnedKind }
	s.readAll(method.Span, s.slot(method, resultSlot), method.Result, data)
	for _, param := range method.Params {
		s.readAll(method.Span, s.variable(param), param.Type, data)
	}
}

func (s *sharing) noteChanges(served map[facts.Callee]bool) {
	for _, t := range s.touches {
		switch {
		case !t.stores || !t.of.marked || !served[t.fn]:
		case t.field == nil && t.of.root().change == nil:
			t.of.root().change = t
		case t.field != nil && s.changes[t.field] == nil:
			s.changes[t.field] = t
		}
	}
}

// judge returns why t is stateful, or nil.
func (s *sharing) judge(t *touch) *Cause {
	var change *touch
	switch {
	case t.reach != nil:
		change = s.changeWithin(t)
	case !t.of.marked:
	case t.field != nil:
		change = s.changes[t.field]
	default:
		change = t.of.root().change
	}
	switch {
	case change == nil:
		return nil
	case change.reach != nil:
		return &Cause{At: t.at, What: "uses a `" + change.typ.String() + "`, which is Go's to change"}
	case t.stores:
		return &Cause{At: t.at, What: "changes " + t.subject()}
	}
	return &Cause{At: t.at, What: "uses " + change.subject(), Next: &Cause{At: change.at, What: "`" + facts.Title(change.fn) + "` changes it"}}
}

func (t *touch) subject() string {
	if t.field != nil {
		return "`" + t.typ.String() + "." + t.field.Name + "`"
	}
	return "a shared `" + t.typ.String() + "`"
}

// changeWithin returns a store to something shared that t reads, or nil. For a Go
// value it returns a touch of that.
func (s *sharing) changeWithin(t *touch) (change *touch) {
	type visit struct {
		of     *cell
		typ    typed.Type
		shared bool
	}
	seen := map[visit]bool{}
	var search func(visit)
	inFields := func(fields []*typed.Field, shared bool) {
		for _, field := range fields {
			if change == nil && shared {
				change = s.changes[field]
			}
			search(visit{cellIn(s.fields, field), field.Type, shared})
		}
	}
	search = func(v visit) {
		v.typ, v.shared = typed.Plain(v.typ), v.shared || v.of.marked
		if change != nil || seen[v] || typed.KindOf(v.typ) == typed.CopyKind || !t.reach(v.typ) {
			return
		}
		seen[v] = true
		within := v.of
		switch typ := v.typ.(type) {
		case *typed.Opaque:
			if v.shared {
				change = &touch{typ: typ, reach: t.reach}
			}
			return
		case *typed.Class:
			inFields(typ.Canonical().Fields, v.shared)
			return
		case *typed.Union:
			for _, variant := range typ.Variants {
				inFields(variant.Fields, v.shared)
			}
			return
		case *typed.List, *typed.Map:
			if within = v.of.contents(); v.shared {
				change = v.of.root().change
			}
		}
		for _, part := range typed.Parts(v.typ) {
			search(visit{within, part, v.shared})
		}
	}
	search(visit{t.of, t.typ, false})
	return change
}

func (s *sharing) slot(callee facts.Callee, index int) *cell {
	return cellIn(s.slots, slot{callee, index})
}

func (s *sharing) variable(v *typed.Var) *cell {
	if v == nil || typed.KindOf(v.Type) == typed.CopyKind {
		return nil
	}
	return cellIn(s.vars, v)
}

func everything(typed.Type) bool { return true }

// readAll notes a read of all that reach finds in the references of c.
func (s *sharing) readAll(at source.Span, c *cell, t typed.Type, reach facts.Reach) {
	if c != nil {
		s.touches = append(s.touches, &touch{fn: s.fn, at: at, of: c, typ: t, reach: reach})
	}
}

// consume follows e, whose value is then read as far as reach goes.
func (s *sharing) consume(e typed.Expr, reach facts.Reach) *cell {
	c := s.follow(e)
	s.readAll(e.Where().Span, c, e.Type(), reach)
	return c
}

// compared is the reach of ==, which looks into some of Go's values too.
func compared(t typed.Type) bool {
	_, isOpaque := t.(*typed.Opaque)
	return isOpaque || facts.ByContent(t)
}

// enter follows e, an object or container, of which user then touches field or the items.
func (s *sharing) enter(user typed.Node, e typed.Expr, field *typed.Field, stores bool) *cell {
	c := s.follow(e)
	s.touches = append(s.touches, &touch{fn: s.fn, at: user.Where().Span, of: c, typ: e.Type(), field: field, stores: stores})
	return c
}

// item follows the container e, and returns the cell of an item that user reads from it.
func (s *sharing) item(user typed.Node, e typed.Expr, stores bool) *cell {
	container := s.enter(user, e, nil, stores)
	return load(container, container.contents())
}

// listOf returns the cell of a new container with the given items.
func listOf(items ...*cell) *cell {
	list := &cell{}
	for _, item := range items {
		flow(item, list.contents())
	}
	return list
}

// follow notes what n does with references, and returns the cell of its value if that is one.
func (s *sharing) follow(n typed.Node) *cell {
	c := s.step(n)
	if e, ok := n.(typed.Expr); !ok || typed.KindOf(e.Type()) == typed.CopyKind {
		return nil
	} else if c == nil {
		return &cell{}
	}
	return c
}

func (s *sharing) step(n typed.Node) *cell {
	switch n := n.(type) {
	case *typed.Local:
		return s.variable(n.Var)
	case *typed.Convert:
		return s.follow(n.X)
	case *typed.Let:
		flow(s.follow(n.Value), s.variable(n.Var))
	case *typed.Assign:
		s.assign(n)
	case *typed.Return:
		if n.Value != nil {
			flow(s.follow(n.Value), s.slot(s.fn, resultSlot))
		}
	case *typed.FieldRef:
		return load(s.enter(n, n.X, fieldOf(n), false), cellIn(s.fields, fieldOf(n)))
	case *typed.Index:
		s.consume(n.Key, compared)
		return s.item(n, n.X, false)
	case *typed.New:
		for _, init := range n.Inits {
			flow(s.follow(init.Value), cellIn(s.fields, n.Class.Canonical().Fields[init.Field.Index]))
		}
	case *typed.NewVariant:
		for i, arg := range n.Args {
			flow(s.follow(arg), cellIn(s.fields, n.Variant.Fields[i]))
		}
	case *typed.NewList:
		return listOf(s.followAll(n.Elems)...)
	case *typed.NewMap:
		var items []*cell
		for _, entry := range n.Entries {
			items = append(items, s.consume(entry.Key, compared), s.follow(entry.Value))
		}
		return listOf(items...)
	case *typed.Call:
		return s.call(n.Func, n.Args...)
	case *typed.InterfaceCall:
		return s.call(n.Method, n.Args...)
	case *typed.BuiltinCall:
		return s.builtin(n)
	case *typed.Binary, *typed.In:
		s.consumeOperands(n, compared)
	case *typed.For:
		item := s.item(n.Source, n.Source, false)
		flow(item, s.variable(n.Key))
		flow(item, s.variable(n.Value))
		s.follow(n.Body)
	case *typed.Switch:
		if n.Subject != nil {
			flow(s.follow(n.Subject), s.variable(n.Var))
		}
		return s.branches(n, n.Subject)
	case *typed.Match:
		subject := s.follow(n.Subject)
		for _, arm := range n.Arms {
			for i, binding := range arm.Bindings {
				flow(load(subject, cellIn(s.fields, arm.Variants[0].Fields[i])), s.variable(binding))
			}
		}
		return s.branches(n, n.Subject)
	case *typed.Block, *typed.Try, *typed.If, *typed.While, *typed.Transaction, *typed.ExprStmt, *typed.IsNil:
		return s.branches(n, nil)
	case *typed.Query:
		return s.query(n)
	case *typed.Aggregate:
		flow(s.item(n, n.Source, false), s.variable(n.Elem))
		s.follow(n.Value)
	case *typed.GoCall, *typed.GoField, *typed.GoStore, *typed.GoNew, *typed.GoName:
		return s.inGo(n)
	default: // it keeps no operand, and what it gives is new
		s.consumeOperands(n, everything)
	}
	return nil
}

func (s *sharing) followAll(list []typed.Expr) (cells []*cell) {
	for _, e := range list {
		cells = append(cells, s.follow(e))
	}
	return cells
}

func (s *sharing) consumeOperands(n typed.Node, reach facts.Reach) {
	typed.EachChild(n, func(operand typed.Node) { s.consume(operand.(typed.Expr), reach) })
}

// branches follows the children of n but one, any of which may give its value.
func (s *sharing) branches(n typed.Node, except typed.Expr) *cell {
	value := &cell{}
	typed.EachChild(n, func(child typed.Node) {
		if child != typed.Node(except) {
			flow(s.follow(child), value)
		}
	})
	return value
}

func (s *sharing) assign(n *typed.Assign) {
	switch target := n.Target.(type) {
	case *typed.Local:
		flow(s.follow(n.Value), s.variable(target.Var))
	case *typed.FieldRef:
		s.enter(n, target.X, fieldOf(target), true)
		flow(s.follow(n.Value), cellIn(s.fields, fieldOf(target)))
	case *typed.Index:
		items := s.enter(n, target.X, nil, true).contents()
		flow(s.consume(target.Key, compared), items)
		flow(s.follow(n.Value), items)
	default:
		s.consumeOperands(n, everything)
	}
}

func (s *sharing) call(callee facts.Callee, args ...typed.Expr) *cell {
	for i, arg := range s.followAll(args) {
		flow(arg, s.slot(callee, i))
	}
	return s.slot(callee, resultSlot)
}

func (s *sharing) builtin(n *typed.BuiltinCall) *cell {
	stores := n.Func.Has(builtin.Mutates)
	switch n.Func.Op {
	case builtin.Traits:
		s.follow(n.Args[0])
		s.servers = append(s.servers, s.fn)
	case builtin.Clone:
		copied := &cell{}
		alias(s.consume(n.Args[0], everything), copied) // a copy keeps the aliases within it
		return copied
	case builtin.Push:
		flow(s.follow(n.Args[1]), s.enter(n, n.Args[0], nil, true).contents())
	case builtin.Set:
		s.assign(&typed.Assign{Place: n.Place, Target: &typed.Index{X: n.Args[0], Key: n.Args[1]}, Value: n.Args[2]})
	case builtin.Len, builtin.Has, builtin.Remove, builtin.Sort, builtin.Reverse, builtin.Slice, builtin.Keys, builtin.Values,
		builtin.Get, builtin.First, builtin.Latest, builtin.Pop, builtin.Shift, builtin.KeyAt, builtin.ValAt:
		if typed.KindOf(n.Args[0].Type()) == typed.CopyKind { // the length of a text
			return s.follow(n.Args[0])
		}
		for _, key := range n.Args[1:] {
			s.consume(key, compared)
		}
		if facts.IsNew(n) {
			return listOf(s.item(n, n.Args[0], stores))
		}
		return s.item(n, n.Args[0], stores)
	default:
		for i, arg := range n.Args {
			switch {
			case n.Func.Op == builtin.Plain && n.Func.Params[i] == builtin.Callback:
				s.callBack(n, arg)
			case stores && i == 0:
				s.enter(n, arg, nil, true)
			default:
				s.consume(arg, everything)
			}
		}
	}
	return nil
}

// callBack follows an object that the runtime calls. That of a server is shared by all its requests.
func (s *sharing) callBack(n *typed.BuiltinCall, object typed.Expr) {
	sig := object.Type().(*typed.Interface).Methods[0]
	var callee facts.Callee = sig
	if converted, ok := object.(*typed.Convert); ok && classOf(converted.X.Type()) != nil {
		callee = implementation(sig, classOf(converted.X.Type()))
	}
	if s.call(callee, object); n.Func.Has(builtin.Concurrent) {
		s.seeds, s.servers = append(s.seeds, s.slot(callee, 0)), append(s.servers, callee)
	}
}

func (s *sharing) query(q *typed.Query) *cell {
	bind := func(from *typed.Source) {
		if from.List != nil {
			flow(s.item(from.List, from.List, false), s.variable(from.Var))
		}
	}
	bind(q.From)
	var scalars []typed.Expr
	for _, clause := range q.Clauses {
		if scalars = append(scalars, clause.Where); clause.Join != nil {
			bind(clause.Join.Source)
			flow(s.variable(clause.Join.Source.Var), s.variable(clause.Join.Optional))
			for _, key := range clause.Join.Keys {
				scalars = append(scalars, key.Outer, key.Inner)
			}
		}
	}
	if g := q.Group; g != nil {
		flow(s.consume(g.Key, compared), s.variable(g.KeyVar))
		flow(listOf(s.follow(g.Member)), s.variable(g.Members))
		scalars = append(scalars, g.Where...)
	}
	for _, key := range q.Order {
		scalars = append(scalars, key.Key)
	}
	for _, e := range append(scalars, q.Take, q.Skip) {
		if e != nil {
			s.consume(e, compared)
		}
	}
	if q.Distinct {
		return listOf(s.consume(q.Select, compared))
	}
	return listOf(s.follow(q.Select))
}

// inGo follows a node that reaches Go, which may give back any Go value that it gets.
func (s *sharing) inGo(n typed.Node) *cell {
	result := &cell{}
	if name, ok := n.(*typed.GoName); ok {
		if _, isVariable := name.Object.(*types.Var); isVariable && !facts.Computes(name.Object.Pkg().Path()) && typed.OpaqueWithin(name.Type()) != nil {
			s.seeds = append(s.seeds, result)
		}
	}
	swapped := map[typed.Node]bool{}
	for _, arg := range typed.GoArgs(n) {
		swapped[arg.Value] = arg.As.Form == typed.GoItems || arg.As.Form == typed.GoVia && arg.As.Elem.Form == typed.GoItems
	}
	typed.EachChild(n, func(child typed.Node) {
		operand := child.(typed.Expr)
		c := s.consume(operand, everything)
		if c == nil {
			return
		}
		if swapped[child] {
			s.touches = append(s.touches, &touch{fn: s.fn, at: n.Where().Span, of: c, typ: operand.Type(), stores: true})
		}
		if function, ok := typed.Plain(operand.Type()).(*typed.Interface); ok && len(function.Methods) > 0 {
			flow(c, s.slot(function.Methods[0], 0))
		} else if typed.OpaqueWithin(operand.Type()) != nil {
			c.onward = append(c.onward, result)
		}
	})
	return result
}
