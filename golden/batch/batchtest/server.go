package batchtest

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A Server is a process that answers HTTP. Requests are written by hand, so that
// a test decides every byte and when each connection opens and closes.
type Server struct {
	*Process
	Address string
	Headers []string // lines that every request carries
}

// Listening waits until p says where it is listening.
func (p *Process) Listening() *Server {
	p.t.Helper()
	address, found := strings.CutPrefix(p.Line(), "listening on ")
	require.True(p.t, found, "the first line is %q", address)
	return &Server{p, address, []string{"host: a"}}
}

// With returns s with other header lines for every request.
func (s Server) With(headers ...string) *Server {
	s.Headers = headers
	return &s
}

// Request returns the bytes of a request. what is a method and a target.
func (s *Server) Request(what, body string, headers ...string) string {
	lines := slices.Concat([]string{what + " HTTP/1.1"}, s.Headers, headers)
	if body != "" {
		lines = append(lines, fmt.Sprint("content-length: ", len(body)))
	}
	return strings.Join(lines, "\r\n") + "\r\n\r\n" + body
}

// A Reply is a whole response.
type Reply struct {
	Status int
	Header http.Header
	Body   string
	Closes bool // it is the last on its connection
}

// String gives the status and the body.
func (r Reply) String() string { return fmt.Sprint(r.Status, " ", r.Body) }

// Do makes one request on a connection of its own.
func (s *Server) Do(what, body string, headers ...string) Reply {
	s.t.Helper()
	return s.Raw(s.Request(what, body, headers...))
}

// Get is Do for a GET, and gives the reply as a string.
func (s *Server) Get(target string, headers ...string) string {
	s.t.Helper()
	return s.Do("GET "+target, "", headers...).String()
}

// Raw sends request on a connection of its own. The server may answer before it has read it all.
func (s *Server) Raw(request string) Reply {
	s.t.Helper()
	c := s.Dial()
	defer c.Close()
	go io.WriteString(c, request)
	return c.Receive()
}

// A Conn is a connection to a server. It does not outlive its test.
type Conn struct {
	*net.TCPConn
	t      *testing.T
	reader *bufio.Reader
}

// Dial opens a connection.
func (s *Server) Dial() *Conn {
	s.t.Helper()
	c, err := s.TryDial()
	require.NoError(s.t, err)
	return c
}

// TryDial is Dial for any goroutine.
func (s *Server) TryDial() (*Conn, error) {
	socket, err := net.Dial("tcp", s.Address)
	if err != nil {
		return nil, err
	}
	s.t.Cleanup(func() { socket.Close() })
	socket.SetDeadline(time.Now().Add(timeLimit))
	return &Conn{socket.(*net.TCPConn), s.t, bufio.NewReader(socket)}, nil
}

// Close shuts the connection down first. Closing alone tells the server nothing while
// a process that another test is starting still has a copy of the descriptor.
func (c *Conn) Close() error {
	c.CloseWrite()
	return c.TCPConn.Close()
}

// Send writes text.
func (c *Conn) Send(text string) *Conn {
	c.t.Helper()
	_, err := io.WriteString(c, text)
	require.NoError(c.t, err)
	return c
}

// Receive reads the next response.
func (c *Conn) Receive() Reply {
	c.t.Helper()
	reply, err := c.receive()
	require.NoError(c.t, err)
	return reply
}

// Try sends a request and reads the response. Any goroutine may call it.
func (c *Conn) Try(request string) (Reply, error) {
	if _, err := io.WriteString(c, request); err != nil {
		return Reply{}, err
	}
	return c.receive()
}

func (c *Conn) receive() (Reply, error) {
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return Reply{}, err
	}
	body, err := io.ReadAll(response.Body)
	return Reply{response.StatusCode, response.Header, string(body), response.Close}, err
}

// Rest reads until the server closes the connection.
func (c *Conn) Rest() string {
	c.t.Helper()
	rest, err := io.ReadAll(c.reader)
	require.NoError(c.t, err)
	return string(rest)
}
