package rt

import "slices"

// A Copier remembers the copies made in one deep copy, so that each object is
// copied once and cycles end. A nil *Copier remembers nothing.
type Copier struct {
	few   [4]struct{ original, dup any } // most messages need no map
	count int
	many  map[any]any
}

// NewCopier returns a Copier that has copied nothing yet.
func NewCopier() *Copier { return new(Copier) }

func (c *Copier) recall(original any) any {
	for _, known := range c.few[:c.count] {
		if known.original == original {
			return known.dup
		}
	}
	return c.many[original]
}

func (c *Copier) remember(original, dup any) {
	if c.count < len(c.few) {
		c.few[c.count].original, c.few[c.count].dup = original, dup
		c.count++
		return
	}
	if c.many == nil {
		c.many = make(map[any]any)
	}
	c.many[original] = dup
}

// Duplicate returns the copy of v. If that is fresh it is still shallow, and the
// caller goes on to copy what it refers to.
func Duplicate[T any](c *Copier, v *T) (dup *T, fresh bool) {
	if v == nil {
		return nil, false
	}
	if c == nil {
		return new(*v), true
	}
	if known := c.recall(v); known != nil {
		return known.(*T), false
	}
	dup = new(*v)
	c.remember(v, dup)
	return dup, true
}

// CopyList copies l, and its elements with elem unless that is nil.
func CopyList[T any](c *Copier, l *List[T], elem func(*Copier, T) T) *List[T] {
	dup, fresh := Duplicate(c, l)
	if !fresh {
		return dup
	}
	dup.Items = slices.Clone(l.Items)
	if elem != nil {
		for i, item := range dup.Items {
			dup.Items[i] = elem(c, item)
		}
	}
	return dup
}

// CopyMap copies m, and its keys and values with the functions that are not nil.
func CopyMap[K comparable, V any](c *Copier, m *Map[K, V], key func(*Copier, K) K, value func(*Copier, V) V) *Map[K, V] {
	dup, fresh := Duplicate(c, m)
	if !fresh {
		return dup
	}
	if key != nil { // copied objects are new keys, with new hashes
		*dup = Map[K, V]{keys: m.keys}
		for k, v := range m.All() {
			dup.Set(key(c, k), v)
		}
	} else {
		dup.entries = append(make([]mapEntry[K, V], 0, cap(m.entries)), m.entries...)
		dup.index, dup.places = slices.Clone(m.index), nil
	}
	if value != nil {
		for i := range dup.entries {
			if e := &dup.entries[i]; e.hash != 0 {
				e.value = value(c, e.value)
			}
		}
	}
	return dup
}
