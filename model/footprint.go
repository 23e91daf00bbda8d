package model

// What each part of a collection takes, in bytes, to be kept and to be shown. Taking a member in
// and building a call tree cannot be stopped halfway, so room for both is made sure of beforehand.
const (
	bytesPerStack  = 128
	bytesPerFrame  = 256
	bytesPerEntry  = 2048
	bytesPerSample = 12
	bytesPerValue  = 4
	copiesOfAText  = 2
)

func footprint(stacks, frames, entries, textBytes int) int64 {
	return bytesPerStack*int64(stacks) + bytesPerFrame*int64(frames) + bytesPerEntry*int64(entries) + copiesOfAText*int64(textBytes)
}

func (b *Builder) footprint() int64 {
	return b.sampleBytes + footprint(len(b.depths), len(b.frames.Values()), len(b.drafts), b.texts.Size()+b.labelSets.Size())
}

func (c *Collector) footprint() int64 {
	t := &c.tables
	return c.sampleBytes + footprint(len(t.pathOf), len(t.functionOf), len(c.growing.Entries), t.texts.Size()+t.labelSets.Size())
}

// checkFootprint fails a builder that, with so many bytes more, would not fit even an empty collection.
func (b *Builder) checkFootprint(more int64) {
	if limit := memoryLimit.Load(); limit > 0 && b.footprint()+more > limit {
		b.fail(&MemoryError{"showing it", limit})
	}
}

// checkEvery is how many stacks or samples pass between two checks.
const checkEvery = 4096

// CheckRoom returns a *MemoryError if the collection, with a finished builder's entries, could
// no longer be shown within the memory limit.
func (c *Collector) CheckRoom(b *Builder) error {
	if limit := memoryLimit.Load(); limit > 0 && c.footprint()+b.footprint() > limit {
		return &MemoryError{"showing it with what is open", limit}
	}
	return nil
}

func (r *Recorder) bytesPerSample() int64 {
	return bytesPerSample + bytesPerValue*int64(len(r.columns))
}
