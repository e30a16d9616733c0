// Package url is the standard module url.
package url

import (
	"cmp"
	"iter"
	"net/url"
	"strconv"
	"strings"

	"wo/rt"
)

// parse refuses what a browser would take to another host than Go does, since
// programs check a URL here and then redirect to it.
func parse(text string) (u *url.URL, port uint64, ok bool) {
	u, err := url.Parse(text)
	if err != nil {
		return nil, 0, false
	}
	KeepSegments(u)
	port, err = strconv.ParseUint(cmp.Or(u.Port(), "0"), 10, 16)
	lacksHost := u.Hostname() == "" && (u.Scheme == "http" || u.Scheme == "https" || strings.HasPrefix(text, "//"))
	beforeQuery, _, _ := strings.Cut(text, "?")
	return u, port, err == nil && !lacksHost && !strings.HasPrefix(text, " ") && !strings.Contains(beforeQuery, `\`)
}

// KeepSegments encodes what u's path left unencoded. Go would encode such a path
// anew from its decoded form, in which a %2F has become a slash.
func KeepSegments(u *url.URL) {
	if u.RawPath == "" || u.RawPath == u.EscapedPath() {
		return
	}
	segments := strings.Split(u.RawPath, "/")
	for i, segment := range segments {
		decoded, _ := url.PathUnescape(segment) // it has been parsed
		segments[i] = url.PathEscape(decoded)
	}
	u.RawPath = strings.Join(segments, "/")
}

// Parse is url.parse.
func Parse(text string) *rt.UrlParts {
	u, port, ok := parse(text)
	if !ok {
		return nil
	}
	password, _ := u.User.Password()
	return &rt.UrlParts{
		Scheme: u.Scheme, User: u.User.Username(), Password: password,
		Host: strings.ToLower(u.Hostname()), Port: int64(port),
		Path: cmp.Or(u.Opaque, u.EscapedPath()), Query: u.RawQuery, Fragment: u.EscapedFragment(),
	}
}

// Resolve is url.resolve.
func Resolve(base, reference string) rt.Opt[string] {
	from, _, baseOK := parse(base)
	to, _, ok := parse(reference)
	if !baseOK || !ok {
		return rt.Opt[string]{}
	}
	return rt.Some(from.ResolveReference(to).String())
}

// Encode is url.encode. Unlike +, %20 is a space in every part of a URL.
func Encode(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// Decode is url.decode.
func Decode(text string) rt.Opt[string] {
	decoded, err := url.PathUnescape(text)
	return rt.Maybe(decoded, err == nil)
}

// EncodeQuery is url.encode_query.
func EncodeQuery(params *rt.Map[string, string]) string {
	var pairs []string
	for key, value := range params.All() {
		pairs = append(pairs, Encode(key)+"="+Encode(value))
	}
	return strings.Join(pairs, "&")
}

// DecodeQuery is url.decode_query.
func DecodeQuery(query string) *rt.Map[string, string] {
	params := rt.NewMap[string, string]()
	for key, value := range pairsOf(query) {
		params.Set(key, value)
	}
	return params
}

// QueryValues is url.query_values.
func QueryValues(query, wanted string) *rt.List[string] {
	values := rt.NewList[string]()
	for key, value := range pairsOf(query) {
		if key == wanted {
			values.Push(value)
		}
	}
	return values
}

// pairsOf differs from [url.ParseQuery] in keeping the order, and the pairs that
// have a semicolon or a stray percent sign.
func pairsOf(query string) iter.Seq2[string, string] {
	unescape := func(text string) string {
		if decoded, err := url.QueryUnescape(text); err == nil {
			return decoded
		}
		return strings.ReplaceAll(text, "+", " ")
	}
	return func(yield func(string, string) bool) {
		for pair := range strings.SplitSeq(query, "&") {
			if key, value, _ := strings.Cut(pair, "="); pair != "" && !yield(unescape(key), unescape(value)) {
				return
			}
		}
	}
}
