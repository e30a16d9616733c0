package lower

import (
	"slices"

	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/ir"
)

// emptyMap makes a map from key to the Go type value.
func (l *lowerer) emptyMap(key typed.Type, value ir.Type) ir.Expr {
	if facts.ByContent(key) {
		return call(rt("NewMapBy", l.goType(key), value), l.keyRules(typed.Plain(key)))
	}
	return call(rt("NewMap", l.goType(key), value))
}

func (f *function) mapLiteral(e *typed.NewMap) ir.Expr {
	if len(e.Entries) == 0 {
		return f.zero(e.Type())
	}
	m := f.temp("entries", f.zero(e.Type()))
	for _, entry := range e.Entries {
		f.emit(do(method(m, "Set", f.operands(entry.Key, entry.Value)...)))
	}
	return m
}

// keyRules returns the variable that tells a map how to match a t by its content.
func (l *lowerer) keyRules(t typed.Type) ir.Expr {
	id := helperKey{"keys", typeKey(t)}
	if l.helperNames[id] != nil {
		return l.helperNames[id]
	}
	name := l.names.globals.Take(camel(l.names.label(t)) + "Keys")
	l.helperNames[id] = global(name)

	f := l.newFunction(nil)
	ofKey := func(result ir.Type, compute func(key ir.Expr) ir.Expr) ir.Expr {
		key := variable("key", l.goType(t))
		return f.closure(result, func() { f.emit(returns(compute(key))) }, key)
	}
	rules := []ir.Item{
		{Field: "Hash", Value: ofKey(goUint64, func(key ir.Expr) ir.Expr { return l.hash(key, t, rt("HashBudget")) })},
		{Field: "Equal", Value: equality{l, true, ir.Nil}.literal(f, t)},
	}
	if detaching.reaches(t) {
		rules = append(rules, ir.Item{Field: "Copy", Value: ofKey(l.goType(t), func(key ir.Expr) ir.Expr { return l.copyWith(detaching, key, t) })})
	}
	value := addressOf(composite(rt("KeyRules", l.goType(t)), rules...))
	l.helpers = append(l.helpers, &ir.Values{Specs: []ir.Value{{Name: name, Value: value}}})
	return l.helperNames[id]
}

// hash gives the hash of x as a key. Only a type that can hold itself uses the budget.
func (l *lowerer) hash(x ir.Expr, t typed.Type, budget ir.Expr) ir.Expr {
	_, isOpaque := typed.Plain(t).(*typed.Opaque)
	switch {
	case facts.HasEndlessContent(t):
		return call(l.hasher(typed.Plain(t)), x, budget)
	case facts.ByContent(t):
		return call(l.hasher(typed.Plain(t)), x)
	case isOpaque:
		return integer(0)
	case t == typed.Float:
		return call(rt("HashFloat"), x)
	case typed.Plain(t) == typed.Float:
		return call(rt("HashFloat"), content(x, t))
	}
	return call(rt("Hash"), x)
}

// hasher returns the function that hashes the content of a t, which may be nil.
func (l *lowerer) hasher(t typed.Type) ir.Expr {
	return l.helper("hash", t, func(f *function) *ir.Closure {
		v, budget := variable("v", l.goType(t)), variable("budget", goInt)
		params, isSpent := []*ir.Var{v}, binary(v, "==", ir.Nil)
		if facts.HasEndlessContent(t) {
			params, isSpent = append(params, budget), binary(isSpent, "||", binary(budget, "==", integer(0)))
		}
		share := func(parts ir.Expr) ir.Expr { return binary(binary(budget, "-", integer(1)), "/", parts) }
		mix := func(hashes ...ir.Expr) ir.Expr { return call(rt("Mix"), hashes...) }
		fields := func(object ir.Expr, list []*typed.Field) (hashes []ir.Expr) {
			endless := slices.DeleteFunc(slices.Clone(list), func(part *typed.Field) bool { return !facts.HasEndlessContent(part.Type) })
			for _, part := range list {
				hashes = append(hashes, l.hash(field(object, l.names.of[part]), part.Type, share(integer(int64(len(endless))))))
			}
			return hashes
		}
		return f.closure(goUint64, func() {
			f.emit(when(isSpent, returns(integer(0))))
			if class, ok := t.(*typed.Class); ok {
				f.emit(returns(mix(fields(v, class.Fields)...)))
				return
			}
			h := f.declare("h", goUint64)
			switch t := t.(type) {
			case *typed.List:
				f.forItems(v, func(_, item ir.Expr) {
					f.emit(assign(h, mix(h, l.hash(item, t.Elem, share(call(goLen, field(v, "Items")))))))
				})
			case *typed.Map:
				each := share(convert(goInt, binary(integer(2), "*", method(v, "Len"))))
				f.forEntries(v, func(key, value ir.Expr) { // a sum, since their order does not count
					f.emit(update(h, "+=", mix(l.hash(key, t.Key, each), l.hash(value, t.Value, each))))
				})
			default:
				f.switchOver(v, t, func(a alternative, it ir.Expr) {
					f.emit(assign(h, mix(slices.Insert(fields(it, a.variant.Fields), 0, ir.Expr(integer(int64(a.position))))...)))
				})
			}
			f.emit(returns(h))
		}, params...)
	})
}
