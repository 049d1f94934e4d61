package fswalk

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"knightpath/internal/testutil"
)

func TestListFilesUsesNaturalOrder(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"10", "2", "a/9/x", "a/010/x", "._2", ".git/1", "__MACOSX/a/x", "b"} {
		testutil.WriteFile(t, dir, name, "")
	}
	os.Symlink(dir, filepath.Join(dir, "a", "loop"))
	files, err := ListFiles(t.Context(), dir, FollowLinks)
	actual := filepath.ToSlash(strings.ReplaceAll(strings.Join(files, " "), dir, ""))
	if expected := "/2 /10 /a/9/x /a/010/x /b"; actual != expected || err != nil {
		t.Errorf("files %s, error %v; expected %s", actual, err, expected)
	}
	if !IsDir(dir) || IsDir(files[0]) {
		t.Error("expected IsDir to be true for a directory and false for a file")
	}
}

func TestListFilesVisitsLinkedDirectoriesOnce(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("requires symbolic links")
	}
	const dirCount = 14
	root := t.TempDir()
	for i := range dirCount {
		testutil.WriteFile(t, root, fmt.Sprint(i, "/file"), "")
		for j := range dirCount {
			os.Symlink(fmt.Sprint("../", j), fmt.Sprintf("%s/%d/link%d", root, i, j))
		}
	}
	for linkPolicy, expected := range map[LinkPolicy]int{FollowLinks: dirCount, SkipLinks: dirCount * (1 + dirCount)} {
		if files, err := ListFiles(t.Context(), root, linkPolicy); len(files) != expected || err != nil {
			t.Errorf("policy %v: %d files and %v, expected %d", linkPolicy, len(files), err, expected)
		}
	}
}
