package builtin

// The members of json that must be told from another with the same [Op].
var (
	JSONEncodeWithSecrets = Lookup("json", "encode_with_secrets")
	JSONValidate          = Lookup("json", "validate")
)
