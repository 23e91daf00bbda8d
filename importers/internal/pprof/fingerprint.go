package pprof

import (
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
)

// fingerprint is a 128-bit hash. Those of strings make a function's, those of functions a
// location's, and those of locations a stack's. A pair of numbers stands for itself.
type fingerprint struct{ x, y uint64 }

// The keys are random, so that no input can be crafted to make two fingerprints equal.
var (
	seeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}
	salts = [4]uint64{rand.Uint64(), rand.Uint64(), rand.Uint64(), rand.Uint64()}
)

func fingerprintOf(text []byte) fingerprint {
	return fingerprint{maphash.Bytes(seeds[0], text), maphash.Bytes(seeds[1], text)}
}

// then adds one more part. Its two Feistel rounds can be undone, so a long stack loses nothing of its first parts.
func (f fingerprint) then(part fingerprint) fingerprint {
	x, y := f.x^part.x, f.y^part.y
	high, low := bits.Mul64(y^salts[0], salts[1])
	x ^= high ^ low
	high, low = bits.Mul64(x^salts[2], salts[3])
	return fingerprint{x, y ^ high ^ low}
}
