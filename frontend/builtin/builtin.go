// Package builtin declares the builtins and the standard modules, once, for the
// checker and both back ends. Adding one is a row in table.go, a function in
// the runtime and a test.
package builtin

import (
	"slices"
	"strings"
)

// A Func is a builtin or a member of a standard module.
//
// Unless it has an Op, it is the Go function Go. That takes the running task
// first if the row has Task, then Params, then the call's site if it has Traps.
type Func struct {
	Module string // "" for a free builtin
	Name   string
	Params []Type
	Named  []Param // Params again, if calls may name them
	Result Type
	Traits Trait
	Go     string // import path below the module, a dot, and the function's name
	Op     Op
}

// Has reports whether f has any of the given traits.
func (f *Func) Has(traits Trait) bool { return f.Traits&traits != 0 }

// GoFunc splits Go into its import path and name.
func (f *Func) GoFunc() (path, name string) {
	path, name, _ = strings.Cut(f.Go, ".")
	return path, name
}

func (f *Func) String() string {
	if f.Module == "" {
		return f.Name
	}
	return f.Module + "." + f.Name
}

// Type is a type in a builtin's signature, noted here with the Go type that the
// runtime uses for it.
type Type uint8

// The types of parameters and results.
const (
	Void            Type = iota
	Varies               // the checker works it out from the Op
	Int                  // int64
	Float                // float64
	Bool                 // bool
	Text                 // string
	Bytes                // string
	OptInt               // rt.Opt[int64]
	OptFloat             // rt.Opt[float64]
	OptBool              // rt.Opt[bool]
	OptText              // rt.Opt[string]
	OptBytes             // rt.Opt[string]
	TextList             // *rt.List[string]
	TextMap              // *rt.Map[string, string]
	OptJSON              // rt.Opt[string]
	JSONList             // *rt.List[string]
	JSONMap              // *rt.Map[string, string]
	OptStat              // *rt.Stat
	TimeParts            // *rt.TimeParts
	OptProc              // *rt.Proc
	OptChild             // *rt.Child
	OptTermSize          // *rt.TermSize
	HTML                 // string
	PasswordHash         // *rt.PasswordHash
	OptPasswordHash      // *rt.PasswordHash
	Mail                 // *rt.Mail
	MailList             // *rt.List[*rt.Mail]
	OptTextList          // *rt.List[string]
	TextLists            // *rt.List[*rt.List[string]]
	CsvRecords           // *rt.List[*rt.CsvRecord]
	FetchResponse        // *rt.FetchResponse
	OptURLParts          // *rt.UrlParts
	SignalActor          // *rt.Actor: an actor Signal
	// Callback is the nameless interface { fn on_event(event: Int) }, through
	// which the runtime calls back into a program. In Go it is rt.Callback.
	Callback
)

// CallbackMethod is the one method of [Callback].
const CallbackMethod = "on_event"

// Trait is something that a builtin needs or does.
type Trait uint16

// The traits.
const (
	Task       Trait = 1 << iota // needs the running task
	Traps                        // may trap
	Observes                     // its result depends on the clock, the system or the tables
	Acts                         // does I/O, waits or sends, so that no call may be left out
	Mutates                      // changes the container that is its first argument
	Concurrent                   // starts other tasks
	Flushes                      // in a step, it first commits the writes so far
	Waits                        // it ends a step, and lets other writers in
	Polled                       // it runs its callback as a job, whose loops a deadline must be able to end
)

// Op names a builtin that is generic, and that each back end therefore compiles
// itself. The comments give the arguments in the checked tree.
type Op uint8

// The generic builtins. multi_new, map_new and embed become literals, and
// unsafe_html a conversion.
const (
	Plain Op = iota

	Len          // (Text, list or map) -> Int; len and count
	Fail         // (Text); Void, and it leaves
	Rethrow      // (Error); Void, and it leaves
	Min          // (T, T) -> T, for Int, Float or Text: in key order, the first of equals
	Max          // as Min
	Clone        // (T) -> T
	Range        // (Int, Int) -> multi Int
	NewList      // ()
	NewMap       // ()
	Embed        // (Text)
	Trust        // (Text); unsafe_html
	AssertEqual  // (T, T); it becomes a comparison and a fail
	Push         // (list, element)
	Get          // (list, Int) -> element; (map, key) -> value
	First        // (list) -> ?element
	Latest       // (list) -> element
	Pop          // (list) -> element
	Shift        // (list) -> element
	Slice        // (list, Int, Int) -> list
	Sort         // (list)
	Reverse      // (list)
	Set          // (map, key, value)
	Has          // (map, key) -> Bool
	Remove       // (map, key) -> Bool
	Keys         // (map) -> multi key
	Values       // (map) -> multi value
	KeyAt        // (map, Int) -> key
	ValAt        // (map, Int) -> value
	Send         // (address, message)
	Call         // (address, message) -> reply
	Monitor      // (address, address, message)
	After        // (Int, address, message)
	Find         // (Int) -> ?row, with BuiltinCall.Table
	Matches      // (row, Text) -> Bool, with BuiltinCall.Table
	Relevance    // (row, Text) -> Float, with BuiltinCall.Table
	TableVersion // () -> Int, with BuiltinCall.Table
	TableWait    // (Int, Int), with BuiltinCall.Table
	Traits       // (interface value) -> Int, a set of [StepTraits] for all its methods
	EachClass    // (generic function); it becomes a list of calls
	AboutClass   // (value, …); it becomes a literal
	Encode       // (value) -> Text
	Decode       // (?Text) -> ?Target, or json.validate's record; the node stands for the `as` too
)

// A Record is a predeclared record. The runtime has a struct of the same name
// whose fields are these, capitalised.
type Record struct {
	Name   string
	Fields []RecordField
}

// A RecordField is a field of a [Record].
type RecordField struct {
	Name string
	Type Type
}

// Records lists the predeclared records.
var Records = []Record{
	{"Error", []RecordField{
		{"code", Int}, {"line", Int}, {"method", Text}, {"msg", Text}, {"field", Text}, {"file", Text}, {"stack", Text},
	}},
	{"Stat", []RecordField{{"size", Int}, {"mtime", Int}, {"inode", Int}, {"dir", Bool}}},
	{"TimeParts", []RecordField{
		{"year", Int}, {"month", Int}, {"day", Int}, {"hour", Int}, {"minute", Int}, {"second", Int}, {"dow", Int},
	}},
	{"Proc", []RecordField{{"code", Int}, {"out", Text}, {"err", Text}}},
	{"Child", []RecordField{{"id", Int}, {"stdin", Int}, {"stdout", Int}, {"stderr", Int}}},
	{"Signal", []RecordField{{"sig", Int}}},
	{"Problem", []RecordField{{"path", Text}, {"message", Text}}},
	{"CsvRecord", []RecordField{{"line", Int}, {"cells", TextMap}}},
	{"FetchResponse", []RecordField{{"status", Int}, {"headers", TextMap}, {"body", Text}, {"cookies", TextList}, {"url", Text}}},
	{"UrlParts", []RecordField{
		{"scheme", Text}, {"user", Text}, {"password", Text}, {"host", Text}, {"port", Int}, {"path", Text}, {"query", Text}, {"fragment", Text},
	}},
	{"TermSize", []RecordField{{"cols", Int}, {"rows", Int}}},
	{"PasswordHash", []RecordField{{"phc", Text}}},
	{"Mail", []RecordField{
		{"to", TextList}, {"subject", Text}, {"text", Text}, {"html", HTML}, {"sender", Text},
		{"reply_to", Text}, {"cc", TextList}, {"bcc", TextList}, {"attachments", TextMap},
	}},
}

// EmptyByDefault lists, by record, the fields that a constructor may leave out.
var EmptyByDefault = map[string][]string{
	"Error": {"field", "file", "stack"},
	"Mail":  {"to", "text", "html", "sender", "reply_to", "cc", "bcc", "attachments"},
}

// TrapCodes gives the number behind each constant of Trap.
var TrapCodes = map[string]int64{
	"DIV0": 1, "STACK": 3, "OOM": 4, "DB": 5, "BOUNDS": 6, "KEY": 7, "EXPLICIT": 8,
	"IO": 9, "UNIQUE": 10, "FK": 11, "SHIFT": 12, "ACTOR": 13, "GO": 14, "UNAVAILABLE": 15,
}

// Modules lists the standard modules.
var Modules = []string{
	"csv", "env", "fetch", "fs", "httpd", "jobd", "json", "jwt", "log", "mail", "math", "money", "net", "password", "proc", "regex", "signal", "term", "text", "time", "url", "uuid",
}

// IsModule reports whether name is a standard module.
func IsModule(name string) bool { return slices.Contains(Modules, name) }

// All lists every builtin and member.
func All() []*Func { return table }

type qualifiedName struct{ module, name string }

var byName = func() map[qualifiedName]*Func {
	index := make(map[qualifiedName]*Func, len(table))
	for _, f := range table {
		index[qualifiedName{f.Module, f.Name}] = f
	}
	return index
}()

// Lookup finds a member of a standard module, or a free builtin if module is
// empty. It returns nil if there is none.
func Lookup(module, name string) *Func { return byName[qualifiedName{module, name}] }
