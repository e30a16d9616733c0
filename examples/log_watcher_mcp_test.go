//go:build unix

package examples

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wo/golden/batch/batchtest"
)

const apiKey = "s3cr3t"

type mcpServer struct {
	*batchtest.Process
	t       *testing.T
	dir     folder
	address string
}

// startMCP gives the server settings beside its port, and env.
func startMCP(t *testing.T, watcher batchtest.Program, settings string, env ...string) mcpServer {
	port := batchtest.FreePort(t)
	dir := newFolder(t, map[string]string{
		"cron.d/jobs": "* * * * * root flock -n held.lock backup >> backup.log\n@daily root idle >> idle.log\n",
		"config.json": "\uFEFF" + `{"logs":["app.log"],"mcp":{"port":` + port + settings + `}}`,
		"app.log":     "info one\nerror two\ninfo three\nerror \"four\"\npartial",
	})
	s := mcpServer{watcher.Start(t, dir.path, env, "mcp", "cron.d", "config.json"), t, dir, "127.0.0.1:" + port}
	s.Expect("listening on http://" + s.address + "/mcp")
	return s
}

func (s mcpServer) request(method, path, key, body string) (status int, reply string) {
	request, err := http.NewRequestWithContext(s.t.Context(), method, "http://"+s.address+path, strings.NewReader(body))
	require.NoError(s.t, err)
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	return response.StatusCode, string(content)
}

func (s mcpServer) rpc(message string) string {
	status, reply := s.request("POST", "/mcp", apiKey, message)
	require.Equal(s.t, http.StatusOK, status, message)
	require.True(s.t, json.Valid([]byte(reply)), reply)
	return reply
}

func servesMCP(t *testing.T, watcher batchtest.Program) {
	s := startMCP(t, watcher, `,"apiKey":"`+apiKey+`"`, "LOG_WATCHER_API_KEY=fallback")
	for message, parts := range map[string][]string{
		`{"jsonrpc":"2.0","id":1,"method":"initialize"}`: {`"id":1,`, `"protocolVersion":"2025-03-26"`},
		`{"id":"a\u0062","method":"ping"}`:               {`{"jsonrpc":"2.0","id":"a\u0062","result":{}}`},
		`{"id":1.50,"method":"tools/list"}`:              {`"id":1.50,`, "get_running_crons", "list_logs", "tail_log", "search_log"},
		`{"id":2,"method":"dance"}`:                      {`"id":2,`, "-32601"},
		`{"id":3}`:                                       {`"id":3,`, "-32600"},
		`{oops`:                                          {`"id":null,`, "-32700"},
		`{"id":4,"method":"tools/call","params":{"name":"rm"}}`: {"-32602"},
	} {
		reply := s.rpc(message)
		for _, part := range parts {
			assert.Contains(t, reply, part, message)
		}
	}

	for _, c := range []struct {
		tool, arguments, text string
		failed                bool
	}{
		{"get_running_crons", `{}`, `[]`, false},
		{"list_logs", `null`, `[{"path":"backup.log","size":null},{"path":"idle.log","size":null},{"path":"app.log","size":50}]`, false},
		{"tail_log", `{"path":"app.log","lines":2}`, "info three\nerror \"four\"", false},
		{"search_log", `{"path":"app.log","pattern":"error"}`, "error two\nerror \"four\"", false},
		{"search_log", `{"path":"app.log","pattern":"info","maxMatches":1}`, "info three", false},
		{"tail_log", `{"path":"idle.log"}`, "idle.log does not exist yet", true},
		{"tail_log", `{"path":"config.json"}`, "not a cron log or a configured log: config.json", true},
	} {
		want, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": 5, "result": map[string]any{
			"content": []map[string]string{{"type": "text", "text": c.text}}, "isError": c.failed,
		}})
		require.NoError(t, err)
		assert.JSONEq(t, string(want), s.rpc(`{"id":5,"method":"tools/call","params":{"name":"`+c.tool+`","arguments":`+c.arguments+`}}`))
	}

	for _, c := range []struct {
		method, path, key, body string
		status                  int
		reply                   string
	}{
		{"POST", "/mcp", apiKey, `{"method":"notifications/initialized"}`, 202, ""},
		{"POST", "/mcp", "", `{}`, 401, `{"error":"unauthorized"}`},
		{"POST", "/mcp", "fallback", `{}`, 401, `{"error":"unauthorized"}`},
		{"GET", "/mcp", apiKey, "", 405, `{"error":"method not allowed"}`},
		{"POST", "/", apiKey, `{}`, 404, `{"error":"not found"}`},
		{"POST", "/mcp", apiKey, strings.Repeat(" ", 64<<10+1), 413, `{"error":"content too large"}`},
	} {
		status, reply := s.request(c.method, c.path, c.key, c.body)
		assert.Equal(t, c.status, status)
		assert.Equal(t, c.reply, reply)
	}
	requireCleanStop(t, s.Process)
}

func dropsSilentClients(t *testing.T, watcher batchtest.Program) {
	s := startMCP(t, watcher, "", "LOG_WATCHER_API_KEY="+apiKey)
	silent, err := net.Dial("tcp", s.address)
	require.NoError(t, err)
	defer silent.Close()
	const ping = `{"id":1,"method":"ping"}`
	s.rpc(ping)
	said, err := io.ReadAll(silent)
	require.NoError(t, err)
	assert.Empty(t, said)
	s.rpc(ping)
	requireCleanStop(t, s.Process)
}

func listsRunningJobs(t *testing.T, watcher batchtest.Program) {
	s := startMCP(t, watcher, "", "LOG_WATCHER_API_KEY="+apiKey)
	s.dir.holdLock("held.lock")
	assert.Contains(t, s.rpc(`{"id":1,"method":"tools/call","params":{"name":"get_running_crons"}}`),
		strconv.Quote(`[{"log":"backup.log","schedule":"* * * * *","command":"flock -n held.lock backup >> backup.log"}]`))
	requireCleanStop(t, s.Process)
}
