package perf

import (
	"testing"

	"flamebook/importers/internal/formattest"
	"flamebook/importers/internal/shared/member"
	"flamebook/testdata/kit"
)

func TestSymbolListsInUTF16(t *testing.T) {
	folder := t.TempDir()
	kit.WriteFile(t, folder, "perf-7.map", formattest.UTF16("5000 40 café\r\n"))
	kit.WriteFile(t, folder, "proc/kallsyms", formattest.UTF16("ffffffff81000000 T _text\r\nffffffff81000100 t do_syscall\r\nffffffff81000200 T vfs_read\r\n"))
	m := formattest.Member("perf.data", madeUp().bytes)
	m.SymFS, m.Folder = folder, member.DiskFolder(folder)
	c, err := formattest.Read(Data, m)
	kit.Must(t, err)
	kit.Equal(t, "cycles", kit.Stacks(t, kit.Lens(t, c, "cycles"), c.Entries[0])["café;do_syscall;vfs_read"], 8)
}
