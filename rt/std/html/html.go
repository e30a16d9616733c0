// Package html has the escapers that the compiler puts around the holes of an
// Html literal. Which of them a hole needs is decided in frontend/markup, so
// none knows its surroundings. Each returns its argument if that needs no change.
package html

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// blocked stands for a value that no escaping would make safe in its place.
const blocked = "blocked"

// An alphabet has the replacement of each byte that needs one.
type alphabet [256]string

// spelling returns the alphabet that writes each of chars in the given format,
// and then the exceptions: pairs of a byte and its replacement.
func spelling(format, chars string, exceptions ...string) *alphabet {
	var a alphabet
	for _, c := range []byte(chars) {
		a[c] = fmt.Sprintf(format, c)
	}
	for i := 0; i < len(exceptions); i += 2 {
		a[exceptions[i][0]] = exceptions[i+1]
	}
	return &a
}

func (a *alphabet) replace(s string) string {
	size := len(s)
	for _, c := range []byte(s) {
		size += len(a[c])
	}
	if size == len(s) {
		return s
	}
	var out strings.Builder
	out.Grow(size)
	done := 0
	for i, c := range []byte(s) {
		if a[c] != "" {
			out.WriteString(s[done:i])
			out.WriteString(a[c])
			done = i + 1
		}
	}
	out.WriteString(s[done:])
	return out.String()
}

// bytesWhere returns all the bytes that pass a test.
func bytesWhere(passes func(byte) bool) string {
	var all []byte
	for c := range 256 {
		if passes(byte(c)) {
			all = append(all, byte(c))
		}
	}
	return string(all)
}

const space = " \t\n\f\r"

func isAlphanumeric(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }

func isHex(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'f' }

var (
	inText   = spelling("&#%d;", "'", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "&", "&amp;")
	inMarkup = spelling("&#%d;", "'", "<", "&lt;", ">", "&gt;", `"`, "&quot;")
	inBare   = spelling("&#%d;", space+"\v'=`", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "&", "&amp;")
)

// Text escapes s for a place between tags, or in a quoted attribute.
func Text(s string) string { return inText.replace(s) }

// Flat is [Text] for markup, whose character references stay as they are.
func Flat(markup string) string { return inMarkup.replace(markup) }

// Bare escapes s for a part of an attribute that has no quotes.
func Bare(s string) string { return inBare.replace(s) }

// BareValue is [Bare] for the whole value, which must not vanish.
func BareValue(s string) string {
	if s == "" {
		return `""`
	}
	return Bare(s)
}

// Flag returns an attribute such as `checked`, if it is on.
func Flag(on bool, attribute string) string {
	if on {
		return attribute
	}
	return ""
}

// SafeURL lets through a relative URL, and those whose schemes run nothing.
func SafeURL(s string) string {
	end := strings.IndexAny(s, ":/")
	if end < 0 || s[end] == '/' {
		return s
	}
	switch strings.ToLower(s[:end]) {
	case "http", "https", "mailto":
		return s
	}
	return "#" + blocked
}

func percentEncoding(except string) *alphabet {
	return spelling("%%%02x", bytesWhere(func(c byte) bool { return !isAlphanumeric(c) && strings.IndexByte(except, c) < 0 }))
}

var inQuery, inURL = percentEncoding("-._~"), percentEncoding("-._~%!#$&*+,/:;=?@[]")

// Query escapes s for a place after the `?` or `#` of a URL.
func Query(s string) string { return inQuery.replace(s) }

// URL encodes what a URL cannot hold, and leaves its structure and escapes alone.
func URL(s string) string {
	if !strings.Contains(s, "%") {
		return inURL.replace(s)
	}
	parts := strings.Split(inURL.replace(strings.ReplaceAll(s, "%", "%%")), "%%")
	for i, part := range parts {
		if i > 0 && (len(part) < 2 || !isHex(part[0]) || !isHex(part[1])) {
			parts[i] = "25" + part
		}
	}
	return strings.Join(parts, "%")
}

// Srcset treats each of a list of images, which is a URL and then its size.
func Srcset(s string) string {
	images := strings.Split(s, ",")
	for i, image := range images {
		url := strings.TrimLeft(image, space)
		lead, size := image[:len(image)-len(url)], ""
		if end := strings.IndexAny(url, space); end >= 0 {
			url, size = url[:end], url[end:]
		}
		odd := func(r rune) bool {
			return r >= utf8.RuneSelf || !isAlphanumeric(byte(r)) && !strings.ContainsRune(space+".", r)
		}
		if images[i] = lead + URL(url) + size; SafeURL(url) != url || strings.ContainsFunc(size, odd) {
			images[i] = "#" + blocked
		}
	}
	return strings.Join(images, ",")
}

// inScript returns the alphabet of a JavaScript literal, which also has the
// characters coded by their numbers and those quoted with a backslash.
func inScript(coded, quoted string) *alphabet {
	controls := bytesWhere(func(c byte) bool { return c < ' ' })
	a := spelling(`\u%04x`, controls+`"&'+<>`+coded, "\t", `\t`, "\n", `\n`, "\f", `\f`, "\r", `\r`)
	for _, c := range `/\` + quoted {
		a[c] = `\` + string(c)
	}
	return a
}

var (
	inString   = inScript("`", "")
	inTemplate = inScript("`${}", "")
	inRegexp   = inScript("", "$()*-.?[]^{|}")
	inJSON     = spelling(`\u%04x`, "&<>")
)

// oneLine escapes the two characters beyond ASCII that end a line of JavaScript.
func oneLine(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\u2028", `\u2028`), "\u2029", `\u2029`)
}

// ScriptString escapes s for a place between the quotes of a JavaScript string.
func ScriptString(s string) string { return oneLine(inString.replace(s)) }

// ScriptTemplate escapes s for a place between the backticks of a JavaScript template.
func ScriptTemplate(s string) string { return oneLine(inTemplate.replace(s)) }

// ScriptRegexp makes a part of a JavaScript pattern that matches just s.
func ScriptRegexp(s string) string {
	if s == "" {
		return "(?:)" // two slashes would start a comment
	}
	return oneLine(inRegexp.replace(s))
}

// ScriptValue makes a JavaScript expression of a JSON document.
func ScriptValue(json string) string {
	if isAlphanumeric(json[len(json)-1]) {
		return " " + json + " " // a number or a word could run into its neighbours
	}
	return oneLine(inJSON.replace(json))
}

// The space ends an escape, and is no part of the string.
var inStyle = spelling(`\%x `, "\x00\t\n\f\r\"&'()+/:;<>{}", `\`, `\\`)

// StyleString escapes s for a place between the quotes of a CSS string.
func StyleString(s string) string { return inStyle.replace(s) }

// StyleValue lets through CSS that stays within one value and calls nothing,
// such as `10px`, `#fa0` or `bold`.
func StyleValue(s string) string {
	if strings.ContainsAny(s, "\x00\"'()/;@[\\]`{}<>") || strings.Contains(s, "--") {
		return blocked
	}
	return s
}
