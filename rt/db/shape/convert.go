package shape

import (
	"errors"
	"fmt"
	"slices"

	"wo/rt/db/wire"
)

// A plan converts values of a stored type to the type that a program wants.
type plan struct {
	from, to  *Type
	key, elem *plan
	cases     []casePlan // by stored position
}

type casePlan struct {
	number int // in the wanted type, or -1
	fields []source
	order  []int // the positions in fields of the stored fields
}

func (m *Migration) plan(from, to *Type, at place) (p *plan, err error) {
	if p, known := m.plans[[2]*Type{from, to}]; known {
		return p, nil
	}
	p = &plan{from: from, to: to}
	m.plans[[2]*Type{from, to}] = p
	switch {
	case from.Kind == Optional || to.Kind == Optional:
		p.elem, err = m.plan(from.required(), to.required(), at)
	case from.Kind != to.Kind:
		err = m.typeChanged(at, from.Text, to.Text)
	case from.Kind == Map:
		if p.key, err = m.plan(from.Key, to.Key, at); err != nil {
			return nil, err
		}
		fallthrough
	case from.Kind == List:
		p.elem, err = m.plan(from.Elem, to.Elem, at)
	default:
		for _, stored := range from.Cases {
			c := casePlan{number: to.Case(stored.Name)}
			if c.number >= 0 {
				if c.fields, err = m.planFields(stored.Fields, to.Cases[c.number].Fields, at); err != nil {
					return nil, err
				}
				c.order = make([]int, len(stored.Fields))
				for i, f := range c.fields {
					if f.plan != nil {
						c.order[f.from] = i
					}
				}
			}
			p.cases = append(p.cases, c)
		}
	}
	return p, err
}

func (t *Type) required() *Type {
	if t.Kind == Optional {
		return t.Elem
	}
	return t
}

var errNil = errors.New("it holds nil, and is no longer optional; keep it optional until no row does")

// convert appends to b the next value of r.
func (p *plan) convert(b []byte, r *wire.Reader) (_ []byte, err error) {
	if p.from.Kind == Optional || p.to.Kind == Optional {
		present := p.from.Kind != Optional || r.Bool()
		if p.to.Kind == Optional {
			b = wire.AppendBool(b, present)
		} else if !present {
			return nil, errNil
		}
		if !present {
			return b, nil
		}
		return p.elem.convert(b, r)
	}
	switch p.from.Kind {
	case Int, Bool, Actor: // each is one varint
		return wire.AppendInt(b, r.Int()), nil
	case Float:
		return wire.AppendFloat(b, r.Float()), nil
	case Text, Bytes, JSON:
		return wire.AppendText(b, r.Span()), nil
	case Record:
		return p.cases[0].convert(b, r)
	case Choice:
		stored := r.Int()
		if stored < 0 || stored >= int64(len(p.cases)) {
			return nil, wire.ErrMalformed
		}
		c := &p.cases[stored]
		if c.number < 0 {
			return nil, fmt.Errorf("it holds %s, which the program no longer has; keep that variant until no row does", p.from.Cases[stored].Name)
		}
		return c.convert(wire.AppendInt(b, int64(c.number)), r)
	}
	count := r.Len()
	for b = wire.AppendLen(b, count); count > 0 && err == nil && !r.Malformed; count-- {
		if p.key != nil {
			if b, err = p.key.convert(b, r); err != nil {
				break
			}
		}
		b, err = p.elem.convert(b, r)
	}
	return b, err
}

// convert reads the fields in stored order, and leaves them in the wanted one.
func (c *casePlan) convert(b []byte, r *wire.Reader) (_ []byte, err error) {
	if slices.IsSorted(c.order) {
		return c.assemble(b, func(b []byte, i int) ([]byte, error) { return c.fields[i].plan.convert(b, r) })
	}
	start, spans := len(b), make([][2]int, len(c.fields))
	for _, i := range c.order {
		spans[i][0] = len(b)
		if b, err = c.fields[i].plan.convert(b, r); err != nil {
			return nil, err
		}
		spans[i][1] = len(b)
	}
	end := len(b)
	if b, err = c.assemble(b, func(b []byte, i int) ([]byte, error) { return append(b, b[spans[i][0]:spans[i][1]]...), nil }); err != nil {
		return nil, err
	}
	return slices.Delete(b, start, end), nil
}

// assemble appends each wanted field, calling kept for those that are not new.
func (c *casePlan) assemble(b []byte, kept func(b []byte, i int) ([]byte, error)) (_ []byte, err error) {
	for i := 0; i < len(c.fields) && err == nil; i++ {
		if f := &c.fields[i]; f.plan == nil {
			b, err = f.fresh(b)
		} else {
			b, err = kept(b, i)
		}
	}
	return b, err
}
