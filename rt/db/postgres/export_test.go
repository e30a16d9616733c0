package postgres

var TheServer, NewName = theServer, newName
