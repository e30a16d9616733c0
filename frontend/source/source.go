// Package source holds the text of .wo files and names places in it.
package source

import (
	"slices"
	"strings"
)

// A File is one source file, in the form that every phase reads: without a
// byte-order mark, and with CR LF as LF.
type File struct {
	Path string // as the user would write it; diagnostics show this
	Rel  string // from the project's root, with slashes; trap reports show this
	Text string

	// LinesBefore is how many lines come before Text, if that is part of a longer input.
	LinesBefore int

	lineStarts []int32
}

// ByteOrderMark may start the content of a file.
const ByteOrderMark = "\uFEFF"

// LineBreak returns how the first line of content ends, which is how new lines should.
func LineBreak(content string) string {
	if first, _, _ := strings.Cut(content, "\n"); strings.HasSuffix(first, "\r") {
		return "\r\n"
	}
	return "\n"
}

// NewFile normalises content and indexes its lines.
func NewFile(path, rel string, content []byte) *File {
	text := strings.ReplaceAll(strings.TrimPrefix(string(content), ByteOrderMark), "\r\n", "\n")
	starts := make([]int32, 1, strings.Count(text, "\n")+1)
	for at := 0; ; {
		i := strings.IndexByte(text[at:], '\n')
		if i < 0 {
			break
		}
		at += i + 1
		starts = append(starts, int32(at))
	}
	return &File{Path: path, Rel: rel, Text: text, lineStarts: starts}
}

// LineText returns the given 1-based line without its line break.
func (f *File) LineText(line int) string {
	text, _, _ := strings.Cut(f.Text[f.startOf(line):], "\n")
	return text
}

func (f *File) startOf(line int) int32 { return f.lineStarts[line-f.LinesBefore-1] }

// A Span is the bytes [Start, End) of a file. The zero Span is no place.
type Span struct {
	File       *File
	Start, End int32
}

// Line returns the 1-based line on which s starts.
func (s Span) Line() int {
	i, exact := slices.BinarySearch(s.File.lineStarts, s.Start)
	if exact {
		i++
	}
	return s.File.LinesBefore + i
}

// Column returns the 1-based byte column at which s starts.
func (s Span) Column() int { return int(s.Start-s.File.startOf(s.Line())) + 1 }

// Text returns the bytes that s covers.
func (s Span) Text() string { return s.File.Text[s.Start:s.End] }

// To returns the span from the start of s to the end of last.
func (s Span) To(last Span) Span { return Span{s.File, s.Start, last.End} }
