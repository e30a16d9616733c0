package vm

import (
	"fmt"
	"math"
	"strconv"

	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/rt"
)

// into compiles e so that its value ends in dst. Writing dst is the last thing
// that it does, so dst may be a variable that e reads or that a catch arm will.
func (c *compiler) into(dst reg, e typed.Expr) {
	defer c.release(c.top)
	if v, ok := constant(e); ok {
		c.load(dst, v, e.Type())
		return
	}
	switch e := e.(type) {
	case *typed.Local:
		c.move(dst, c.vars[e.Var])
	case *typed.NewMap:
		c.newMap(dst, e)
	case *typed.Unary:
		c.unary(dst, e)
	case *typed.Binary:
		if e.Op >= typed.Eq {
			c.truth(dst, e)
		} else {
			c.arithmetic(dst, e)
		}
	case *typed.IsNil:
		c.truth(dst, e)
	case *typed.In:
		c.in(dst, e)
	case *typed.Concat:
		c.concat(dst, e)
	case *typed.Convert:
		c.convert(dst, e)

	case *typed.New:
		c.emit(opNew, dst, c.fields(e.Inits), reg(len(e.Inits)))
	case *typed.NewVariant:
		c.emit(opNew, dst, c.window(e.Args...), reg(len(e.Args))).k = int64(e.Variant.Index)
	case *typed.NewList:
		c.apply(dst, "new list", newList, e, e.Elems...)
	case *typed.FieldRef:
		c.emit(opField, dst, c.operand(e.X), reg(e.Field.Index))
	case *typed.Index:
		c.index(dst, e, true)

	case *typed.Call:
		c.call(dst, e)
	case *typed.InterfaceCall:
		c.interfaceCall(dst, e)
	case *typed.BuiltinCall:
		c.builtin(dst, e)
		c.pollAfter(e)
	case *typed.Spawn:
		c.spawn(dst, e)

	case *typed.Block:
		c.block(dst, e)
	case *typed.Switch:
		c.switchExpr(dst, e)
	case *typed.Match:
		c.match(dst, e)
	case *typed.Try:
		opener := len(c.code)
		c.try(c.declare(e.Err), func() { c.into(dst, e.Body) }, func() { c.into(dst, e.Catch) })
		c.code[opener].k = rt.BoolToInt(facts.ReadsStack(e))

	case *typed.Insert:
		c.native(dst, "insert "+e.Class.Name, c.tables[e.Class].insert, c.fields(e.Inits), len(e.Inits), e)
	case *typed.Update:
		c.update(dst, e)
	case *typed.Delete:
		c.delete(dst, e)
	case *typed.ColumnRef:
		c.columnRef(dst, e)
	case *typed.BacklinkRef:
		c.backlink(dst, e)
	case *typed.Query:
		c.query(dst, e)
	case *typed.Aggregate:
		c.aggregate(dst, e)
	case *typed.GoCall, *typed.GoName, *typed.GoField, *typed.GoStore, *typed.GoNew:
		c.goExpr(dst, e)
		c.pollAfter(e)
	default:
		panic(fmt.Sprintf("vm: cannot compile a %T", e))
	}
}

// effect compiles e and drops its value.
func (c *compiler) effect(e typed.Expr) {
	defer c.release(c.top)
	c.into(c.reserve(1), e)
}

// operand returns a register that holds e until the caller's scope ends. It may
// be a variable's own, and so must only be read.
func (c *compiler) operand(e typed.Expr) reg {
	switch e := e.(type) {
	case *typed.Local:
		if !c.unstable[e.Var] {
			return c.vars[e.Var]
		}
	case *typed.Convert:
		if keepsBits(e) {
			r := c.operand(e.X)
			if e.Kind == typed.Unwrap {
				c.must(r, e)
			}
			return r
		}
	}
	return c.window(e)
}

func (c *compiler) must(r reg, n typed.Node) { c.emit(opMust, r, 0, 0).detail = c.blame(n) }

// window evaluates exprs into new registers in a row, and returns the first.
func (c *compiler) window(exprs ...typed.Expr) reg {
	first := c.top
	for _, e := range exprs {
		c.into(c.reserve(1), e)
	}
	return first
}

// gather copies registers to new ones in a row, and returns the first.
func (c *compiler) gather(regs ...reg) reg {
	first := c.top
	for _, r := range regs {
		c.move(c.reserve(1), r)
	}
	return first
}

// number returns a new register that holds n.
func (c *compiler) number(n int64) reg {
	r := c.reserve(1)
	c.emitK(opConst, r, 0, n)
	return r
}

// fields evaluates inits as written, into registers in the order of their fields.
func (c *compiler) fields(inits []typed.Init) reg {
	first := c.reserve(len(inits))
	for _, init := range inits {
		c.into(first+reg(init.Field.Index), init.Value)
	}
	return first
}

// apply calls fn on the values of args.
func (c *compiler) apply(dst reg, name string, fn native, n typed.Node, args ...typed.Expr) {
	if len(args) == 1 {
		c.native(dst, name, fn, c.operand(args[0]), 1, n)
	} else {
		c.native(dst, name, fn, c.window(args...), len(args), n)
	}
}

// constant returns the value of e, if it has one that never changes and no identity.
func constant(e typed.Expr) (v value, ok bool) {
	switch e := e.(type) {
	case *typed.IntLit:
		return ofInt(e.Value), true
	case *typed.FloatLit:
		return ofFloat(e.Value), true
	case *typed.BoolLit:
		return ofBool(e.Value), true
	case *typed.TextLit:
		return ofText(e.Value), true
	case *typed.ConstRef:
		return constant(e.Const.Value)
	case *typed.NewVariant:
		return ofVariant(e.Variant, nil), len(e.Args) == 0
	case *typed.New:
		return v.some(), facts.IsStateless(e.Class)
	case *typed.Zero:
		return v, true
	}
	return v, false
}

func (c *compiler) load(dst reg, v value, t typed.Type) {
	if v.isNil() {
		c.emitK(opConst, dst, 0, v.n)
		return
	}
	loaded := &detail{constant: v}
	if union, ok := t.(*typed.Union); ok {
		loaded.note = union.Variants[v.n].Name
	} else {
		loaded.note = strconv.Quote(v.text())
	}
	c.emit(opLoad, dst, 0, 0).detail = loaded
}

func (c *compiler) newMap(dst reg, e *typed.NewMap) {
	m := c.reserve(1)
	kind := mapKindOf(e.Type().(*typed.Map))
	c.apply(m, "new map", func(*rt.Task, []value, rt.Site) value { return kind.new() }, e)
	for _, entry := range e.Entries {
		c.setEntry(e.Type().(*typed.Map), m, c.operand(entry.Key), c.operand(entry.Value), e)
		c.release(m + 1)
	}
	c.move(dst, m)
}

func (c *compiler) unary(dst reg, e *typed.Unary) {
	switch x := c.operand(e.X); {
	case e.Op == typed.Not:
		c.emitK(opXorK, dst, x, 1)
	case e.Type() == typed.Float:
		c.emitK(opXorK, dst, x, math.MinInt64)
	default:
		c.emitK(opMulK, dst, x, -1)
	}
}

// The opcodes of the operators, with two registers and with a constant on the right.
var (
	intOps = [...]opcode{
		typed.Add: opAdd, typed.Sub: opSub, typed.Mul: opMul, typed.Div: opDiv, typed.Rem: opRem,
		typed.BitAnd: opAnd, typed.BitOr: opOr, typed.BitXor: opXor, typed.Shl: opShl, typed.Shr: opShr,
	}
	intConstantOps = map[typed.Op]opcode{
		typed.Add: opAddK, typed.Sub: opAddK, typed.Mul: opMulK, typed.Div: opDivK, typed.Rem: opRemK,
		typed.BitAnd: opAndK, typed.BitXor: opXorK, typed.Shl: opShlK, typed.Shr: opShrK,
	}
	floatOps         = [...]opcode{typed.Add: opAddFloat, typed.Sub: opSubFloat, typed.Mul: opMulFloat, typed.Div: opDivFloat}
	floatConstantOps = map[typed.Op]opcode{typed.Add: opAddFloatK, typed.Sub: opAddFloatK, typed.Mul: opMulFloatK, typed.Div: opDivFloatK}
)

func (c *compiler) arithmetic(dst reg, e *typed.Binary) {
	x, y := e.X, e.Y
	if _, ok := constant(x); ok && (e.Op == typed.Add || e.Op == typed.Mul) {
		x, y = y, x
	}
	k, isConstant := constant(y)
	ops, constantOps, negated := intOps[:], intConstantOps, ofInt(-k.n)
	if e.Type() == typed.Float {
		ops, constantOps, negated = floatOps[:], floatConstantOps, ofFloat(-k.float())
	}
	if e.Op == typed.Sub {
		k = negated
	}
	if op, ok := constantOps[e.Op]; ok && isConstant && !facts.NeedsCheck(e) {
		c.emitK(op, dst, c.operand(x), k.n)
		return
	}
	in := c.emit(ops[e.Op], dst, c.operand(x), c.operand(y))
	if e.Op == typed.Div || e.Op == typed.Rem || e.Op == typed.Shl || e.Op == typed.Shr {
		in.detail = c.blame(e)
	}
}

func (c *compiler) concat(dst reg, e *typed.Concat) {
	appender, grows := c.appenders[e]
	switch {
	case grows:
		made := c.newLabel()
		c.jumpIf(opIfSome, appender, 0, made)
		c.apply(appender, "new appender", newAppender, e)
		c.place(made)
		first := c.gather(appender)
		c.window(e.Parts...)
		c.native(dst, "append", appendText, first, 1+len(e.Parts), e)
	case len(e.Parts) == 1:
		c.into(dst, e.Parts[0])
	default:
		c.apply(dst, "concat", concat, e, e.Parts...)
	}
}

// keepsBits reports whether a conversion leaves its operand's two words as they are.
func keepsBits(e *typed.Convert) bool {
	switch e.Kind {
	case typed.Retag, typed.BoolToInt:
		return true
	case typed.Wrap:
		return formOf(e.Type()) == referenceForm
	case typed.Unwrap, typed.Present, typed.OrZero:
		return formOf(e.Type()) >= textForm
	case typed.ToInterface:
		_, fromInterface := typed.Plain(e.X.Type()).(*typed.Interface)
		return fromInterface
	}
	return false
}

func (c *compiler) convert(dst reg, e *typed.Convert) {
	if keepsBits(e) {
		if e.Kind == typed.Unwrap {
			c.move(dst, c.operand(e))
		} else {
			c.into(dst, e.X)
		}
		return
	}
	if index, ok := e.X.(*typed.Index); ok && e.Kind == typed.OrZero {
		if t, isMap := index.X.Type().(*typed.Map); isMap && needsMark(t.Value) {
			c.index(dst, index, false)
			return
		}
	}
	switch x := c.operand(e.X); e.Kind {
	case typed.Wrap:
		c.emit(opSome, dst, x, 0)
	case typed.Unwrap:
		c.must(x, e)
		c.emit(opNumber, dst, x, 0)
	case typed.Present, typed.OrZero:
		c.emit(opNumber, dst, x, 0)
	case typed.IntToBool:
		c.emit(opTruth, dst, x, 0)
	case typed.ToInterface:
		c.toInterface(dst, x, e)
	case typed.Format:
		c.native(dst, "format", formatter(e.X.Type()), x, 1, e)
	}
}

func (c *compiler) toInterface(dst, x reg, e *typed.Convert) {
	if _, isOpaque := typed.Plain(e.Type()).(*typed.Opaque); isOpaque {
		c.toGoInterface(dst, x, e)
		return
	}
	from := typed.Plain(e.X.Type())
	if class, ok := from.(*typed.Class); ok {
		c.emitK(opTag, dst, x, c.classes.number(class))
		return
	}
	tags, class, mayBeNil := c.classes.tags, c.classes.number(from.(*typed.Row).Class), typed.IsOptional(e.X.Type())
	c.native(dst, "tag row", func(_ *rt.Task, a []value, _ rt.Site) value {
		if mayBeNil && a[0].isNil() {
			return value{}
		}
		return tags.row(class, a[0].int())
	}, x, 1, e)
}

// formatter returns the native that writes a t as a hole does.
func formatter(t typed.Type) native {
	if union, ok := t.(*typed.Union); ok {
		return func(_ *rt.Task, a []value, _ rt.Site) value { return ofText(union.Variants[a[0].n].Name) }
	}
	switch t {
	case typed.Float:
		return bindings["float_to_text"]
	case typed.Bool:
		return func(_ *rt.Task, a []value, _ rt.Site) value { return ofText(rt.BoolToText(a[0].bool())) }
	}
	return bindings["int_to_text"]
}

// index reads a list or a map. Unless asOptional, a missing entry reads as zero.
func (c *compiler) index(dst reg, e *typed.Index, asOptional bool) {
	t, isMap := e.X.Type().(*typed.Map)
	if !isMap {
		c.emit(opItem, dst, c.operand(e.X), c.operand(e.Key)).detail = c.blame(e)
		return
	}
	switch kind, mark := mapKindOf(t), asOptional && needsMark(t.Value); kind {
	case wordKeys:
		c.emit(opGetWord, dst, c.operand(e.X), c.operand(e.Key)).k = rt.BoolToInt(mark)
	case textKeys:
		c.emit(opGetText, dst, c.operand(e.X), c.operand(e.Key)).k = rt.BoolToInt(mark)
	default:
		c.apply(dst, "lookup", func(_ *rt.Task, a []value, _ rt.Site) value {
			v, found := kind.lookup(a[0], a[1])
			if found && mark {
				return v.some()
			}
			return v
		}, e, e.X, e.Key)
	}
}

func (c *compiler) setEntry(t *typed.Map, m, key, v reg, n typed.Node) {
	switch kind := mapKindOf(t); kind {
	case wordKeys:
		c.emit(opSetWord, m, key, v)
	case textKeys:
		c.emit(opSetText, m, key, v)
	default:
		args := c.gather(m, key, v)
		c.native(args, "set", func(_ *rt.Task, a []value, _ rt.Site) value {
			kind.set(a[0], a[1], a[2])
			return value{}
		}, args, 3, n)
	}
}
