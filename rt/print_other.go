//go:build !unix

package rt

import (
	"io"
	"os"
)

func standardStream(file *os.File) io.Writer { return file }
