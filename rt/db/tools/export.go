package tools

import (
	"bufio"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

const exportVersion = 2

// A header is the first line of an export: all that a store holds beside its rows.
type header struct {
	Version int              `json:"wo_store"`
	Rows    *int64           `json:"rows"` // how many follow; version 1 does not say
	Schema  *shape.Schema    `json:"schema"`
	LastIDs map[string]int64 `json:"last_ids"`
}

// Export writes the named table, or all of them if table is "", as JSON Lines:
// a header, then the rows by table and id.
func (s Store) Export(w io.Writer, table string) error {
	c, err := s.read()
	if err != nil {
		return err
	}
	defer c.Close()
	summary := newSummary(c.schema)
	if err := c.rows(summary.count); err != nil { // so damage shows before anything is written
		return err
	}
	if table != "" {
		number, err := c.table(table)
		if err != nil {
			return err
		}
		summary.Tables = summary.Tables[number : number+1]
	}
	head := header{Version: exportVersion, Schema: summary.portableSchema(), LastIDs: map[string]int64{}}
	head.Rows = new(summary.Rows())
	for _, t := range summary.Tables {
		head.LastIDs[t.Name] = t.LastID
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(head); err != nil {
		return err
	}
	return c.writeRows(w, summary)
}

// portableSchema describes the tables by name, and leaves out the forms that go without saying.
func (s *Summary) portableSchema() *shape.Schema {
	var tables []shape.Table
	for _, t := range s.ByName() {
		tables = append(tables, t.Table)
	}
	schema := shape.NewSchema(tables, s.Migrations)
	for _, t := range schema.Tables {
		for i, c := range t.Columns {
			if len(c.Forms) == 1 && c.Forms[0].Type == c.Type {
				t.Columns[i].Forms = nil
			}
		}
	}
	return schema
}

// ExportRows is Export without the header, so that stores with the same rows give
// the same text whichever back end wrote them. A store that was never created has no rows.
func (s Store) ExportRows(w io.Writer) error {
	c, err := s.read()
	if absent(err) {
		return nil
	} else if err != nil {
		return err
	}
	defer c.Close()
	summary := newSummary(c.schema)
	if err := c.rows(summary.count); err != nil {
		return err
	}
	return c.writeRows(w, summary)
}

// writeRows reads the files once for each table, so that it holds no rows in memory.
func (c *contents) writeRows(w io.Writer, summary *Summary) error {
	out := bufio.NewWriterSize(w, 64<<10)
	var line []byte
	var cells [][]byte
	for _, t := range slices.DeleteFunc(summary.ByName(), func(t TableSummary) bool { return t.Rows == 0 }) {
		number := shape.Index(c.schema.Tables, t.Name)
		start := append(appendString([]byte(`{"table":`), t.Name), `,"id":`...)
		err := c.rows(func(op *wire.Op) (err error) {
			if op.Table != number || op.Verb != wire.Insert {
				return nil
			}
			line = append(strconv.AppendInt(append(line[:0], start...), op.ID, 10), `,"row":`...)
			if line, cells, err = appendRow(line, cells, &t.Table, op.Body); err == nil {
				line = append(line, "}\n"...)
				_, err = out.Write(line)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return out.Flush()
}

// appendRow appends a row as a JSON object, without the columns that it lacks,
// and returns its cells as well.
func appendRow(b []byte, cells [][]byte, t *shape.Table, row []byte) (_ []byte, _ [][]byte, err error) {
	if cells, err = t.Split(cells, row); err != nil {
		return nil, nil, err
	}
	b = append(b, '{')
	for i := range t.Columns {
		c := &t.Columns[i]
		if form := c.FormIn(cells); form != nil {
			p := printer{Reader: wire.Reader{Data: cells[form.Cell]}}
			b = p.value(appendKey(b, c.Name), form.Of, 0)
			if err := p.Finish(); err != nil {
				return nil, nil, fmt.Errorf("%s.%s: %w", t.Name, c.Name, err)
			}
		}
	}
	return append(b, '}'), cells, nil
}

// appendKey starts a member of the object that b ends within.
func appendKey(b []byte, name string) []byte {
	if b[len(b)-1] != '{' {
		b = append(b, ',')
	}
	return append(appendString(b, name), ':')
}

// A printer turns stored values into JSON that loses nothing.
type printer struct {
	wire.Reader
	secrets *secrets // if set, it takes the values of secret fields, and they are not printed
}

func (p *printer) fields(b []byte, fields []shape.Field, depth int) []byte {
	b = append(b, '{')
	for i := range fields {
		if b = appendKey(b, fields[i].Name); fields[i].Secret && p.secrets != nil {
			b = p.withhold(b, &fields[i], depth)
		} else {
			b = p.value(b, fields[i].Of, depth)
		}
	}
	return append(b, '}')
}

func (p *printer) value(b []byte, t *shape.Type, depth int) []byte {
	if depth++; depth > shape.MaxDepth || p.Malformed {
		p.Fail()
		return b
	}
	switch t.Kind {
	case shape.Int:
		return strconv.AppendInt(b, p.Int(), 10)
	case shape.Bool, shape.Actor:
		return strconv.AppendBool(b, p.Bool())
	case shape.Float:
		x := p.Float()
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return fmt.Appendf(b, `{"bits":"%016x"}`, math.Float64bits(x))
		}
		return strconv.AppendFloat(b, x, 'g', -1, 64)
	case shape.Text, shape.JSON, shape.HTML, shape.Bytes:
		text := p.Span()
		if t.Kind != shape.Bytes && utf8.Valid(text) {
			return appendString(b, string(text))
		}
		return append(base64.StdEncoding.AppendEncode(append(b, `{"base64":"`...), text), `"}`...)
	case shape.Optional:
		if !p.Bool() {
			return append(b, "null"...)
		}
		return p.value(b, t.Elem, depth)
	case shape.Record:
		return p.fields(b, t.Cases[0].Fields, depth)
	case shape.Choice:
		return p.choice(b, t, depth)
	}
	b = append(b, '[')
	for i, count := 0, p.Len(); i < count && !p.Malformed; i++ {
		if i > 0 {
			b = append(b, ',')
		}
		if t.Kind == shape.List {
			b = p.value(b, t.Elem, depth)
		} else {
			b = append(p.value(append(b, '['), t.Key, depth), ',')
			b = append(p.value(b, t.Elem, depth), ']')
		}
	}
	return append(b, ']')
}

func (p *printer) choice(b []byte, t *shape.Type, depth int) []byte {
	number := p.Int()
	if number < 0 || number >= int64(len(t.Cases)) {
		p.Fail()
		return b
	}
	c := &t.Cases[number]
	if len(c.Fields) == 0 {
		return appendString(b, c.Name)
	}
	b = append(appendString(append(b, '{'), c.Name), ':')
	return append(p.fields(b, c.Fields, depth), '}')
}

func appendString(b []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // a string always marshals
	return append(b, quoted...)
}
