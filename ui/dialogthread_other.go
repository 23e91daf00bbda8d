//go:build cgo && !nogui && !windows

package ui

func prepareDialogThread() {}
