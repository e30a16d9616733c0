package diag

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"wo/frontend/source"
)

// A Fix is one way to mend what a diagnostic reports.
type Fix struct {
	Title string // in the imperative
	Edits []Edit // in one file, and not overlapping
	// Safe marks a fix that keeps what the program does, which needs no one's review.
	Safe bool
}

// An Edit replaces the text of a span, which may be empty.
type Edit struct {
	Span source.Span
	Text string
}

// Offer adds a fix to d.
func (d *Diagnostic) Offer(fix Fix) { d.Fixes = append(d.Fixes, fix) }

// Removal returns the edit that deletes span with the blanks on one side, or
// with its lines if it has them to itself.
func Removal(span source.Span) Edit {
	text := span.File.Text
	start := int32(len(strings.TrimRight(text[:span.Start], " \t")))
	end := int32(len(text) - len(strings.TrimLeft(text[span.End:], " \t")))
	switch startsLine := start == 0 || text[start-1] == '\n'; {
	case startsLine && strings.HasPrefix(text[end:], "\n"):
		span.Start, span.End = start, end+1
	case startsLine || start == span.Start:
		span.End = end
	default:
		span.Start = start
	}
	return Edit{Span: span}
}

// SafeFixes returns, for each file, safe fixes that can be applied together. Of
// two whose edits touch it keeps the first; checking again brings back the other.
func SafeFixes(diagnostics []Diagnostic) map[*source.File][]Fix {
	chosen := map[*source.File][]Fix{}
	taken := map[*source.File][]bool{} // for each offset
	for _, d := range diagnostics {
		i := slices.IndexFunc(d.Fixes, func(fix Fix) bool { return fix.Safe })
		if i < 0 {
			continue
		}
		fix := d.Fixes[i]
		file := fix.Edits[0].Span.File
		if taken[file] == nil {
			taken[file] = make([]bool, len(file.Text)+1)
		}
		covered := func(e Edit) []bool { return taken[file][e.Span.Start : e.Span.End+1] }
		if slices.ContainsFunc(fix.Edits, func(e Edit) bool { return slices.Contains(covered(e), true) }) {
			continue
		}
		for _, e := range fix.Edits {
			for at := range covered(e) {
				covered(e)[at] = true
			}
		}
		chosen[file] = append(chosen[file], fix)
	}
	return chosen
}

// Apply returns content, the bytes that the fixes' file was read from, with their
// edits made. It keeps a byte-order mark, and new lines end as the first line does.
func Apply(content []byte, fixes ...Fix) []byte {
	var edits []Edit
	for _, fix := range fixes {
		edits = append(edits, fix.Edits...)
	}
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	lineBreak := source.LineBreak(string(content))
	rest := bytes.TrimPrefix(content, []byte(source.ByteOrderMark))
	out := slices.Clone(content[:len(content)-len(rest)])
	var at int32 // where rest starts, in the text that spans count
	upTo := func(end int32) (passed []byte) {
		n := 0
		for ; at < end; at++ {
			if bytes.HasPrefix(rest[n:], []byte("\r\n")) {
				n++
			}
			n++
		}
		passed, rest = rest[:n], rest[n:]
		return passed
	}
	for _, e := range edits {
		out = append(out, upTo(e.Span.Start)...)
		out = append(out, strings.ReplaceAll(e.Text, "\n", lineBreak)...)
		upTo(e.Span.End)
	}
	return append(out, rest...)
}
