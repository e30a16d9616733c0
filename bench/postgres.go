package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Debian keeps the server's programs off the path.
const postgresPrograms = "/usr/lib/postgresql/*/bin"

// Commits are synchronous, as ours are. The rest keeps memory and checkpoints out of the way.
var postgresSettings = []string{
	"listen_addresses=127.0.0.1", "unix_socket_directories=", "max_connections=200", "shared_buffers=512MB", "max_wal_size=4GB", "jit=off",
}

// withPostgres calls use with the URL of an empty database, on a server of its own on loopback.
func withPostgres(use func(url string) error) (err error) {
	found, _ := filepath.Glob(postgresPrograms)
	if len(found) == 0 {
		return errors.New("PostgreSQL is not installed in " + postgresPrograms)
	}
	var asOwner []string
	if os.Geteuid() == 0 { // which the server refuses
		asOwner = []string{"runuser", "-u", "postgres", "--"}
	}
	run := func(program string, args ...string) ([]byte, error) {
		command := slices.Concat(asOwner, []string{program}, args)
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Dir = os.TempDir()
		return outputOf(cmd)
	}
	made, err := run("mktemp", "-d")
	if err != nil {
		return err
	}
	dir, programs := strings.TrimSpace(string(made)), found[len(found)-1]
	defer os.RemoveAll(dir)
	if _, err := run(filepath.Join(programs, "initdb"), "-D", dir, "-U", "bench", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	port := listener.Addr().(*net.TCPAddr).Port
	listener.Close()

	control, options := filepath.Join(programs, "pg_ctl"), fmt.Sprintf("-p %d -c %s", port, strings.Join(postgresSettings, " -c "))
	if _, err := run(control, "start", "-D", dir, "-l", filepath.Join(dir, "server.log"), "-o", options); err != nil {
		return err
	}
	defer func() {
		_, stopErr := run(control, "stop", "-D", dir, "-m", "immediate")
		err = errors.Join(err, stopErr)
	}()
	return use(fmt.Sprintf("postgres://bench@127.0.0.1:%d/postgres?sslmode=disable", port))
}

// onPostgres is selfTimed for a program that takes the URL of a database before its size.
func (w *workshop) onPostgres(label string, p program) side {
	return side{label, func(size int) (samples []sample, err error) {
		err = withPostgres(func(url string) (err error) {
			samples, err = w.selfTimed(label, p.with(url)).run(size)
			return err
		})
		return samples, err
	}}
}
