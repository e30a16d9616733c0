package rt

// Stat is the record that fs.stat gives.
type Stat struct {
	Size, Mtime, Inode int64
	Dir                bool
}

// TimeParts is the record that time.local gives.
type TimeParts struct{ Year, Month, Day, Hour, Minute, Second, Dow int64 }

// Proc is the record that proc.run gives.
type Proc struct {
	Code     int64
	Out, Err string
}

// Child is the record that proc.spawn gives. Id is the language's id, capitalised.
type Child struct{ Id, Stdin, Stdout, Stderr int64 }

// Signal is the message that signal.on sends.
type Signal struct{ Sig int64 }

// Problem is a reason why json.validate refuses a text.
type Problem struct{ Path, Message string }

// TermSize is the record that term.size gives.
type TermSize struct{ Cols, Rows int64 }

// PasswordHash is the record that password.hash gives.
type PasswordHash struct{ Phc string }

// Mail is the record that mail.send takes.
type Mail struct {
	To                                    *List[string]
	Subject, Text, Html, Sender, Reply_to string
	Cc, Bcc                               *List[string]
	Attachments                           *Map[string, string]
}

// CsvRecord is a row that csv.records gives.
type CsvRecord struct {
	Line  int64
	Cells *Map[string, string]
}

// FetchResponse is the record that the members of fetch give.
type FetchResponse struct {
	Status  int64
	Headers *Map[string, string]
	Body    string
	Cookies *List[string]
	Url     string
}

// UrlParts is the record that url.parse gives.
type UrlParts struct {
	Scheme, User, Password, Host string
	Port                         int64
	Path, Query, Fragment        string
}
