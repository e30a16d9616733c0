//go:build full

// Package browser lets tests use pages in a headless Chromium, as a person would.
// Its own tests do that to the framework and to the app that `wo new` makes.
package browser

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// patience bounds a whole test, since looking for an element waits until there is one.
const patience = 90 * time.Second

// A Tab is the one tab of a browser with a new profile. It does not outlive its test.
type Tab struct {
	t   *testing.T
	ctx context.Context
}

// Open starts a browser that can reach only 127.0.0.1. It skips the test if there is none.
func Open(t *testing.T) *Tab {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("there is no chromium on PATH")
	}
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1000, 800),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // which it needs to start as root
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	})
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(quit)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	tab := &Tab{t, ctx}
	tab.Do()
	return tab
}

// Await waits until a script gives true.
func (tab *Tab) Await(script string) {
	tab.t.Helper()
	Eval[bool](tab, `new Promise(done => setInterval(() => (`+script+`) && done(true), 10))`)
}

// Do runs any steps of chromedp.
func (tab *Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	require.NoError(tab.t, chromedp.Do(tab.ctx, steps...))
}

// Resize sets the size of the window's content.
func (tab *Tab) Resize(width, height int64) {
	tab.t.Helper()
	tab.Do(chromedp.EmulateViewport(width, height))
}

// Visit loads a page, and returns its status.
func (tab *Tab) Visit(url string) int {
	tab.t.Helper()
	return tab.load(chromedp.Navigate(url))
}

// Follow clicks a link or a button, and returns the status of the page that this leads to.
func (tab *Tab) Follow(selector string) int {
	tab.t.Helper()
	return tab.load(chromedp.Click(chromedp.CSS(selector)))
}

func (tab *Tab) load(step chromedp.Action[chromedp.Void]) int {
	tab.t.Helper()
	response, err := chromedp.RunResponse(tab.ctx, step)
	require.NoError(tab.t, err)
	return int(response.Status)
}

// Type types text into a field, in place of what it holds.
func (tab *Tab) Type(selector, text string) {
	tab.t.Helper()
	field := chromedp.CSS(selector)
	tab.Do(chromedp.Focus(field))
	Eval[string](tab, `document.activeElement.value = ""`)
	tab.Do(chromedp.SendKeys(field, text))
}

// Text returns the text that an element shows.
func (tab *Tab) Text(selector string) string {
	tab.t.Helper()
	return run(tab, chromedp.Text(chromedp.CSS(selector)))
}

// Eval returns the value of a script, or of the promise that it gives.
func Eval[T any](tab *Tab, script string) T {
	tab.t.Helper()
	return run(tab, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
}

// Screenshot saves the page among the test's artifacts, which `go test -artifacts` keeps.
func (tab *Tab) Screenshot(name string) {
	tab.t.Helper()
	const lossless = 100
	require.NoError(tab.t, os.WriteFile(filepath.Join(tab.t.ArtifactDir(), name+".png"), run(tab, chromedp.FullScreenshot(lossless)), 0o666))
}

func run[T any](tab *Tab, action chromedp.Action[T]) T {
	tab.t.Helper()
	value, err := chromedp.Run(tab.ctx, action)
	require.NoError(tab.t, err)
	return value
}
