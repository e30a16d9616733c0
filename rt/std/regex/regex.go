// Package regex is the standard module regex.
package regex

import (
	"regexp"
	"strings"

	"wo/rt"
	"wo/rt/std/memo"
)

var compiled memo.Cache[*regexp.Regexp]

func compile(pattern string, at rt.Site) *regexp.Regexp {
	re, err := compiled.Get(pattern, regexp.Compile)
	if err != nil {
		panic(rt.BadValue(at, "%v", err))
	}
	return re
}

// Matches is regex.matches.
func Matches(pattern, text string, at rt.Site) bool { return compile(pattern, at).MatchString(text) }

// Find is regex.find.
func Find(pattern, text string, at rt.Site) *rt.List[string] {
	if groups := compile(pattern, at).FindStringSubmatch(text); groups != nil {
		return rt.NewList(groups...)
	}
	return nil
}

// FindAll is regex.find_all.
func FindAll(pattern, text string, at rt.Site) *rt.List[*rt.List[string]] {
	matches := rt.NewList[*rt.List[string]]()
	for _, groups := range compile(pattern, at).FindAllStringSubmatch(text, -1) {
		matches.Push(rt.NewList(groups...))
	}
	return matches
}

// Split is regex.split.
func Split(pattern, text string, at rt.Site) *rt.List[string] {
	return rt.NewList(compile(pattern, at).Split(text, -1)...)
}

// Replace is regex.replace.
func Replace(pattern, text, replacement string, at rt.Site) string {
	re := compile(pattern, at)
	return re.ReplaceAllString(text, template(replacement, re.NumSubexp(), at))
}

// template respells a replacement for Go, which would take $1st for a group
// named 1st, and put nothing in the place of a group that does not exist.
func template(replacement string, groups int, at rt.Site) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(replacement, "$")
		out.WriteString(before)
		switch {
		case !found:
			return out.String()
		case after != "" && '0' <= after[0] && after[0] <= '9':
			if int(after[0]-'0') > groups {
				panic(rt.BadValue(at, "the pattern has no group $%c; write $$ for a dollar sign", after[0]))
			}
			out.WriteString("${" + after[:1] + "}")
			replacement = after[1:]
		default:
			out.WriteString("$$")
			replacement = strings.TrimPrefix(after, "$")
		}
	}
}

// Quote is regex.quote.
func Quote(text string) string { return regexp.QuoteMeta(text) }
