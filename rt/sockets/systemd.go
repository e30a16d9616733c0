package sockets

// These two are sd_listen_fds(3) and sd_notify(3). A library for them would be the
// only module that a program with tables has to download.

import (
	"fmt"
	"net"
	"os"
	"strconv"
)

// activated returns the sockets that systemd has passed, and keeps children from claiming them.
func activated() (passed []Socket) {
	const first = 3
	if os.Getenv("LISTEN_PID") != strconv.Itoa(os.Getpid()) {
		return nil
	}
	count, _ := strconv.Atoi(os.Getenv("LISTEN_FDS"))
	for _, name := range []string{"LISTEN_PID", "LISTEN_FDS", "LISTEN_FDNAMES"} {
		os.Unsetenv(name)
	}
	for i := range count {
		passed = append(passed, Socket{File: adopt(first + i)})
	}
	return passed
}

// notifySocket returns where systemd listens, if it does, and keeps children from speaking for the service.
func notifySocket() string {
	defer os.Unsetenv("NOTIFY_SOCKET")
	return os.Getenv("NOTIFY_SOCKET")
}

// notifyReady tells systemd that this process is the service, and is serving.
func notifyReady(path string) error {
	if path == "" {
		return nil
	}
	conn, err := net.Dial("unixgram", path)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = fmt.Fprintf(conn, "MAINPID=%d\nREADY=1\n", os.Getpid())
	return err
}
