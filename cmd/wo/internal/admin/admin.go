// Package admin is `wo admin`: pages on which an operator browses and mends a store.
//
// It is a guest of the store, with dynamic tables made from the stored schema or from
// the program's source, so the engine judges every write. Each request reads one snapshot
// or writes one commit, and renders only after that step has ended: a slow browser holds
// up nobody. Secret values stop in value.go, and gate.go decides who gets in.
package admin

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"strings"
	"sync"

	"wo/rt/db/place"
)

//go:embed assets
var assets embed.FS

var pages = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"grouped": grouped}).ParseFS(assets, "assets/*.html"))
})

// A Server serves the pages of one store.
type Server struct {
	*gate
	where  string
	source *Source

	mu      sync.RWMutex // held to read while a request uses the catalog
	catalog *catalog     // nil if loading it again has failed
}

// Open loads the store at where. source may be nil.
func Open(where string, source *Source) (*Server, error) {
	c, err := load(where, source)
	if err != nil {
		return nil, err
	}
	s := &Server{where: where, source: source, catalog: c}
	routes := http.NewServeMux()
	routes.Handle("GET /assets/", http.FileServerFS(assets))
	for _, pattern := range []string{"GET /{$}", "GET /table", "POST /table", "GET /jobs", "POST /jobs"} {
		routes.HandleFunc(pattern, s.servePage)
	}
	s.gate = newGate(routes)
	return s, nil
}

// Close waits for the requests that are using the store, and closes it.
func (s *Server) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.unload()
}

func (s *Server) unload() (err error) {
	if s.catalog != nil {
		err, s.catalog = s.catalog.process.Close(), nil
	}
	return err
}

// use runs work on a catalog that has the store's present schema.
func (s *Server) use(work func(*catalog)) error {
	for {
		seen, done := s.tryUse(work)
		if done {
			return nil
		}
		if err := s.reload(seen); err != nil {
			return err
		}
	}
}

func (s *Server) tryUse(work func(*catalog)) (seen *catalog, done bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if done = s.catalog != nil && !s.catalog.isOutdated(); done {
		work(s.catalog)
	}
	return s.catalog, done
}

func (s *Server) reload(outdated *catalog) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.catalog != outdated {
		return nil
	}
	_ = s.unload() // first, as memory may not hold two; it has no commit under way
	if s.catalog, err = load(s.where, s.source); err == nil || s.source == nil {
		return err
	}
	if s.catalog, err = load(s.where, nil); err == nil {
		s.catalog.notice = "The store no longer fits the source that wo admin was started with, so tables with a @check are read-only. Start it again with the new source."
	}
	return err
}

// maxForm leaves room for the largest row in its longest spelling.
const maxForm = 1 << 30

func (s *Server) servePage(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	if err := r.ParseForm(); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	p := &page{Store: place.Name(s.where), At: address{strings.TrimPrefix(r.URL.Path, "/"), r.URL.Query()}, status: http.StatusOK}
	var next string
	if err := s.use(func(c *catalog) { next = (&visit{c, p, s.gate, r.PostForm}).respond(r.Method == http.MethodPost) }); err != nil {
		p.fail(err)
	}
	if next != "" {
		w.Header().Set("Location", next) // relative, which http.Redirect would resolve without the gate's prefix
		w.WriteHeader(http.StatusSeeOther)
		return
	}
	var body bytes.Buffer
	if err := pages().ExecuteTemplate(&body, "page.html", p); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(p.status)
	_, _ = body.WriteTo(w) // the browser has gone
}
