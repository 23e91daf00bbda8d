package importers

import (
	"io"
	"iter"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"flamebook/importers/internal/shared/limit"
	"flamebook/importers/internal/shared/member"
	"flamebook/importers/internal/shared/nearby"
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
	// nesting counts the archives and compression layers around it.
	nesting int64
	// fileBudget is what all the members of one file on disk may unpack to.
	fileBudget *budget

	open   member.Opener
	folder member.Folder
	// around has the archives and the opened folder that hold the item, the innermost first.
	around []*nearby.Tree
	// openReader, if set, is used for the first reading in place of open. A tar may wait
	// for it to be closed before it moves to its next member.
	openReader io.ReadCloser
	// counted says that the bytes read of the item count towards the progress bar.
	counted bool
	// download is set if the item is the reply from a URL.
	download *download
	// fault, if set, is why there is nothing to read.
	fault error
}

type items = iter.Seq[*item]

// place names an item to the user.
type place struct {
	source    *source
	key, path string
}

// source is one path that the user opened.
type source struct {
	id      model.SourceID
	members atomic.Int64
	// refused is set once the user was told that it has too many members.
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

// isFolderName tells a folder that an archive marks only by the end of its name, as PowerShell's zips do.
func isFolderName(name string) bool {
	return strings.HasSuffix(name, "/") || strings.HasSuffix(name, `\`)
}

// isOSMetadata reports whether a file is one that macOS or Windows adds to folders and archives.
func isOSMetadata(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if slices.ContainsFunc(osMetadata, func(known string) bool { return strings.EqualFold(part, known) }) {
			return true
		}
	}
	return strings.HasSuffix(name, "Zone.Identifier") // a stream of NTFS, which WSL copies as a file
}

var osMetadata = []string{
	".DS_Store", "__MACOSX", ".fseventsd", ".Spotlight-V100", ".Trashes",
	"Thumbs.db", "ehthumbs.db", "desktop.ini", "$RECYCLE.BIN", "System Volume Information",
}

const appleDoubleMagic = "\x00\x05\x16\x07"

// budget counts unpacked bytes against an allowance.
type budget struct {
	allowed int64
	spent   atomic.Int64
	// dryRun, if set, reports whether the whole archive fits the budget. It is called once
	// more than dryRunAfter is spent. Only the committing goroutine uses the two.
	dryRun      func() bool
	dryRunAfter int64
}

// archiveAllowance lets an archive unpack to a few members' worth, so that one member
// past its limit does not cost the others.
const archiveAllowance = 4

// newBudget allows limit.Ratio times the packed size, and at least floor.
func newBudget(floor, packedSize int64) *budget {
	const ceiling = 1 << 52 // keeps the product from overflowing
	return &budget{allowed: max(floor, limit.Ratio*min(packedSize, ceiling))}
}

// checkStatedSize refuses a member whose header already states a size beyond the allowance.
func (b *budget) checkStatedSize(size int64) error {
	if size > b.allowed {
		return limit.TooExpanded(b.allowed)
	}
	return nil
}

// spend counts n bytes, and fails once the allowance is passed. A nil budget allows anything.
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
