package web

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/batch/batchtest"
	"wo/rt"
)

// A listener is a client of an event stream.
type listener struct {
	*http.Response
	t     *testing.T
	lines *bufio.Reader
}

func listen(t *testing.T, server *batchtest.Server, target string, headers ...string) *listener {
	c := server.Dial().Send(server.Request("GET "+target, "", append(headers, "accept: text/event-stream")...))
	response, err := http.ReadResponse(bufio.NewReader(c), nil)
	require.NoError(t, err)
	return &listener{response, t, bufio.NewReader(response.Body)}
}

// next returns the lines of the next event, or "" at a proper end of the stream.
func (l *listener) next() (event string) {
	l.t.Helper()
	for {
		line, err := l.lines.ReadString('\n')
		if err == io.EOF || line == "\n" {
			return event
		}
		require.NoError(l.t, err)
		event += line
	}
}

func TestLivePagesFollowWhatTheyRead(t *testing.T) {
	onSite(t, func(t *testing.T, server *batchtest.Server) {
		write := func(owner, text string) { require.Equal(t, 200, server.Do("POST /notes/"+owner, text).Status) }
		assert.Equal(t, 401, listen(t, server, "/notes", "x-user: ada").StatusCode)
		write("ada", "a")
		write("bob", "b")
		assert.Equal(t, "200 a", server.Get("/notes", "x-user: ada"))

		ada, bob := listen(t, server, "/notes", "x-user: ada", "accept-encoding: gzip"), listen(t, server, "/notes", "x-user: bob")
		assert.Equal(t, []string{"text/event-stream", "no-store"}, []string{ada.Header.Get("content-type"), ada.Header.Get("cache-control")})
		assert.Equal(t, []string{"data: a\n", "data: b\n"}, []string{ada.next(), bob.next()})

		long := strings.Repeat("x", 2000)
		write("ada", "\xff\r\n\nid: 1\r"+long)
		assert.Equal(t, "data: \xff\ndata: \ndata: id: 1\ndata: "+long+"\n", ada.next())
		write("ada", "\xff\r\n\nid: 1\r"+long) // which is sent no second time
		const many = 200
		for i := range many {
			write("ada", fmt.Sprint(i))
		}
		for last := -1; last < many-1; {
			earlier := last
			fmt.Sscanf(ada.next(), "data: %d", &last)
			require.Greater(t, last, earlier)
		}
		write("ada", "last")
		assert.Equal(t, "data: last\n", ada.next(), "after more runs than the limiter allows")

		server.Do("DELETE /notes/ada", "")
		assert.Equal(t, "", ada.next(), "one who is signed out gets no more")

		log := server.Stop(syscall.SIGTERM).Stderr
		assert.Equal(t, "", bob.next())
		assert.LessOrEqual(t, strings.Count(log, "run for bob"), 3, "its first, and one for each request that its middleware counted")
		assert.Equal(t, 4, strings.Count(log, "GET /notes"), "reruns are not logged")
	})
}

func TestAStalledListenerHoldsUpNeitherRunsNorAStop(t *testing.T) {
	onSite(t, func(t *testing.T, server *batchtest.Server) {
		server.Do("POST /notes/ada", "0")
		server.Dial().Send(server.Request("GET /notes?doubled=24", "", "x-user: ada", "accept: text/event-stream"))
		server.AwaitLog("run for ada")
		quick, idle := listen(t, server, "/notes", "x-user: ada"), listen(t, server, "/events")
		assert.Equal(t, []string{"data: 0\n", "event: notes\ndata: 1\n"}, []string{quick.next(), idle.next()})
		server.Do("POST /notes/ada", "1")
		assert.Equal(t, "data: 1\n", quick.next())

		began := time.Now()
		assert.Contains(t, server.Stop(syscall.SIGTERM).Stderr, "events ended")
		assert.Less(t, time.Since(began), rt.Grace)
	})
}

func TestEventStreamsOutliveDeadlinesButNotTheirClients(t *testing.T) {
	suite.OnBoth(t, "site", func(t *testing.T, site batchtest.Program) {
		server := serve(t, site, t.TempDir(), batchtest.FreePort(t))
		c := server.Dial().Send(server.Request("GET /events", ""))
		lines := bufio.NewScanner(c)
		for comments := 0; comments < 3; {
			require.True(t, lines.Scan(), "the stream ended")
			if lines.Text() == ":" {
				comments++
			}
		}
		c.Close()
		server.AwaitLog("events ended")
	})
}

func TestEventStreamsShareAnHTTP2Connection(t *testing.T) {
	suite.OnBoth(t, "site", func(t *testing.T, site batchtest.Program) {
		dir := t.TempDir()
		roots := batchtest.WriteCertificate(t, dir)
		server := serve(t, site, dir, "cert.pem", "key.pem")
		client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}}
		open := func(method, target, body string) *listener {
			request, err := http.NewRequest(method, "https://"+server.Address+target, strings.NewReader(body))
			require.NoError(t, err)
			request.Header = http.Header{"Accept": {"text/event-stream"}, "X-User": {"ada"}}
			response, err := client.Do(request)
			require.NoError(t, err)
			require.Equal(t, "HTTP/2.0 200 OK", response.Proto+" "+response.Status)
			return &listener{response, t, bufio.NewReader(response.Body)}
		}
		open("POST", "/notes/ada", "0")
		open("GET", "/notes?doubled=24", "") // which stalls, as nobody reads it
		page, events := open("GET", "/notes", ""), open("GET", "/events", "")
		assert.Equal(t, []string{"data: 0\n", "event: notes\ndata: 1\n"}, []string{page.next(), events.next()})

		events.Body.Close()
		server.AwaitLog("events ended")
		open("POST", "/notes/ada", "1")
		assert.Equal(t, "data: 1\n", page.next())

		began := time.Now()
		assert.Zero(t, server.Stop(syscall.SIGTERM).Status)
		assert.Equal(t, "", page.next())
		assert.Less(t, time.Since(began), rt.Grace)
	})
}
