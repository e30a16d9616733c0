package rt

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
)

// A Setting is a positive number that an environment variable can change.
type Setting struct {
	variable string
	usual    int
}

const usualMailboxSize = 1024

var (
	mailboxSetting = Setting{"WO_MAILBOX", usualMailboxSize}
	// HandshakeMillis is how long a TLS handshake may last.
	HandshakeMillis = Setting{"WO_TLS_HANDSHAKE_MS", 10_000}
)

// CheckSettings says which variables are set to something that they cannot mean.
func CheckSettings() error {
	_, mailbox := mailboxSetting.read()
	_, handshake := HandshakeMillis.read()
	return errors.Join(mailbox, handshake)
}

// Value returns the setting, or the usual one if [CheckSettings] has refused it.
func (s Setting) Value() int {
	n, _ := s.read()
	return n
}

func (s Setting) read() (int, error) {
	text := os.Getenv(s.variable)
	if text == "" {
		return s.usual, nil
	}
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n <= 0 {
		return s.usual, fmt.Errorf("%s is %q; it must be a whole number from 1 to %d, or unset for %d", s.variable, text, math.MaxInt32, s.usual)
	}
	return int(n), nil
}
