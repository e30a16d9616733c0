package vm

import (
	"iter"
	"slices"
	"sync"

	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/rt"
)

type list = rt.List[value]

func (v value) list() *list { return pointer[list](v) }

// ofItems returns a list that takes items over.
func ofItems(items []value) value { return ofPointer(rt.NewList(items...)) }

// double makes room in a list. Go would grow a long one by a quarter, which for
// items of two words costs more in copying and collecting than it saves.
func double(l *list, ofNumbers bool) {
	if l.Rewind() {
		return
	}
	room := max(2*len(l.Items), 2)
	if ofNumbers {
		l.Items = append(roomForNumbers(room), l.Items...)
	} else {
		l.Items = append(make([]value, 0, room), l.Items...)
	}
}

func mapSlice[From, To any](from []From, convert func(From) To) []To {
	to := make([]To, len(from))
	for i, item := range from {
		to[i] = convert(item)
	}
	return to
}

// sortItems sorts a list of a type with the given form.
func sortItems(l *list, f form) {
	switch f {
	case floatForm:
		sortAs(l, value.float, ofFloat, rt.SortFloats)
	case textForm:
		sortAs(l, value.text, ofText, rt.Sort[string])
	default:
		sortAs(l, value.int, ofInt, rt.Sort[int64])
	}
}

func sortAs[T any](l *list, as func(value) T, of func(T) value, sort func(*rt.List[T])) {
	plain := rt.NewList(mapSlice(l.Items, as)...)
	sort(plain)
	for i, item := range plain.Items {
		l.Items[i] = of(item)
	}
}

// The commonest maps, which have opcodes of their own.
type (
	wordMap = rt.Map[int64, value]
	textMap = rt.Map[string, value]
)

// A mapKind is the operations on the maps with one kind of key.
type mapKind interface {
	new() value
	len(m value) int64
	lookup(m, key value) (value, bool)
	get(m, key value, at rt.Site) value
	set(m, key, v value)
	restore(m, key, v value)
	remove(m, key value) bool
	entry(m value, i int64, at rt.Site) (key, v value)
	keys(m value) *list
	all(m value) iter.Seq2[value, value]
	equal(a, b value, values func(a, b value) bool) bool
	copy(c *rt.Copier, m value, key, v copier) value
}

var (
	wordKeys          mapKind = &keyedBy[int64]{value.int, ofInt}
	textKeys          mapKind = &keyedBy[string]{value.text, ofText}
	optionalTextKeys  mapKind = &keyedBy[rt.Opt[string]]{value.optText, ofOptText}
	floatKeys         mapKind = &keyedBy[float64]{value.float, ofFloat}
	optionalFloatKeys mapKind = &keyedBy[rt.Opt[float64]]{
		func(v value) rt.Opt[float64] { return optional(v, value.float) },
		func(o rt.Opt[float64]) value { return ofOptional(o, ofFloat) },
	}
	identityKeys mapKind = &keyedBy[value]{itself, itself}
)

func itself(v value) value { return v }

func mapKindOf(t *typed.Map) mapKind {
	switch f, isOptional := formOf(t.Key), typed.IsOptional(t.Key); {
	case facts.ByContent(t.Key):
		return &contentKeys{identityKeys, sync.OnceValue(func() *rt.KeyRules[value] { return keyRules(t.Key) })}
	case f == textForm:
		return either(isOptional, optionalTextKeys, textKeys)
	case f == floatForm:
		return either(isOptional, optionalFloatKeys, floatKeys)
	case f == referenceForm || isOptional:
		return identityKeys
	}
	return wordKeys
}

// contentKeys is the kind of the maps that must be told how to match their keys.
type contentKeys struct {
	mapKind
	rules func() *rt.KeyRules[value]
}

func (k *contentKeys) new() value { return ofPointer(rt.NewMapBy[value, value](k.rules())) }

// keyedBy is the kind of the maps whose keys are held as K.
type keyedBy[K comparable] struct {
	as func(value) K
	of func(K) value
}

func (*keyedBy[K]) open(m value) *rt.Map[K, value] { return pointer[rt.Map[K, value]](m) }

func (*keyedBy[K]) new() value                           { return ofPointer(rt.NewMap[K, value]()) }
func (k *keyedBy[K]) len(m value) int64                  { return k.open(m).Len() }
func (k *keyedBy[K]) lookup(m, key value) (value, bool)  { return k.open(m).Lookup(k.as(key)) }
func (k *keyedBy[K]) get(m, key value, at rt.Site) value { return k.open(m).Get(k.as(key), at) }
func (k *keyedBy[K]) set(m, key, v value)                { k.open(m).Set(k.as(key), v) }
func (k *keyedBy[K]) restore(m, key, v value)            { k.open(m).Restore(k.as(key), v) }
func (k *keyedBy[K]) remove(m, key value) bool           { return k.open(m).Remove(k.as(key)) }

func (k *keyedBy[K]) entry(m value, i int64, at rt.Site) (value, value) {
	key, v := k.open(m).Entry(i, at)
	return k.of(key), v
}

func (k *keyedBy[K]) keys(m value) *list {
	return rt.NewList(mapSlice(k.open(m).Keys().Items, k.of)...)
}

func (k *keyedBy[K]) all(m value) iter.Seq2[value, value] {
	return func(yield func(value, value) bool) {
		for key, v := range k.open(m).All() {
			if !yield(k.of(key), v) {
				return
			}
		}
	}
}

func (k *keyedBy[K]) equal(a, b value, values func(a, b value) bool) bool {
	return rt.EqualMaps(k.open(a), k.open(b), values)
}

func (k *keyedBy[K]) copy(c *rt.Copier, m value, key, v copier) value {
	var copyKey func(*rt.Copier, K) K
	if key != nil {
		copyKey = func(c *rt.Copier, original K) K { return k.as(key(c, k.of(original))) }
	}
	return ofPointer(rt.CopyMap(c, k.open(m), copyKey, v))
}

// Natives that need no type.

func newList(_ *rt.Task, items []value, _ rt.Site) value {
	if len(items) == 0 {
		return ofItems(nil) // an empty slice of the stack would keep that alive
	}
	return ofItems(slices.Clone(items))
}

func concat(_ *rt.Task, parts []value, _ rt.Site) value {
	var size int64
	for _, part := range parts {
		size += part.n
	}
	joined := make([]byte, 0, size)
	for _, part := range parts {
		joined = append(joined, part.text()...)
	}
	return ofText(rt.Freeze(joined))
}

// appendText is concat through the [rt.Appender] that is its first argument.
func appendText(_ *rt.Task, args []value, _ rt.Site) value {
	return ofText(pointer[rt.Appender](args[0]).Append(args[1].text(), texts(args[2:])...))
}

// extendText is concat for a text that is in a field or element.
func extendText(_ *rt.Task, args []value, _ rt.Site) value {
	return ofText(rt.Extend(args[0].text(), texts(args[1:])...))
}

// texts inlines, so that a few of them need no allocation.
func texts(values []value) []string {
	parts := make([]string, 0, 8)
	for _, v := range values {
		parts = append(parts, v.text())
	}
	return parts
}

func newAppender(*rt.Task, []value, rt.Site) value { return ofPointer(new(rt.Appender)) }

// The conversions to and from the types in builtin.Type.

func (v value) optInt() rt.Opt[int64]    { return optional(v, value.int) }
func (v value) optText() rt.Opt[string]  { return optional(v, value.text) }
func ofOptInt(o rt.Opt[int64]) value     { return ofOptional(o, ofInt) }
func ofOptFloat(o rt.Opt[float64]) value { return ofOptional(o, ofFloat) }
func ofOptBool(o rt.Opt[bool]) value     { return ofOptional(o, ofBool) }
func ofOptText(o rt.Opt[string]) value   { return ofOptional(o, ofText) }

func (v value) textList() *rt.List[string] {
	return rt.NewList(mapSlice(v.list().Items, value.text)...)
}
func ofTextList(l *rt.List[string]) value { return ofItems(mapSlice(l.Items, ofText)) }

func ofOptTextList(l *rt.List[string]) value {
	if l == nil {
		return value{}
	}
	return ofTextList(l)
}

func (v value) textLists() *rt.List[*rt.List[string]] {
	return rt.NewList(mapSlice(v.list().Items, value.textList)...)
}
func ofTextLists(l *rt.List[*rt.List[string]]) value { return ofItems(mapSlice(l.Items, ofTextList)) }
func ofCsvRecords(l *rt.List[*rt.CsvRecord]) value   { return ofItems(mapSlice(l.Items, ofCsvRecord)) }

func (v value) textMap() *rt.Map[string, string] {
	m := rt.NewMap[string, string]()
	for key, text := range pointer[textMap](v).All() {
		m.Set(key, text.text())
	}
	return m
}

func ofTextMap(m *rt.Map[string, string]) value {
	converted := rt.NewMap[string, value]()
	for key, text := range m.All() {
		converted.Set(key, ofText(text))
	}
	return ofPointer(converted)
}

func (v value) callback() rt.Callback { return *pointer[rt.Callback](v) }
