// Package diag holds what the compiler has to say about a program, as data,
// and prints it.
package diag

import (
	"cmp"
	"fmt"
	"slices"

	"wo/frontend/source"
)

// A Diagnostic is one error or warning.
type Diagnostic struct {
	Code    Code
	Span    source.Span
	Message string // one line: what is wrong, and how to mend it
	Related []Site
	Fixes   []Fix
}

// A Site is another place that explains a diagnostic.
type Site struct {
	Span  source.Span
	Label string
}

// Relate adds a related site to d.
func (d *Diagnostic) Relate(span source.Span, label string) {
	d.Related = append(d.Related, Site{span, label})
}

// A List collects the diagnostics of all phases. The zero List is empty and
// ready to use. It is not safe for concurrent use: fill one each and Merge.
type List struct {
	all    []*Diagnostic
	errors int

	suggested respelling // for the next report
}

// Report adds a diagnostic, and returns it so that sites can be related.
func (l *List) Report(code Code, span source.Span, format string, args ...any) *Diagnostic {
	d := &Diagnostic{Code: code, Span: span, Message: fmt.Sprintf(format, args...)}
	l.suggested.offerTo(d)
	l.all, l.suggested = append(l.all, d), respelling{}
	if !code.IsWarning() {
		l.errors++
	}
	return d
}

// Merge adds the diagnostics of other to l.
func (l *List) Merge(other *List) {
	l.all = append(l.all, other.all...)
	l.errors += other.errors
}

// Errors returns how many errors have been reported, duplicates included.
func (l *List) Errors() int { return l.errors }

// HasErrors reports whether l holds anything worse than a warning.
func (l *List) HasErrors() bool { return l.errors > 0 }

// Sorted returns the diagnostics by path and position. Ties keep the order of
// reporting, and of several with one code and position only the first is kept.
func (l *List) Sorted() []Diagnostic {
	order := slices.Clone(l.all)
	slices.SortStableFunc(order, comparePlaces)
	var sorted []Diagnostic
	tied := 0 // sorted[tied:] share one position
	for _, d := range order {
		if tied < len(sorted) && comparePlaces(&sorted[tied], d) != 0 {
			tied = len(sorted)
		}
		if !slices.ContainsFunc(sorted[tied:], func(kept Diagnostic) bool { return kept.Code == d.Code }) {
			sorted = append(sorted, *d)
		}
	}
	return sorted
}

func comparePlaces(a, b *Diagnostic) int {
	return cmp.Or(cmp.Compare(a.Span.File.Path, b.Span.File.Path), cmp.Compare(a.Span.Start, b.Span.Start))
}
