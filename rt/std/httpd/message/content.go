package message

import (
	"io"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"

	"wo/rt"
)

// ContentType is httpd.content_type: the media type of a file with this name.
func ContentType(name string) string {
	suffix := rt.ToLower(path.Ext(name))
	if known := mediaTypes[suffix]; known != "" {
		return known
	}
	if known := mime.TypeByExtension(suffix); known != "" {
		return known
	}
	return "application/octet-stream"
}

// mediaTypes has what Go's own table lacks, or a system's may get wrong.
var mediaTypes = map[string]string{
	".ico": "image/x-icon", ".gz": "application/gzip", ".tgz": "application/gzip", ".zip": "application/zip",
	".woff": "font/woff", ".woff2": "font/woff2", ".ttf": "font/ttf", ".otf": "font/otf",
	".js": "text/javascript", ".mjs": "text/javascript", ".map": "application/json", ".webmanifest": "application/manifest+json",
	".md": "text/markdown; charset=utf-8", ".sha256": "text/plain; charset=utf-8", ".webm": "video/webm",
}

// ServeContent sends as much of content as r asks for, going by the validators
// that are in w's header.
func ServeContent(w http.ResponseWriter, r *http.Request, content io.ReadSeeker) {
	if _, given := w.Header()["Content-Type"]; !given {
		w.Header()["Content-Type"] = nil // or net/http would guess one
	}
	modified, _ := http.ParseTime(w.Header().Get("Last-Modified"))
	http.ServeContent(w, r, "", modified, content)
}

// SelectContent is httpd.select_content: what [ServeContent] would send. The
// result has the headers, and the status and body under ":status" and ":body".
func SelectContent(request, response *rt.Map[string, string], body string) *rt.Map[string, string] {
	r, w := &http.Request{Method: http.MethodGet, Header: headerOf(request)}, &recorder{header: headerOf(response)}
	ServeContent(w, r, strings.NewReader(body))
	w.header.Del("Content-Length")
	sent := headerMap(nil, w.header)
	sent.Set(":status", strconv.Itoa(w.status))
	sent.Set(":body", w.String())
	return sent
}

func headerOf(headers *rt.Map[string, string]) http.Header {
	header := http.Header{}
	for name, value := range headers.All() {
		header.Set(name, value)
	}
	return header
}

type recorder struct {
	strings.Builder
	header http.Header
	status int
}

func (r *recorder) Header() http.Header    { return r.header }
func (r *recorder) WriteHeader(status int) { r.status = status }
