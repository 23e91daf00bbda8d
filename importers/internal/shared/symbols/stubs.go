package symbols

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
)

// stubs names the entries of an x86-64 procedure linkage table, which have no symbols.
// Each jumps through a slot, and the slot's relocation names the function.
func (f elfImage) stubs() []symbol {
	if f.Machine != elf.EM_X86_64 || f.Class != elf.ELFCLASS64 {
		return nil
	}
	const stubSize, jumpSize = 16, 6
	jump, targets := []byte{0xff, 0x25}, f.slotTargets()
	var stubs []symbol
	for _, name := range []string{"plt", "plt.sec"} {
		code, address, _ := f.section(name) // what cannot be read stays unnamed
		for ; len(code) >= stubSize; code, address = code[stubSize:], address+stubSize {
			at := bytes.Index(code[:stubSize-jumpSize], jump)
			if at < 0 {
				continue
			}
			distance := int32(binary.LittleEndian.Uint32(code[at+len(jump):]))
			if target := targets[address+uint64(at+jumpSize)+uint64(distance)]; target != "" {
				stubs = append(stubs, symbol{start: address, end: address + stubSize, name: target + "@plt"})
			}
		}
	}
	return stubs
}

func (f elfImage) slotTargets() map[uint64]string {
	const relocationSize = 24
	imports, _ := f.DynamicSymbols() // a static binary has none
	targets := map[uint64]string{}
	for rest, _, _ := f.section("rela.plt"); len(rest) >= relocationSize; rest = rest[relocationSize:] {
		if number := elf.R_SYM64(binary.LittleEndian.Uint64(rest[8:])); number > 0 && uint64(number) <= uint64(len(imports)) {
			targets[binary.LittleEndian.Uint64(rest)] = imports[number-1].Name
		}
	}
	return targets
}
