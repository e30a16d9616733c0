package vm

import (
	"slices"

	"wo/frontend/typed"
	"wo/rt"
)

// A copier makes one deep copy.
type copier struct {
	// classes is set for a copy that goes to another actor. That one follows
	// interface values and shared objects, which others keep as references.
	classes *classes
	// copies is nil where no cycle can occur and sharing need not be kept.
	copies *rt.Map[value, value]
}

// elementCopier returns what slice does to each element of type t.
func elementCopier(t typed.Type) func(value) value {
	switch {
	case typed.KindOf(t) != typed.OwnedKind:
		return itself
	case typed.IsRecursive(t):
		return func(v value) value { return copier{copies: rt.NewMap[value, value]()}.copy(t, v) }
	}
	return func(v value) value { return copier{}.copy(t, v) }
}

// messageCopier returns what happens to a value of type t that crosses between actors.
func (p *Program) messageCopier(t typed.Type) func(value) value {
	if typed.KindOf(t) == typed.CopyKind {
		return itself
	}
	keepsSharing := holdsObjects(t)
	return func(v value) value {
		c := copier{classes: &p.classes}
		if keepsSharing {
			c.copies = rt.NewMap[value, value]()
		}
		return c.copy(t, v)
	}
}

func holdsObjects(t typed.Type) bool {
	return slices.ContainsFunc(typed.Parts(typed.Plain(t)), func(part typed.Type) bool {
		return typed.KindOf(part) != typed.CopyKind
	})
}

func (c copier) copy(t typed.Type, v value) value {
	if kind := typed.KindOf(t); v.isNil() || kind == typed.CopyKind || kind != typed.OwnedKind && c.classes == nil {
		return v
	}
	if _, isInterface := typed.Plain(t).(*typed.Interface); isInterface {
		class, self := c.classes.open(v)
		return c.classes.wrap(class, c.copy(class.ValueType(), self))
	}
	if c.copies != nil {
		if known, ok := c.copies.Lookup(v); ok {
			return known
		}
	}
	switch t := typed.Plain(t).(type) {
	case *typed.List:
		dup := c.remember(v, newList(nil, v.list().Items, ""))
		if typed.KindOf(t.Elem) != typed.CopyKind {
			items := dup.list().Items
			for i, item := range items {
				items[i] = c.copy(t.Elem, item)
			}
		}
		return dup
	case *typed.Map:
		kind := mapKindOf(t)
		dup := c.remember(v, kind.new())
		for key, item := range kind.all(v) {
			kind.set(dup, c.copy(t.Key, key), c.copy(t.Value, item))
		}
		return dup
	case *typed.Union:
		if fields := t.Variants[v.n].Fields; len(fields) > 0 {
			return c.copyObject(fields, v)
		}
	case *typed.Class:
		return c.copyObject(t.Fields, v)
	}
	return v
}

func (c copier) copyObject(fields []*typed.Field, v value) value {
	own := make([]value, len(fields))
	dup := c.remember(v, ofFields(own).tagged(v.n))
	for i, field := range v.fields(len(fields)) {
		own[i] = c.copy(fields[i].Type, field)
	}
	return dup
}

func (c copier) remember(original, dup value) value {
	if c.copies != nil {
		c.copies.Set(original, dup)
	}
	return dup
}
