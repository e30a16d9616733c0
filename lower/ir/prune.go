package ir

import "slices"

// Prune removes from p the declarations that no root leads to, and the files that
// this empties. A type leads to its methods.
func Prune(p *Program, roots []Decl) {
	declares := map[string][]Node{} // what a mention of each name brings in
	for _, file := range p.Files {
		for _, d := range file.Decls {
			index(d, declares)
		}
	}
	used := map[string]bool{}
	var pending []Node
	use := func(name string) {
		if !used[name] {
			used[name], pending = true, append(pending, declares[name]...)
		}
	}
	for _, d := range roots {
		for _, name := range namesOf(d) {
			use(name)
		}
	}
	for len(pending) > 0 {
		next := pending[0]
		pending = pending[1:]
		eachMention(next, use)
	}
	p.Files = slices.DeleteFunc(p.Files, func(file *File) bool {
		file.Decls = slices.DeleteFunc(file.Decls, func(d Decl) bool {
			if group, ok := d.(*Values); ok && !isEnumeration(group) {
				group.Specs = slices.DeleteFunc(group.Specs, func(spec Value) bool { return !used[spec.Name] })
			}
			return !slices.ContainsFunc(namesOf(d), func(name string) bool { return used[name] })
		})
		return len(file.Decls) == 0
	})
}

func index(d Decl, declares map[string][]Node) {
	for i, name := range namesOf(d) {
		part := Node(d)
		if group, ok := d.(*Values); ok && isEnumeration(group) {
			part = group.Specs[0].Type
		} else if ok {
			part = &Values{Specs: group.Specs[i : i+1]}
		}
		declares[name] = append(declares[name], part)
	}
}

// namesOf returns the names that keep d. For a method it is that of its type.
func namesOf(d Decl) (names []string) {
	switch d := d.(type) {
	case *TypeDecl:
		return []string{d.Name}
	case *Func:
		if d.Receiver == nil {
			return []string{d.Name}
		}
		eachMention(d.Receiver.Type, func(name string) { names = append(names, name) })
	case *Values:
		for _, spec := range d.Specs {
			names = append(names, spec.Name)
		}
	}
	return names
}

// isEnumeration reports whether the constants of group count on each other, by iota.
func isEnumeration(group *Values) bool {
	return group.Const && len(group.Specs) > 0 && group.Specs[0].Type != nil
}

// eachMention visits the names without a package that are printed for n.
func eachMention(n Node, visit func(name string)) {
	Inspect(n, func(n Node) bool {
		switch n := n.(type) {
		case *Global:
			if n.Package == "" {
				visit(n.Name)
			}
		case *Convert:
			if n.Implicit {
				eachMention(n.X, visit)
				return false
			}
		}
		return true
	})
}
