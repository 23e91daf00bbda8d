package limit

import "flamebook/model"

const memoryFlag = "max-memory"

// decodedSize is about how many times its size a file or record takes when it is decoded. That
// happens in one go, with no reading between at which the memory limit could stop it.
const decodedSize = 8

// Decodable is the size of the largest file or record that may be held whole and then decoded.
func (l Limits) Decodable() int64 {
	if memory := model.MemoryLimit(); memory > 0 {
		return min(l.Buffer, memory/decodedSize)
	}
	return l.Buffer
}

// NotDecodable refuses something larger than Decodable.
func (l Limits) NotDecodable(what string) error {
	if l.Decodable() == l.Buffer {
		return l.TooLarge(what)
	}
	return tooMuchMemory()
}

// CheckMemory refuses a step of reading that would take so many bytes at once.
func CheckMemory(bytes int64) error {
	if memory := model.MemoryLimit(); memory > 0 && bytes > memory {
		return tooMuchMemory()
	}
	return nil
}

func tooMuchMemory() error {
	return &Error{"reading it needs more than the memory limit of " + size(model.MemoryLimit()), memoryFlag}
}
