// Package web tests the framework's servers and workers as real processes, on both
// back ends. Every client connects on loopback to a server that its test started.
package web

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"wo/golden/batch/batchtest"
)

var suite batchtest.Suite

func TestMain(m *testing.M) {
	suite.Main(m, "testdata/site.wo", "testdata/parallel.wo", "testdata/till.wo", "testdata/drain.wo", "testdata/workers.wo", "testdata/jobs.wo")
}

func TestGeneratedGoPassesVet(t *testing.T) {
	suite.Vet(t)
}

// serve starts a server whose working and data directory is dir.
func serve(t *testing.T, p batchtest.Program, dir string, args ...string) *batchtest.Server {
	return p.Start(t, dir, []string{"WO_DATA=" + dir}, args...).Listening()
}

// onSite runs test against a new site on each back end.
func onSite(t *testing.T, test func(*testing.T, *batchtest.Server)) {
	suite.OnBoth(t, "site", func(t *testing.T, site batchtest.Program) { test(t, serve(t, site, t.TempDir())) })
}

// crowd has clients make requests at the same time, each on a connection of its own.
// It returns the bodies that they sent, by the status that each got.
func crowd(t *testing.T, server *batchtest.Server, clients, each int, what string) map[int][]string {
	var mu sync.Mutex
	var group sync.WaitGroup
	sent := map[int][]string{}
	for client := range clients {
		c := server.Dial()
		group.Go(func() {
			defer c.Close()
			for i := range each {
				body := fmt.Sprint(client, "/", i)
				reply, err := c.Try(server.Request(what, body))
				if !assert.NoError(t, err) {
					return
				}
				mu.Lock()
				sent[reply.Status] = append(sent[reply.Status], body)
				mu.Unlock()
			}
		})
	}
	group.Wait()
	return sent
}
