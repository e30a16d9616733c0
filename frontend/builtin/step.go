package builtin

// StepTraits is what httpd.traits gives: how the steps of some code must run.
type StepTraits uint8

// The traits of steps. The framework knows their numbers.
const (
	WritesTables StepTraits = 1 << iota
	Stateful                // uses an object that outlives the request, and that some request changes
	Reroutes                // assigns the method or the path of the request
	UsesTables
)
