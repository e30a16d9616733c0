package calendar

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"wo/rt"
	"wo/rt/std/memo"
)

// Patterns are strftime's, because Go's layouts cannot hold arbitrary text. Go
// still does the work, with a layout for each directive.

type role uint8

const (
	other role = iota
	year
	weekday
	millis
	utcOffset
	hourOf12
	halfOfDay
)

// A directive is written with one layout. It is read with another, from text that has its shape.
type directive struct {
	write, read, shape string
	role               role
}

const (
	number      = `\d\d?`
	offsetShape = `Z|[+-]\d\d:?\d\d`
)

var directives = map[string]directive{
	"%Y": {"2006", "2006", `\d{4}`, year}, "%y": {"06", "06", `\d\d`, year},
	"%m": {"01", "1", number, other}, "%-m": {"1", "1", number, other},
	"%B": {"January", "January", `[A-Za-z]+`, other}, "%b": {"Jan", "Jan", `[A-Za-z]{3}`, other},
	"%d": {"02", "2", number, other}, "%-d": {"2", "2", number, other},
	"%A": {"Monday", "Monday", `[A-Za-z]+`, weekday}, "%a": {"Mon", "Mon", `[A-Za-z]{3}`, weekday},
	"%H": {"15", "15", number, other},
	"%I": {"03", "3", number, hourOf12}, "%-I": {"3", "3", number, hourOf12},
	"%p": {"PM", "PM", `[APap][Mm]`, halfOfDay},
	"%M": {"04", "04", `\d\d`, other}, "%S": {"05", "05", `\d\d`, other}, "%L": {".000", ".000", `\d{3}`, millis},
	"%z": {"-0700", "Z0700", offsetShape, utcOffset}, "%:z": {"-07:00", "Z0700", offsetShape, utcOffset},
	"%Z": {write: "MST"},
}

var shorthands = strings.NewReplacer("%%", "%%", "%F", "%Y-%m-%d", "%T", "%H:%M:%S")

// A pattern has a literal before each directive, and one at the end.
type pattern struct {
	literals   []string
	directives []directive
}

var (
	patterns  memo.Cache[*pattern]
	shapes    memo.Cache[*regexp.Regexp]
	percented = regexp.MustCompile(`(?s)%[-:]?.?`)
)

func newPattern(text string) (*pattern, error) {
	text = shorthands.Replace(text)
	p, literal, done := new(pattern), "", 0
	for _, span := range percented.FindAllStringIndex(text, -1) {
		name := text[span[0]:span[1]]
		literal, done = literal+text[done:span[0]], span[1]
		if d, known := directives[name]; known {
			p.literals, p.directives, literal = append(p.literals, literal), append(p.directives, d), ""
		} else if name == "%%" {
			literal += "%"
		} else {
			return nil, fmt.Errorf("the time pattern has the unknown directive %q; write %%%% for a percent sign", name)
		}
	}
	if p.literals = append(p.literals, literal+text[done:]); len(p.directives) == 0 {
		return nil, fmt.Errorf(`the time pattern %.40q has no directive; write one such as "%%Y-%%m-%%d"`, text)
	}
	return p, nil
}

func patternOf(text string, at rt.Site) *pattern {
	p, err := patterns.Get(text, newPattern)
	if err != nil {
		panic(rt.BadValue(at, "%v", err))
	}
	return p
}

func (p *pattern) has(r role) bool {
	return slices.ContainsFunc(p.directives, func(d directive) bool { return d.role == r })
}

// shape returns an expression with a group for each directive, if p can tell an instant.
func (p *pattern) shape(text string) (*regexp.Regexp, error) {
	switch {
	case !p.has(year):
		return nil, fmt.Errorf("the time pattern %.40q has no year", text)
	case p.has(hourOf12) && !p.has(halfOfDay):
		return nil, fmt.Errorf("the time pattern %.40q has %%I without %%p; write %%H for hours up to 23", text)
	}
	var shape strings.Builder
	for i, d := range p.directives {
		if d.read == "" {
			return nil, fmt.Errorf("%%Z cannot be read, since zones share abbreviations; use %%z or give the zone")
		}
		shape.WriteString(regexp.QuoteMeta(p.literals[i]) + "(" + d.shape + ")")
	}
	return regexp.Compile(`^\s*` + shape.String() + regexp.QuoteMeta(p.literals[len(p.directives)]) + `\s*$`)
}

// Format is time.format.
func Format(ms int64, patternText, zone string, at rt.Site) string {
	p, t := patternOf(patternText, at), time.UnixMilli(ms).In(Zone(zone, at))
	out := make([]byte, 0, 2*len(patternText)+8)
	for i, d := range p.directives {
		out = append(out, p.literals[i]...)
		start := len(out)
		if out = t.AppendFormat(out, d.write); d.role == millis {
			out = slices.Delete(out, start, start+1) // Go knows fractions only with their point
		}
	}
	return rt.Freeze(append(out, p.literals[len(p.directives)]...))
}

// Parse is time.parse.
func Parse(text, patternText, zoneName string, at rt.Site) rt.Opt[int64] {
	p, zone := patternOf(patternText, at), Zone(zoneName, at)
	shape, err := shapes.Get(patternText, p.shape)
	if err != nil {
		panic(rt.BadValue(at, "%v", err))
	}
	groups := shape.FindStringSubmatch(text)
	if groups == nil {
		return rt.Opt[int64]{}
	}
	pieces, layouts := groups[1:], make([]string, len(p.directives))
	for i, d := range p.directives {
		layouts[i], pieces[i] = d.read, strings.ToUpper(strings.ReplaceAll(pieces[i], ":", ""))
		if d.role == millis {
			pieces[i] = "." + pieces[i]
		}
	}
	t, err := time.ParseInLocation(strings.Join(layouts, "|"), strings.Join(pieces, "|"), time.UTC)
	if err != nil {
		return rt.Opt[int64]{}
	}
	for i, d := range p.directives {
		if d.role == weekday && !strings.EqualFold(t.Format(d.write), pieces[i]) { // Go does not look
			return rt.Opt[int64]{}
		}
	}
	if !p.has(utcOffset) {
		t = Instant(t, zone)
	}
	return rt.Some(t.UnixMilli())
}
