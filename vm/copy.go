package vm

import (
	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/rt"
	"wo/rt/gocall"
)

// A copier copies a value of one type, as part of the deep copy c.
type copier = func(c *rt.Copier, v value) value

// A copying makes the copiers for a type and all within it.
type copying struct {
	reaches facts.Reach
	classes *classes
	// confines traps at a Go value, which other copies pass on as it is.
	confines bool
	made     map[typed.Type]*copier
}

// deepCopier returns what clone does to a t.
func (p *Program) deepCopier(t typed.Type) func(value) value {
	return copying{reaches: facts.Copied, classes: &p.classes}.outermost(t)
}

// acrossCopier returns what happens to a t that crosses between actors.
func (p *Program) acrossCopier(t typed.Type) func(value, rt.Site) value {
	duplicate := copying{reaches: facts.Copied, classes: &p.classes, confines: true}.outermost(t)
	if typed.OpaqueWithin(t) == nil {
		return func(v value, _ rt.Site) value { return duplicate(v) }
	}
	return func(v value, at rt.Site) value { return gocall.Across(v, duplicate, at) }
}

// outermost returns the function that copies all that k reaches in a t.
func (k copying) outermost(t typed.Type) func(value) value {
	k.made = map[typed.Type]*copier{}
	duplicate := k.of(t)
	switch {
	case duplicate == nil:
		return itself
	case k.reaches.Revisits(t):
		return func(v value) value { return rt.Copy(v, duplicate) }
	}
	return func(v value) value { return duplicate(nil, v) }
}

// of returns nil for a type that is passed on as it is. Nil copies to nil, so one
// copier serves the optional too.
func (k copying) of(t typed.Type) copier {
	if !k.reaches(t) {
		return nil
	}
	return memoized(k.made, typed.Plain(t), k.build, func(made *copier) copier {
		return func(c *rt.Copier, v value) value { return (*made)(c, v) }
	})
}

func (k copying) build(t typed.Type) copier {
	switch t := t.(type) {
	case *typed.List:
		item := k.of(t.Elem)
		return func(c *rt.Copier, v value) value { return ofPointer(rt.CopyList(c, v.list(), item)) }
	case *typed.Map:
		kind, key, item := mapKindOf(t), k.of(t.Key), k.of(t.Value)
		return func(c *rt.Copier, v value) value { return kind.copy(c, v, key, item) }
	case *typed.Interface:
		return k.implementations(t)
	case *typed.Class, *typed.Union:
		return k.objects(t)
	case *typed.Opaque:
		if k.confines {
			return func(_ *rt.Copier, v value) value { return confine(t, v, "") }
		}
	}
	if facts.IsText(t) {
		return copyText
	}
	return func(_ *rt.Copier, v value) value { return v }
}

func copyText(c *rt.Copier, v value) value {
	if v.isNil() {
		return v
	}
	return ofText(rt.CopyText(c, v.text())).some()
}

func (k copying) implementations(t *typed.Interface) copier {
	byClass := map[*typed.Class]copier{}
	for _, impl := range t.Impls {
		byClass[impl.Class.Canonical()] = k.of(impl.Class.ValueType())
	}
	return func(c *rt.Copier, v value) value {
		if v.isNil() {
			return v
		}
		class, self := k.classes.open(v)
		if duplicate := byClass[class]; duplicate != nil {
			return k.classes.wrap(class, duplicate(c, self))
		}
		return v
	}
}

// objects copies the objects of a class, or the variants of a union.
func (k copying) objects(t typed.Type) copier {
	_, isUnion := t.(*typed.Union)
	parts, endless := byTag(t, k.of), k.reaches.Unbounded(t)
	copyParts := func(c *rt.Copier, dup value) {
		fields := dup.fields(len(parts[dup.n]))
		for i, duplicate := range parts[dup.n] {
			if duplicate != nil {
				fields[i] = duplicate(c, fields[i])
			}
		}
	}
	return func(c *rt.Copier, v value) value {
		count := len(parts[v.n])
		if v.isNil() || isUnion && count == 0 {
			return v
		}
		if known := rt.Recall(c, pointer[value](v)); known != nil {
			return ofPointer(known).tagged(v.n)
		}
		dup := newObject(v.fields(count)).tagged(v.n)
		if rt.Remember(c, pointer[value](v), pointer[value](dup)); endless {
			rt.Deepen(c, dup, copyParts)
		} else {
			copyParts(c, dup)
		}
		return dup
	}
}
