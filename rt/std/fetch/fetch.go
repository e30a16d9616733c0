// Package fetch is the standard module fetch, the HTTP client.
package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"wo/rt"
	"wo/rt/std/syserr"
	stdtls "wo/rt/std/tls"
	stdurl "wo/rt/std/url"
)

const maxHeaderBytes = 256 << 10

// Get is fetch.get.
func Get(t *rt.Task, address string, headers *rt.Map[string, string], timeout, maxBytes, redirects int64, at rt.Site) *rt.FetchResponse {
	return Request(t, http.MethodGet, address, "", headers, timeout, maxBytes, redirects, at)
}

// Post is fetch.post.
func Post(t *rt.Task, address, contentType, body string, headers *rt.Map[string, string], timeout, maxBytes, redirects int64, at rt.Site) *rt.FetchResponse {
	req := newRequest(http.MethodPost, address, body, headers, at)
	req.Header.Set("Content-Type", contentType)
	return send(t, req, limits{timeout, maxBytes, redirects}, at)
}

// Request is fetch.request.
func Request(t *rt.Task, method, address, body string, headers *rt.Map[string, string], timeout, maxBytes, redirects int64, at rt.Site) *rt.FetchResponse {
	return send(t, newRequest(method, address, body, headers, at), limits{timeout, maxBytes, redirects}, at)
}

func newRequest(method, address, body string, headers *rt.Map[string, string], at rt.Site) *http.Request {
	req, err := http.NewRequest(strings.ToUpper(method), address, strings.NewReader(body))
	if err != nil {
		panic(syserr.Trap("fetch: "+cause(err), at))
	}
	if req.URL.Scheme != "http" && req.URL.Scheme != "https" || req.URL.Hostname() == "" {
		panic(syserr.Trap("fetch: the URL must start with http:// or https:// and a host", at))
	}
	stdurl.KeepSegments(req.URL)
	req.URL.RawQuery = strings.ReplaceAll(req.URL.RawQuery, " ", "%20") // Go encodes only the path
	for name, value := range headers.All() {
		req.Header.Add(name, value)
	}
	if host := req.Header.Get("Host"); host != "" {
		req.Host = host
	}
	return req
}

type limits struct{ millis, bytes, redirects int64 }

func send(t *rt.Task, req *http.Request, limit limits, at rt.Site) (resp *rt.FetchResponse) {
	if limit.millis <= 0 || limit.bytes < 0 || limit.redirects < 0 {
		panic(rt.BadValue(at, "fetch: timeout_ms must be positive, and max_bytes and redirects not negative"))
	}
	client := &http.Client{Transport: rt.State[pool](t.Process).get(at), CheckRedirect: limit.follow}
	t.Depart(at)
	var err error
	t.Wait(func() {
		ctx, cancel := context.WithTimeout(t.Context(), rt.Millis(limit.millis))
		defer cancel()
		resp, err = exchange(client, req.WithContext(ctx), limit.bytes)
		if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			err = fmt.Errorf("no complete response within %d ms", limit.millis)
		}
	})
	switch {
	case err == nil:
		return resp
	case t.Context().Err() != nil:
		panic(rt.ErrCutOff)
	}
	panic(syserr.Trap("fetch: "+req.URL.Host+": "+cause(err), at))
}

func exchange(client *http.Client, req *http.Request, maxBytes int64) (*rt.FetchResponse, error) {
	resp, err := client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, max(maxBytes, maxBytes+1))) // the sum may overflow
	if err != nil {
		return nil, err
	}
	if int64(len(body)) > maxBytes {
		return nil, fmt.Errorf("the response is larger than the limit of %d bytes", maxBytes)
	}
	result := &rt.FetchResponse{
		Status: int64(resp.StatusCode), Headers: rt.NewMap[string, string](), Body: rt.Freeze(body),
		Cookies: rt.NewList(resp.Header.Values("Set-Cookie")...), Url: resp.Request.URL.Redacted(),
	}
	resp.Header.Del("Set-Cookie") // the one header that cannot be joined
	for _, name := range slices.Sorted(maps.Keys(resp.Header)) {
		result.Headers.Set(strings.ToLower(name), strings.Join(resp.Header[name], ", "))
	}
	return result, nil
}

// follow decides on a redirect. Go keeps only the standard credentials from
// other hosts, but any header may hold a key, and so may the URL in Referer.
func (l limits) follow(next *http.Request, via []*http.Request) error {
	switch {
	case l.redirects == 0:
		return http.ErrUseLastResponse
	case int64(len(via)) > l.redirects:
		return fmt.Errorf("more than %d redirects", l.redirects)
	case via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme != "https":
		return errors.New("refused a redirect from https to http")
	}
	elsewhere := func(r *http.Request) bool { return !strings.EqualFold(r.URL.Host, next.URL.Host) }
	if slices.ContainsFunc(via, elsewhere) {
		maps.DeleteFunc(next.Header, func(name string, _ []string) bool {
			return !slices.Contains([]string{"Accept", "Accept-Language", "Content-Type", "Range", "User-Agent"}, name)
		})
	}
	return nil
}

// cause words err without its URL, which may hold a secret.
func cause(err error) string {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	return strings.TrimPrefix(syserr.Message(err), "net/http: ")
}

// A pool has the connections that a process keeps for its next requests.
type pool struct {
	mu        sync.Mutex
	transport *http.Transport
}

func (p *pool) get(at rt.Site) *http.Transport {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.transport == nil {
		p.transport = &http.Transport{
			Proxy:                  http.ProxyFromEnvironment,
			TLSClientConfig:        &tls.Config{MinVersion: tls.VersionTLS12, RootCAs: stdtls.Roots(at)},
			ForceAttemptHTTP2:      true,
			TLSHandshakeTimeout:    time.Minute, // a dial outlives the request that began it
			MaxIdleConns:           128,
			MaxIdleConnsPerHost:    32,
			IdleConnTimeout:        90 * time.Second,
			MaxResponseHeaderBytes: maxHeaderBytes,
		}
	}
	return p.transport
}

// Release closes the connections when the program ends.
func (p *pool) Release(owner *rt.Task) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if owner == nil && p.transport != nil {
		p.transport.CloseIdleConnections()
	}
}
