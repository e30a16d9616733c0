package project

import "wo/frontend/syntax"

// EntryModule is the module of a console's entries. No `use` can spell it.
const EntryModule = "(console)"

// An Entry is one input of a console, as a part of the project.
type Entry struct {
	*File
	Body *syntax.Block
	// Brings has the files of the dependency modules that it is the first to use.
	Brings []*File

	// Quiet says that the value of its last statement is not wanted.
	Quiet bool
	// Failed says that it has run and failed, and so left the variables as they were.
	Failed bool
}

// AddEntry appends to p.Entries, and reads the modules that the entry uses.
func (p *Project) AddEntry(written *syntax.ConsoleEntry, flags []string) (*Entry, error) {
	entry := &Entry{File: &File{Syntax: written.File, Module: EntryModule}, Body: written.Body}
	if len(written.File.Decls) > 0 {
		reached := p.modulesRead()
		wave, err := p.appendUsed(nil, entry.File, reached)
		if err == nil {
			entry.Brings, err = p.parseWaves(wave, reached, Options{Flags: flags})
		}
		if err != nil {
			return nil, err
		}
	}
	p.Entries = append(p.Entries, entry)
	return entry, nil
}

func (p *Project) modulesRead() map[string]bool {
	read := map[string]bool{}
	for _, file := range p.Files {
		read[file.Module] = true
	}
	for _, entry := range p.Entries {
		for _, file := range entry.Brings {
			read[file.Module] = true
		}
	}
	return read
}
