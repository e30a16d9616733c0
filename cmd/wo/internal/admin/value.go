package admin

// Values come here in their stored encoding, and leave as text for a person: briefly
// in a cell, or whole in an input, which parses back to the same bytes.

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"wo/rt/db/shape"
	"wo/rt/db/tools"
	"wo/rt/db/wire"
)

// A mode says how to read the text of an input.
type mode string

const (
	asValue   mode = "value"
	asEscaped mode = "escaped" // a text with backslash escapes, for what a form cannot carry
	// The rest have no text.
	asNil     mode = "nil"
	asKept    mode = "unchanged" // a secret
	asDefault mode = "default"
)

// An input is a value as a form has it.
type input struct {
	Mode mode
	Text string
}

func isText(t *shape.Type) bool {
	return t.Kind == shape.Text || t.Kind == shape.HTML || t.Kind == shape.JSON
}

// isScalar reports whether values of t can be compared.
func isScalar(t *shape.Type) bool { return t.Kind < shape.Actor || t.IsEnum() }

// inputOf is the only way from a column's value to a page.
func inputOf(c *column, value []byte) input {
	if c.Secret {
		return input{Mode: asKept}
	}
	r, t := wire.Reader{Data: value}, c.Of.Required()
	var text string
	switch {
	case c.Of.Kind == shape.Optional && !r.Bool():
		return input{Mode: asNil}
	case isText(t):
		if text = r.Text(); !utf8.ValidString(text) || strings.ContainsFunc(text, isHidden) {
			return input{asEscaped, escape(text)}
		}
	case t.Kind == shape.Bytes:
		text = hex.EncodeToString(r.Span())
	case t.Kind == shape.Float:
		text = formatFloat(r.Float())
	case t.IsEnum():
		text = t.Cases[r.Int()].Name
	default:
		text = tools.ShowValue(c.Of, value)
	}
	return input{asValue, text}
}

func formatFloat(x float64) string {
	if text, err := json.Marshal(x); err == nil { // which uses an exponent only at the extremes
		return string(text)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// isHidden reports whether r would be lost in a form, or could disguise the text around it.
func isHidden(r rune) bool {
	return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control)
}

func escape(text string) string {
	var b strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == '\\' || isHidden(r) || r == utf8.RuneError && size == 1 {
			b.WriteString(strings.Trim(strconv.Quote(text[:size]), `"`))
		} else {
			b.WriteString(text[:size])
		}
		text = text[size:]
	}
	return b.String()
}

func unescape(text string) (string, error) {
	var b []byte
	for text != "" {
		r, isRune, rest, err := strconv.UnquoteChar(text, 0)
		if text = rest; err != nil {
			return "", errors.New(`a backslash must start an escape such as \\, \r, \xff or \u00e9`)
		} else if isRune {
			b = utf8.AppendRune(b, r)
		} else {
			b = append(b, byte(r))
		}
	}
	return string(b), nil
}

var errNoValue = errors.New("it needs a value")

// parse is the inverse of inputOf. shown is the value whose nested secrets the input may keep, or nil.
func parse(c *column, in input, shown []byte) (value []byte, err error) {
	t, text := c.Of.Required(), in.Text
	switch {
	case in.Mode == asEscaped && isText(t):
		if text, err = unescape(text); err != nil {
			return nil, err
		}
	case in.Mode != asValue && text != "":
		return nil, fmt.Errorf("it is set to %q, but has a value; choose one", in.Mode)
	case in.Mode == asNil && c.Of.Kind == shape.Optional:
		return wire.AppendBool(nil, false), nil
	case in.Mode != asValue:
		return nil, errNoValue
	}
	if c.Of.Kind == shape.Optional {
		value = wire.AppendBool(nil, true)
	}
	switch word := strings.TrimSpace(text); {
	case t.Kind == shape.JSON && !json.Valid([]byte(text)):
		return nil, errors.New("expected JSON")
	case isText(t):
		return wire.AppendText(value, text), nil
	case word == "" && t.Kind != shape.Bytes:
		return nil, errNoValue
	case t.Kind == shape.Bytes:
		data, err := hex.DecodeString(strings.Join(strings.Fields(text), ""))
		return wire.AppendText(value, data), expected(err, "pairs of hexadecimal digits")
	case t.Kind == shape.Int:
		n, err := parseInt(word)
		return wire.AppendInt(value, n), err
	case t.Kind == shape.Float:
		x, err := strconv.ParseFloat(word, 64)
		return wire.AppendFloat(value, x), expected(err, "a number, NaN or Inf")
	case t.IsEnum():
		text = strconv.Quote(word)
	}
	if c.Secret {
		shown = nil
	}
	return tools.ParseValue(c.Of, text, shown)
}

func expected(err error, what string) error {
	if err != nil {
		return errors.New("expected " + what)
	}
	return nil
}

// parseInt also takes a time, for a Timestamp, which a store cannot tell from an Int.
func parseInt(word string) (int64, error) {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if at, err := time.Parse(layout, word); err == nil {
			return at.UnixMilli(), nil
		}
	}
	n, err := strconv.ParseInt(word, 10, 64)
	return n, expected(err, "a whole number that fits 64 bits, or a time such as 2027-01-02T15:04:05Z")
}

// indented lays out JSON for editing, unless it fits a line, or is so long that deep nesting could take quadratic room.
func indented(text string) string {
	var b bytes.Buffer
	if len(text) < 70 || len(text) > 16<<10 || json.Indent(&b, []byte(text), "", "  ") != nil {
		return text
	}
	return b.String()
}

// skeleton returns the JSON of a blank value, from which to type a new one.
func skeleton(t *shape.Type, outer []*shape.Type) string {
	switch {
	case t.Kind == shape.Optional || slices.Contains(outer, t):
		return "null"
	case t.Kind == shape.List || t.Kind == shape.Map:
		return "[]"
	case t.Kind == shape.Int || t.Kind == shape.Float:
		return "0"
	case t.Kind == shape.Bool || t.Kind == shape.Actor:
		return "false"
	case t.Kind == shape.Bytes:
		return `{"base64":""}`
	case len(t.Cases) == 0:
		return `""`
	}
	first := t.Cases[0]
	var fields []string
	for _, f := range first.Fields {
		fields = append(fields, strconv.Quote(f.Name)+":"+skeleton(f.Of, append(outer, t)))
	}
	object := "{" + strings.Join(fields, ",") + "}"
	switch {
	case t.Kind == shape.Record:
		return object
	case fields == nil:
		return strconv.Quote(first.Name)
	}
	return "{" + strconv.Quote(first.Name) + ":" + object + "}"
}

// A cell is a value in brief.
type cell struct {
	Style string // a class of the stylesheet
	Text  string
	Aside string // the time that a number may be, or the title of the row that it refers to
	Link  string
}

// styleOf names the sort of a column, for its icon and its cells.
func styleOf(c *column) string {
	switch t := c.Of.Required(); {
	case c.Secret:
		return "secret"
	case c.Ref != "":
		return "ref"
	case t.Kind == shape.Int || t.Kind == shape.Float:
		return "number"
	case t.Kind == shape.Bool:
		return "bool"
	case t.Kind == shape.Text:
		return "text"
	case t.IsEnum():
		return "variant"
	}
	return "code"
}

const cellLength = 120

func cellOf(c *column, value []byte) cell {
	in := inputOf(c, value)
	shown := cell{Style: styleOf(c), Text: brief(in.Text)}
	switch {
	case in.Mode == asKept:
		shown.Text = "hidden"
	case in.Mode == asNil:
		return cell{Style: "absent", Text: "nil"}
	case in.Text == "":
		return cell{Style: "absent", Text: "empty"}
	case in.Mode == asEscaped:
		shown.Style = "escaped"
	case shown.Style == "bool":
		shown.Style = in.Text
	case shown.Style == "number":
		const year2001, year2100 = 1e12, 4.1e12
		if ms, err := strconv.ParseInt(in.Text, 10, 64); err == nil && year2001 < ms && ms < year2100 {
			shown.Aside = moment(ms)
		}
	}
	return shown
}

func brief(text string) string {
	count := 0
	for i := range text {
		if count++; count > cellLength {
			text = text[:i] + "…"
			break
		}
	}
	return strings.ReplaceAll(text, "\n", " ↵ ")
}

func moment(ms int64) string { return time.UnixMilli(ms).UTC().Format(time.DateTime) + " UTC" }

// grouped writes a count with commas.
func grouped(n int64) string {
	if n < 1000 {
		return strconv.FormatInt(n, 10)
	}
	return fmt.Sprintf("%s,%03d", grouped(n/1000), n%1000)
}
