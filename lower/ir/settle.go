package ir

import "slices"

// Settle makes a finished declaration acceptable to Go. It gives each variable a
// name that hides nothing in use, deals with those that are never read, and labels
// the loops that a branch could not otherwise reach.
func Settle(d Decl) {
	s := &settler{reads: map[*Var]int{}, writes: map[*Var]int{}, visible: map[string]*Var{}}
	Inspect(d, s.survey)
	if fn, ok := d.(*Func); ok && fn.Receiver != nil {
		s.declare(fn.Receiver)
		s.visible[fn.Receiver.Name] = nil // it shares the scope of the parameters
	}
	s.node(d)
}

type settler struct {
	reads, writes map[*Var]int
	names, labels Namer
	inScope       []binding
	visible       map[string]*Var // the variable that each name means here

	loop     *Loop // the innermost one
	inSwitch bool  // a bare break would leave a switch instead
}

type binding struct {
	wish, name string
	hides      *Var // which has taken the name already
}

func (s *settler) survey(n Node) bool {
	switch n := n.(type) {
	case *Var:
		s.reads[n]++
	case *Global:
		if n.Package == "" {
			s.names.Reserve(n.Name)
		} else {
			s.names.Reserve(n.ImportName())
		}
	case *Assign:
		for _, target := range n.Targets {
			if v, ok := target.(*Var); ok {
				s.reads[v]--
				s.writes[v]++
			}
		}
	}
	return true
}

func (s *settler) declare(v *Var) {
	wish := v.Name
	v.Name = s.names.Take(wish)
	s.inScope, s.visible[v.Name] = append(s.inScope, binding{wish: wish, name: v.Name}), v
}

// declareParam lets a parameter of c hide an outer variable for which c has no use.
func (s *settler) declareParam(v *Var, c *Closure) {
	outer := s.visible[v.Name]
	if outer == nil || slices.Contains(c.Params, outer) || Contains(c, func(n Node) bool { return n == outer }) {
		s.declare(v)
		return
	}
	s.inScope, s.visible[v.Name] = append(s.inScope, binding{name: v.Name, hides: outer}), v
}

// declareOrBlank declares the vars that are mentioned at all, and reports whether any is.
func (s *settler) declareOrBlank(vars ...*Var) (declared bool) {
	for _, v := range vars {
		if s.reads[v]+s.writes[v] == 0 {
			v.Name = Blank.Name
		} else {
			s.declare(v)
			declared = true
		}
	}
	return declared
}

// excuses returns `_ = v` for each of vars that Go would reject as unused.
func (s *settler) excuses(vars ...*Var) (list []Stmt) {
	for _, v := range vars {
		if s.reads[v] == 0 && v.Name != Blank.Name {
			list = append(list, &Assign{Targets: []Expr{Blank}, Op: "=", Value: v})
		}
	}
	return list
}

func (s *settler) scope(inside func()) {
	outer := len(s.inScope)
	inside()
	for _, b := range slices.Backward(s.inScope[outer:]) {
		if s.visible[b.name] = b.hides; b.hides == nil {
			s.names.Release(b.wish, b.name)
		}
	}
	s.inScope = s.inScope[:outer]
}

func (s *settler) block(list []Stmt) (settled []Stmt) {
	s.scope(func() {
		for _, stmt := range list {
			s.node(stmt)
			settled = append(settled, stmt)
			switch stmt := stmt.(type) {
			case *Define:
				settled = append(settled, s.excuses(stmt.Vars...)...)
			case *Declare:
				settled = append(settled, s.excuses(stmt.Var)...)
			}
		}
	})
	return settled
}

// node settles n. A Define whose variables all end up blank is printed as an assignment.
func (s *settler) node(n Node) {
	operands := func() { Parts(n, s.node, func([]Stmt) {}) }
	switch n := n.(type) {
	case *Define:
		operands()
		s.declareOrBlank(n.Vars...)
	case *Declare:
		operands()
		s.declare(n.Var)
	case *LocalType:
		s.declare(n.Var)
	case *If:
		s.scope(func() {
			operands()
			n.Then, n.Else = s.block(n.Then), s.block(n.Else)
			if init, ok := n.Init.(*Define); ok {
				n.Then = append(s.excuses(init.Vars...), n.Then...)
			}
		})
	case *Loop:
		s.scope(func() {
			operands()
			s.declareOrBlank(n.Vars...)
			loop, inSwitch := s.loop, s.inSwitch
			s.loop, s.inSwitch = n, false
			n.Body = append(s.excuses(n.Vars...), s.block(n.Body)...)
			s.loop, s.inSwitch = loop, inSwitch
		})
	case *Switch:
		s.scope(func() {
			operands()
			if n.Var != nil && !s.declareOrBlank(n.Var) {
				n.Var = nil
			}
			inSwitch := s.inSwitch
			s.inSwitch = true
			for i := range n.Cases {
				n.Cases[i].Body = s.block(n.Cases[i].Body)
			}
			s.inSwitch = inSwitch
		})
	case *Branch: // one may stand in several places
		n.Labelled = n.Labelled || n.Loop != s.loop || s.inSwitch && !n.Continue
		if n.Labelled && n.Loop.Label == "" {
			n.Loop.Label = s.labels.Take("loop")
		}
	case *Closure:
		s.scope(func() {
			for _, param := range n.Params {
				s.declareParam(param, n)
			}
			n.Body = s.block(n.Body)
		})
	default:
		operands()
	}
}
