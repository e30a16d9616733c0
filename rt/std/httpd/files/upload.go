package files

import (
	"errors"
	"io"
	"io/fs"
	"mime"
	"mime/multipart"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"wo/rt"
	"wo/rt/std/syserr"
)

// Spool writes a body to a file in a new private directory, which its parts will share.
func Spool(body io.Reader) (name string, size int64, err error) {
	dir, err := os.MkdirTemp("", "wo-upload-")
	if err != nil {
		return "", 0, err
	}
	if name, size, err = writeIn(dir, body); err != nil {
		os.RemoveAll(dir)
		return "", 0, err
	}
	return name, size, nil
}

func writeIn(dir string, content io.Reader) (name string, size int64, err error) {
	file, err := os.CreateTemp(dir, "")
	if err != nil {
		return "", 0, err
	}
	size, err = io.Copy(file, content)
	return file.Name(), size, errors.Join(err, file.Close())
}

// SpoolText is httpd.spool.
func SpoolText(body string, at rt.Site) string {
	name, _, err := Spool(strings.NewReader(body))
	syserr.Check(err, at)
	return name
}

// Discard is httpd.discard. It undoes [Spool].
func Discard(name string) {
	parsed.Delete(name)
	os.RemoveAll(filepath.Dir(name))
}

// parsed holds the parts of each spooled body, by its file, so that asking for
// them again copies nothing.
var parsed sync.Map

// The limits on a multipart body that went through a file. One that is held is small anyway.
const (
	maxParts     = 1000
	maxFieldsSum = 8 << 20
)

var errMalformed = errors.New("malformed multipart body")

// Parts is httpd.parts. It reads a multipart/form-data body, from the file spooled
// if that is given. It returns nothing if the body is malformed or cut short, and
// otherwise an empty text, and then for each part its name, filename, media type,
// content, size and file.
func Parts(contentType, body, spooled string, at rt.Site) *rt.List[string] {
	form := form{room: int64(len(body)), texts: []string{""}}
	var source io.Reader = strings.NewReader(body)
	if spooled != "" {
		if texts, ok := parsed.Load(spooled); ok {
			return rt.NewList(slices.Clone(texts.([]string))...)
		}
		file, err := os.Open(spooled)
		syserr.Check(err, at)
		defer file.Close()
		source, form.dir, form.room = file, filepath.Dir(spooled), maxFieldsSum
	}
	err := form.read(contentType, source)
	if _, ofDisk := errors.AsType[*fs.PathError](err); ofDisk {
		syserr.Check(err, at)
	}
	if err != nil {
		form.texts = nil
	}
	if spooled != "" {
		parsed.Store(spooled, slices.Clone(form.texts))
	}
	return rt.NewList(form.texts...)
}

type form struct {
	dir   string // where uploaded files go; empty if they are held
	room  int64  // how many more bytes may be held
	texts []string
}

func (f *form) read(contentType string, body io.Reader) error {
	_, parameters, err := mime.ParseMediaType(contentType)
	if err != nil {
		return err
	}
	// The reader would take an end of input within a part's head for the end of the form.
	reader := multipart.NewReader(io.MultiReader(body, strings.NewReader("\r\n"), noEnd{}), parameters["boundary"])
	for count := 0; f.dir == "" || count <= maxParts; count++ {
		part, err := reader.NextRawPart()
		if err == io.EOF {
			return nil
		}
		if err == nil {
			err = f.add(part)
		}
		if err != nil {
			return err
		}
	}
	return errMalformed
}

type noEnd struct{}

func (noEnd) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }

func (f *form) add(part *multipart.Part) error {
	_, disposition, err := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
	if err != nil {
		return err
	}
	var (
		content []byte
		file    string
		size    int64
	)
	name, filename, mediaType := disposition["name"], baseName(disposition["filename"]), part.Header.Get("Content-Type")
	if f.dir != "" && filename != "" {
		file, size, err = writeIn(f.dir, part)
	} else {
		content, err = io.ReadAll(io.LimitReader(part, f.room+1))
		size = int64(len(content))
	}
	if f.room -= int64(len(name) + len(filename) + len(mediaType) + len(content)); f.room < 0 {
		return errMalformed
	}
	f.texts = append(f.texts, name, filename, rt.ToLower(mediaType), rt.Freeze(content), strconv.FormatInt(size, 10), file)
	return err
}

// baseName drops the directories of any system from the name of an upload.
func baseName(filename string) string {
	if filename == "" {
		return ""
	}
	base := path.Base(strings.ReplaceAll(filename, `\`, "/"))
	if base == "." || base == ".." || base == "/" {
		return "upload"
	}
	return base
}
