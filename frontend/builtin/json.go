package builtin

// The members of json that must be told from another with the same [Op].
var (
	JSONEncode            = Lookup("json", "encode")
	JSONDecode            = Lookup("json", "decode")
	JSONEncodeWithSecrets = Lookup("json", "encode_with_secrets")
)

// The decoders of what a client sent. Each is json.validate, but takes only the
// ids of rows that exist, and knows how its source spells values.
var (
	BodyInput  = Lookup("httpd", "body_input")
	QueryInput = Lookup("httpd", "query_input")
	FormInput  = Lookup("httpd", "form_input")
)

// DecodesInput reports whether f is one of those.
func (f *Func) DecodesInput() bool { return f == BodyInput || f == QueryInput || f == FormInput }
