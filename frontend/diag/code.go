package diag

// A Code identifies a kind of diagnostic. Codes are a stable interface; the
// wording of messages is not.
type Code string

// Lexing and parsing.
const (
	BadByte           Code = "WO-E001"
	EscapeAtEnd       Code = "WO-E002"
	BadDirective      Code = "WO-E003"
	OpenRawText       Code = "WO-E004"
	NewlineInText     Code = "WO-E005"
	BadEscape         Code = "WO-E006"
	Syntax            Code = "WO-E101"
	BadTableOption    Code = "WO-E102"
	InlineFn          Code = "WO-E103"
	GCAnnotation      Code = "WO-E104"
	RefusedWord       Code = "WO-E105"
	NestedTransaction Code = "WO-E110"
	LeavesTransaction Code = "WO-E112"
	BadAnnotation     Code = "WO-E113"
)

// Projects. Only InternalModule has a source position.
const (
	BadDependency  Code = "WO-E106"
	DependencyName Code = "WO-E107"
	InternalModule Code = "WO-E108"
	BadKind        Code = "WO-E109"
)

// Names and types.
const (
	TypeMismatch     Code = "WO-E201"
	NoField          Code = "WO-E202"
	PayloadCount     Code = "WO-E203"
	MissingValue     Code = "WO-E204"
	MissingMethod    Code = "WO-E205"
	MissingField     Code = "WO-E206"
	UnknownClass     Code = "WO-E207"
	NotExhaustive    Code = "WO-E208"
	BuiltinArgument  Code = "WO-E209"
	ModuleNotUsed    Code = "WO-E210"
	OptionalUsed     Code = "WO-E211"
	OptionalStored   Code = "WO-E212"
	DuplicateInFiles Code = "WO-E214"
	Duplicate        Code = "WO-E215"
	UnknownModule    Code = "WO-E216"
	NotPublic        Code = "WO-E217"
	Ambiguous        Code = "WO-E218"
	ReadOnlyField    Code = "WO-E219"
	ExtensionClash   Code = "WO-E220"
	NoReceive        Code = "WO-E221"
	ShiftCount       Code = "WO-E223"
	VolatileRef      Code = "WO-E224"
	UnknownType      Code = "WO-E225"
	BadReply         Code = "WO-E226"
	NotConstant      Code = "WO-E227"
	CapturedAssigned Code = "WO-E228"
	BadGeneric       Code = "WO-E229"
	UnsafeHTML       Code = "WO-E240"
	BadEmbed         Code = "WO-E241"
	TableMisuse      Code = "WO-E250"
	LiveWrites       Code = "WO-E255"
	GoInterop        Code = "WO-E260"
)

// Ownership.
const (
	UseAfterMove Code = "WO-E301"
	NotExclusive Code = "WO-E303"
)

// Other errors.
const (
	Meaningless Code = "WO-E403"
	BadMain     Code = "WO-E405"
	NoStdMember Code = "WO-E406"
)

// Warnings.
const (
	UnusedUse        Code = "WO-W202"
	CaseAfterDefault Code = "WO-W203"
	Ignored          Code = "WO-W206"
	UntestedOptional Code = "WO-W211"
	SplitStep        Code = "WO-W212"
	LostWrite        Code = "WO-W213"
	RepeatedLabel    Code = "WO-W214"
	NumberOutOfRange Code = "WO-W215"
	RivalConstants   Code = "WO-W216"
)

// IsWarning reports whether a program with this diagnostic still builds.
func (c Code) IsWarning() bool { return c[len("WO-")] == 'W' }

// Severity returns "error" or "warning".
func (c Code) Severity() string {
	if c.IsWarning() {
		return "warning"
	}
	return "error"
}
