package model

import "sync"

// A Fingerprint is a 128-bit hash of all that an importer makes a stack from. The profiles of a
// fleet share most of their stacks, and one that is recalled by it costs no interning. The zero value is none.
type Fingerprint [2]uint64

// recalled marks a stack id in a builder's samples as one of the collection's.
const recalled StackID = 1 << 31

// knownSlots is the size of a collector's cache. A stack replaces the one in its slot.
const knownSlots = 1 << 16

// knownStacks are stacks that earlier members had. Workers read it while the collector adds to it.
type knownStacks struct {
	mutex sync.RWMutex
	slots []fingerprintedStack
}

type fingerprintedStack struct {
	fingerprint Fingerprint
	stack       StackID
}

// RecallFrom lets the builder recall the stacks that a collector has. No other may then take it in.
func (b *Builder) RecallFrom(c *Collector) { b.known = &c.known }

// Recall appends, for each fingerprint, the stack that an earlier member remembered by it, or 0. Such a
// stack can be recorded, but not pushed onto. The collection is the same whether or not it is recalled.
func (b *Builder) Recall(stacks []StackID, fingerprints []Fingerprint) []StackID {
	start := len(stacks)
	stacks = append(stacks, make([]StackID, len(fingerprints))...)
	if b.known != nil {
		b.known.find(stacks[start:], fingerprints)
	}
	return stacks
}

// Remember lets later members recall a stack, once this one is taken in.
func (b *Builder) Remember(fingerprint Fingerprint, stack StackID) {
	if b.known != nil && fingerprint != (Fingerprint{}) && stack != 0 && len(b.remembered) < knownSlots {
		b.remembered = append(b.remembered, fingerprintedStack{fingerprint, stack})
	}
}

// find takes many at once, so that their waits for memory overlap.
func (k *knownStacks) find(stacks []StackID, fingerprints []Fingerprint) {
	k.mutex.RLock()
	defer k.mutex.RUnlock()
	if k.slots == nil {
		return
	}
	for i, fingerprint := range fingerprints {
		if slot := k.slot(fingerprint); slot.fingerprint[0] == fingerprint[0] && slot.fingerprint[1] == fingerprint[1] {
			stacks[i] = slot.stack
		}
	}
}

func (k *knownStacks) add(stacks []fingerprintedStack, ids *translation) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if k.slots == nil && len(stacks) > 0 {
		k.slots = make([]fingerprintedStack, knownSlots)
	}
	for _, s := range stacks {
		*k.slot(s.fingerprint) = fingerprintedStack{s.fingerprint, ids.stacks[s.stack] | recalled}
	}
}

func (k *knownStacks) slot(fingerprint Fingerprint) *fingerprintedStack {
	return &k.slots[fingerprint[1]%knownSlots]
}

func (ids *translation) stack(id StackID) StackID {
	if id&recalled != 0 {
		return id &^ recalled
	}
	return ids.stacks[id]
}
