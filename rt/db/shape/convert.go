package shape

import (
	"errors"
	"fmt"
	"slices"

	"wo/rt/db/wire"
)

// ErrIncomplete reports a value that lacks a field.
var ErrIncomplete = errors.New("the value lacks a field")

// A conversion turns values of one type into another whose members have the same
// names. What cannot be converted is an error only once a value gets there.
type conversion struct {
	from, to  *Type
	key, elem *conversion
	cases     []caseConversion // by stored position
	refusal   error            // of any value, or of nil if only from is optional
}

type caseConversion struct {
	number  int // in the wanted type
	refusal error
	stored  []*conversion // of each stored field; one that is not wanted converts to itself
	fields  []source      // of each wanted one
	inPlace bool          // the stored fields are the wanted ones
}

// A source says where a wanted field gets its value.
type source struct {
	from  int // the stored field, or -1
	fresh func([]byte) ([]byte, error)
}

// A converter builds conversions.
type converter struct {
	fresh    bool // missing fields take their defaults; otherwise they are ErrIncomplete
	lossless bool // no field may be left out
	done     map[typePair]*conversion
}

func (cv converter) between(from, to *Type, path string) *conversion {
	if cv.done == nil {
		cv.done = map[typePair]*conversion{}
	} else if c, ok := cv.done[typePair{from, to}]; ok {
		return c
	}
	c := &conversion{from: from, to: to}
	cv.done[typePair{from, to}] = c
	switch {
	case from.Kind == Optional || to.Kind == Optional:
		c.elem = cv.between(from.Required(), to.Required(), path)
		c.refusal = fmt.Errorf("it holds nil in %s, which this program requires; keep that optional until no row does", path)
	case from.Kind != to.Kind:
		c.refusal = fmt.Errorf("it holds %s as %s, which this program declares as %s; add a field of the new type instead, or convert the whole column with @was and @fill",
			path, from, to)
	case from.Kind == Map:
		c.key = cv.between(from.Key, to.Key, path)
		fallthrough
	case from.Kind == List:
		c.elem = cv.between(from.Elem, to.Elem, path)
	default:
		for _, stored := range from.Cases {
			c.cases = append(c.cases, cv.ofCase(stored, to, path))
		}
	}
	return c
}

func (cv converter) ofCase(stored Case, to *Type, path string) (c caseConversion) {
	if c.number = Index(to.Cases, stored.Name); c.number < 0 {
		c.refusal = fmt.Errorf("it holds the variant %s, which this program does not have; run a release that has it until no row does, or mark its new name @was(%[1]q)", stored.Name)
		return c
	}
	if stored.Name != "" {
		path += "." + stored.Name
	}
	wanted := to.Cases[c.number].Fields
	for _, f := range stored.Fields {
		target := f.Of
		if i := Index(wanted, f.Name); i >= 0 {
			target = wanted[i].Of
		} else if cv.lossless {
			c.refusal = fmt.Errorf("it holds %s.%s, which the type in @was lacks, and which the change would discard; add it to that type", path, f.Name)
		}
		c.stored = append(c.stored, cv.between(f.Of, target, path+"."+f.Name))
	}
	c.inPlace = len(wanted) == len(stored.Fields)
	for i, f := range wanted {
		s := source{Index(stored.Fields, f.Name), f.Default}
		switch c.inPlace = c.inPlace && s.from == i; {
		case s.from >= 0 || c.refusal != nil:
		case !cv.fresh:
			c.refusal = ErrIncomplete
		case f.Default != nil:
		case f.Of.Kind == Optional:
			s.fresh = func(b []byte) ([]byte, error) { return wire.AppendBool(b, false), nil }
		default:
			c.refusal = fmt.Errorf("it lacks %s.%s, which this program requires; give that field a default, or make it optional", path, f.Name)
		}
		c.fields = append(c.fields, s)
	}
	return c
}

// value appends the conversion of a whole value to b.
func (c *conversion) value(b, value []byte) (_ []byte, err error) {
	r := wire.Reader{Data: value}
	if b, err = c.convert(b, &r); err == nil || r.Malformed {
		err = r.Finish()
	}
	return b, err
}

// convert appends to b the next value of r.
func (c *conversion) convert(b []byte, r *wire.Reader) (_ []byte, err error) {
	if c.from.Kind == Optional || c.to.Kind == Optional {
		present := c.from.Kind != Optional || r.Bool()
		if c.to.Kind == Optional {
			b = wire.AppendBool(b, present)
		} else if !present {
			return nil, c.refusal
		}
		if !present {
			return b, nil
		}
		return c.elem.convert(b, r)
	}
	if c.refusal != nil {
		return nil, c.refusal
	}
	switch c.from.Kind {
	case Int, Bool, Actor: // each is one varint
		return wire.AppendInt(b, r.Int()), nil
	case Float:
		return wire.AppendFloat(b, r.Float()), nil
	case Text, Bytes, JSON, HTML:
		return wire.AppendText(b, r.Span()), nil
	case Record:
		return c.cases[0].convert(b, r)
	case Choice:
		stored := r.Int()
		if stored < 0 || stored >= int64(len(c.cases)) {
			return nil, wire.ErrMalformed
		}
		return c.cases[stored].convert(wire.AppendInt(b, int64(c.cases[stored].number)), r)
	}
	count := r.Len()
	for b = wire.AppendLen(b, count); count > 0 && err == nil && !r.Malformed; count-- {
		if c.key != nil {
			if b, err = c.key.convert(b, r); err != nil {
				break
			}
		}
		b, err = c.elem.convert(b, r)
	}
	return b, err
}

// convert reads the fields in stored order, and leaves the wanted ones in theirs.
func (c *caseConversion) convert(b []byte, r *wire.Reader) (_ []byte, err error) {
	if c.refusal != nil {
		return nil, c.refusal
	}
	var room [16]int
	bounds := append(room[:0], len(b))
	for _, field := range c.stored {
		if b, err = field.convert(b, r); err != nil {
			return nil, err
		}
		bounds = append(bounds, len(b))
	}
	if c.inPlace {
		return b, nil
	}
	end := len(b)
	for _, f := range c.fields {
		if f.from >= 0 {
			b = append(b, b[bounds[f.from]:bounds[f.from+1]]...)
		} else if b, err = f.fresh(b); err != nil {
			return nil, err
		}
	}
	return slices.Delete(b, bounds[0], end), nil
}
