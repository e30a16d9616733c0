// Package gosig holds the signatures of Go packages in a form that can be kept, and
// read again with no Go tool.
package gosig

import (
	"bytes"
	"errors"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/gcexportdata"
)

// A Package is the signatures of one package, with all the types that they mention.
type Package struct {
	Written string // what follows `use go`
	Path    string // its import path
	Data    []byte
}

// Write returns the signatures of pkg.
func Write(written string, pkg *types.Package, positions *token.FileSet) (Package, error) {
	var data bytes.Buffer
	err := gcexportdata.Write(&data, positions, pkg)
	return Package{written, pkg.Path(), data.Bytes()}, err
}

// An Importer has packages by what follows `use go`.
type Importer map[string]*types.Package

// Read returns the packages, which share their types.
func Read(list []Package) (Importer, error) {
	importer, byPath, positions := Importer{}, map[string]*types.Package{}, token.NewFileSet()
	for _, p := range list {
		pkg, err := gcexportdata.Read(bytes.NewReader(p.Data), positions, byPath, p.Path)
		if err != nil {
			return nil, err
		}
		importer[p.Written] = pkg
	}
	return importer, nil
}

// Import makes an Importer a [types.Importer].
func (i Importer) Import(written string) (*types.Package, error) {
	if i[written] == nil {
		return nil, errors.New("it was not among the imports a moment ago")
	}
	return i[written], nil
}
