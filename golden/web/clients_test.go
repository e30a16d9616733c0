package web

import (
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/batch/batchtest"
)

func TestTLS(t *testing.T) {
	suite.OnBoth(t, "site", func(t *testing.T, program batchtest.Program) {
		dir := t.TempDir()
		roots := batchtest.WriteCertificate(t, dir)
		site := serve(t, program, dir, "cert.pem", "key.pem")
		for _, protocol := range []string{"HTTP/1.1", "HTTP/2.0"} {
			transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: protocol == "HTTP/2.0"}
			client := &http.Client{Transport: transport}
			for body, want := range map[string]string{"hello": `"body":"hello"`, strings.Repeat("x", mebibyte+1): "too large"} {
				response, err := client.Post("https://"+site.Address+"/echo", "text/plain", strings.NewReader(body))
				require.NoError(t, err)
				got, err := io.ReadAll(response.Body)
				require.NoError(t, err)
				assert.Equal(t, protocol, response.Proto)
				assert.Contains(t, string(got), want)
			}
			converse(t, "wss://"+site.Address, client)
		}

		renewed := &tls.Config{RootCAs: batchtest.WriteCertificate(t, dir)}
		batchtest.Await(t, "the renewed certificate is served", func() bool {
			conn, err := tls.Dial("tcp", site.Address, renewed)
			return err == nil && conn.Close() == nil
		})
	})
}

func TestMissingKeysTrapBeforeListening(t *testing.T) {
	suite.OnBoth(t, "site", func(t *testing.T, site batchtest.Program) {
		outcome := site.Run(t, "", "cert.pem", "key.pem")
		assert.Empty(t, outcome.Stdout)
		assert.Contains(t, outcome.Stderr, "No such file or directory")
	})
}

var upgrade = []string{
	"upgrade: websocket", "connection: Upgrade", "sec-websocket-key: dGhlIHNhbXBsZSBub25jZQ==", "sec-websocket-version: 13",
}

func TestJobWaitsForItsWebSocketToClose(t *testing.T) {
	suite.OnBoth(t, "drain", func(t *testing.T, program batchtest.Program) {
		server := serve(t, program, t.TempDir())
		socket := server.Dial().Send(server.Request("GET /enqueue", "", upgrade...))
		require.Equal(t, 101, socket.Receive().Status)
		for range 5 {
			assert.Equal(t, "200 1", server.Get("/pending"))
		}
		socket.Close()
		batchtest.Await(t, "the job has run", func() bool { return server.Get("/pending") == "200 0" })
	})
}

func TestWebSocket(t *testing.T) {
	onSite(t, func(t *testing.T, site *batchtest.Server) {
		converse(t, "ws://"+site.Address, &http.Client{Transport: &http.Transport{}})
		assert.Equal(t, 400, site.Do("GET /socket", "").Status)

		// Frames that arrive with the handshake are not lost in the server's buffer.
		const maskedText, maskedClose = "\x81\x82\x00\x00\x00\x00hi", "\x88\x80\x00\x00\x00\x00"
		eager := site.Dial().Send(site.Request("GET /socket", "", upgrade...) + maskedText + maskedClose)
		assert.Equal(t, "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=", eager.Receive().Header.Get("sec-websocket-accept"))
		assert.Equal(t, "\x81\x02hi\x88\x00", eager.Rest())
	})
}

func TestWebSocketMessages(t *testing.T) {
	onSite(t, func(t *testing.T, site *batchtest.Server) {
		dial := func() *websocket.Conn {
			options := &websocket.DialOptions{HTTPClient: &http.Client{Transport: &http.Transport{}}, Subprotocols: []string{"v0", "v1"}}
			socket, _, err := websocket.Dial(t.Context(), "ws://"+site.Address+"/messages", options)
			require.NoError(t, err)
			t.Cleanup(func() { socket.CloseNow() })
			socket.SetReadLimit(mebibyte)
			return socket
		}
		socket, half := dial(), strings.Repeat("x", 35_000)
		assert.Equal(t, "v1", socket.Subprotocol())
		assert.True(t, half+half == repeatFragments(t, socket, websocket.MessageText, half, half))
		assert.Equal(t, "\xff\x00", repeatFragments(t, socket, websocket.MessageBinary, "\xff", "\x00"))
		require.NoError(t, socket.Close(4000, "bye"))
		site.Expect("closed 4000 bye")

		for message, want := range map[string]websocket.CloseError{
			"leave": {Code: 4001, Reason: "as asked"}, "\xff": {Code: 1007}, half + half + half: {Code: 1009},
		} {
			socket := dial()
			require.NoError(t, socket.Write(t.Context(), websocket.MessageText, []byte(message)))
			_, _, err := socket.Read(t.Context())
			assert.Equal(t, want.Code, websocket.CloseStatus(err))
			site.Expect(fmt.Sprintf("closed %d %s", want.Code, want.Reason))
		}
		assert.Equal(t, 403, site.Do("GET /messages", "", append([]string{"origin: https://other.example"}, upgrade...)...).Status)
	})
}

func repeatFragments(t *testing.T, socket *websocket.Conn, kind websocket.MessageType, fragments ...string) string {
	w, err := socket.Writer(t.Context(), kind)
	require.NoError(t, err)
	for _, fragment := range fragments {
		io.WriteString(w, fragment)
	}
	require.NoError(t, w.Close())
	repeatedKind, repeated, err := socket.Read(t.Context())
	require.NoError(t, err)
	assert.Equal(t, kind, repeatedKind)
	return string(repeated)
}

// converse has a message of each length encoding repeated, and then pings and closes.
func converse(t *testing.T, origin string, client *http.Client) {
	socket, _, err := websocket.Dial(t.Context(), origin+"/socket", &websocket.DialOptions{HTTPClient: client})
	require.NoError(t, err)
	defer socket.CloseNow()
	socket.SetReadLimit(mebibyte)
	for _, size := range []int{0, 125, 126, 65535, 65536, mebibyte} {
		message := strings.Repeat("abcdefg", size/7+1)[:size]
		require.NoError(t, socket.Write(t.Context(), websocket.MessageText, []byte(message)))
		_, repeated, err := socket.Read(t.Context())
		require.NoError(t, err)
		require.True(t, message == string(repeated), "a message of %d bytes came back changed", size)
	}
	assert.Equal(t, "abc", repeatFragments(t, socket, websocket.MessageText, "a", "b", "c"))
	socket.CloseRead(t.Context())
	require.NoError(t, socket.Ping(t.Context()))
	require.NoError(t, socket.Close(websocket.StatusNoStatusRcvd, "")) // ws_close gives no status
}
