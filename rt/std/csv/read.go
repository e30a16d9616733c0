package csv

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"wo/rt"
)

// Rows is csv.rows.
func Rows(data, separator, encoding string, at rt.Site) *rt.List[*rt.List[string]] {
	f := open(data, separator, encoding, at)
	var tables []table
	for _, separator := range f.candidates() {
		tables = append(tables, f.table(separator))
	}
	// The separator is the one that splits the first row. Of several, it is the one that gives a table.
	if splitting := slices.DeleteFunc(slices.Clone(tables), func(t table) bool { return t.width < 2 }); len(splitting) > 0 {
		tables = splitting
	} else {
		for _, t := range tables {
			if t.uneven {
				check(t.err, at) // what looks like one column may be a title above a table
			}
		}
		tables = tables[:1]
	}
	sound := slices.DeleteFunc(slices.Clone(tables), func(t table) bool { return t.err != nil })
	if len(sound) == 0 {
		check(slices.MaxFunc(tables, func(a, b table) int { return cmp.Compare(a.width, b.width) }).err, at)
	} else if len(sound) > 1 {
		check(fmt.Errorf("line %d could be split at %q or at %q; give the separator", sound[0].start, sound[0].separator, sound[1].separator), at)
	}
	return rt.NewList(sound[0].rows...)
}

// A table is a file as one separator splits it, up to the first error.
type table struct {
	separator    rune
	start, width int // of the first row
	rows         []*rt.List[string]
	err          error
	uneven       bool
}

// table takes rows of several widths for a sign of a wrong guess, unless the separator was named.
func (f file) table(separator rune) table {
	t := table{separator: separator}
	for r, err := range f.rows(separator) {
		if t.err = err; err != nil {
			break
		}
		if t.rows == nil {
			t.start, t.width = r.line, len(r.cells)
		} else if t.uneven = len(r.cells) != t.width && f.separator == 0; t.uneven {
			t.err = fmt.Errorf("%w; if that is meant, give the separator", unevenRows(r, row{t.start, t.rows[0].Items}))
			break
		}
		t.rows = append(t.rows, rt.NewList(r.cells...))
	}
	return t
}

// Records is csv.records.
func Records(data string, columns *rt.List[string], separator, encoding string, at rt.Site) *rt.List[*rt.CsvRecord] {
	f := open(data, separator, encoding, at)
	head, err := f.findHeader(columns.Items)
	check(err, at)
	keys, err := head.keys(columns.Items)
	check(err, at)
	records, model, below := rt.NewList[*rt.CsvRecord](), head.row, false
	for r, err := range f.rows(head.separator) {
		if !below {
			below = r.line == head.line
			continue
		}
		check(err, at)
		// Some programs end every line with a separator, or every line but the header.
		if records.Len() == 0 && len(r.cells) >= len(keys) && allBlank(r.cells[len(keys):]) {
			model = r
		}
		if len(r.cells) != len(model.cells) {
			check(unevenRows(r, model), at)
		} else if !allBlank(r.cells[len(keys):]) {
			check(fmt.Errorf("line %d has a value to the right of the last column", r.line), at)
		}
		cells := rt.NewMap[string, string]()
		for i, key := range keys {
			if key != "" {
				cells.Set(key, strings.TrimSpace(r.cells[i]))
			}
		}
		records.Push(&rt.CsvRecord{Line: int64(r.line), Cells: cells})
	}
	return records
}

// headerReach is how many rows may be searched for the header.
const headerReach = 100

type header struct {
	row
	separator rune
	missing   []string
}

// findHeader returns the first row that has all the columns, with the separator that reveals them.
func (f file) findHeader(columns []string) (best header, err error) {
	if len(columns) == 0 {
		return best, fmt.Errorf("name at least one column, by which the header can be found")
	}
	best.missing = columns
	var malformed error
	for _, separator := range f.candidates() {
		searched := 0
		for r, err := range f.rows(separator) {
			if searched++; searched > headerReach {
				break
			}
			if err != nil {
				malformed = cmp.Or(malformed, err)
				continue
			}
			names := map[string]bool{}
			for _, cell := range r.cells {
				names[nameOf(cell)] = true
			}
			h := header{r, separator, slices.DeleteFunc(slices.Clone(columns), func(c string) bool { return names[nameOf(c)] })}
			if cmp.Or(cmp.Compare(len(h.missing), len(best.missing)), cmp.Compare(h.line, best.line)) < 0 {
				best = h
			}
		}
	}
	switch {
	case len(best.missing) == 0:
		return best, nil
	case best.line != 0:
		return best, fmt.Errorf("the header on line %d lacks the column %q", best.line, best.missing[0])
	case malformed != nil:
		return best, fmt.Errorf("no line has the column %q, and %w", columns[0], malformed)
	}
	return best, fmt.Errorf("no line has the column %q", columns[0])
}

// nameOf returns what the spellings of a column's name have in common.
func nameOf(cell string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(norm.NFKC.String(cell)), "_", " ")), "")
}

// keys returns the key for each column up to the last that has a name: the caller's spelling, or else the file's.
func (h header) keys(columns []string) ([]string, error) {
	spelling := map[string]string{}
	for _, column := range columns {
		if earlier, taken := spelling[nameOf(column)]; taken {
			return nil, fmt.Errorf("%q and %q name the same column", earlier, column)
		}
		spelling[nameOf(column)] = column
	}
	keys, seen, named := make([]string, len(h.cells)), map[string]bool{}, 0
	for i, cell := range h.cells {
		if isBlank(cell) {
			continue
		}
		keys[i], named = cmp.Or(spelling[nameOf(cell)], strings.TrimSpace(cell)), i+1
		if seen[keys[i]] {
			return nil, fmt.Errorf("the header on line %d has the column %q twice", h.line, keys[i])
		}
		seen[keys[i]] = true
	}
	return keys[:named], nil
}
