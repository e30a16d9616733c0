package vm

import "wo/rt"

// The records that password and mail take. Their fields are in the order of builtin.Records.

func (v value) passwordHash() *rt.PasswordHash {
	if v.isNil() {
		return nil
	}
	return &rt.PasswordHash{Phc: v.fields(1)[0].text()}
}

func (v value) mail() *rt.Mail {
	f := v.fields(9)
	return &rt.Mail{
		To: f[0].textList(), Subject: f[1].text(), Text: f[2].text(), Html: f[3].text(), Sender: f[4].text(),
		Reply_to: f[5].text(), Cc: f[6].textList(), Bcc: f[7].textList(), Attachments: f[8].textMap(),
	}
}

func ofMailList(l *rt.List[*rt.Mail]) value { return ofItems(mapSlice(l.Items, ofMail)) }
