package vm

import (
	"slices"

	"wo/frontend/typed"
	"wo/rt"
)

// A copier makes one deep copy.
type copier struct {
	classes *classes
	// copies is nil where no cycle can occur and sharing need not be kept.
	copies *rt.Map[value, value]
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
	if v.isNil() || typed.KindOf(t) == typed.CopyKind {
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
