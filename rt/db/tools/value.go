package tools

import (
	"encoding/json"
	"fmt"
	"strings"

	"wo/rt/db/shape"
	"wo/rt/db/wire"
)

// A secret is the value of a secret field, which a printer has withheld.
type secret struct {
	field *shape.Field
	value []byte
}

// secrets are numbered from 1, in the order of their placeholders.
type secrets []secret

// Placeholder is the key of the object that stands for a secret.
const Placeholder = "@secret"

func (p *printer) withhold(b []byte, field *shape.Field, depth int) []byte {
	skipper := printer{Reader: p.Reader}
	skipper.value(nil, field.Of, depth)
	*p.secrets = append(*p.secrets, secret{field, p.Data[:len(p.Data)-len(skipper.Data)]})
	p.Reader = skipper.Reader
	return fmt.Appendf(b, `{%q:%d}`, Placeholder, len(*p.secrets))
}

// find returns what v stands for, if it is a placeholder. One counts only in the
// field that it came from, so that a secret cannot be moved to where it would show.
func (s secrets) find(field *shape.Field, v jsonValue) ([]byte, bool) {
	object, _ := v.(jsonObject)
	tag, inner := soleMember(object)
	number, _ := inner.(json.Number)
	n, err := number.Int64()
	if tag != Placeholder || err != nil || n < 1 || n > int64(len(s)) || s[n-1].field != field {
		return nil, false
	}
	return s[n-1].value, true
}

func show(t *shape.Type, value []byte) ([]byte, secrets) {
	p := printer{wire.Reader{Data: value}, new(secrets)}
	text := p.value(nil, t, 0)
	return text, *p.secrets
}

// An escaped backslash is listed so that what follows it is not taken for an escape.
var unescapeHTML = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

// ShowValue returns a stored value in the JSON of an export, but with a numbered
// placeholder for each secret field.
func ShowValue(t *shape.Type, value []byte) string {
	printed, _ := show(t, value)
	return unescapeHTML.Replace(string(printed))
}

// ParseValue is the inverse of [ShowValue]. Placeholders stand for the secrets of shown, which may be nil.
func ParseValue(t *shape.Type, text string, shown []byte) ([]byte, error) {
	v, err := parseText([]byte(text))
	if err != nil {
		return nil, err
	}
	e := encoder{checksJSON: true}
	if shown != nil {
		_, e.secrets = show(t, shown)
	}
	return e.value([]byte{}, t, v)
}
