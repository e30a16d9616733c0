package fetch

import (
	"compress/gzip"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/rt"
	"wo/rt/rttest"
)

const at = rttest.At

func serve(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/go":
		http.Redirect(w, r, r.FormValue("to"), http.StatusTemporaryRedirect)
	case "/loop":
		http.Redirect(w, r, "/loop", http.StatusFound)
	case "/stall":
		http.NewResponseController(w).Flush()
		<-r.Context().Done()
	case "/packed":
		w.Header().Set("Content-Encoding", "gzip")
		packer := gzip.NewWriter(w)
		packer.Write(make([]byte, 1001))
		packer.Close()
	case "/short":
		w.Header().Set("Content-Length", "9")
		fmt.Fprint(w, "a")
	default:
		w.Header()["X-Two"], w.Header()["Set-Cookie"] = []string{"a", "b"}, []string{"c=1", "d=2"}
		body, _ := io.ReadAll(r.Body)
		w.WriteHeader(http.StatusTeapot)
		fmt.Fprintf(w, "%s|%s|%s|%s", r.Method, r.Header.Get("X-Key"), r.Header.Get("Content-Type"), body)
	}
}

func start(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(serve))
	t.Cleanup(server.Close)
	return server.URL
}

func get(task *rt.Task, address string) *rt.FetchResponse {
	return Get(task, address, rt.NewMap[string, string](), 20_000, 1000, 3, at)
}

func TestHeadersStayWithTheirHost(t *testing.T) {
	task, here, there, key := rttest.NewTask(t), start(t), start(t), rt.NewMap[string, string]()
	key.Set("x-key", "secret")
	for to, want := range map[string]string{here: "POST|secret|text/plain|hi", there: "POST||text/plain|hi"} {
		resp := Post(task, here+"/go?to="+to+"/", "text/plain", "hi", key, math.MaxInt64, math.MaxInt64, 1, at)
		assert.Equal(t, []any{int64(418), want, to + "/", "a, b", []string{"c=1", "d=2"}},
			[]any{resp.Status, resp.Body, resp.Url, resp.Headers.Value("x-two"), resp.Cookies.Items})
	}
	assert.Equal(t, here+"/a%2Fb/%C3%A9?q=1%202", get(task, here+"/a%2Fb/é?q=1 2").Url)
	assert.Equal(t, "/loop", Get(task, here+"/loop", key, 20_000, 1000, 0, at).Headers.Value("location"))
}

func TestLimits(t *testing.T) {
	task, base := rttest.NewTask(t), start(t)
	prefix := "fetch: " + strings.TrimPrefix(base, "http://") + ": "
	for path, msg := range map[string]string{
		"/packed?key=secret": "the response is larger than the limit of 1000 bytes", "/loop": "more than 3 redirects", "/short": "unexpected EOF",
	} {
		rttest.Traps(t, rt.IO, prefix+msg, func() { get(task, base+path) })
	}
	rttest.Traps(t, rt.IO, prefix+"no complete response within 30 ms", func() { Get(task, base+"/stall", rt.NewMap[string, string](), 30, 9, 0, at) })
	rttest.Traps(t, rt.IO, "fetch: the URL must start with http:// or https:// and a host", func() { get(task, "/path") })
	rttest.CutsOff(t, func() { get(rttest.Meanwhile(task, task.Process.RequestStop), base+"/stall") })
}

func TestTLS12(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(serve))
	server.TLS, server.Config.ErrorLog = &tls.Config{MaxVersion: tls.VersionTLS12}, log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	assert.Contains(t, rt.Catch(func() { get(rttest.NewTask(t), server.URL) }).Msg, "failed to verify certificate")

	bundle := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	t.Setenv("WO_CA_BUNDLE", bundle)
	task := rttest.NewTask(t)
	assert.Equal(t, "GET|||", get(task, server.URL).Body)
	assert.Contains(t, rt.Catch(func() { get(task, server.URL+"/go?to="+start(t)) }).Msg, "refused a redirect from https to http")
}
