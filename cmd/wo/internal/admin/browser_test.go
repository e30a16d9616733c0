//go:build full

package admin

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/browser"
)

func TestInChromium(t *testing.T) {
	const name, note = `"><img src=x onerror=ran=1>`, "</textarea><script>ran=1</script>"
	dir, source := newShop(t)
	startApp(t, dir, source)
	link := serve(t, dir, nil)
	tab := browser.Open(t)
	look := func(page string) {
		assert.False(t, browser.Eval[bool](tab, `"ran" in window || document.querySelector("[src=x]") != null`), page)
		for _, theme := range []string{"dark", "light"} {
			browser.Eval[string](tab, `document.documentElement.dataset.theme = "`+theme+`"`)
			tab.Await(`document.getAnimations().every(a => a.animationName)`)
			tab.Screenshot(page + "-" + theme)
		}
	}
	visit := func(path string) { tab.Visit(browser.Eval[string](tab, `new URL("`+path+`", location).href`)) }

	tab.Resize(1440, 900)
	require.Equal(t, http.StatusOK, tab.Visit(link))
	assert.Empty(t, browser.Eval[string](tab, "document.cookie"))
	assert.Equal(t, name, tab.Text("tbody .ref bdi"))
	look("table")

	tab.Follow("tbody .ref")
	assert.Equal(t, note, browser.Eval[string](tab, `document.getElementById("value.note").value`))
	tab.Type("[name='value.password']", "typed")
	tab.Type("[name='value.email']", "c1@example.org")
	require.Equal(t, http.StatusUnprocessableEntity, tab.Follow(".panel .primary"))
	look("row")
	tab.Type("[name='value.email']", "new@example.org")
	require.Equal(t, http.StatusOK, tab.Follow(".panel .primary"))
	assert.Regexp(t, `"new@example.org".*"password":"typed".*"s3cret-card"`, stored(t, dir, "Customer", 118))

	// What a browser does to the texts of a form is not taken for a change.
	visit("table?name=Sample")
	tab.Follow("tbody td:nth-child(2)")
	look("types")
	tab.Follow(".panel .primary")
	assert.Equal(t, "Nothing was changed.", tab.Text(".toast"))

	visit("table?name=Customer&row=118")
	tab.Follow("#delete")
	look("delete")
	tab.Follow(".dialog .primary")
	assert.Empty(t, stored(t, dir, "Order", 118))

	tab.Follow("nav [href=jobs]")
	tab.Follow(".tabs a:last-child")
	look("jobs")
	tab.Follow("[value=retry]")
	assert.Contains(t, stored(t, dir, jobTable, 5), "c9@example.org")
}
