//go:build !unix

package fs

import (
	"errors"
	"io"
	"os"
)

func inode(os.FileInfo) int64 { return 0 }

func copyAccess(*os.File, os.FileInfo) {}

func syncDirectory(string) error { return nil }

func isDescriptor(string) bool { return false }

func writeToDescriptor(string, io.Reader) error { return errors.ErrUnsupported }
