package admin

// The stored schema has no indexes but those of keys and references, so a query is a
// pass over a snapshot, and a sort keeps only the rows up to the page that is wanted.

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

const pageSize = 50

// A term is one condition of a filter.
type term func(id int64, row *db.DynamicRow) bool

var termSyntax = regexp.MustCompile(`(?:([\pL_][\pL\pN_-]*)\s*(!=|<=|>=|!~|[=<>~])\s*)?("(?:[^"\\]|\\.)*"|\S+)`)

// parseFilter reads terms such as `age>=30`, `name~"van der"`, `note=nil` and `word`.
func (tb *table) parseFilter(filter string) (terms []term, err error) {
	for _, match := range termSyntax.FindAllStringSubmatch(filter, -1) {
		name, operator, in := match[1], match[2], input{asValue, match[3]}
		if in.Text[0] == '"' {
			if in.Text, err = strconv.Unquote(in.Text); err != nil {
				return nil, fmt.Errorf("%s: a quoted text needs its closing quote, and a backslash before each quote or backslash in it", match[0])
			}
		} else if in.Text == "nil" && strings.HasSuffix(operator, "=") {
			in = input{Mode: asNil}
		}
		next, err := tb.term(name, operator, in)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", match[0], err)
		}
		terms = append(terms, next)
	}
	return terms, nil
}

// visible returns a column that may decide which rows are listed, and so tell of its values.
func (tb *table) visible(name string) (*column, error) {
	switch c := tb.column(name); {
	case c == nil:
		return nil, fmt.Errorf("%s has no column %s", tb.Name, name)
	case c.Secret:
		return nil, fmt.Errorf("%s is secret, so rows cannot be filtered or sorted by it", name)
	default:
		return c, nil
	}
}

func (tb *table) term(name, operator string, in input) (term, error) {
	if name == "" {
		return tb.anywhere(in.Text), nil
	}
	isContains, holds := strings.HasSuffix(operator, "~"), comparison(operator)
	if name == "id" && !isContains {
		wanted, err := strconv.ParseInt(in.Text, 10, 64)
		return func(id int64, _ *db.DynamicRow) bool { return holds(cmp.Compare(id, wanted)) }, expected(err, "a whole number")
	}
	c, err := tb.visible(name)
	if err != nil {
		return nil, err
	}
	isEquality := operator == "=" || operator == "!="
	switch {
	case isContains:
		has := contains(c, in.Text)
		return func(id int64, row *db.DynamicRow) bool { return has(id, row) == (operator == "~") }, nil
	case in.Mode == asNil && (c.Of.Kind != shape.Optional || !isEquality):
		return nil, errors.New(`nil goes with = or != and an optional column; the text is "nil"`)
	case in.Mode == asNil:
		var value []byte
		return func(_ int64, row *db.DynamicRow) bool {
			value = c.Append(value[:0], row)
			return holds(int(value[0])) // which is 0 for nil
		}, nil
	case !isScalar(c.Of.Required()):
		return nil, fmt.Errorf("a %s cannot be compared; search in it with ~", c.Spelling())
	}
	value, err := parse(c, in, nil)
	if err != nil {
		return nil, err
	}
	sample := tb.NewRow()
	c.Put(&sample, value)
	wanted, nan := c.Key(&sample), db.FloatKey(math.NaN())
	return func(_ int64, row *db.DynamicRow) bool {
		key := c.Key(row)
		return holds(key.Compare(&wanted)) && (isEquality || key != db.Key{} && key != nan)
	}, nil
}

// comparison returns whether an operator holds, given the order of its operands.
func comparison(operator string) func(order int) bool {
	has := func(sign string) bool { return strings.Contains(operator, sign) }
	outcomes := [3]bool{has("<") || has("!"), has("=") && !has("!"), has(">") || has("!")}
	return func(order int) bool { return outcomes[cmp.Compare(order, 0)+1] }
}

// anywhere passes the row whose id is word, and those with word in a text column.
func (tb *table) anywhere(word string) term {
	wanted, _ := strconv.ParseInt(word, 10, 64) // no row has the id 0
	var tests []term
	for _, c := range tb.Columns {
		if !c.Secret && isText(c.Of.Required()) {
			tests = append(tests, contains(c, word))
		}
	}
	return func(id int64, row *db.DynamicRow) bool {
		return id == wanted || slices.ContainsFunc(tests, func(has term) bool { return has(id, row) })
	}
}

// contains ignores case. In what is not a text it searches what the page shows, which has no secrets.
func contains(c *column, part string) term {
	wanted, isPlain := appendLower(nil, []byte(part)), isText(c.Of.Required())
	var value, lower []byte
	return func(_ int64, row *db.DynamicRow) bool {
		value = c.Append(value[:0], row)
		switch r := (wire.Reader{Data: value}); {
		case c.Of.Kind == shape.Optional && !r.Bool():
			return false
		case isPlain:
			lower = appendLower(lower[:0], r.Span())
		default:
			lower = appendLower(lower[:0], []byte(inputOf(c, value).Text))
		}
		return bytes.Contains(lower, wanted)
	}
}

// appendLower is bytes.ToLower without an allocation for each row, and keeps bytes that are not UTF-8.
func appendLower(b, text []byte) []byte {
	for i := 0; i < len(text); i++ {
		if c := text[i]; 'A' <= c && c <= 'Z' {
			b = append(b, c+'a'-'A')
		} else if c < utf8.RuneSelf {
			b = append(b, c)
		} else if r, size := utf8.DecodeRune(text[i:]); size == 1 {
			b = append(b, c)
		} else {
			b, i = utf8.AppendRune(b, unicode.ToLower(r)), i+size-1
		}
	}
	return b
}

// An order is by a column and then by id, or by id alone if the column is nil.
type order struct {
	by         *column
	descending bool
}

// parseOrder reads a column's name, with a minus in front to descend.
func (tb *table) parseOrder(text string) (o order, err error) {
	name, descending := strings.CutPrefix(text, "-")
	if o.descending = descending; name == "id" {
		return o, nil
	}
	if o.by, err = tb.visible(name); err == nil && !isScalar(o.by.Of.Required()) {
		err = fmt.Errorf("rows cannot be sorted by a %s", o.by.Spelling())
	}
	return o, err
}

// matching returns the ids of the rows that pass all terms, in rising order.
func (tb *table) matching(t *rt.Task, terms []term) []int64 {
	ids := make([]int64, 0, tb.Count(t))
rows:
	for id, row := range tb.Scan(t) {
		for _, holds := range terms {
			if !holds(id, row) {
				continue rows
			}
		}
		ids = append(ids, id)
	}
	return ids
}

// window returns the part of rising ids that stands between two positions in an order.
func (tb *table) window(t *rt.Task, ids []int64, o order, from, to int) []int64 {
	if o.by == nil && !o.descending {
		return ids[from:to]
	}
	if total := len(ids); o.by == nil || from > total-to { // it is nearer to the other end
		backwards := slices.Clone(tb.window(t, ids, order{o.by, !o.descending}, total-to, total-from))
		slices.Reverse(backwards)
		return backwards
	}
	type entry struct {
		key db.Key
		id  int64
	}
	compare := func(a, b entry) int {
		if o.descending {
			a, b = b, a
		}
		return cmp.Or(a.key.Compare(&b.key), cmp.Compare(a.id, b.id))
	}
	best, isCut := make([]entry, 0, min(len(ids), 2*to)), false
	for i := range ids {
		id := ids[i]
		if o.descending { // columns often rise with the id, and then the best come first
			id = ids[len(ids)-1-i]
		}
		row, _ := tb.Find(t, id)
		next := entry{o.by.Key(row), id}
		if isCut && compare(next, best[to-1]) > 0 {
			continue
		}
		if best = append(best, next); len(best) == 2*to {
			partition(best, to-1, compare)
			best, isCut = best[:to], true
		}
	}
	partition(best, to-1, compare)
	partition(best[:to], from, compare)
	var found []int64
	for _, e := range slices.SortedFunc(slices.Values(best[from:to]), compare) {
		found = append(found, e.id)
	}
	return found
}

// partition puts at position n the item that sorting would, with the lesser ones before it. No two may be equal.
func partition[T any](items []T, n int, compare func(a, b T) int) {
	for len(items) > 1 {
		last, lesser := len(items)-1, 0
		pivot := rand.IntN(len(items))
		items[pivot], items[last] = items[last], items[pivot]
		for i := range last {
			if compare(items[i], items[last]) < 0 {
				items[i], items[lesser] = items[lesser], items[i]
				lesser++
			}
		}
		items[lesser], items[last] = items[last], items[lesser]
		if n == lesser {
			return
		} else if n < lesser {
			items = items[:lesser]
		} else {
			items, n = items[lesser+1:], n-lesser-1
		}
	}
}
