package password

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strings"

	"wo/rt"
)

type costs struct {
	memory uint32 // in KiB
	passes uint32
	lanes  uint8
}

// A digest is what a PHC string says.
type digest struct {
	costs
	salt, key []byte
}

const (
	phcFormat = "$argon2id$v=19$m=%d,t=%d,p=%d$%s"

	maxPasses    = 16
	minSaltBytes = 8
	minKeyBytes  = 16
)

var encoding = base64.RawStdEncoding

func (d digest) String() string {
	return fmt.Sprintf(phcFormat, d.memory, d.passes, d.lanes, encoding.EncodeToString(d.salt)+"$"+encoding.EncodeToString(d.key))
}

// parse traps, without quoting phc, unless it is a hash that can be checked.
func parse(phc string, at rt.Site) (d digest) {
	var rest string
	_, err := fmt.Sscanf(phc, phcFormat, &d.memory, &d.passes, &d.lanes, &rest)
	salt, key, _ := strings.Cut(rest, "$")
	var saltErr, keyErr error
	d.salt, saltErr = encoding.DecodeString(salt)
	d.key, keyErr = encoding.DecodeString(key)
	switch {
	case cmp.Or(err, saltErr, keyErr) != nil, d.String() != phc,
		d.passes == 0, d.lanes == 0, len(d.salt) < minSaltBytes, len(d.key) < minKeyBytes:
		panic(&rt.Trap{Code: rt.Bounds, Msg: "password: the hash is not a PHC string of argon2id", At: at})
	case d.memory > budget, d.passes > maxPasses:
		msg := fmt.Sprintf("password: the hash asks for more than %d MiB or %d passes", budget>>10, maxPasses)
		panic(&rt.Trap{Code: rt.Bounds, Msg: msg, At: at})
	}
	return d
}
