package store

// The columns that say how an entry is stored.
const (
	TypeColumn      = "type"
	StoredColumn    = "stored"
	MachineColumn   = "machine"
	UIDColumn       = "uid"
	StorageIDColumn = "storage_id"
)
