package rt

// An Actor is the address of an actor. The zero Actor is dead.
type Actor struct{ alive bool }
