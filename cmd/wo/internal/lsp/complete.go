package lsp

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"wo/frontend/builtin"
	"wo/frontend/check"
	"wo/frontend/project"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

const (
	contextualWords = "actor backlink by delete desc distinct from group insert into join left map migration multi on order ref select skip static transaction update where"
	basicTypes      = "Bool Bytes Float Html Id Int Text Timestamp Trap"
)

var useLine = regexp.MustCompile(`^\s*(?:use|using)\s+([\w/-]*)$`)

// Completion offers all that fits the place; the editor filters by what is typed.
func (s *server) Completion(_ context.Context, params *protocol.CompletionParams) (protocol.CompletionResult, error) {
	doc, err := s.document(params.TextDocument)
	if err != nil {
		return nil, err
	}
	at := spotAt(doc.source.Text, int(doc.offset(params.Position)))
	inside, closers := at.surroundings(doc.source)
	m := &menu{items: protocol.CompletionItemSlice{}, offered: map[offer]bool{}}
	m.replaces = doc.rangeOf(source.Span{File: doc.source, Start: int32(at.start), End: int32(at.cursor)})
	if inside == syntax.Comment {
		return m.items, nil
	}
	// If the project does not load, its diagnostics say why.
	if proj, err := s.read(s.programOf(doc).root, doc, s.probed(at, inside == syntax.Text, closers)); err != nil || !m.study(proj, doc) {
		return m.items, nil
	}
	switch use := useLine.FindStringSubmatch(at.before()); {
	case use != nil:
		m.modules(use[1])
	case at.afterDot() && m.index.Receiver != nil && m.index.Receiver != typed.Invalid:
		m.members(m.index.Receiver)
	case at.afterDot():
		m.qualified(strings.TrimSuffix(at.qualifier(), "."))
	case inside != syntax.Text && strings.HasSuffix(at.before(), "@"):
		for _, name := range syntax.Annotations() {
			m.add(name, protocol.CompletionItemKindKeyword, "", "")
		}
	case inside != syntax.Text || m.index.Probed:
		m.names()
	}
	return m.items, nil
}

// A menu collects completions for a place in one file.
type menu struct {
	project *project.Project
	index   *index
	file    *project.File
	imports []imported

	replaces protocol.Range
	items    protocol.CompletionItemSlice
	offered  map[offer]bool
}

type offer struct {
	label string
	kind  protocol.CompletionItemKind
}

type imported struct {
	project.Import
	qualifier string
	using     bool
}

func (m *menu) study(proj *project.Project, doc *document) bool {
	for _, file := range proj.Files {
		if file.Syntax.Source.Path == doc.source.Path {
			m.project, m.index, m.file = proj, newIndex(proj), file
			m.findImports()
			return true
		}
	}
	return false
}

func (m *menu) findImports() {
	for _, decl := range m.file.Syntax.Decls {
		if use, ok := decl.(*syntax.Use); ok && len(use.Path) > 0 {
			if module, ok := m.project.Resolve(m.file, use, &m.project.Diags); ok {
				m.imports = append(m.imports, imported{module, use.Path[len(use.Path)-1].Name, use.Using})
			}
		}
	}
}

// add says which text an item replaces, since editors do not know that `-` is part of a name.
func (m *menu) add(label string, kind protocol.CompletionItemKind, detail, doc string) {
	if m.offered[offer{label, kind}] || label == check.Probe {
		return
	}
	m.offered[offer{label, kind}] = true
	item := protocol.CompletionItem{Label: label, Kind: kind, TextEdit: &protocol.TextEdit{Range: m.replaces, NewText: label}}
	if detail != "" {
		item.Detail = protocol.NewOptional(validText(detail))
	}
	if doc != "" {
		item.Documentation = protocol.String(doc)
	}
	m.items = append(m.items, item)
}

func (m *menu) addDecl(decl typed.Decl) {
	kind := protocol.CompletionItemKindField
	switch decl := decl.(type) {
	case *typed.Func:
		if kind = protocol.CompletionItemKindFunction; decl.Class != nil {
			kind = protocol.CompletionItemKindMethod
		}
	case *typed.Signature:
		kind = protocol.CompletionItemKindMethod
	case *typed.Const:
		kind = protocol.CompletionItemKindConstant
	case *typed.Class:
		kind = protocol.CompletionItemKindClass
	case *typed.Interface:
		kind = protocol.CompletionItemKindInterface
	case *typed.Union:
		kind = protocol.CompletionItemKindEnum
	case *typed.Variant:
		kind = protocol.CompletionItemKindEnumMember
	}
	m.add(decl.Declared().Name, kind, m.index.describe(decl), docOf(decl))
}

// modules offers what may follow `use` and the directories already typed.
func (m *menu) modules(written string) {
	offer := func(module string) {
		if rest, ok := strings.CutPrefix(module, written); ok && rest != "" {
			m.add(rest, protocol.CompletionItemKindModule, "", "")
		}
	}
	for _, module := range builtin.Modules {
		offer(module)
	}
	for _, file := range m.project.Files {
		offer(file.Module)
	}
	if m.project.Manifest != nil {
		for _, dependency := range m.project.Manifest.Dependencies {
			offer(dependency.Key)
		}
	}
}

// isStatic reports whether a member is reached through its class, not through an object.
func isStatic(member typed.Decl) bool {
	fn, isFunc := member.(*typed.Func)
	_, isConst := member.(*typed.Const)
	return isConst || isFunc && fn.Self == nil
}

func (m *menu) addMembers(owner typed.Decl, static bool) {
	for _, member := range m.index.membersOf(owner) {
		if isStatic(member) == static {
			m.addDecl(member)
		}
	}
}

func (m *menu) members(receiver typed.Type) {
	owner, _ := receiver.(typed.Decl)
	if row, ok := receiver.(*typed.Row); ok {
		owner = row.Class
		if !slices.ContainsFunc(row.Class.Fields, func(column *typed.Field) bool { return column.Name == "id" }) {
			m.add("id", protocol.CompletionItemKindField, "id: Id", "")
		}
	}
	if _, isUnion := owner.(*typed.Union); !isUnion {
		m.addMembers(owner, false)
	}
	for _, imp := range m.imports {
		m.functions(imp.Import, func(fn *typed.Func) bool {
			return imp.using && fn.Pub && len(fn.Params) > 0 && typed.Identical(fn.Params[0].Type, receiver)
		})
	}
}

// qualified offers what follows the name of a class or module.
func (m *menu) qualified(qualifier string) {
	hidden := false
	for _, file := range m.index.Program.Files {
		for _, decl := range m.index.declared(file) {
			if class, ok := decl.(*typed.Class); ok && class.Name == qualifier {
				hidden = true
				m.addMembers(class, true)
			}
		}
	}
	if qualifier == "Trap" && !hidden {
		for _, name := range slices.Sorted(maps.Keys(builtin.TrapCodes)) {
			m.add(name, protocol.CompletionItemKindConstant, fmt.Sprintf("const %s = %d", name, builtin.TrapCodes[name]), "")
		}
	}
	for _, imp := range m.imports {
		if imp.qualifier == qualifier && !imp.Standard {
			m.functions(imp.Import, isPublic)
			return
		}
	}
	if qualifier != "" {
		m.builtins(qualifier)
	}
}

func isPublic(fn *typed.Func) bool { return fn.Pub }

func (m *menu) functions(module project.Import, keep func(*typed.Func) bool) {
	for _, file := range m.index.Program.Files {
		for _, decl := range m.index.declared(file) {
			if fn, ok := decl.(*typed.Func); ok && file.Module == module.Module && !module.Standard && keep(fn) {
				m.addDecl(fn)
			}
		}
	}
}

func (m *menu) builtins(module string) {
	for _, f := range builtin.All() {
		if f.Module == module {
			m.add(f.Name, protocol.CompletionItemKindFunction, "", "")
		}
	}
}

// names offers what can stand alone.
func (m *menu) names() {
	for _, v := range m.index.Scope {
		m.add(v.Name, protocol.CompletionItemKindVariable, describeVar(v), "")
	}
	for _, param := range m.index.TypeParams {
		m.add(param, protocol.CompletionItemKindTypeParameter, "", "")
	}
	if fn := m.index.Within; fn != nil && fn.Class != nil {
		for _, constant := range fn.Class.Consts {
			m.addDecl(constant)
		}
	}
	m.functions(project.Import{Module: m.file.Module}, func(*typed.Func) bool { return true })
	for _, imp := range m.imports {
		m.add(imp.qualifier, protocol.CompletionItemKindModule, "", "")
		m.functions(imp.Import, isPublic)
	}
	m.programWide()
	m.builtins("")
	for name := range strings.FieldsSeq(basicTypes) {
		m.add(name, protocol.CompletionItemKindClass, "", "")
	}
	for keyword := syntax.KwAnd; keyword <= syntax.KwWhile; keyword++ {
		if keyword != syntax.KwInline {
			m.add(keyword.String(), protocol.CompletionItemKindKeyword, "", "")
		}
	}
	for word := range strings.FieldsSeq(contextualWords) {
		m.add(word, protocol.CompletionItemKindKeyword, "", "")
	}
}

// programWide offers the types, variants and constants, which need no `use`.
func (m *menu) programWide() {
	for _, file := range m.index.Program.Files {
		for _, decl := range m.index.declared(file) {
			if _, isFunc := decl.(*typed.Func); isFunc || file.Dependency != "" && !decl.Declared().Pub {
				continue
			}
			m.addDecl(decl)
			if union, ok := decl.(*typed.Union); ok {
				for _, variant := range union.Variants {
					m.addDecl(variant)
				}
			}
		}
	}
}
