// Package message has the members of httpd that read and write the parts of a
// request or a response, and need no connection.
package message

import (
	"fmt"
	"iter"
	"net/url"
	"strings"

	"wo/rt"
)

// Path returns the path of u as the router takes it: without runs of slashes,
// and decoded, except that a slash within a segment stays %2F, and a percent sign
// that could be taken for the start of that or of %25 becomes %25.
func Path(u *url.URL) string {
	if u.RawPath == "" && !strings.Contains(u.Path, "%") && !strings.Contains(u.Path, "//") {
		return u.Path
	}
	// EscapedPath would forget the escaped slashes of a path that also has a bare accent.
	escaped := u.RawPath
	if decoded, _ := url.PathUnescape(escaped); decoded != u.Path {
		escaped = u.EscapedPath()
	}
	var kept []string
	segments := strings.Split(escaped, "/")
	for i, segment := range segments {
		if segment != "" || i == 0 || i == len(segments)-1 {
			decoded, _ := url.PathUnescape(segment)
			kept = append(kept, inSegment.Replace(decoded))
		}
	}
	return strings.Join(kept, "/")
}

var inSegment = strings.NewReplacer("/", "%2F", "%2F", "%252F", "%25", "%2525")

// PathOf is httpd.path_of: the [Path] for an escaped one, unless an escape is invalid.
func PathOf(escaped string) rt.Opt[string] {
	decoded, err := url.PathUnescape(escaped)
	if err != nil {
		return rt.Opt[string]{}
	}
	return rt.Some(Path(&url.URL{Path: decoded, RawPath: escaped}))
}

// Pairs is httpd.pairs. It decodes a query or a form, keeping the last value of each key.
func Pairs(encoded string) *rt.Map[string, string] {
	last := rt.NewMap[string, string]()
	for key, value := range pairs(encoded) {
		last.Set(key, value)
	}
	return last
}

// EveryPair is httpd.every_pair: the keys and values of a query or a form, in turn.
func EveryPair(encoded string) *rt.List[string] {
	var texts []string
	for key, value := range pairs(encoded) {
		texts = append(texts, key, value)
	}
	return rt.NewList(texts...)
}

// ValuesOf is httpd.values_of: every value of one key of a query or a form.
func ValuesOf(encoded, name string) *rt.List[string] {
	var values []string
	for key, value := range pairs(encoded) {
		if key == name {
			values = append(values, value)
		}
	}
	return rt.NewList(values...)
}

// pairs reads as browsers do. url.ParseQuery would lose the order, and drop a
// pair that has a semicolon or an invalid escape.
func pairs(encoded string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for pair := range strings.SplitSeq(encoded, "&") {
			key, value, _ := strings.Cut(pair, "=")
			if pair != "" && !yield(unescape(key), unescape(value)) {
				return
			}
		}
	}
}

func unescape(s string) string {
	decoded, err := url.QueryUnescape(s)
	if err != nil {
		decoded, _ = url.QueryUnescape(escapeWhere(s, func(byte) bool { return false }))
	}
	return decoded
}

// Location is httpd.location. It escapes what no URL may hold, and leaves alone
// what is escaped already.
func Location(target string) string {
	return escapeWhere(target, func(b byte) bool { return b <= ' ' || b > '~' || strings.IndexByte("\"<>\\^`{|}", b) >= 0 })
}

// escapeWhere escapes the unfit bytes of s, and each percent sign that starts no escape.
func escapeWhere(s string, unfit func(byte) bool) string {
	var out strings.Builder
	for i := range len(s) {
		if unfit(s[i]) || s[i] == '%' && !(i+2 < len(s) && isHex(s[i+1]) && isHex(s[i+2])) {
			fmt.Fprintf(&out, "%%%02X", s[i])
		} else {
			out.WriteByte(s[i])
		}
	}
	return out.String()
}

func isHex(b byte) bool { return strings.IndexByte("0123456789abcdefABCDEF", b) >= 0 }
