package store

import (
	"strings"

	"flamebook/model"
)

// The columns that say how an entry is stored.
const (
	TypeColumn      = "type"
	StoredColumn    = "stored"
	MachineColumn   = "machine"
	UIDColumn       = "uid"
	StorageIDColumn = "storage_id"
)

func init() { model.DeclareBookkeeping(isBookkeeping) }

// isBookkeeping is true of a stored entry's ids, and of the names of folders and files that
// only repeat its type, day or storage id.
func isBookkeeping(e *model.Entry, column string) bool {
	isID := column == StorageIDColumn || column == UIDColumn
	isPathPart := column == model.FileColumn || strings.HasPrefix(column, model.DirColumnPrefix) && model.StandardRank(column) >= 0
	if !isID && !isPathPart {
		return false
	}
	id := e.Value(StorageIDColumn).String()
	if isID {
		return id != ""
	}
	name, reportType := e.Value(column).String(), e.Value(TypeColumn).String()
	day, _, _ := strings.Cut(e.Value(StoredColumn).String(), "T")
	return id != "" && (name == id || name == day || name == reportType || strings.HasPrefix(name, reportType+"."))
}
