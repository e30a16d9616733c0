package check

// stored is the use of a value that is assigned.
const stored = anyUse
