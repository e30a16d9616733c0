//go:build full

package browser_test

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"wo/golden/batch/batchtest"
	"wo/golden/browser"
)

var suite batchtest.Suite

func TestMain(m *testing.M) { suite.Main(m, "testdata/features", "../../cmd/wo/template") }

// onBoth runs test on each back end, with a new browser and the URL of a new server.
func onBoth(t *testing.T, program string, test func(t *testing.T, tab *browser.Tab, site string)) {
	suite.OnBoth(t, program, func(t *testing.T, p batchtest.Program) {
		tab, dir := browser.Open(t), t.TempDir()
		server := p.Start(t, dir, []string{"WO_DATA=" + dir, "HOST=127.0.0.1", "PORT=0"}).Listening()
		test(t, tab, "http://"+server.Address)
	})
}

// Each of these sets window.ran, in the place that it is made for.
var hostile = []string{
	`<script>ran=1</script><img src=x onerror=ran=1>`,
	`</title></textarea></style></script><!--<script>ran=1</script>`,
	`" ' x autofocus tabindex=0 onfocus=ran=1 a="`,
	`\'+(ran=1)+'\"+(ran=1)+"&quot;&#39;`,
	"`${ran=1}`/+(ran=1)+/\u2028\nran=1",
	"javascript:ran=1",
	" Java\tScript:ran=1",
	`red;position:fixed}#styled{position:fixed}/*`,
	`');position:fixed;x:url('`,
	"",
}

// readBack lists what every hole that should keep its text holds.
const readBack = `(() => {
	const $ = id => document.getElementById(id), attribute = name => $("attributes").getAttribute(name)
	$("button").click()
	return [
		document.querySelector("title").textContent, $("text").textContent, $("area").value.slice(1),
		attribute("title"), attribute("lang"), attribute("class"), new URL($("query").href).searchParams.get("q"),
		...clicked, ...literals, ...JSON.parse($("data").textContent), pattern.exec(literals[0])[0],
	]
})()`

// structure describes what no hole may change.
const structure = `JSON.stringify([
	[...document.querySelectorAll("*")].map(e => [e.tagName, e.getAttributeNames()]),
	["position", "width", "height"].map(name => getComputedStyle(document.getElementById("styled"))[name]),
	[...document.links].map(link => link.origin), window.ran,
])`

const seek = `(async () => {
	const video = document.createElement("video")
	const next = event => new Promise((resolve, reject) => { video["on" + event] = resolve; video.onerror = () => reject(video.error.message) })
	video.src = "/static/clip.webm"
	await next("loadedmetadata")
	video.currentTime = 2
	await next("seeked")
	const part = await fetch(video.src, { headers: { range: "bytes=10-19" } })
	return [video.videoWidth, video.currentTime, part.status, (await part.bytes()).length]
})()`

const echo = `(async () => {
	const socket = new WebSocket("/echo"), echoed = []
	const next = event => new Promise((resolve, reject) => { socket["on" + event] = resolve; socket.onclose = e => reject("closed with " + e.code) })
	await next("open")
	for (const size of [70000, 70000, 500000]) {
		const message = Array.from({ length: size }, (_, i) => i % 7).join("")
		socket.send(message)
		echoed.push((await next("message")).data === message)
	}
	return echoed
})()`

func TestFeatures(t *testing.T) {
	onBoth(t, "features", func(t *testing.T, tab *browser.Tab, site string) {
		tab.Visit(site + "/trusted?x=" + url.QueryEscape(hostile[0]))
		assert.Equal(t, 1, browser.Eval[int](tab, "ran"), "what is not escaped does run")

		tab.Visit(site + "/holes?x=harmless")
		harmless := browser.Eval[string](tab, structure)
		for _, text := range hostile {
			tab.Visit(site + "/holes?x=" + url.QueryEscape(text))
			for i, held := range browser.Eval[[]string](tab, readBack) {
				assert.Equal(t, text, held, "hole %d", i)
			}
			assert.Equal(t, harmless, browser.Eval[string](tab, structure), text)
		}

		assert.Equal(t, "imported", browser.Eval[string](tab, `import("/static/main.mjs").then(module => module.word)`))
		assert.Equal(t, []float64{16, 2, 206, 10}, browser.Eval[[]float64](tab, seek), "width, time after a seek, status and length of a range")
		assert.Equal(t, []bool{true, true, true}, browser.Eval[[]bool](tab, echo))
	})
}
