package crashfs

import (
	"bytes"
	"slices"
)

const sector = 512

type inode struct {
	dir     bool
	data    []byte // what reads see
	durable []byte
	pending []edit
}

// An edit sets the length of a file, or if it has data, the contents of one sector.
type edit struct {
	at   int
	data []byte
}

func resize(data []byte, size int) []byte {
	return append(data[:min(size, len(data))], make([]byte, max(0, size-len(data)))...)
}

func (n *inode) truncate(size int) {
	n.data = resize(n.data, size)
	n.pending = append(n.pending, edit{at: size})
}

func (n *inode) write(b []byte, at int) {
	end := at + len(b)
	if end > len(n.data) {
		n.truncate(end)
	}
	copy(n.data[at:], b)
	base := at / sector * sector
	written := slices.Clone(n.data[base:min(len(n.data), (end+sector-1)/sector*sector)])
	for from := 0; from < len(written) && len(b) > 0; from += sector {
		n.pending = append(n.pending, edit{base + from, written[from:min(from+sector, len(written))]})
	}
}

// settled returns the durable contents with those pending edits that survive.
func (n *inode) settled(survives func() bool) []byte {
	data := slices.Clone(n.durable)
	for _, e := range n.pending {
		switch {
		case !survives():
		case e.data == nil:
			data = resize(data, e.at)
		default:
			data = resize(data, max(len(data), e.at+len(e.data)))
			copy(data[e.at:], e.data)
		}
	}
	return data
}

type file struct {
	fs   *FS
	path string
	node *inode
}

func (f *file) Close() error { return nil }

func (f *file) ReadAt(b []byte, at int64) (n int, err error) {
	err = f.fs.do("read", f.path, func() (err error) {
		if len(b) > 0 {
			n, err = bytes.NewReader(f.node.data).ReadAt(b, at)
		}
		return err
	}, nil)
	return n, err
}

// WriteAt, when it fails, has written none, half or all but a byte.
func (f *file) WriteAt(b []byte, at int64) (n int, err error) {
	write := func(count int) {
		if n = count; n > 0 {
			f.node.write(b[:n], int(at))
		}
	}
	err = f.fs.do("write", f.path, func() error {
		write(len(b))
		return nil
	}, func() { write(max(0, len(b)-1) * f.fs.dice.IntN(3) / 2) })
	return n, err
}

func (f *file) Size() (size int64, err error) {
	err = f.fs.do("size", f.path, func() error {
		size = int64(len(f.node.data))
		return nil
	}, nil)
	return size, err
}

func (f *file) Named() (named bool, err error) {
	err = f.fs.do("stat", f.path, func() error {
		named = f.fs.names[f.path] == f.node
		return nil
	}, nil)
	return named, err
}

func (f *file) Truncate(size int64) error {
	return f.fs.do("truncate", f.path, func() error {
		f.node.truncate(int(size))
		return nil
	}, nil)
}

// Sync, when it fails, has saved everything after all, or has forgotten the writes.
func (f *file) Sync() error {
	save := func() error {
		f.node.durable, f.node.pending = f.node.settled(func() bool { return true }), nil
		return nil
	}
	return f.fs.do("sync", f.path, save, func() {
		if f.fs.dice.IntN(2) == 0 {
			_ = save()
		}
		f.node.pending = slices.DeleteFunc(f.node.pending, func(e edit) bool { return e.data != nil })
	})
}
