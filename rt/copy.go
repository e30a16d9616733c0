package rt

import (
	"slices"
	"strings"
	"unsafe"
)

// A Copier is one deep copy. It remembers what it has copied, so that each object
// is copied once and cycles end. A nil *Copier remembers nothing.
type Copier struct {
	few   [4]struct{ original, dup unsafe.Pointer } // most messages need no map
	count int
	many  *Map[unsafe.Pointer, unsafe.Pointer]
	texts map[textSpan]string

	depth   int
	pending []func(*Copier)
	stale   []interface{ reindex() } // the maps whose keys are being replaced
}

// Copy returns the deep copy that duplicate makes of v.
func Copy[T any](v T, duplicate func(*Copier, T) T) T {
	c := new(Copier)
	v = duplicate(c, v)
	for len(c.pending) > 0 {
		pop(&c.pending)(c)
	}
	for _, m := range c.stale {
		m.reindex()
	}
	return v
}

// Deepen has copyParts copy what the shallow copy dup refers to: now, or once
// there is room on the stack.
func Deepen[T any](c *Copier, dup T, copyParts func(*Copier, T)) {
	if c.depth == maxNesting {
		c.pending = append(c.pending, func(c *Copier) { copyParts(c, dup) })
		return
	}
	c.depth++
	copyParts(c, dup)
	c.depth--
}

// Recall returns the copy of the object at original, or nil if there is none yet.
func Recall[T any](c *Copier, original *T) *T { return (*T)(c.recall(unsafe.Pointer(original))) }

// Remember notes that dup is the copy of original.
func Remember[T any](c *Copier, original, dup *T) {
	c.remember(unsafe.Pointer(original), unsafe.Pointer(dup))
}

func (c *Copier) recall(original unsafe.Pointer) unsafe.Pointer {
	if c == nil {
		return nil
	}
	for _, known := range c.few[:c.count] {
		if known.original == original {
			return known.dup
		}
	}
	if c.many == nil {
		return nil
	}
	return c.many.Value(original)
}

func (c *Copier) remember(original, dup unsafe.Pointer) {
	switch {
	case c == nil:
	case c.count < len(c.few):
		c.few[c.count].original, c.few[c.count].dup = original, dup
		c.count++
	case c.many == nil:
		c.many = NewMap[unsafe.Pointer, unsafe.Pointer]()
		fallthrough
	default:
		c.many.Set(original, dup)
	}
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
	if known := Recall(c, v); known != nil {
		return known, false
	}
	dup = new(*v)
	Remember(c, v, dup)
	return dup, true
}

// CopyText returns s in bytes of its own. A long text that is met again is not copied again.
func CopyText(c *Copier, s string) string {
	const long = 256
	if c == nil || len(s) < long {
		return strings.Clone(s)
	}
	original := textSpan{unsafe.StringData(s), len(s)}
	if c.texts == nil {
		c.texts = map[textSpan]string{}
	}
	if c.texts[original] == "" {
		c.texts[original] = strings.Clone(s)
	}
	return c.texts[original]
}

type textSpan struct {
	start *byte
	size  int
}

// CopyOptionalText is [CopyText] for an optional.
func CopyOptionalText(c *Copier, s Opt[string]) Opt[string] { return Maybe(CopyText(c, s.Val), s.OK) }

// CopyList copies l, and its elements with elem unless that is nil.
func CopyList[T any](c *Copier, l *List[T], elem func(*Copier, T) T) *List[T] {
	dup, fresh := Duplicate(c, l)
	if !fresh {
		return dup
	}
	*dup = List[T]{Items: slices.Clone(l.Items)}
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
	dup.entries = append(make([]mapEntry[K, V], 0, cap(m.entries)), m.entries...)
	if dup.index = slices.Clone(m.index); m.places != nil {
		dup.places = new(mapPlaces)
	}
	if key == nil && value == nil {
		return dup
	}
	for i := range dup.entries {
		e := &dup.entries[i]
		if e.hash != 0 && key != nil {
			e.key = key(c, e.key)
		}
		if e.hash != 0 && value != nil {
			e.value = value(c, e.value)
		}
	}
	if key != nil && dup.index != nil && !dup.textKeys { // copied objects have new hashes
		c.stale = append(c.stale, dup)
	}
	return dup
}
