//go:build !unix

package guest

import (
	"errors"
	"os"
)

// AwaitTurn fails.
func AwaitTurn(string, func()) (*os.File, error) {
	return nil, errors.New("WO_TAKEOVER needs a Unix system, which can pass sockets between processes")
}
