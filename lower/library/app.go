package library

import (
	"slices"

	"wo/frontend/facts"
	"wo/frontend/typed"
	"wo/lower/emit"
	"wo/lower/ir"
	. "wo/lower/shorthand"
)

// An App that a method returns is served as the framework serves one: wrapped in
// its internal class Service, which httpd calls back.

var httpd = Runtime("rt/std/httpd")

// A webApp is what a handler needs of the framework.
type webApp struct {
	service *typed.Class // whose only field is the App
	onEvent *typed.Func
}

// asWebApp returns nil unless t is the framework's App, under whatever key the project has it.
func asWebApp(prog *typed.Program, t typed.Type) *webApp {
	class, ok := t.(*typed.Class)
	if !ok || class.Name != "App" || class.File.Dependency == "" {
		return nil
	}
	app := &webApp{}
	for _, other := range prog.Classes {
		if other.Name == "Service" && other.File.Module == class.File.Dependency+"/internal" {
			app.service, app.onEvent = other, findNamed(other.Methods, "on_event")
		}
	}
	if app.onEvent == nil {
		return nil
	}
	return app
}

// mountedCallbacks lists what the handlers of a package call back.
func mountedCallbacks(prog *typed.Program) (callbacks []facts.Callee) {
	for _, fn := range entryPoints(prog) {
		if app := asWebApp(prog, fn.Result); app != nil {
			callbacks = append(callbacks, app.onEvent)
		}
	}
	return callbacks
}

func findNamed[D typed.Decl](list []D, name string) (found D) {
	if i := slices.IndexFunc(list, func(d D) bool { return d.Declared().Name == name }); i >= 0 {
		found = list[i]
	}
	return found
}

func (a *api) handlerType() ir.Type {
	return &ir.Global{Package: "net/http", Qualifier: a.Names.Qualifier("net/http", "http"), Name: "Handler"}
}

// mount returns the http.Handler for the App x, under the *host.Host owner.
func mount(f *emit.Func, x ir.Expr, app *webApp, owner, at ir.Expr) ir.Expr {
	object, event := f.Temp("app", Infer(RT("Must"), x, at)), Variable("event", GoInt64)
	service := f.Temp("service", AddressOf(f.Filled(f.StructType(app.service), app.service.Fields, []ir.Expr{object})))
	callback := f.Entered(nil, func(g *emit.Func) { g.Drop(g.Invoke(app.onEvent, []ir.Expr{service, event})) }, event)
	return Call(httpd("Mount"), f.Task, owner, callback, at)
}
