//go:build unix

package atomicfile

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
)

func expectFiles(t *testing.T, folder string, want ...string) {
	t.Helper()
	children, err := os.ReadDir(folder)
	var got []string
	for _, child := range children {
		got = append(got, child.Name())
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("the folder has %q, not %q (%v)", got, want, err)
	}
}

func writeNothing(io.Writer) error { return nil }

func TestOnlyWhatAKilledWriterLeftIsRemoved(t *testing.T) {
	const left, input, users = TemporaryPrefix + "AAAAAAAAAA", TemporaryPrefix + "BBBBBBBBBB", TemporaryPrefix + "notes"
	folder := t.TempDir()
	for _, name := range []string{left, input, users} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte("half"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	batch := Batch{Spare: func(path string) bool { return filepath.Base(path) == input }}
	err := Write(filepath.Join(folder, "slow"), func(io.Writer) error {
		return batch.Write(t.Context(), filepath.Join(folder, "quick"), writeNothing)
	})
	if err != nil {
		t.Errorf("the writer that was still at work: %v", err)
	}
	expectFiles(t, folder, input, users, "quick", "slow")
}

func TestCancellingRemovesTheTemporaryFileWithoutWaitingForItsWriter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder := t.TempDir()
		ctx, cancel := context.WithCancel(t.Context())
		err := new(Batch).Write(ctx, filepath.Join(folder, "out"), func(io.Writer) error {
			cancel()
			synctest.Wait()
			expectFiles(t, folder)
			return nil
		})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("the error is %v", err)
		}
		expectFiles(t, folder)
	})
}
