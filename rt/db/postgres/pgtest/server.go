// Package pgtest runs PostgreSQL on loopback, for tests and benchmarks, and puts a faulty network before it.
package pgtest

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Debian keeps the server's programs off the path.
const programs = "/usr/lib/postgresql/*/bin"

// ErrNotInstalled is why no server can be started.
var ErrNotInstalled = errors.New("PostgreSQL is not installed in " + programs + "; on Debian, install the package postgresql")

// Require skips a test if there is no PostgreSQL, or fails it if WO_CI is 1.
func Require(t testing.TB) {
	if _, err := find("initdb"); err != nil && os.Getenv("WO_CI") == "1" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}

func find(program string) (string, error) {
	found, _ := filepath.Glob(filepath.Join(programs, program))
	if len(found) == 0 {
		return "", ErrNotInstalled
	}
	return found[len(found)-1], nil
}

// asOwner runs a command as the user whose servers these are. They refuse to run as root.
func asOwner(command ...string) (string, error) {
	if os.Geteuid() == 0 {
		command = slices.Concat([]string{"runuser", "-u", "postgres", "--"}, command)
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = os.TempDir()
	output, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, output)
	}
	return strings.TrimSpace(string(output)), nil
}

func run(program string, args ...string) (string, error) {
	path, err := find(program)
	if err != nil {
		return "", err
	}
	return asOwner(append([]string{path}, args...)...)
}

// A Server has the database postgres, and trusts the user admin.
type Server struct {
	Address  string
	dir      string
	settings []string
}

// Start starts a new server with settings, each as NAME=VALUE.
func Start(settings ...string) (*Server, error) {
	return start(settings, "initdb", "-U", "admin", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
}

// Standby starts a server that follows s, under the name "standby".
func (s *Server) Standby() (*Server, error) {
	return start(s.settings, "pg_basebackup", "-d", URL(s.Address)+"&application_name=standby", "-R", "-c", "fast", "--no-sync")
}

func start(settings []string, maker string, args ...string) (_ *Server, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &Server{Address: listener.Addr().String(), settings: settings}
	if s.dir, err = asOwner("mktemp", "-d"); err == nil {
		_, err = run(maker, append(args, "-D", s.dir)...)
	}
	if listener.Close(); err == nil {
		err = s.Restart()
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(s.dir))
	}
	return s, nil
}

// URL returns that of the database on the first of some addresses that is the primary. More settings can follow, after an &.
func URL(addresses ...string) string {
	return "postgres://admin@" + strings.Join(addresses, ",") + "/postgres?sslmode=disable"
}

// Restart starts a server that has crashed.
func (s *Server) Restart() error {
	host, port, _ := net.SplitHostPort(s.Address)
	settings := append([]string{"listen_addresses=" + host, "port=" + port, "unix_socket_directories="}, s.settings...)
	_, err := run("pg_ctl", "start", "-D", s.dir, "-l", filepath.Join(s.dir, "server.log"), "-o", "-c "+strings.Join(settings, " -c "))
	return err
}

// Crash ends all of the server's processes at once.
func (s *Server) Crash() error {
	_, err := run("pg_ctl", "stop", "-D", s.dir, "-m", "immediate")
	return err
}

// Promote makes a standby a primary.
func (s *Server) Promote() error {
	_, err := run("pg_ctl", "promote", "-D", s.dir)
	return err
}

// SQL runs commands, each as a transaction, and returns the rows that they give.
func (s *Server) SQL(commands ...string) (string, error) {
	args := []string{"-X", "-q", "-A", "-t", "-v", "ON_ERROR_STOP=1", "-d", URL(s.Address)}
	for _, command := range commands {
		args = append(args, "-c", command)
	}
	return run("psql", args...)
}

// Remove stops the server, if it is running, and deletes its files.
func (s *Server) Remove() error {
	_ = s.Crash()
	return os.RemoveAll(s.dir)
}
