package check

import (
	"cmp"
	"slices"
	"strconv"

	"wo/frontend/diag"
	"wo/frontend/source"
	"wo/frontend/syntax"
	"wo/frontend/typed"
)

// A switchUse is a switch whose arms are being checked, in order.
type switchUse struct {
	*body
	syntax *syntax.Switch
	dest   dest

	arms   []*arm
	ends   []outcome
	likely typed.Type // of the first arm that has a type
	unsure bool       // an error may hide labels, so none is reported missing
	labels map[labelKey]source.Span
}

// A labelKey is the same for two labels of a switch that must match the same subjects.
type labelKey struct {
	whole      int64
	float      float64
	text, name string
}

// noteLabel warns if an earlier label has taken all that this one would match.
func (s *switchUse) noteLabel(label syntax.Expr, key labelKey) {
	if first, ok := s.labels[key]; ok {
		s.diags.Report(diag.RepeatedLabel, label.Span(), "this label never matches, as an earlier one is the same; remove or correct it").Relate(first, "the earlier one")
	} else {
		s.labels[key] = label.Span()
	}
}

// noteValue is noteLabel for a label that is compared. It knows constants and names.
func (s *switchUse) noteValue(label syntax.Expr, value typed.Expr) {
	switch value := literalOf(value).(type) {
	case *typed.IntLit:
		s.noteLabel(label, labelKey{whole: value.Value})
	case *typed.FloatLit:
		s.noteLabel(label, labelKey{float: value.Value})
	case *typed.TextLit:
		s.noteLabel(label, labelKey{text: value.Value})
	case *typed.BoolLit:
		s.noteLabel(label, labelKey{name: strconv.FormatBool(value.Value)})
	default:
		if name, call := pattern(label); name != nil && call == nil {
			s.noteLabel(label, labelKey{name: name.Name})
		}
	}
}

func (b *body) switchExpr(e *syntax.Switch, d dest) typed.Expr {
	if i := slices.IndexFunc(e.Arms, func(a syntax.Arm) bool { return len(a.Labels) == 0 }); i >= 0 && i < len(e.Arms)-1 {
		d := b.diags.Report(diag.CaseAfterDefault, keyword(&e.Arms[i], "default"), "`default` is tried last wherever it stands; move it to the end")
		offerReordering(d, e, i)
	}
	s := switchUse{body: b, syntax: e, dest: d, labels: map[labelKey]source.Span{}}
	result := infoAt(e, keyword(e, "switch"), typed.Void)
	var out typed.Expr
	var outInfo *typed.Info
	if subject := b.value(e.Subject, dest{}); s.isMatch(subject) {
		match := s.match(result, unwrap(subject, result.At))
		out, outInfo = match, &match.Info
	} else {
		tests := s.tests(result, subject)
		out, outInfo = tests, &tests.Info
	}
	switch {
	case len(s.arms) == 0:
		return invalid(e.Span(), out)
	case b.join(s.ends...):
		b.markLeaving(out)
	case d.use != discarded:
		if d.use == shown { // not the 0 that stands for a missing value
			b.requireValues(s.arms...)
		}
		b.settle(out, outInfo, s.arms, d)
	}
	return out
}

func (s *switchUse) hasLabel(is func(syntax.Expr) bool) bool {
	return slices.ContainsFunc(s.syntax.Arms, func(a syntax.Arm) bool { return slices.ContainsFunc(a.Labels, is) })
}

// isMatch reports whether the labels are patterns, and not values to compare with.
func (s *switchUse) isMatch(subject typed.Expr) bool {
	t := subject.Type()
	if !typed.IsOptional(t) || !s.hasLabel(isNil) {
		return isUnion(typed.Plain(t))
	}
	return isUnion(typed.Plain(t)) && !isBareUnion(typed.Plain(t)) && s.hasLabel(func(e syntax.Expr) bool { return !isNil(e) })
}

// armBody checks the statements of an arm, after bind has declared its names.
func (s *switchUse) armBody(a *syntax.Arm, bind func()) *typed.Block {
	var checked *arm
	s.ends = append(s.ends, s.branch(func() bool {
		mark := s.openScope()
		bind()
		checked = s.arm(a.Body, s.dest, s.likely)
		s.closeScope(mark)
		return checked.leaves
	}))
	s.arms, s.likely, s.unsure = append(s.arms, checked), cmp.Or(s.likely, checked.ownType()), s.unsure || checked.broken
	return checked.block
}

// pattern splits a label of the form `Name` or `Name(args)`. The call is nil for the first.
func pattern(label syntax.Expr) (name *syntax.Ident, call *syntax.Call) {
	label = unparen(label)
	if call, _ = label.(*syntax.Call); call != nil {
		label = call.Callee
	}
	name, _ = label.(*syntax.Ident)
	return name, call
}

// bindUnknown declares the names in a pattern that has an error.
func (s *switchUse) bindUnknown(label syntax.Expr) {
	if _, call := pattern(label); call != nil {
		for _, arg := range call.Args {
			if name, ok := arg.(*syntax.Ident); ok {
				s.declare(*name, typed.Invalid)
			}
		}
	}
}

func (s *switchUse) match(result typed.Info, subject typed.Expr) *typed.Match {
	out, union := &typed.Match{Info: result, Subject: subject}, subject.Type().(*typed.Union)
	covered := make([]bool, len(union.Variants))
	for i := range s.syntax.Arms {
		a := &s.syntax.Arms[i]
		if len(a.Labels) == 0 {
			out.Default = s.armBody(a, func() {})
			continue
		}
		checked := &typed.Arm{}
		checked.Body = s.armBody(a, func() {
			for _, label := range a.Labels {
				variant, bindings := s.matchLabel(label, union, len(a.Labels))
				if variant != nil {
					s.noteLabel(label, labelKey{name: variant.Name})
				}
				if variant != nil && !covered[variant.Index] {
					covered[variant.Index] = true
					checked.Variants = append(checked.Variants, variant)
				}
				checked.Bindings = append(checked.Bindings, bindings...)
			}
		})
		out.Arms = append(out.Arms, checked)
	}
	var missing []string
	for _, variant := range union.Variants {
		if !covered[variant.Index] {
			missing = append(missing, variant.Name)
		}
	}
	if len(missing) > 0 && out.Default == nil && !s.unsure {
		s.diags.Report(diag.NotExhaustive, s.syntax.Subject.Span(), "this `switch` misses %s; add a `case` or a `default`", quoteAll(missing))
	}
	return out
}

// matchLabel resolves one of an arm's labels, and declares the names that it binds.
func (s *switchUse) matchLabel(label syntax.Expr, union *typed.Union, labels int) (variant *typed.Variant, bindings []*typed.Var) {
	name, call := pattern(label)
	if name != nil {
		if variant = s.variantOf(union, name.Name); variant != nil {
			s.notes.decl(*name, variant)
		}
	}
	switch {
	case variant == nil:
		s.reportNotVariant(label, name, union)
	case call == nil:
		return variant, nil
	case !s.checkPayloadCount(label, variant, len(call.Args)):
	case len(call.Names) > 0:
		s.diags.Report(diag.PayloadCount, call.Names[0].Span(), "a pattern binds the fields by position, without their names")
	case labels > 1 && len(call.Args) > 0:
		s.diags.Report(diag.PayloadCount, label.Span(), "a label that binds fields must be alone in its `case`; write `%s` to ignore them", variant.Name)
	default:
		for i, arg := range call.Args {
			name, ok := arg.(*syntax.Ident)
			if !ok {
				s.diags.Report(diag.PayloadCount, arg.Span(), "a pattern holds only names; bind this field, and test it inside the arm")
				name = &syntax.Ident{At: syntax.At{Extent: arg.Span()}}
			}
			bindings = append(bindings, s.declare(*name, variant.Fields[i].Type).Var)
		}
		return variant, bindings
	}
	s.bindUnknown(label)
	return variant, nil
}

func (s *switchUse) reportNotVariant(label syntax.Expr, name *syntax.Ident, union *typed.Union) {
	var advice string
	if name != nil {
		advice = s.suggest(name.Name, func(yield func(string) bool) {
			for _, v := range union.Variants {
				if !yield(v.Name) {
					return
				}
			}
		})
	} else if isNil(label) {
		advice = "; test for nil with `if` before the `switch`"
	} else if qualified, ok := label.(*syntax.Selector); ok {
		advice = "; variants are never qualified, so write `" + qualified.Name.Name + "`"
	}
	s.diags.Report(diag.TypeMismatch, label.Span(), "this is not a variant of `%s`%s", union, advice)
	s.unsure = true
}

// tests checks a switch whose labels are compared with its subject.
func (s *switchUse) tests(result typed.Info, subject typed.Expr) *typed.Switch {
	if !s.hasLabel(isNil) {
		subject = orZero(subject)
	}
	out := &typed.Switch{Info: result, Subject: subject, Var: &typed.Var{Span: subject.Where().Span, Type: withoutZero(subject.Type())}}
	s.unsure = subject.Type() == typed.Invalid
	for i := range s.syntax.Arms {
		a := &s.syntax.Arms[i]
		if len(a.Labels) == 0 {
			out.Default = s.armBody(a, func() {
				if s.hasLabel(isNil) {
					s.narrow(subject)
				}
			})
			continue
		}
		checked := &typed.Case{}
		checked.Body = s.armBody(a, func() {
			for _, label := range a.Labels {
				checked.Tests = append(checked.Tests, s.test(out.Var, label))
			}
		})
		out.Cases = append(out.Cases, checked)
	}
	if out.Default == nil {
		if !s.unsure {
			s.diags.Report(diag.NotExhaustive, s.syntax.Subject.Span(), "a `switch` on `%s` needs a `default` arm, even an empty one", subject.Type())
		}
		out.Default = &typed.Block{Info: result}
	}
	return out
}

func (s *switchUse) test(subject *typed.Var, label syntax.Expr) typed.Expr {
	result, x := info(label, typed.Bool), read(subject, label.Span())
	if isNil(label) {
		s.noteLabel(label, labelKey{name: "nil"})
		return nilTest(result, typed.Eq, x)
	}
	name, call := pattern(label)
	isVariant := name != nil && len(s.variantsCalled(name.Name)) > 0 && s.variantOf(subject.Type, name.Name) == nil &&
		(call == nil && !s.isValue(name.Name) || call != nil && s.funcsByName[name.Name] == nil)
	if !isVariant && subject.Type != typed.Invalid {
		value := s.value(label, hint(label, subject.Type))
		s.noteValue(label, value)
		return s.compare(result, typed.Eq, x, value)
	}
	if subject.Type != typed.Invalid {
		s.diags.Report(diag.TypeMismatch, label.Span(), "`%s` is a variant of `%s`, but this `switch` is on `%s`", name.Name, s.variantsCalled(name.Name)[0].Union, subject.Type)
	}
	s.bindUnknown(label)
	s.unsure, s.file.partial = true, true
	return invalid(label.Span())
}
