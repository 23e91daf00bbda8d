package store

// SaveWith lets a test stand between a report and the disk.
var SaveWith = (*Report).save
