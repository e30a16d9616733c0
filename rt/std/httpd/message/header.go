package message

import (
	"mime"
	"net"
	"net/http"
	"net/textproto"
	"slices"
	"strconv"
	"strings"

	"wo/rt"
)

// Headers returns those of r by lower-case name, with repeats joined.
func Headers(r *http.Request) *rt.Map[string, string] {
	lines := make([]line, 0, 24)
	if r.Host != "" && r.Header["Host"] == nil {
		lines = append(lines, line{"host", r.Host})
	}
	if len(r.TransferEncoding) > 0 && r.Header["Transfer-Encoding"] == nil {
		lines = append(lines, line{"transfer-encoding", r.TransferEncoding[0]})
	}
	return headerMap(lines, r.Header)
}

type line struct{ name, value string }

// headerMap puts header after lines. It is sorted, because net/http has not kept its order.
func headerMap(lines []line, header http.Header) *rt.Map[string, string] {
	given := len(lines)
	for name, values := range header {
		separator := ", "
		if name == "Cookie" {
			separator = "; "
		}
		lower, common := lowerCase[name]
		if !common {
			lower = rt.ToLower(name)
		}
		lines = append(lines, line{lower, textproto.TrimString(strings.Join(values, separator))})
	}
	slices.SortFunc(lines[given:], func(a, b line) int { return strings.Compare(a.name, b.name) })
	headers := rt.NewMap[string, string]()
	headers.Reserve(len(lines))
	for _, l := range lines {
		headers.Restore(l.name, l.value)
	}
	return headers
}

// The two spellings of the usual names, which spare each request some allocations.
var lowerCase, canonical = func() (lowerCase, canonical map[string]string) {
	lowerCase, canonical = map[string]string{}, map[string]string{}
	for name := range strings.FieldsSeq(`accept accept-encoding accept-language authorization cache-control connection
		content-length content-type cookie etag if-none-match location origin priority referer sec-ch-ua sec-ch-ua-mobile
		sec-ch-ua-platform sec-fetch-dest sec-fetch-mode sec-fetch-site sec-fetch-user set-cookie
		upgrade-insecure-requests user-agent vary x-forwarded-for x-forwarded-proto`) {
		canonical[name] = http.CanonicalHeaderKey(name)
		lowerCase[canonical[name]] = name
	}
	return lowerCase, canonical
}()

// FillHeader puts a response's headers into header. Of names that differ only in
// case the last wins. It reports whether they and the status can be sent as they are.
func FillHeader(header http.Header, status int64, headers *rt.Map[string, string], cookies *rt.List[string]) bool {
	sound := 200 <= status && status <= 999
	set := func(name, value string) {
		key, common := canonical[name]
		if !common {
			key, sound = http.CanonicalHeaderKey(name), sound && isToken(name)
		}
		sound = sound && !strings.ContainsFunc(value, func(r rune) bool { return r == '\r' || r == '\n' || r == 0 })
		switch key {
		case "Content-Length", "Connection", "Transfer-Encoding": // the server's own business
		case "Set-Cookie":
			header[key] = append(header[key], value)
		default:
			header[key] = []string{value}
		}
	}
	for name, value := range headers.All() {
		set(name, value)
	}
	for _, cookie := range cookies.Items {
		set("set-cookie", cookie)
	}
	return sound
}

// CanSend is httpd.can_send.
func CanSend(status int64, headers *rt.Map[string, string], cookies *rt.List[string]) bool {
	return FillHeader(http.Header{}, status, headers, cookies)
}

func isToken(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
	})
}

// Accepts is httpd.accepts. It reports whether an Accept or Accept-Encoding header
// allows a choice, going by the most specific entry that covers it.
func Accepts(header, choice string) bool {
	choice = rt.ToLower(choice)
	family, _, _ := strings.Cut(choice, "/")
	for _, wanted := range []string{choice, family + "/*", "*/*", "*"} {
		for entry := range strings.SplitSeq(header, ",") {
			name, _, hasParameters := strings.Cut(entry, ";")
			if !strings.EqualFold(strings.TrimSpace(name), wanted) {
				continue
			}
			if !hasParameters {
				return true
			}
			_, parameters, _ := mime.ParseMediaType(entry)
			quality, err := strconv.ParseFloat(parameters["q"], 64)
			return err != nil || quality > 0
		}
	}
	return false
}

// IsCrossOrigin is httpd.is_cross_origin. It reports whether a request with these
// Sec-Fetch-Site, Origin and Host headers comes from a page of another origin.
func IsCrossOrigin(site, origin, host string) bool {
	header := http.Header{"Sec-Fetch-Site": {site}, "Origin": {rt.ToLower(origin)}}
	var protection http.CrossOriginProtection
	return protection.Check(&http.Request{Method: http.MethodPost, Host: rt.ToLower(host), Header: header}) != nil
}

// WithoutPort is httpd.without_port.
func WithoutPort(address string) string {
	if host, _, err := net.SplitHostPort(address); err == nil {
		return host
	}
	return strings.Trim(address, "[]")
}

// SetCookie is httpd.set_cookie: the value of a Set-Cookie header. It traps on
// what net/http would drop or quote.
func SetCookie(name, value, path, domain, sameSite string, maxAge rt.Opt[int64], secure, httpOnly bool, at rt.Site) string {
	c := http.Cookie{Name: name}
	rt.Assert(c.Valid() == nil, "invalid cookie name", at)

	c.Value = value
	if c.Quoted = len(value) > 1 && value[0] == '"' && value[len(value)-1] == '"'; c.Quoted {
		c.Value = value[1 : len(value)-1]
	}
	rt.Assert(c.Valid() == nil && !strings.ContainsAny(value, " ,"), "invalid cookie value", at)

	mode, known := sameSiteModes[rt.ToLower(sameSite)]
	c.Path, c.Domain, c.SameSite, c.HttpOnly = path, domain, mode, httpOnly
	c.Secure = secure || mode == http.SameSiteNoneMode // or browsers would refuse it
	if c.MaxAge = int(maxAge.Val); maxAge.OK && maxAge.Val == 0 {
		c.MaxAge = -1 // which is how net/http spells 0
	}
	rt.Assert(known && c.Valid() == nil, "invalid cookie attribute", at)
	return c.String()
}

var sameSiteModes = map[string]http.SameSite{
	"": http.SameSiteDefaultMode, "lax": http.SameSiteLaxMode, "strict": http.SameSiteStrictMode, "none": http.SameSiteNoneMode,
}
