package json

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"wo/rt"
)

// A problem is a value that does not fit. It knows only where it is in the text:
// paths are worked out afterwards, so that a document that fits pays nothing for them.
type problem struct {
	at      int  // the offset of the value
	inField bool // it is about the field called key of the object there
	key     string
	message string
}

func (d *Decoder) note(p problem) Fit {
	if d.lists {
		d.problems = append(d.problems, p)
	} else {
		d.fail()
	}
	return Misfit
}

// refuse notes that the value at start, which has been read, does not fit.
func (d *Decoder) refuse(start int, message string) Fit {
	return d.note(problem{at: start, message: message})
}

// reject reads the value that peek has come to, which is of the wrong type.
func (d *Decoder) reject(message string) Fit {
	if d.blank() {
		message = required
	}
	fit := d.refuse(d.pos, message)
	d.skip()
	return fit
}

// failure says why the document failed.
func (s *scanner) failure() string {
	if s.depth > maxDepth {
		return fmt.Sprintf("nests more than %d deep", maxDepth)
	}
	before := s.text[:s.failedAt]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("is not valid JSON at line %d, column %d", strings.Count(before, "\n")+1, utf8.RuneCountInString(line)+1)
}

// A locator walks a valid document, and gives problems their paths.
type locator struct {
	scanner
	problems []problem
	pending  []int // indexes of problems, by offset
	found    []*rt.Problem
	path     []byte
	// room is how many bytes the paths may still take. Without a limit, many
	// problems under one long key would cost the square of the document's size.
	room int
}

// located lists problems in the order in which they were noted.
func located(text string, problems []problem) *rt.List[*rt.Problem] {
	l := locator{scanner: scan(text), problems: problems, found: make([]*rt.Problem, len(problems)), room: 1<<20 + 8*len(text)}
	for i := range problems {
		l.pending = append(l.pending, i)
	}
	slices.SortFunc(l.pending, func(a, b int) int { return cmp.Compare(problems[a].at, problems[b].at) })
	l.walk()
	list := rt.NewList(slices.DeleteFunc(l.found, func(p *rt.Problem) bool { return p == nil })...)
	if len(l.pending) > 0 {
		list.Push(&rt.Problem{Message: fmt.Sprintf("has %d more problems", len(l.pending))})
	}
	return list
}

func (l *locator) busy() bool { return len(l.pending) > 0 && l.room > 0 }

func (l *locator) walk() {
	first := l.peek()
	for ; l.busy() && l.problems[l.pending[0]].at <= l.pos; l.pending = l.pending[1:] {
		p, path := l.problems[l.pending[0]], l.path
		if p.inField {
			path = appendKey(path, p.key)
		}
		l.found[l.pending[0]] = &rt.Problem{Path: string(path), Message: p.message}
		l.room -= len(path)
	}
	own := len(l.path)
	switch first {
	case '{':
		for l.open(); l.busy() && l.next('}'); l.walk() {
			l.path = appendKey(l.path[:own], l.key())
		}
	case '[':
		l.open()
		for i := int64(0); l.busy() && l.next(']'); i++ {
			l.path = append(strconv.AppendInt(append(l.path[:own], '['), i, 10), ']')
			l.walk()
		}
	default:
		l.skip()
	}
}

// appendKey quotes a key that would read as something else in a path.
func appendKey(path []byte, key string) []byte {
	switch {
	case key == "" || strings.ContainsAny(key, ".[]") || plainPrefix(key, false) < len(key):
		return append(appendString(append(path, '['), key, true), ']')
	case len(path) > 0:
		path = append(path, '.')
	}
	return append(path, key...)
}
