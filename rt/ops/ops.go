// Package ops serves what an operator needs to see of a running program: its
// metrics, its health and Go's profiles.
package ops

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"time"

	"wo/rt"
	"wo/rt/db"
	"wo/rt/meter"
	wonet "wo/rt/std/net"
)

// A server is that of one process.
type server struct {
	http    http.Server
	process *rt.Process
	started time.Time
	store   *db.Store  // nil without tables
	meters  *db.Meters // of that
	sources sources
}

// Serve is [rt.Program.Ops]. It serves on address until p ends.
func Serve(p *rt.Process, program *rt.Program, address string) (bound string, err error) {
	listener, err := wonet.Bind(p, "tcp", address)
	if err != nil {
		return "", err
	}
	s := rt.State[server](p)
	s.process, s.started, s.sources = p, time.Now(), sourcesOf(program)
	p.Requests = new(meter.Requests)
	if s.store, _ = p.Store().(*db.Store); s.store != nil {
		s.meters = s.store.Meter()
	}

	routes := http.NewServeMux()
	routes.HandleFunc("GET /metrics", s.metrics)
	routes.HandleFunc("GET /healthz", s.health)
	routes.HandleFunc("GET /debug/pprof/{name}", s.profile)
	routes.HandleFunc("GET /debug/pprof/{$}", index)
	routes.HandleFunc("GET /{$}", index)
	s.http.Handler, s.http.ErrorLog = routes, log.New(p.Stderr, "wo: WO_OPS: ", 0)
	s.http.ReadTimeout, s.http.IdleTimeout = 30*time.Second, 5*time.Minute
	go s.http.Serve(listener)
	return listener.Addr().String(), nil
}

// Release implements [rt.Resource].
func (s *server) Release(owner *rt.Task) {
	if owner == nil {
		s.http.Close()
	}
}

func index(w http.ResponseWriter, _ *http.Request) {
	io.WriteString(w, "/metrics\n/healthz\n")
	for _, name := range profileNames() {
		fmt.Fprintf(w, "/debug/pprof/%s\n", name)
	}
}

// health fails for what a restart or another machine could mend. Lack of room is
// not among that, and reads go on meanwhile.
func (s *server) health(w http.ResponseWriter, _ *http.Request) {
	if s.process.StopRequested() {
		http.Error(w, "stopping", http.StatusServiceUnavailable)
		return
	}
	if s.store != nil {
		if err := s.store.Health(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
	}
	io.WriteString(w, "ok\n")
}
