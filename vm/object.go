package vm

import (
	"wo/frontend/typed"
	"wo/rt"
)

// A form is how the values of a type that is not optional are held.
type form uint8

const (
	wordForm      form = iota // Int, Bool, a handle or a bare union
	floatForm                 // Float
	textForm                  // Text, Bytes or json.Value
	referenceForm             // all else, which needs no mark to be optional
)

// formOf looks past a question mark.
func formOf(t typed.Type) form {
	switch t := typed.Plain(t).(type) {
	case typed.Basic:
		switch t {
		case typed.Float:
			return floatForm
		case typed.Text, typed.Bytes, typed.JSON, typed.HTML:
			return textForm
		}
		return wordForm
	case *typed.Row:
		return wordForm
	case *typed.Union:
		if t.Bare {
			return wordForm
		}
	}
	return referenceForm
}

// needsMark reports whether making a t optional changes its value.
func needsMark(t typed.Type) bool { return !typed.IsOptional(t) && formOf(t) != referenceForm }

// plainOf returns the t in an optional that is not nil.
func plainOf(v value, t typed.Type) value {
	if formOf(t) <= floatForm {
		return ofInt(v.n)
	}
	return v
}

// ofOptional converts one of the runtime's optionals.
func ofOptional[T any](o rt.Opt[T], of func(T) value) value {
	if !o.OK {
		return value{}
	}
	return of(o.Val).some()
}

// optional undoes [ofOptional].
func optional[T any](v value, as func(value) T) rt.Opt[T] { return rt.Maybe(as(v), !v.isNil()) }

func (v value) actor() *rt.Actor { return pointer[rt.Actor](v) }

// newObject returns an object with a copy of fields.
func newObject(fields []value) value {
	own := make([]value, len(fields))
	copy(own, fields)
	return ofFields(own)
}

// ofVariant returns a value of a union, which takes fields over.
func ofVariant(variant *typed.Variant, fields []value) value {
	tag := int64(variant.Index)
	switch {
	case variant.Union.Bare:
		return ofInt(tag)
	case len(fields) == 0:
		return ofInt(tag).some()
	}
	return ofFields(fields).tagged(tag)
}

// classes numbers the classes that can be behind an interface.
type classes struct {
	all     []*typed.Class
	numbers map[*typed.Class]int64
	tags    tagSet
}

func numberClasses(prog *typed.Program) classes {
	c := classes{numbers: map[*typed.Class]int64{}}
	for _, iface := range prog.Interfaces {
		for _, impl := range iface.Impls {
			class := impl.Class.Canonical()
			if _, known := c.numbers[class]; !known {
				c.numbers[class] = int64(len(c.all))
				c.all = append(c.all, class)
			}
		}
	}
	c.tags = make(tagSet, len(c.all))
	return c
}

func (c *classes) number(class *typed.Class) int64 { return c.numbers[class.Canonical()] }

// wrap returns the interface value that holds an object or a row of class.
func (c *classes) wrap(class *typed.Class, self value) value {
	if class.Table != nil {
		return c.tags.row(c.number(class), self.int())
	}
	return self.tagged(c.number(class))
}

// open undoes wrap.
func (c *classes) open(v value) (*typed.Class, value) {
	number, self := c.tags.open(v)
	return c.all[number], self
}

// A dispatch is the methods behind one signature of an interface.
type dispatch struct {
	tags    tagSet
	byClass []*function
}

func (p *Program) dispatch(method *typed.Signature) *dispatch {
	if known := p.dispatches[method]; known != nil {
		return known
	}
	d := &dispatch{p.classes.tags, make([]*function, len(p.classes.all))}
	for _, impl := range method.Interface.Impls {
		d.byClass[p.classes.number(impl.Class)] = p.functions[impl.Methods[method.Index]]
	}
	p.dispatches[method] = d
	return d
}

// choose returns the method of an interface value, and leaves its self in its place.
func (d *dispatch) choose(receiver *value) *function {
	class, self := d.tags.open(*receiver)
	*receiver = self
	return d.byClass[class]
}
