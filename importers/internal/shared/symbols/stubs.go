package symbols

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
)

// stubs names the entries of an x86-64 procedure linkage table, which have no symbols.
// Each jumps through a slot, and the slot's relocation names the function.
func (b *Binary) stubs() []symbol {
	if b.elf.Machine != elf.EM_X86_64 || b.elf.Class != elf.ELFCLASS64 {
		return nil
	}
	const stubSize, jumpSize = 16, 6
	jump, targets := []byte{0xff, 0x25}, b.slotTargets()
	var stubs []symbol
	for _, name := range []string{".plt", ".plt.sec"} {
		code, address := b.section(name)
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

func (b *Binary) slotTargets() map[uint64]string {
	const relocationSize = 24
	imports, _ := b.elf.DynamicSymbols() // a static binary has none
	targets := map[uint64]string{}
	for rest, _ := b.section(".rela.plt"); len(rest) >= relocationSize; rest = rest[relocationSize:] {
		if number := elf.R_SYM64(binary.LittleEndian.Uint64(rest[8:])); number > 0 && uint64(number) <= uint64(len(imports)) {
			targets[binary.LittleEndian.Uint64(rest)] = imports[number-1].Name
		}
	}
	return targets
}

func (b *Binary) section(name string) (data []byte, address uint64) {
	section := b.elf.Section(name)
	if section == nil {
		return nil, 0
	}
	data, _ = section.Data() // what cannot be read stays unnamed
	return data, section.Addr
}
