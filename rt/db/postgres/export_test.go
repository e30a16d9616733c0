package postgres

var TheServer = theServer
