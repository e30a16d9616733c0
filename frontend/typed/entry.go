package typed

// A ConsoleEntry is the statements of one input to a console.
type ConsoleEntry struct {
	// Func has them as its body, which has no return. Its parameters are the
	// variables of earlier entries that it uses: the same Vars, not copies.
	Func *Func
	// Declared has the variables that it leaves for later entries.
	Declared []*Var
	// Value holds what its last statement gives. It is nil if that has no value.
	Value *Var
}
