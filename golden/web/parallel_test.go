package web

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"wo/golden/batch"
	"wo/golden/batch/batchtest"
)

func serveInParallel(t *testing.T, p batchtest.Program, deadlineMS string) *batchtest.Server {
	env := []string{"WO_EPHEMERAL=1", "WA_IDLE_MS=" + deadlineMS}
	return p.Start(t, t.TempDir(), env, batchtest.FreePort(t)).Listening().With("host: a", "authorization: Bearer s3cr3t")
}

func TestActorPerConnection(t *testing.T) {
	suite.OnBoth(t, "parallel", func(t *testing.T, program batchtest.Program) {
		server := serveInParallel(t, program, "0")
		assert.Equal(t, "200 path=a/b.txt", server.Get("/files/a/b.txt"))
		assert.Equal(t, "200 path=", server.Get("/files"))
		assert.Equal(t, "200 pong via=api-group", server.Get("/api/ping"))
		assert.Equal(t, `200 {"ok":true}`, server.Get("/nego", "accept: application/*"))
		assert.Equal(t, "406 json only", server.Get("/nego", "accept: text/html"))
		assert.Equal(t, `421 {"error":"misdirected request"}`, server.With("host: b").Get("/nego"))
		assert.Equal(t, 400, server.Do("GET /nego", "ab", "content-length: 1").Status)

		tagged := server.Do("GET /etag-probe", "", "origin: http://b")
		assert.Equal(t, `200 {"v":1}`, tagged.String())
		assert.Equal(t, "304 ", server.Get("/etag-probe", "if-none-match: "+tagged.Header.Get("etag")))
		assert.Equal(t, "*", tagged.Header.Get("access-control-allow-origin"))

		stranger := server.With("host: a")
		refused := stranger.Do("GET /nego", "")
		assert.Equal(t, 401, refused.Status)
		assert.Equal(t, "nosniff", refused.Header.Get("x-content-type-options"))
		assert.Equal(t, "DENY", refused.Header.Get("x-frame-options"))
		assert.Equal(t, "strict-origin-when-cross-origin", refused.Header.Get("referrer-policy"))
		assert.NotContains(t, refused.Header, "Access-Control-Allow-Origin")
		preflight := stranger.Do("OPTIONS /nego", "", "origin: http://b", "access-control-request-method: GET")
		assert.Equal(t, 204, preflight.Status)
		assert.Equal(t, "600", preflight.Header.Get("access-control-max-age"))

		// The two overlap, and a stop request cuts neither short.
		one, other := server.Dial(), server.Dial()
		one.Send(server.Request("GET /slow", ""))
		other.Send(server.Request("GET /slow", ""))
		server.Expect("slow begins", "slow begins")
		assert.Equal(t, batch.Outcome{Stdout: "slow ends\nslow ends\n"}, server.Stop(syscall.SIGTERM))
		assert.Equal(t, "200 slow done", one.Receive().String())
		assert.Equal(t, "200 slow done", other.Receive().String())
	})
}

func TestDeadlinesCloseStalledConnections(t *testing.T) {
	suite.OnBoth(t, "parallel", func(t *testing.T, program batchtest.Program) {
		server := serveInParallel(t, program, "600")
		silent := server.Dial()
		halfHead := server.Dial().Send("GET /nego HTTP/1.1\r\nhost: a\r\n")
		halfBody := server.Dial().Send(server.Request("POST /nego", "", "content-length: 9") + "half")
		idle := server.Dial().Send(server.Request("GET /nego", ""))
		assert.Empty(t, silent.Rest())
		assert.Empty(t, halfHead.Rest())
		assert.Regexp(t, "^HTTP/1.1 408 ", halfBody.Rest())
		assert.Regexp(t, "^HTTP/1.1 200 ", idle.Rest())
	})
}
