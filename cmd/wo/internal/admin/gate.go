package admin

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
)

// A gate lets in the one browser that first opens its link.
type gate struct {
	ticket  string // in the link
	isUsed  atomic.Bool
	session string // in the cookie
	// Browsers send a host's cookies to all its ports. So the pages lie under a
	// path that other local servers do not know, and the cookie is only for that.
	prefix string
	key    []byte // of digests
	pages  http.Handler
}

const (
	cookieName = "wo_admin"
	policy     = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

func newGate(pages http.Handler) *gate {
	g := &gate{ticket: rand.Text(), session: rand.Text(), prefix: "/" + strings.ToLower(rand.Text()[:16]), key: []byte(rand.Text())}
	g.pages = http.NewCrossOriginProtection().Handler(http.StripPrefix(g.prefix, pages))
	return g
}

// Link returns the path of the one-time link.
func (g *gate) Link() string { return "/enter/" + g.ticket }

func (g *gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range map[string]string{
		"Content-Security-Policy": policy, "Cache-Control": "no-store", "Referrer-Policy": "same-origin", "X-Content-Type-Options": "nosniff",
		"Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Resource-Policy": "same-origin",
	} {
		w.Header().Set(name, value)
	}
	cookie, err := r.Cookie(cookieName)
	switch host := (&url.URL{Host: r.Host}).Hostname(); {
	case host != "127.0.0.1" && host != "localhost" && host != "::1": // any port, for tunnels
		http.Error(w, "wo admin answers only to 127.0.0.1 and localhost.", http.StatusMisdirectedRequest)
	case err == nil && same(cookie.Value, g.session):
		g.pages.ServeHTTP(w, r)
	case r.Method == http.MethodGet && same(r.URL.Path, g.Link()) && !g.isUsed.Swap(true):
		http.SetCookie(w, &http.Cookie{Name: cookieName, Value: g.session, Path: g.prefix + "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
		http.Redirect(w, r, g.prefix+"/", http.StatusSeeOther)
	default:
		http.Error(w, "Open the link that wo admin printed. It works once; start wo admin again for another.", http.StatusForbidden)
	}
}

func same(a, b string) bool { return hmac.Equal([]byte(a), []byte(b)) }

// digest lets a form carry what it was shown, without telling the browser anything of it.
func (g *gate) digest(parts ...string) string {
	mac := hmac.New(sha256.New, g.key)
	for _, part := range parts {
		fmt.Fprintf(mac, "%d:%s", len(part), part)
	}
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:18])
}
