package values

import (
	"slices"

	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// EmptyMap makes a map from key to the Go type value.
func EmptyMap(u *emit.Unit, key typed.Type, value ir.Type) ir.Expr {
	if facts.ByContent(key) {
		return Call(RT("NewMapBy", u.GoType(key), value), keyRules(u, typed.Plain(key)))
	}
	return Call(RT("NewMap", u.GoType(key), value))
}

// keyRules returns the variable that tells a map how to match a t by its content.
func keyRules(u *emit.Unit, t typed.Type) ir.Expr {
	return u.Once(emit.ValuesFile, emit.JobKey("keys", t), emit.Camel(u.Names.Label(t))+"Keys", func(name string) ir.Decl {
		return &ir.Values{Specs: []ir.Value{{Name: name, Value: newKeyRules(u, t)}}}
	})
}

func newKeyRules(u *emit.Unit, t typed.Type) ir.Expr {
	f := u.NewFunc()
	ofKey := func(result ir.Type, compute func(key ir.Expr) ir.Expr) ir.Expr {
		key := Variable("key", u.GoType(t))
		return f.Closure(result, func() { f.Emit(Returns(compute(key))) }, key)
	}
	rules := []ir.Item{
		{Field: "Hash", Value: ofKey(GoUint64, func(key ir.Expr) ir.Expr { return hash(u, key, t, RT("HashBudget")) })},
		{Field: "Equal", Value: equality{u, true, ir.Nil}.literal(f, t)},
	}
	if detaching.reaches(t) {
		rules = append(rules, ir.Item{Field: "Copy", Value: ofKey(u.GoType(t), func(key ir.Expr) ir.Expr { return copyWith(u, detaching, key, t) })})
	}
	return AddressOf(Composite(RT("KeyRules", u.GoType(t)), rules...))
}

// hash gives the hash of x as a key. Only a type that can hold itself uses the budget.
func hash(u *emit.Unit, x ir.Expr, t typed.Type, budget ir.Expr) ir.Expr {
	_, isOpaque := typed.Plain(t).(*typed.Opaque)
	switch {
	case facts.HasEndlessContent(t):
		return Call(hasher(u, typed.Plain(t)), x, budget)
	case facts.ByContent(t):
		return Call(hasher(u, typed.Plain(t)), x)
	case isOpaque:
		return Integer(0)
	case t == typed.Float:
		return Call(RT("HashFloat"), x)
	case typed.Plain(t) == typed.Float:
		return Call(RT("HashFloat"), emit.Content(x, t))
	}
	return Call(RT("Hash"), x)
}

// hasher returns the function that hashes the content of a t, which may be nil.
func hasher(u *emit.Unit, t typed.Type) ir.Expr {
	return u.Helper("hash", t, func(f *emit.Func) *ir.Closure {
		v, budget := Variable("v", u.GoType(t)), Variable("budget", GoInt)
		params, isSpent := []*ir.Var{v}, Binary(v, "==", ir.Nil)
		if facts.HasEndlessContent(t) {
			params, isSpent = append(params, budget), Binary(isSpent, "||", Binary(budget, "==", Integer(0)))
		}
		share := func(parts ir.Expr) ir.Expr { return Binary(Binary(budget, "-", Integer(1)), "/", parts) }
		mix := func(hashes ...ir.Expr) ir.Expr { return Call(RT("Mix"), hashes...) }
		fields := func(object ir.Expr, list []*typed.Field) (hashes []ir.Expr) {
			endless := slices.DeleteFunc(slices.Clone(list), func(part *typed.Field) bool { return !facts.HasEndlessContent(part.Type) })
			for _, part := range list {
				hashes = append(hashes, hash(u, Field(object, u.Names.Of[part]), part.Type, share(Integer(int64(len(endless))))))
			}
			return hashes
		}
		return f.Closure(GoUint64, func() {
			f.Emit(When(isSpent, Returns(Integer(0))))
			if class, ok := t.(*typed.Class); ok {
				f.Emit(Returns(mix(fields(v, class.Fields)...)))
				return
			}
			h := f.Declare("h", GoUint64)
			switch t := t.(type) {
			case *typed.List:
				f.ForItems(v, func(_, item ir.Expr) {
					f.Emit(Assign(h, mix(h, hash(u, item, t.Elem, share(Call(GoLen, Field(v, "Items")))))))
				})
			case *typed.Map:
				each := share(Convert(GoInt, Binary(Integer(2), "*", Method(v, "Len"))))
				f.ForEntries(v, func(key, value ir.Expr) { // a sum, since their order does not count
					f.Emit(Update(h, "+=", mix(hash(u, key, t.Key, each), hash(u, value, t.Value, each))))
				})
			default:
				f.SwitchOver(v, t, func(a emit.Alternative, it ir.Expr) {
					f.Emit(Assign(h, mix(slices.Insert(fields(it, a.Variant.Fields), 0, ir.Expr(Integer(int64(a.Position))))...)))
				})
			}
			f.Emit(Returns(h))
		}, params...)
	})
}
