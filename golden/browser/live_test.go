//go:build full

package browser_test

import (
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/batch/batchtest"
	"wo/golden/browser"
)

func TestLiveElements(t *testing.T) {
	suite.OnBoth(t, "features", func(t *testing.T, p batchtest.Program) {
		tab, dir := browser.Open(t), t.TempDir()
		env := []string{"WO_DATA=" + dir, "HOST=127.0.0.1", "PORT=" + batchtest.FreePort(t)}
		server := p.Start(t, dir, env).Listening()
		board := func(html string) {
			require.Equal(t, http.StatusOK, server.Do("POST /board", html).Status)
		}
		show := func(html string) {
			board(html)
			tab.Await("$('raw').textContent === `" + html + "` && $('board').lastChild?.textContent === '" + html[len(html)-1:] + "'")
		}
		item := func(name, note string) string {
			return `<li><b>` + note + `</b><form action="/` + name + `"><input name="id" value="` + note + `"></form></li>`
		}
		list := func(items ...string) string { return "<ul>" + strings.Join(items, "\n") + "</ul>" }

		board("0")
		tab.Visit("http://" + server.Address + "/board")
		browser.Eval[bool](tab, "window.$ = id => document.getElementById(id), true")
		show(list(item("a", "1"), item("b", "1"), item("c", "1")) + "1")
		tab.Type("[action='/a'] input", "left")
		tab.Type("[action='/c'] input", "typing")
		browser.Eval[bool](tab, "document.activeElement.setSelectionRange(2, 4), true")

		const fields = `[...document.forms].map(form => form.getAttribute("action") + " " + form.querySelector("input").value).join() +
			" " + [document.activeElement.value, document.activeElement.selectionStart, document.activeElement.selectionEnd]`
		show(list(item("d", "2"), item("c", "2"), item("b", "2"), item("a", "2")) + "<img src=x><script>ran=1</script>2")
		assert.Equal(t, "/d 2,/c typing,/b 2,/a left typing,2,4", browser.Eval[string](tab, fields))
		assert.Equal(t, []any{false, 0.0}, browser.Eval[[]any](tab, "['ran' in window, $('raw').children.length]"), "scripts do not run, and text stays text")

		server.Stop(syscall.SIGTERM)
		tab.Await("$('board').dataset.liveState === 'connecting'")
		server = p.Start(t, dir, env).Listening()
		show(list(item("c", "3")) + "3")
		assert.Equal(t, "/c typing typing,2,4", browser.Eval[string](tab, fields))

		board("leave")
		tab.Await("$('board').dataset.liveState === 'closed'")
		assert.Equal(t, "3", tab.Text("#board b"), "a redirect is not followed")
	})
}
