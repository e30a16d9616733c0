// Package password is the standard module password.
package password

import (
	"crypto/rand"
	"crypto/subtle"
	"runtime"
	"sync"

	"golang.org/x/crypto/argon2"
	"golang.org/x/sync/semaphore"
	"golang.org/x/text/unicode/norm"

	"wo/rt"
)

// current is the least that OWASP recommends for argon2id.
var current = costs{memory: 19 << 10, passes: 2, lanes: 1}

const (
	saltBytes = 16
	keyBytes  = 32
	// budget is the memory, in KiB, of all the hashes that run at once.
	budget = 128 << 10
)

// Hash is password.hash.
func Hash(t *rt.Task, password string, at rt.Site) *rt.PasswordHash {
	d := blank()
	rand.Read(d.salt)
	d.key = d.derive(t, password, at)
	return &rt.PasswordHash{Phc: d.String()}
}

// Matches is password.matches. Without a hash it does the same work, so that
// its time does not tell who has an account.
func Matches(t *rt.Task, hash *rt.PasswordHash, password string, at rt.Site) bool {
	d := blank()
	if hash != nil {
		d = parse(hash.Phc, at)
	}
	return subtle.ConstantTimeCompare(d.derive(t, password, at), d.key) == 1 && hash != nil
}

// IsOutdated is password.is_outdated.
func IsOutdated(hash *rt.PasswordHash, at rt.Site) bool {
	return parse(hash.Phc, at).costs != current
}

func blank() digest { return digest{current, make([]byte, saltBytes), make([]byte, keyBytes)} }

// A queue admits hashes in order of arrival, while there is memory for them.
type queue struct {
	once   sync.Once
	memory *semaphore.Weighted
}

// derive returns the key that password has under the costs and the salt of d.
func (d digest) derive(t *rt.Task, password string, at rt.Site) (key []byte) {
	q := rt.State[queue](t.Process)
	q.once.Do(func() { q.memory = semaphore.NewWeighted(budget) })
	// More hashes than cores would be no faster, so each counts for a core's part at least.
	share := max(int64(d.memory), budget/int64(runtime.GOMAXPROCS(0)))
	t.Depart(at)
	t.Wait(func() {
		if q.memory.Acquire(t.Context(), share) != nil {
			return
		}
		defer q.memory.Release(share)
		// Keyboards differ in how they spell an accented letter.
		key = argon2.IDKey(norm.NFC.Bytes([]byte(password)), d.salt, d.passes, d.memory, d.lanes, uint32(len(d.key)))
	})
	if key == nil {
		panic(rt.ErrCutOff)
	}
	return key
}
