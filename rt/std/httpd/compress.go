package httpd

import (
	"bytes"
	"compress/gzip"
	"hash/maphash"
	"io"
	"net/http"
	"strings"
	"sync"

	"wo/rt/std/httpd/message"
)

const (
	minCompressed = 1024

	// gzipTag ends the ETag of a compressed body, which is not the same bytes. The
	// program never sees it.
	gzipTag = `-wo-gzip"`
)

var (
	compressors = sync.Pool{New: func() any {
		w, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed)
		return w
	}}
	// A compressor takes a megabyte, so only so many may wait for their clients.
	waitingCompressors = make(chan struct{}, 32)
)

// mayCompress reports whether to compress a body of this size.
func (x *exchange) mayCompress(size int64) bool {
	asked := x.source.Header
	return size >= minCompressed && x.varyByEncoding() &&
		asked["Range"] == nil && message.Accepts(first(asked, "Accept-Encoding"), "gzip") && !x.mayLeak()
}

// varyByEncoding reports whether the response is of a kind that is compressed,
// and if so says that in Vary.
func (x *exchange) varyByEncoding() bool {
	header := x.writer.Header()
	varies := isText(first(header, "Content-Type")) && header["Content-Encoding"] == nil && header["Content-Range"] == nil &&
		!strings.Contains(first(header, "Cache-Control"), "no-transform")
	if varies {
		header["Vary"] = append(header["Vary"], "Accept-Encoding")
	}
	return varies
}

// mayLeak reports whether another site could be making this request with its
// visitor's credentials. By varying text that the page repeats, and watching the
// compressed length, it could then guess the secrets on the page.
func (x *exchange) mayLeak() bool {
	asked := x.source.Header
	switch site := first(asked, "Sec-Fetch-Site"); {
	case site == "same-origin" || site == "none":
		return false
	case asked["Cookie"] != nil:
		return true
	default: // a browser adds only these two by itself
		return strings.HasPrefix(first(asked, "Authorization"), "Basic ")
	}
}

func isText(contentType string) bool {
	mediaType, _, _ := strings.Cut(contentType, ";")
	return strings.HasPrefix(mediaType, "text/") || strings.HasSuffix(mediaType, "json") || strings.HasSuffix(mediaType, "xml") ||
		strings.HasSuffix(mediaType, "/javascript") || mediaType == "application/wasm"
}

func compressed(content []byte) []byte {
	var out bytes.Buffer
	z := compressors.Get().(*gzip.Writer)
	defer compressors.Put(z)
	z.Reset(&out)
	z.Write(content)
	z.Close()
	return out.Bytes()
}

func markCompressed(header http.Header) {
	header["Content-Encoding"] = []string{"gzip"}
	delete(header, "Content-Length")
	delete(header, "Accept-Ranges")
	tagGzip(header)
}

func tagGzip(header http.Header) {
	if tag, quoted := strings.CutSuffix(first(header, "Etag"), `"`); quoted {
		header["Etag"] = []string{tag + gzipTag}
	}
}

// untagGzip lets the program and ServeContent recognise their own tags. If-Range
// keeps its mark, since a range of the plain bytes does not continue compressed ones.
func (x *exchange) untagGzip() {
	for _, name := range [...]string{"If-None-Match", "If-Match"} {
		for i, tags := range x.source.Header[name] {
			x.holdsGzip = x.holdsGzip || strings.Contains(tags, gzipTag)
			x.source.Header[name][i] = strings.ReplaceAll(tags, gzipTag, `"`)
		}
	}
}

// tagAsHeld gives a 304 the tag of the form that the client has.
func (x *exchange) tagAsHeld() {
	if x.holdsGzip && x.status == http.StatusNotModified {
		tagGzip(x.writer.Header())
	}
}

// A source is the content of a file.
type source interface {
	io.ReadSeeker
	io.ReaderAt
}

// serveContent sends what the client lacks of content, compressed if that is all of it.
func (x *exchange) serveContent(w http.ResponseWriter, content source, size int64) {
	c := &contentWriter{ResponseWriter: w, x: x, content: io.NewSectionReader(content, 0, size), mayCompress: x.mayCompress(size)}
	message.ServeContent(c, x.source, content)
	if c.zip == nil {
		return
	}
	if c.written == size { // or the client must not find it well ended
		if err := c.zip.Close(); err == nil && c.hash != nil {
			x.conn.server.packed.keep(fingerprint{size, c.hash.Sum64()}, bytes.Clone(c.packed.Bytes()))
		}
	}
	c.zip.Reset(nil)
	compressors.Put(c.zip)
	<-waitingCompressors
}

type contentWriter struct {
	http.ResponseWriter
	x           *exchange
	content     *io.SectionReader
	mayCompress bool
	isSent      bool // in a form that was kept

	zip     *gzip.Writer
	written int64
	hash    *maphash.Hash // of what is written; nil unless its compressed form is to be kept
	packed  bytes.Buffer
}

func (c *contentWriter) WriteHeader(status int) {
	c.x.status = status
	c.x.tagAsHeld()
	if c.mayCompress && status == http.StatusOK {
		mayKeep := c.content.Size() <= largestPacked
		if c.isSent = mayKeep && c.sendKept(); c.isSent {
			return
		}
		c.startCompressing(mayKeep)
	}
	c.ResponseWriter.WriteHeader(status)
}

func (c *contentWriter) sendKept() bool {
	kept := c.x.conn.server.packed.borrow(c.content)
	if kept == nil {
		return false
	}
	defer kept.giveBack()
	markCompressed(c.Header())
	c.x.writeWhole(c.ResponseWriter, kept.bytes)
	return true
}

// startCompressing does nothing if all the compressors are taken.
func (c *contentWriter) startCompressing(keeps bool) {
	select {
	case waitingCompressors <- struct{}{}:
	default:
		return
	}
	markCompressed(c.Header())
	var out io.Writer = c.ResponseWriter
	if keeps {
		c.hash, out = c.x.conn.server.packed.newHash(), io.MultiWriter(out, &c.packed)
	}
	c.zip = compressors.Get().(*gzip.Writer)
	c.zip.Reset(out)
}

func (c *contentWriter) Write(p []byte) (int, error) {
	switch {
	case c.isSent:
		return 0, http.ErrContentLength // which ends the copying
	case c.zip == nil:
		return c.ResponseWriter.Write(p)
	case c.hash != nil:
		c.hash.Write(p)
	}
	c.written += int64(len(p))
	return c.zip.Write(p)
}
