// Package csv is the standard module csv: encoding/csv, and what spreadsheets do to it.
package csv

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"wo/rt"
)

// usualSeparators are those that are tried when none is given.
var usualSeparators = []rune{',', ';', '\t'}

// A file is decoded text whose lines end in \n.
type file struct {
	text string
	// separator is 0 unless the caller or the file has named one.
	separator rune
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func open(data, separator, encoding string, at rt.Site) file {
	text, _, err := transform.String(unicode.BOMOverride(decoder(encoding, at)), data)
	check(err, at)
	f := file{text: lineEnds.Replace(text)}
	line := 0
	for text := range strings.Lines(f.text) {
		if line++; strings.Contains(text, "\x00") {
			check(fmt.Errorf("line %d has a NUL byte, so this is not text; save it as CSV UTF-8", line), at)
		} else if !utf8.ValidString(text) {
			check(fmt.Errorf("line %d is not UTF-8; save it as CSV UTF-8, or give its encoding", line), at)
		}
	}
	first, _, _ := strings.Cut(f.text, "\n")
	if named, ok := strings.CutPrefix(strings.ToLower(strings.Trim(first, `" `)), "sep="); ok && utf8.RuneCountInString(named) == 1 {
		f.text, f.separator = f.text[len(first):], separatorOf(named, at) // the line stays, empty, to be counted
	}
	if separator != "" {
		f.separator = separatorOf(separator, at)
	}
	return f
}

func decoder(name string, at rt.Site) transform.Transformer {
	if strings.EqualFold(name, "utf-8") {
		return transform.Nop // its decoder would hide bad bytes
	}
	for _, e := range charmap.All {
		if page, ok := e.(*charmap.Charmap); ok && strings.EqualFold(strings.ReplaceAll(page.String(), " ", "-"), name) {
			return page.NewDecoder()
		}
	}
	panic(rt.BadValue(at, `csv: unknown encoding %.40q; write one such as "windows-1252"`, name))
}

func separatorOf(text string, at rt.Site) rune {
	r, size := utf8.DecodeRuneInString(text)
	if size != len(text) || strings.ContainsRune("\x00\"\r\n\ufffd", r) {
		check(fmt.Errorf("%.40q cannot be the separator", text), at)
	}
	return r
}

// candidates returns the separators that f may have.
func (f file) candidates() []rune {
	if f.separator != 0 {
		return []rune{f.separator}
	}
	return usualSeparators
}

type row struct {
	line  int
	cells []string
}

// rows yields the rows that are not blank, and an error for each that is malformed.
func (f file) rows(separator rune) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		reader := csv.NewReader(strings.NewReader(f.text))
		reader.Comma, reader.FieldsPerRecord = separator, -1
		reader.TrimLeadingSpace = !isBlank(string(separator)) // or empty cells would be trimmed away
		for {
			cells, err := reader.Read()
			if err == io.EOF {
				return
			}
			if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
				err = fmt.Errorf("line %d has a stray or unclosed quote; a cell with quotes is written like \"5\"\" disk\"", malformed.StartLine)
			}
			r := row{cells: cells}
			if err == nil {
				if allBlank(cells) {
					continue
				}
				r.line, _ = reader.FieldPos(0)
				for i, cell := range cells {
					cells[i] = unguard(cell)
				}
			}
			if !yield(r, err) {
				return
			}
		}
	}
}

func isBlank(cell string) bool { return strings.TrimSpace(cell) == "" }

func allBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return !isBlank(cell) })
}

func unevenRows(r, model row) error {
	return fmt.Errorf("line %d has %s, but line %d has %d", r.line, cellCount(len(r.cells)), model.line, len(model.cells))
}

func cellCount(n int) string {
	if n == 1 {
		return "1 cell"
	}
	return fmt.Sprint(n, " cells")
}

func check(err error, at rt.Site) {
	if err != nil {
		panic(rt.BadValue(at, "csv: %v", err))
	}
}
