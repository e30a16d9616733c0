package console

import (
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wo/frontend/typed"
	"wo/rt"
	"wo/vm"
)

// What a terminal is spared. Each cut is marked, and a pipe gets everything.
const (
	briefItems = 100 // of a list or a map
	briefWidth = 60  // of a cell, in a table of several rows
	briefBytes = 1 << 16
)

// maxDepth bounds the nesting that is shown anywhere.
const maxDepth = 100

// A painter turns the value of an entry into text.
type painter struct {
	task        *rt.Task
	interrupted context.Context
	isBrief     bool

	out    []byte
	around []any // the objects and containers that are being written
	// inObject is set within a row or an object of a declared type. Elsewhere a secret
	// can only have got by being asked for by name.
	inObject bool
}

// paint gives a table for a row, or for a list of rows or objects, and else one line.
func (p *painter) paint(v vm.Value) picture {
	concrete, isThere := v.Concrete()
	switch t := concrete.Type.(type) {
	case *typed.Row:
		if isThere && t.Class.Table != nil {
			return p.table(t.Class, 1, func(int) vm.Value { return concrete })
		}
	case *typed.List:
		if class := tabulated(t.Elem); isThere && class != nil {
			g := p.table(class, concrete.Len(), concrete.Item)
			g.footer = countRows(len(g.rows), concrete.Len(), g.isCut)
			return g
		}
	}
	return line(p.cell(v))
}

// tabulated returns the class whose fields are the columns for a list of t, or nil.
func tabulated(t typed.Type) *typed.Class {
	switch t := typed.Plain(t).(type) {
	case *typed.Row:
		if t.Class.Table != nil {
			return t.Class
		}
	case *typed.Class:
		if len(t.Fields) > 0 {
			return t
		}
	}
	return nil
}

func countRows(shown, all int, isCut bool) string {
	count := fmt.Sprint(all, " rows")
	if all == 1 {
		count = "1 row"
	}
	if shown < all {
		count = fmt.Sprintf("the first %d of %s; use `skip` for more", shown, count)
	}
	if isCut {
		count += "; … marks a cut, and a row by itself is shown whole"
	}
	return "(" + count + ")"
}

func (p *painter) table(class *typed.Class, count int, item func(int) vm.Value) *grid {
	g := new(grid)
	if class.Table != nil {
		g.addColumn("id", true)
	}
	for _, field := range class.Fields {
		plain := typed.Plain(field.Type)
		g.addColumn(field.Name, plain == typed.Int || plain == typed.Float)
	}
	if p.isBrief && count > 1 {
		count, g.cellWidth = min(count, briefItems), briefWidth
	}
	for i := range count {
		g.addRow(p.cells(class, item(i)))
	}
	return g
}

func (p *painter) cells(class *typed.Class, item vm.Value) (cells []string) {
	v, isThere := item.Concrete()
	if !isThere {
		return []string{"nil"}
	}
	if class.Table != nil {
		if cells = []string{rt.IntToText(v.Int())}; !v.Exists(p.task) {
			return append(cells, "(no such row)")
		}
	}
	defer p.enter(class)()
	for _, field := range class.Fields {
		switch {
		case p.hides(field):
			cells = append(cells, hidden)
		case class.Table != nil:
			cells = append(cells, p.cell(v.Column(p.task, field)))
		default:
			cells = append(cells, p.cell(v.Field(field)))
		}
	}
	return cells
}

const hidden = "(secret)"

func (p *painter) hides(field *typed.Field) bool { return p.inObject && field.IsSecret() }

// enter comes before the fields of a class, and returns what comes after them.
func (p *painter) enter(class *typed.Class) (leave func()) {
	was := p.inObject
	p.inObject = was || class.Name != "" && !class.Canonical().Library
	return func() { p.inObject = was }
}

// cell returns a value that stands alone, where a text needs no quotes unless it could be misread.
func (p *painter) cell(v vm.Value) string {
	p.out = p.out[:0]
	if p.write(v); len(p.out) > 2 && p.out[0] == '"' {
		text, _ := v.Concrete()
		if isPlain(text.Text()) {
			return text.Text()
		}
	}
	return string(p.out)
}

func isPlain(text string) bool {
	return text != "nil" && text != hidden && text[0] != '"' && strings.TrimSpace(text) == text &&
		!strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) || r == '\uFFFD' })
}

func (p *painter) put(texts ...string) {
	for _, text := range texts {
		p.out = append(p.out, text...)
	}
}

// write appends v, much as source would spell it.
func (p *painter) write(v vm.Value) {
	stopIfDone(p.interrupted)
	v, isThere := v.Concrete()
	if !isThere {
		p.put("nil")
		return
	}
	switch t := v.Type.(type) {
	case typed.Basic:
		p.writeBasic(t, v)
	case *typed.Row:
		p.put(t.Class.Name, " ", rt.IntToText(v.Int()))
	case *typed.List:
		p.writeParts(v, "[", "]", v.Len(), func(i int) { p.write(v.Item(i)) })
	case *typed.Map:
		var keys, items []vm.Value
		for key, item := range v.Entries() {
			keys, items = append(keys, key), append(items, item)
		}
		p.writeParts(v, "{ ", " }", len(keys), func(i int) { p.write(keys[i]); p.put(": "); p.write(items[i]) })
	case *typed.Class:
		defer p.enter(t)()
		p.writeFields(v, strings.TrimPrefix(t.Name+" { ", " "), " }", t.Fields)
	case *typed.Union:
		if variant := v.Variant(); len(variant.Fields) == 0 {
			p.put(variant.Name)
		} else {
			p.writeFields(v, variant.Name+"(", ")", variant.Fields)
		}
	case *typed.Opaque:
		switch held := v.Go(); held.(type) {
		case fmt.Stringer, error:
			p.put("(", t.String(), " ", strconv.Quote(fmt.Sprint(held)), ")")
		default:
			p.put("(", t.String(), ")")
		}
	default: // a function or an actor
		p.put("(", t.String(), ")")
	}
}

func (p *painter) writeBasic(t typed.Basic, v vm.Value) {
	switch t {
	case typed.Int:
		p.put(rt.IntToText(v.Int()))
	case typed.Float:
		p.put(rt.FloatToText(v.Float()))
	case typed.Bool:
		p.put(strconv.FormatBool(v.Int() != 0))
	case typed.Bytes:
		p.put("0x", hex.EncodeToString([]byte(v.Text())))
	default:
		p.out = strconv.AppendQuote(p.out, v.Text())
	}
}

func (p *painter) writeFields(v vm.Value, opening, closing string, fields []*typed.Field) {
	p.writeParts(v, opening, closing, len(fields), func(i int) {
		if p.put(fields[i].Name, ": "); p.hides(fields[i]) {
			p.put(hidden)
		} else {
			p.write(v.Field(fields[i]))
		}
	})
}

// writeParts writes those of whole between brackets.
func (p *painter) writeParts(whole vm.Value, opening, closing string, count int, writePart func(int)) {
	switch {
	case count == 0:
		p.put(strings.TrimSpace(opening), strings.TrimSpace(closing))
		return
	case slices.Contains(p.around, whole.Identity()):
		p.put(opening, "… as above", closing)
		return
	case len(p.around) == maxDepth:
		p.put(opening, "… too deep to show", closing)
		return
	}
	p.around = append(p.around, whole.Identity())
	p.put(opening)
	for i := range count {
		if i > 0 {
			p.put(", ")
		}
		if p.isBrief && (i == briefItems || len(p.out) > briefBytes) {
			p.put(fmt.Sprintf("… %d more", count-i))
			break
		}
		writePart(i)
	}
	p.put(closing)
	p.around = p.around[:len(p.around)-1]
}
