package builtin

// escaperModule holds what the checker puts around the holes of an Html literal.
// No program can write its name.
const escaperModule = "<html>"

// Escaper returns the row of the function name in rt/std/html.
func Escaper(name string) *Func { return Lookup(escaperModule, name) }

// IsEscaper reports whether only the checker can call f.
func (f *Func) IsEscaper() bool { return f.Module == escaperModule }

func escapers() []*Func {
	row := func(name string, params ...Type) *Func {
		return plain(escaperModule+"."+name, params, Text, 0, "rt/std/html."+name)
	}
	return []*Func{
		row("Text", Text), row("Flat", Text), row("Bare", Text), row("BareValue", Text), row("Flag", Bool, Text),
		row("SafeURL", Text), row("URL", Text), row("Query", Text), row("Srcset", Text),
		row("ScriptValue", Text), row("ScriptString", Text), row("ScriptTemplate", Text), row("ScriptRegexp", Text),
		row("StyleValue", Text), row("StyleString", Text),
	}
}
