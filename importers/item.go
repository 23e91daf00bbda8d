package importers

import (
	"io"
	"iter"
	"path"
	"strings"
	"sync/atomic"

	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/member"
	"flamebook/model"
)

// item is a file as it is stored, which may turn out to be a member or an archive.
type item struct {
	place
	// within is the place of an archive's members. It differs from the item's own only
	// where the item is itself the source.
	within place
	// identity is the same whenever this version of this file is met.
	identity string
	size     int64
	nesting  int64
	// shared is what all the members of one file on disk may unpack to.
	shared *budget

	open   member.Opener
	folder member.Folder
	// atHand, if set, gives the bytes without opening. Closing it lets the archive go on.
	atHand io.ReadCloser
	// counted says that reading the item is progress.
	counted bool
	// fault, if set, is why there is nothing to read.
	fault error
}

type items = iter.Seq[*item]

// place names an item to the user.
type place struct {
	source    *source
	key, path string
}

type source struct {
	id      model.SourceID
	members atomic.Int64
	// refused is set once the user was told that it has too many.
	refused atomic.Bool
}

func (p place) child(name string) place {
	return place{p.source, path.Join(p.key, name), path.Join(p.path, name)}
}

// cleanName makes a member's name a relative path that stays inside its archive.
func cleanName(name string) string {
	name = path.Clean("/" + strings.ReplaceAll(name, `\`, "/"))[1:]
	if name == "" {
		return "_"
	}
	return name
}

// isLitter knows what macOS and Windows leave beside the files that were meant.
func isLitter(name string) bool {
	base := path.Base(name)
	return base == ".DS_Store" || base == "Thumbs.db" || strings.Contains("/"+name+"/", "/__MACOSX/")
}

const appleDoubleMagic = "\x00\x05\x16\x07"

// budget is how many bytes may still be unpacked.
type budget struct {
	allowed int64
	spent   atomic.Int64
	// foresight, if set, finds out whether the budget will do, and is asked once more than
	// unusual is spent. Only the committer uses the two.
	foresight func() bool
	unusual   int64
}

// archiveAllowance lets an archive unpack to a few members' worth, so that one member
// past its limit does not cost the others.
const archiveAllowance = 4

func newBudget(floor, packedSize int64) *budget {
	const ceiling = 1 << 52 // keeps the product from overflowing
	return &budget{allowed: max(floor, limit.Ratio*min(packedSize, ceiling))}
}

// foresee refuses at once what states a size that would be refused in the end.
func (b *budget) foresee(size int64) error {
	if size > b.allowed {
		return limit.TooExpanded(b.allowed)
	}
	return nil
}

// spend allows anything where there is no budget.
func (b *budget) spend(n int64) error {
	if b == nil {
		return nil
	}
	spent := b.spent.Add(n)
	if spent > b.allowed {
		return limit.TooExpanded(b.allowed)
	}
	return nil
}
