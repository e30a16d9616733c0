//go:build full

package browser_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/browser"
)

func TestStarter(t *testing.T) {
	onBoth(t, "template", func(t *testing.T, tab *browser.Tab, site string) {
		const name, message = `"><img src=x onerror=ran=1>`, "</textarea><script>ran=1</script>"
		submit := func(fields ...string) int {
			for i := 0; i < len(fields); i += 2 {
				tab.Type("[name="+fields[i]+"]", fields[i+1])
			}
			return tab.Follow("main form button")
		}
		value := func(field string) string {
			return browser.Eval[string](tab, fmt.Sprintf("document.querySelector('[name=%s]').value", field))
		}
		entries := func() int { return browser.Eval[int](tab, "document.querySelectorAll('article').length") }

		require.Equal(t, http.StatusOK, tab.Visit(site))
		assert.Equal(t, "flex", browser.Eval[string](tab, "getComputedStyle(document.querySelector('nav')).display"), "the stylesheet applies")
		tab.Screenshot("empty")

		tab.Follow("nav [href='/sign-up']")
		require.Equal(t, http.StatusUnprocessableEntity, submit("name", name, "email", "ada@example.org", "password", "short"))
		assert.Contains(t, tab.Text("label:has([aria-invalid=true])"), "at least 8")
		assert.Equal(t, []string{name, ""}, []string{value("name"), value("password")})
		tab.Screenshot("refused")
		require.Equal(t, http.StatusOK, submit("password", "analytical engine"))
		assert.Equal(t, "Welcome, "+name+".", tab.Text(".flash"))

		other := browser.Open(t)
		other.Visit(site)
		other.Await("document.querySelector('[data-live-state=open]')")
		require.Equal(t, http.StatusOK, submit("message", message))
		assert.Equal(t, message, other.Text("article p"), "the post appears in another window")
		assert.False(t, browser.Eval[bool](other, "'ran' in window"))
		assert.Equal(t, []string{name, message}, []string{tab.Text("article b"), tab.Text("article p")})
		assert.False(t, browser.Eval[bool](tab, "'ran' in window"))
		tab.Screenshot("signed")

		// Another port is another origin, but gets the session's cookie.
		forger := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `<!doctype html><main><form method="post" action="%s/entries"><input name="message"><button>Win</button></form></main>`, site)
		}))
		defer forger.Close()
		tab.Visit(forger.URL)
		assert.Equal(t, http.StatusForbidden, submit("message", "forged"))
		tab.Visit(site)
		assert.Equal(t, 1, entries())

		tab.Follow("nav button")
		tab.Follow("nav [href='/sign-in']")
		assert.Equal(t, http.StatusUnprocessableEntity, submit("email", "Ada@example.org", "password", "difference engine"))
		require.Equal(t, http.StatusOK, submit("password", "analytical engine"))
		submit("message", "Back again")
		assert.Equal(t, 2, entries())
	})
}
