package tools

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

// A jsonValue is nil, a bool, a json.Number, a string, a []jsonValue or a jsonObject.
type (
	jsonValue  = any
	jsonObject = map[string]jsonValue
)

func parseLine(line []byte) (jsonObject, error) {
	value, err := parseText(line)
	object, ok := value.(jsonObject)
	if !ok && err == nil || errors.Is(err, errTrailing) {
		return nil, errors.New("expected one JSON object")
	}
	return object, err
}

var errTrailing = errors.New("expected one JSON value")

// parseText goes by tokens because json.Unmarshal stops at a nesting that stored
// values may exceed, and lets a repeated key overwrite a value.
func parseText(text []byte) (jsonValue, error) {
	if !utf8.Valid(text) {
		return nil, errors.New("it is not UTF-8")
	}
	tokens := json.NewDecoder(bytes.NewReader(text))
	tokens.UseNumber()
	value, err := parseValue(tokens, 0)
	if err != nil {
		return nil, fmt.Errorf("it is not valid JSON: %w", err)
	}
	if _, err := tokens.Token(); err != io.EOF {
		return nil, errTrailing
	}
	return value, nil
}

func parseValue(tokens *json.Decoder, depth int) (jsonValue, error) {
	token, err := tokens.Token()
	opening, nested := token.(json.Delim)
	if !nested {
		return token, err
	}
	if depth > shape.MaxDepth {
		return nil, fmt.Errorf("it nests more than %d deep", shape.MaxDepth)
	}
	items := []jsonValue{}
	for tokens.More() { // an object's keys come as items too
		item, err := parseValue(tokens, depth+1)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if _, err := tokens.Token(); err != nil || opening == '[' {
		return items, err
	}
	object := make(jsonObject, len(items)/2)
	for pair := range slices.Chunk(items, 2) {
		object[pair[0].(string)] = pair[1]
	}
	if len(object) != len(items)/2 {
		return nil, errors.New("an object repeats a key")
	}
	return object, nil
}

// encodeRow is the inverse of appendRow. An optional column may be left out.
func encodeRow(t *shape.Table, object jsonObject) (_ []byte, err error) {
	if err := refuseStrangers(t.Columns, object); err != nil {
		return nil, err
	}
	cells := make([][]byte, t.Cells)
	for i := range t.Columns {
		c := &t.Columns[i]
		if v, given := object[c.Name]; given || !c.Dormant {
			if err := encodeCell(cells, c, v); err != nil {
				return nil, fmt.Errorf("%s: %w", c.Name, err) // naming every level of a deep value would take quadratic space
			}
		}
	}
	return wire.AppendRow(nil, cells), nil
}

// encodeCell gives a value the form that has exactly its fields, or else the one for new values.
func encodeCell(cells [][]byte, c *shape.Column, v jsonValue) (err error) {
	for _, form := range c.Forms {
		if cells[form.Cell], err = (encoder{exact: true}).value(nil, form.Of, v); err == nil {
			return nil
		}
	}
	cells[c.Forms[0].Cell], err = encoder{}.value(nil, c.Forms[0].Of, v)
	return err
}

func refuseStrangers[M shape.Member](members []M, object jsonObject) error {
	var strangers []string
	for name := range object {
		if shape.Index(members, name) < 0 {
			strangers = append(strangers, name)
		}
	}
	if strangers != nil {
		return fmt.Errorf("%s: there is no such field", slices.Min(strangers))
	}
	return nil
}

// An encoder is the inverse of a [printer].
type encoder struct {
	exact      bool    // not even an optional field may be left out
	checksJSON bool    // the text of a json.Value must parse
	secrets    secrets // what the placeholders of a printer stand for
}

func (e encoder) fields(b []byte, fields []shape.Field, object jsonObject) (_ []byte, err error) {
	if err := refuseStrangers(fields, object); err != nil {
		return nil, err
	}
	if e.exact && len(object) < len(fields) {
		return nil, shape.ErrIncomplete
	}
	for i := 0; i < len(fields) && err == nil; i++ {
		if kept, ok := e.secrets.find(&fields[i], object[fields[i].Name]); ok {
			b = append(b, kept...)
		} else {
			b, err = e.value(b, fields[i].Of, object[fields[i].Name])
		}
	}
	if err != nil {
		return nil, err
	}
	return b, nil
}

func (e encoder) value(b []byte, t *shape.Type, v jsonValue) ([]byte, error) {
	if t.Kind == shape.Optional {
		if b = wire.AppendBool(b, v != nil); v == nil {
			return b, nil
		}
		return e.value(b, t.Elem, v)
	}
	textual := t.Kind == shape.Text || t.Kind == shape.Bytes || t.Kind == shape.JSON || t.Kind == shape.HTML
	switch v := v.(type) {
	case bool:
		if t.Kind == shape.Bool || t.Kind == shape.Actor {
			return wire.AppendBool(b, v), nil
		}
	case json.Number:
		if n, err := v.Int64(); err == nil && t.Kind == shape.Int {
			return wire.AppendInt(b, n), nil
		}
		if x, err := v.Float64(); err == nil && t.Kind == shape.Float {
			return wire.AppendFloat(b, x), nil
		}
	case string:
		if t.Kind == shape.Bytes { // it may be meant as the bytes, or as their base64
			return nil, errors.New(`expected Bytes as {"base64": "…"}, not as a plain string`)
		}
		if t.Kind == shape.JSON && e.checksJSON && v != "" && !json.Valid([]byte(v)) {
			return nil, errors.New("expected the text of a json.Value to be JSON")
		}
		if textual {
			return wire.AppendText(b, v), nil
		}
		if t.Kind == shape.Choice {
			return e.choice(b, t, v, jsonObject{})
		}
	case []jsonValue:
		if t.Kind == shape.List || t.Kind == shape.Map {
			return e.items(b, t, v)
		}
	case jsonObject:
		if t.Kind == shape.Record {
			return e.fields(b, t.Cases[0].Fields, v)
		}
		tag, inner := soleMember(v)
		if fields, ok := inner.(jsonObject); ok && t.Kind == shape.Choice {
			return e.choice(b, t, tag, fields)
		}
		digits, ok := inner.(string)
		if text, err := base64.StdEncoding.DecodeString(digits); ok && err == nil && tag == "base64" && textual {
			return wire.AppendText(b, text), nil
		}
		if bits, err := strconv.ParseUint(digits, 16, 64); err == nil && tag == "bits" && t.Kind == shape.Float {
			return wire.AppendFloat(b, math.Float64frombits(bits)), nil
		}
	}
	return nil, fmt.Errorf("expected a value of type %s", t)
}

func soleMember(object jsonObject) (string, jsonValue) {
	if len(object) == 1 {
		for key, value := range object {
			return key, value
		}
	}
	return "", nil
}

func (e encoder) choice(b []byte, t *shape.Type, name string, fields jsonObject) ([]byte, error) {
	number := shape.Index(t.Cases, name)
	if number < 0 {
		return nil, fmt.Errorf("%s has no variant %q", t, name)
	}
	return e.fields(wire.AppendInt(b, int64(number)), t.Cases[number].Fields, fields)
}

func (e encoder) items(b []byte, t *shape.Type, items []jsonValue) (_ []byte, err error) {
	b = wire.AppendLen(b, len(items))
	keys := map[string]bool{}
	for _, item := range items {
		if t.Kind == shape.Map {
			entry, _ := item.([]jsonValue)
			if len(entry) != 2 {
				return nil, fmt.Errorf("expected [key, value] as an entry of %s", t)
			}
			start := len(b)
			if b, err = e.value(b, t.Key, entry[0]); err != nil {
				return nil, err
			} else if keys[string(b[start:])] {
				return nil, fmt.Errorf("a %s repeats a key", t)
			}
			item, keys[string(b[start:])] = entry[1], true
		}
		if b, err = e.value(b, t.Elem, item); err != nil {
			return nil, err
		}
	}
	return b, nil
}
