//go:build !unix

package handle

import "os"

// NewStream returns the stream of conn.
func NewStream(conn Conn) Stream { return opaque{conn} }

func standardStream(file *os.File) Stream { return opaque{file} }

// ready cannot ask the system here. It supposes that a write will not wait.
func ready(_ Conn, dir Direction) bool { return dir == Output }
