package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"wo/frontend/typed"
)

// implementations is what the checker knows of which types satisfy which interfaces.
type implementations struct {
	verdicts map[toInterface]bool
	assumed  []toInterface // the true verdicts, in the order they were reached

	converted map[toInterface]bool
	queue     []toInterface // the conversions that the program makes, until they are implemented
	impls     map[toInterface]*typed.Impl
	flows     map[*typed.Interface][]*typed.Interface // where each one's values are converted to
}

type toInterface struct {
	from typed.Type // a canonical *Class or an *Interface
	to   *typed.Interface
}

func newImplementations() implementations {
	return implementations{
		verdicts:  map[toInterface]bool{},
		converted: map[toInterface]bool{},
		impls:     map[toInterface]*typed.Impl{},
		flows:     map[*typed.Interface][]*typed.Interface{},
	}
}

// methodOwner returns the class or interface that has the methods of t, or nil.
func (c *checker) methodOwner(t typed.Type) typed.Type {
	if bound := c.bounds[t]; bound != nil {
		return bound
	}
	if class := classOf(t); class != nil {
		return class.Canonical()
	}
	if iface, ok := t.(*typed.Interface); ok {
		return iface
	}
	return nil
}

// satisfies reports whether values of t can go where iface is expected.
// Signatures may mention the very interface, so a question that is still open
// is assumed true, and what rested on it is forgotten if it turns out false.
func (c *checker) satisfies(t typed.Type, iface *typed.Interface) bool {
	key := toInterface{c.methodOwner(t), iface}
	if iface.Parameter || iface.Function && !isFunction(t) || isFunction(t) && len(iface.Methods) > 0 && soleMethod(iface) == nil {
		return false
	}
	if verdict, ok := c.verdicts[key]; ok || key.from == nil {
		return verdict
	}
	mark := len(c.assumed)
	c.verdicts[key], c.assumed = true, append(c.assumed, key)
	if c.unserved(key.from, iface) == nil {
		return true
	}
	for _, dependent := range c.assumed[mark:] {
		delete(c.verdicts, dependent)
	}
	c.verdicts[key], c.assumed = false, c.assumed[:mark]
	return false
}

// unserved returns the first signature of iface for which owner has no method, or nil.
func (c *checker) unserved(owner typed.Type, iface *typed.Interface) *typed.Signature {
	for _, sig := range iface.Methods {
		_, result := c.instanceMethod(owner, sig.Name)
		excused := sig.Optional && (result == nil || isFunction(owner))
		if !excused && !c.hasMethodFor(owner, sig) {
			return sig
		}
	}
	return nil
}

func (c *checker) hasMethodFor(owner typed.Type, sig *typed.Signature) bool {
	params, result := c.instanceMethod(owner, sig.Name)
	return result != nil && slices.EqualFunc(sig.Params, params, func(given, p *typed.Var) bool { return c.accepts(given.Type, p.Type) }) &&
		(sig.Result == typed.Void || c.accepts(result, sig.Result))
}

// instanceMethod returns the types of owner's method. The result is nil if there is none.
func (c *checker) instanceMethod(owner typed.Type, name string) (params []*typed.Var, result typed.Type) {
	if isFunction(owner) {
		return soleMethod(owner).Params, soleMethod(owner).Result
	}
	if method := c.method(owner, name); method != nil && method.Self != nil && c.generics[method] == nil {
		return method.Params, method.Result
	}
	if sig := c.signatures[memberName{owner, name}]; sig != nil {
		return sig.Params, sig.Result
	}
	return nil, nil
}

// explainUnsatisfied says what t lacks, reading on from its name.
func (c *checker) explainUnsatisfied(t typed.Type, iface *typed.Interface) string {
	sig := c.unserved(c.methodOwner(t), iface)
	if sig == nil {
		return "does not satisfy it"
	}
	wanted := describeFunc(sig.Name, sig.Params, sig.Result)
	if params, result := c.instanceMethod(c.methodOwner(t), sig.Name); result != nil {
		return fmt.Sprintf("has `%s` where `%s` is needed", describeFunc(sig.Name, params, result), wanted)
	}
	return fmt.Sprintf("lacks the method `%s`", wanted)
}

func describeFunc(name string, params []*typed.Var, result typed.Type) string {
	list := make([]string, len(params))
	for i, p := range params {
		list[i] = p.Name + ": " + p.Type.String()
	}
	text := "fn " + name + "(" + strings.Join(list, ", ") + ")"
	if result != typed.Void {
		text += " -> " + result.String()
	}
	return text
}

func (c *checker) noteConversion(from typed.Type, to *typed.Interface) {
	if key := (toInterface{c.methodOwner(from), to}); !c.converted[key] && !c.isAbstract(from) && !c.abstract[to] {
		c.converted[key], c.queue = true, append(c.queue, key)
	}
}

// findImplementations fills in the Impls of every interface.
func (c *checker) findImplementations() {
	c.growRosters()
	seen := map[typed.Type]bool{}
	for _, class := range c.prog.Classes {
		if class.Table != nil {
			c.admitStored(class, seen)
		}
	}
	// Adapters convert their arguments and results, so the queue can grow.
	for ; len(c.queue) > 0; c.queue = c.queue[1:] {
		switch to := c.queue[0].to; from := c.queue[0].from.(type) {
		case *typed.Class:
			c.implement(from, to, nil)
		case *typed.Interface:
			c.flows[from] = append(c.flows[from], to)
			for _, impl := range from.Impls {
				c.implement(impl.Class, to, from)
			}
		}
	}
}

// admitStored lets every interface that a stored t can hold have all the classes
// that satisfy it: an earlier version of the program may have stored any of them.
func (c *checker) admitStored(t typed.Type, seen map[typed.Type]bool) {
	if seen[t] {
		return
	}
	seen[t] = true
	parts := typed.Parts(t)
	if iface, ok := t.(*typed.Interface); ok {
		for _, class := range c.prog.Classes {
			if !class.Closure && !c.abstract[class] && c.satisfies(class, iface) {
				c.noteConversion(class, iface)
				parts = append(parts, class)
			}
		}
	}
	for _, part := range parts {
		c.admitStored(part, seen)
	}
}

// implement adds class to iface. Its objects arrive directly, or inside values of via.
func (c *checker) implement(class *typed.Class, iface, via *typed.Interface) {
	key := toInterface{class, iface}
	if c.impls[key] != nil {
		return
	}
	impl := &typed.Impl{Class: class}
	for _, sig := range iface.Methods {
		method := c.method(class, sig.Name)
		switch passed := c.signatures[memberName{via, sig.Name}]; {
		case c.hasMethodFor(class, sig):
		case passed != nil:
			// Two conversions in a row can do what one cannot, as from Bool through Int to a row.
			method = c.impls[toInterface{class, via}].Methods[passed.Index]
		case sig.Optional:
			method = c.absent(class, sig)
		}
		impl.Methods = append(impl.Methods, c.adapt(c.need(method), sig))
	}
	c.impls[key], iface.Impls = impl, append(iface.Impls, impl)
	for _, next := range c.flows[iface] {
		c.implement(class, next, iface)
	}
}

// absent returns what stands for an optional method that class lacks.
func (c *checker) absent(class *typed.Class, sig *typed.Signature) *typed.Func {
	span := class.Span
	method := &typed.Func{
		Named: typed.Named{Name: sig.Name, Span: span, File: cmp.Or(class.File, sig.File)},
		Kind:  typed.Adapter, Class: class, Result: sig.Result,
		Self: &typed.Var{Name: "self", Span: span, Type: class.ValueType()},
		Body: &typed.Block{Info: infoOf(span, typed.Void)},
	}
	for _, p := range sig.Params {
		method.Params = append(method.Params, &typed.Var{Name: p.Name, Span: span, Type: p.Type})
	}
	if sig.Result != typed.Void {
		none := zero(sig.Result, span)
		method.Body.Stmts = []typed.Stmt{&typed.Return{Place: *none.Where(), Value: none}}
	}
	c.prog.Funcs = append(c.prog.Funcs, method)
	c.finish(method)
	return method
}

// hasSignature reports whether fn has exactly the types of sig.
func hasSignature(fn *typed.Func, sig *typed.Signature) bool {
	return typed.Identical(fn.Result, sig.Result) && slices.EqualFunc(typesOf(fn.Params), typesOf(sig.Params), typed.Identical)
}

// adapt returns a method that has exactly the types of sig and does what method does.
func (c *checker) adapt(method *typed.Func, sig *typed.Signature) *typed.Func {
	if hasSignature(method, sig) {
		return method
	}
	span := method.Span
	adapter := &typed.Func{
		Named: typed.Named{Name: method.Name, Span: span, File: method.File},
		Kind:  typed.Adapter, Class: method.Class,
		Self: &typed.Var{Name: "self", Span: span, Type: method.Self.Type},
	}
	call := &typed.Call{Info: infoOf(span, method.Result), Func: method, Args: []typed.Expr{read(adapter.Self, span)}}
	c.forward(adapter, sig, method.Params, call, &call.Args)
	c.prog.Funcs = append(c.prog.Funcs, adapter)
	c.finish(adapter)
	return adapter
}

// forward gives adapter the signature sig, and a body that makes call with its
// parameters, which it appends to args as those of wanted.
func (c *checker) forward(adapter *typed.Func, sig *typed.Signature, wanted []*typed.Var, call typed.Expr, args *[]typed.Expr) {
	span := adapter.Span
	for i, p := range wanted {
		param := &typed.Var{Name: p.Name, Span: p.Span, Type: sig.Params[i].Type, Mode: p.Mode}
		adapter.Params, *args = append(adapter.Params, param), append(*args, c.adaptValue(read(param, span), p.Type))
	}
	var stmt typed.Stmt = dropValue(call)
	if adapter.Result = sig.Result; sig.Result != typed.Void {
		stmt = &typed.Return{Place: *call.Where(), Value: c.adaptValue(call, sig.Result)}
	}
	adapter.Body = &typed.Block{Info: infoOf(span, typed.Void), Stmts: []typed.Stmt{stmt}}
}

// adaptValue converts x. It fits, unless an unknown type made two signatures seem to match.
func (c *checker) adaptValue(x typed.Expr, to typed.Type) typed.Expr {
	if !c.accepts(x.Type(), to) {
		return invalid(x.Where().Span, x)
	}
	return c.convert(x, to, x.Where().At)
}
