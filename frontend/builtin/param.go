package builtin

// A Param is a parameter that a call can name, as it can those of a declared function.
type Param struct {
	Name     string
	Type     Type
	Optional bool

	// One of these is the default, by Type. That of a TextMap is empty.
	Int  int64
	Text string
	Bool bool
}

type params = []Param

func optionalInt(name string, n int64) Param {
	return Param{Name: name, Type: Int, Optional: true, Int: n}
}

func optionalText(name, text string) Param {
	return Param{Name: name, Type: Text, Optional: true, Text: text}
}

func optionalBool(name string, b bool) Param {
	return Param{Name: name, Type: Bool, Optional: true, Bool: b}
}

func optionalMap(name string) Param { return Param{Name: name, Type: TextMap, Optional: true} }

// named is [plain] for a function whose arguments can be named, or left out.
func named(name string, params params, result Type, traits Trait, goFunc string) *Func {
	f := plain(name, nil, result, traits, goFunc)
	for _, p := range params {
		f.Params = append(f.Params, p.Type)
	}
	f.Named = params
	return f
}
