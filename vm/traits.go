package vm

import (
	"wo/frontend/builtin"
	"wo/frontend/traits"
	"wo/frontend/typed"
	"wo/rt"
)

// methodTraits has the traits of one signature for each class behind it, by number.
type methodTraits map[*typed.Signature][]traits.Summary

// traitsOf returns httpd.traits for values of iface.
func (p *Program) traitsOf(iface *typed.Interface) native {
	table := methodTraits{}
	for _, sig := range iface.Methods {
		table.fill(p, sig)
	}
	return func(_ *rt.Task, a []value, _ rt.Site) value {
		var found builtin.StepTraits
		for _, sig := range iface.Methods {
			found |= table.of(p.classes.tags, sig, a[0])
		}
		return ofInt(int64(found))
	}
}

func (m methodTraits) fill(p *Program, sig *typed.Signature) {
	if _, known := m[sig]; known {
		return
	}
	m[sig] = make([]traits.Summary, len(p.classes.all))
	for _, impl := range sig.Interface.Impls {
		summary := p.traits().OfMethod(sig, impl.Class)
		m[sig][p.classes.number(impl.Class)] = summary
		for _, q := range summary.Questions {
			m.fill(p, q.Method)
		}
	}
}

func (m methodTraits) of(tags tagSet, sig *typed.Signature, v value) builtin.StepTraits {
	if v.isNil() {
		return 0
	}
	class, self := tags.open(v)
	summary := &m[sig][class]
	found := summary.Traits
	for _, q := range summary.Questions {
		held := self
		for _, step := range q.Path {
			if !held.isNil() {
				held = *held.field(offset(step.Index) * valueSize)
			}
		}
		found |= m.of(tags, q.Method, held)
	}
	return found
}
