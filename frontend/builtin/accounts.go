package builtin

// forAccounts lists the members of password, jwt and mail.
var forAccounts = []*Func{
	plain("password.hash", takes{Text}, PasswordHash, waits, "rt/std/password.Hash"),
	plain("password.matches", takes{OptPasswordHash, Text}, Bool, waits, "rt/std/password.Matches"),
	plain("password.is_outdated", takes{PasswordHash}, Bool, Traps, "rt/std/password.IsOutdated"),

	plain("jwt.sign", takes{Text, Text}, Text, Traps, "rt/std/jwt.Sign"),
	plain("jwt.verify", takes{Text, Text, Text}, OptJSON, Observes|Traps, "rt/std/jwt.Verify"),

	plain("mail.send", takes{Mail}, Void, waits, "rt/std/mail.Send"),
	plain("mail.is_address", takes{Text}, Bool, 0, "rt/std/mail.IsAddress"),
	plain("mail.capture", nil, Void, Task|Acts, "rt/std/mail.Capture"),
	plain("mail.outbox", nil, MailList, asks, "rt/std/mail.Outbox"),
}
