package diag

// Escapes and annotations.
const (
	BadEscape     Code = "WO-E006"
	BadAnnotation Code = "WO-E113"
)
