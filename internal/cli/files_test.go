package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestOutputIsWrittenAtomically(t *testing.T) {
	dir := t.TempDir()
	out := writeFile(t, dir, "out", "old")
	prefixes := map[string]string{"": "Imp", "explain": "case 1", "gen hdu --seed 1 --size 3": "3 3\n"}
	for line, expected := range prefixes {
		runCommand(t, unreachableGrid, line+" --output", out).assertOutput(0, `^$`, `^$`)
		if !strings.HasPrefix(readFile(out), expected) {
			t.Errorf("%q wrote %q, expected the prefix %q", line, readFile(out), expected)
		}
	}

	writeFile(t, dir, "out", "old")
	runCommand(t, unreachableGrid+"?", "--output", out).assertOutput(1, `^$`, `unexpected text "\?" after`)
	runCommand(t, unreachableGrid+"?", "--output", out+"2").assertOutput(1, `^$`, `unexpected text "\?" after`)
	runCommand(t, "", "--output", out, filepath.Join(dir, ".", "out")).assertOutput(2, `^$`, `would replace the input`)
	runCommand(t, unreachableGrid, "--output", filepath.Join(dir, "no", "out")).assertOutput(1, `^$`, `cannot write`)
	runCommand(t, unreachableGrid, "--output", os.DevNull).assertOutput(0, `^$`, `^$`)

	stdin, _ := os.Open(out)
	defer stdin.Close()
	if newEnv(stdin, io.Discard, io.Discard).Run([]string{"--output", out}) != exitUsage {
		t.Error("expected exitUsage when --output is the file on standard input")
	}

	ctx, cancel := context.WithCancel(t.Context())
	unblockWrite := make(chan error)
	defer close(unblockWrite)
	err := newEnv(nil, nil, nil).writeAtomically(ctx, out, func(writer io.Writer) error {
		io.WriteString(writer, "partial")
		cancel()
		return <-unblockWrite
	})
	remainingEntries, _ := os.ReadDir(dir)
	if err != context.Canceled || readFile(out) != "old" || len(remainingEntries) != 1 {
		t.Errorf(`error %v, content %q, entries %v; expected context.Canceled, "old" and 1 entry`,
			err, readFile(out), remainingEntries)
	}
}

func TestWindowsGlobExpansion(t *testing.T) {
	const expectedGlob = `D:\[[]a]\[tT][[[]*.[iI][nN]`
	if actual := convertWindowsPattern(`D:\[a]\T[*.in`); actual != expectedGlob {
		t.Errorf("actual %s, expected %s", actual, expectedGlob)
	}
	dir := t.TempDir()
	patterns := []string{filepath.Join(dir, "*.in"), filepath.Join(dir, "*.cpp")}
	expected := patterns
	matches := []string{writeFile(t, dir, "[1].in", ""), writeFile(t, dir, "b.IN", "")}
	if runtime.GOOS == "windows" {
		expected = append(matches, patterns[1])
	}
	if actual := expandGlobs(patterns); !slices.Equal(actual, expected) {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func TestOutputPreservesSymlinksAndModes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("requires Unix symlinks and file modes")
	}
	dir := t.TempDir()
	for _, mode := range []os.FileMode{0o600, 0o666} {
		file := writeFile(t, dir, "file", "old")
		os.Chmod(file, mode)
		os.Symlink("file", filepath.Join(dir, "link"))
		runCommand(t, unreachableGrid, "--output", filepath.Join(dir, "link")).assertOutput(0, `^$`, `^$`)
		if info, _ := os.Stat(file); info.Mode() != mode || readFile(file) != "Impossible\n" {
			t.Errorf("mode %v, content %q; expected %v and Impossible", info.Mode(), readFile(file), mode)
		}
	}
	os.Symlink("absent", filepath.Join(dir, "dangling"))
	runCommand(t, unreachableGrid, "--output", filepath.Join(dir, "dangling")).assertOutput(0, `^$`, `^$`)
	if actual := readFile(filepath.Join(dir, "absent")); actual != "Impossible\n" {
		t.Errorf("the link's target contains %q, expected Impossible", actual)
	}
	os.Symlink("loop", filepath.Join(dir, "loop"))
	runCommand(t, unreachableGrid, "--output", filepath.Join(dir, "loop")).assertOutput(1, `^$`, `cannot write`)
}
