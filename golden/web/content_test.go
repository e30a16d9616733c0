package web

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/batch"
	"wo/golden/batch/batchtest"
)

func unzipped(t *testing.T, reply batchtest.Reply) string {
	require.Equal(t, "gzip", reply.Header.Get("content-encoding"))
	z, err := gzip.NewReader(strings.NewReader(reply.Body))
	require.NoError(t, err)
	plain, err := io.ReadAll(z)
	require.NoError(t, err)
	return string(plain)
}

func TestFilesHaveRangesValidatorsAndCompression(t *testing.T) {
	onSite(t, func(t *testing.T, site *batchtest.Server) {
		const gz = "accept-encoding: br, gzip"
		css := strings.Repeat("0123456789", 1000)
		require.NoError(t, batch.WriteFiles(site.Dir, map[string][]byte{"public/a..b.CSS": []byte(css), "public/a.mp4": []byte(css), "secret": nil}))
		get := func(headers ...string) batchtest.Reply { return site.Do("GET /static/a..b.CSS", "", headers...) }

		plain, packed := get(), get(gz)
		assert.Equal(t, css, plain.Body)
		assert.Equal(t, css, unzipped(t, packed))
		assert.Equal(t, "Accept-Encoding", plain.Header.Get("vary"))
		assert.NotEqual(t, plain.Header.Get("etag"), packed.Header.Get("etag"))
		for _, held := range []batchtest.Reply{plain, packed} {
			again := get(gz, "if-none-match: "+held.Header.Get("etag"))
			assert.Equal(t, 304, again.Status)
			assert.Equal(t, held.Header.Get("etag"), again.Header.Get("etag"))
		}
		assert.Equal(t, 304, get("if-modified-since: "+plain.Header.Get("last-modified")).Status)
		assert.Equal(t, "206 234", get(gz, "range: bytes=2-4", "if-range: "+plain.Header.Get("etag")).String())
		assert.Equal(t, 200, get(gz, "range: bytes=2-4", "if-range: "+packed.Header.Get("etag")).Status)
		assert.Equal(t, 416, get("range: bytes=10000-").Status)
		assert.Equal(t, css, get("accept-encoding: *, gzip;q=0").Body)
		assert.Equal(t, css, site.Do("GET /static/a.mp4", "", gz).Body)

		path := filepath.Join(site.Dir, "public", "a..b.CSS")
		before, err := os.Stat(path)
		require.NoError(t, err)
		kept := get(gz)
		assert.Equal(t, css, unzipped(t, kept))
		assert.Equal(t, packed.Header.Get("etag"), kept.Header.Get("etag"))
		require.NoError(t, os.WriteFile(path, []byte("x"+css[1:]), 0o666))
		require.NoError(t, os.Chtimes(path, before.ModTime(), before.ModTime()))
		assert.Equal(t, "x"+css[1:], unzipped(t, get(gz)), "a compressed form is kept for its content alone")

		page := "GET /echo?" + css
		assert.Contains(t, unzipped(t, site.Do(page, "", gz, "cookie: a=1", "sec-fetch-site: same-origin")), css)
		assert.Contains(t, site.Do(page, "", gz, "cookie: a=1", "sec-fetch-site: cross-site").Body, css, "its length would tell secrets")

		if os.Symlink("../secret", filepath.Join(site.Dir, "public", "link")) == nil {
			assert.Equal(t, internalError, site.Get("/static/link"))
		}
	})
}

func TestStreamsGoOutPieceByPiece(t *testing.T) {
	onSite(t, func(t *testing.T, site *batchtest.Server) {
		assert.Equal(t, "200 onetwo", site.Get("/stream?then=two"))
		broken := site.Dial().Send(site.Request("GET /stream", "")).Rest()
		assert.True(t, strings.HasSuffix(broken, "\r\n\r\n3\r\none\r\n"), "a trap must not end the body well: %q", broken)
	})
}

func TestLargeUploadsGoThroughAFile(t *testing.T) {
	onSite(t, func(t *testing.T, site *batchtest.Server) {
		large := strings.Repeat("0123456789", 300_000)
		form := "--b\r\ncontent-disposition: form-data; name=f; filename=\"C:\\\\a\\\\saved\"\r\n\r\n" + large + "\r\n--b--\r\n"
		reply := site.Do("POST /upload", form, "content-type: multipart/form-data; boundary=b")
		require.Equal(t, 200, reply.Status)
		saved, err := os.ReadFile(filepath.Join(site.Dir, "saved"))
		require.NoError(t, err)
		assert.True(t, string(saved) == large)
		require.NotEmpty(t, reply.Body)
		batchtest.Await(t, "the upload's files are removed", func() bool {
			_, err := os.Stat(filepath.Dir(reply.Body))
			return os.IsNotExist(err)
		})
		assert.Equal(t, 413, site.Raw(site.Request("POST /upload", "", "content-length: 4000001")).Status)
	})
}
