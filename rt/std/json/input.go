package json

import (
	"strings"

	"wo/rt"
)

// A Source says where a document came from.
type Source uint8

// The sources. The last two are documents that [Form] has made, in which every
// value is a string, or an array of those that one name was given.
const (
	FromProgram      Source = iota
	FromPayload             // of a job, whose rows may have been deleted since
	FromWholePayload        // the same, but they must exist
	FromBody                // JSON that a client sent
	FromQuery
	FromForm // a query, in which a box or a list that is left out has been cleared
)

// Input is [Decode], with the reasons if it gives nil. It serves json.validate, and what a client sent.
func Input[T any](t *rt.Task, source Source, text string, read Reader[T], at rt.Site) (rt.Opt[T], *rt.List[*rt.Problem]) {
	d := &Decoder{Task: t, At: at, source: source, scanner: scan(text), lists: true}
	v := document(d, read)
	if d.failed {
		return v, rt.NewList(&rt.Problem{Message: d.failure()})
	}
	return v, located(text, d.problems)
}

// Row reads the id of a row that exists, or in a payload once did.
func Row[H ~int64](d *Decoder, find func(id int64) rt.Opt[H]) (none H, _ Fit) {
	d.peek()
	start := d.pos
	id, fit := Int(d)
	if fit != Fits {
		return none, fit
	}
	if d.source == FromPayload {
		return H(id), Fits
	}
	if row := find(id); row.OK {
		return row.Val, Fits
	}
	return none, d.refuse(start, "does not exist")
}

// Cleared reads a Bool or a list that has a default and no key. A browser sends
// nothing for a box that is not checked, so in a form that cannot ask for the default.
func Cleared[T any](d *Decoder, read Reader[T]) (none T, _ Fit) {
	if d.source != FromForm {
		return none, Absent
	}
	return readAside(d, "null", read)
}

const required = "is required"

// inForm reports whether every value is spelled as a string.
func (d *Decoder) inForm() bool { return d.source >= FromQuery }

// blank reports whether the next value is a field of a form that was left empty.
func (d *Decoder) blank() bool {
	return d.inForm() && d.peek() == '"' && strings.HasPrefix(d.text[d.pos:], `""`)
}

// nothing reads the next value if that is null or blank.
func (d *Decoder) nothing() bool {
	if d.blank() {
		d.skip()
		return true
	}
	return d.null()
}

// spelled reads a field of a form, of whose values the last counts. literal
// rewrites that as the JSON which read is to judge.
func spelled[T any](d *Decoder, read Reader[T], literal func(string) string) (none T, _ Fit) {
	first := d.peek()
	start, text := d.pos, ""
	if first == '[' {
		for d.open(); d.next(']'); {
			text = d.spelling(literal)
		}
	} else {
		text = d.spelling(literal)
	}
	inner := Decoder{scanner: scanner{text: text}, lists: true}
	v, fit := read(&inner)
	switch {
	case fit == Fits:
		return v, Fits
	case text == `""`:
		return none, d.refuse(start, required)
	}
	return none, d.refuse(start, inner.problems[0].message)
}

func (d *Decoder) spelling(literal func(string) string) string {
	if d.null() {
		return literal("") // the name was not sent
	}
	if d.peek() != '"' {
		d.skip()
		return "{}"
	}
	typed, _ := d.string()
	return literal(typed)
}

// numberLiteral takes what a number field can send, such as 007 and .5, and a sign.
func numberLiteral(typed string) string {
	typed = strings.TrimSpace(typed)
	sign, digits := "", strings.TrimPrefix(typed, "+")
	if strings.HasPrefix(typed, "-") {
		sign, digits = "-", typed[1:]
	}
	if digits == "" || !isDigit(digits[0]) && digits[0] != '.' {
		return stringLiteral(typed)
	}
	if digits = strings.TrimLeft(digits, "0"); digits == "" || !isDigit(digits[0]) {
		digits = "0" + digits
	}
	s := scanner{text: sign + digits}
	if s.number(); !s.finish() {
		return stringLiteral(typed)
	}
	return s.text
}

func boolLiteral(typed string) string {
	switch strings.ToLower(typed) {
	case "on", "true", "yes", "1":
		return "true"
	case "off", "false", "no", "0", "":
		return "false"
	}
	return "null"
}

func stringLiteral(typed string) string { return string(appendVerbatim(nil, typed)) }

// formItems reads the items of a list in a form: the values of a repeated name,
// those of numbered names in the order of sending, or just one.
func formItems(d *Decoder, readItem func()) {
	first := d.peek()
	switch {
	case first == '[':
		for d.open(); d.next(']'); {
			readItem()
		}
	case first == '{' && isDigit(d.text[d.pos+len(`{"`)]):
		for d.open(); d.next('}'); readItem() {
			d.key()
		}
	default:
		readItem()
	}
}
