package cli_test

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"knightpath/internal/testutil"
)

// TestKnightSolutionsMatchSolver runs the solutions that docs/faster-solutions.md describes on generated boards.
func TestKnightSolutionsMatchSolver(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "knightpath.exe")
	captureStdout(t, "", testutil.RequireTool(t, "go"), "build", "-o", binary, "../..")

	// The files are concatenated so that each runtime starts once.
	var input string
	for _, flags := range []string{
		"--cases 30",
		"--cases 30 --size 8",
		"--cases 5 --size 8 --kind revisit",
		"--cases 5 --size 8 --kind blocked",
		"--cases 5 --size 12 --kind long",
		"--cases 1 --size 50 --kind far",
		"--cases 1 --size 50 --kind sealed",
	} {
		input += captureStdout(t, "", binary, strings.Fields("gen knight --seed 1 "+flags)...)
	}
	expected := strings.Fields(captureStdout(t, input, binary))
	assertAnswers := func(t *testing.T, program string, args ...string) {
		t.Helper()
		actual := strings.Fields(captureStdout(t, input, program, args...))
		if !slices.Equal(actual, expected) {
			t.Errorf("answers differ\nactual   %v\nexpected %v", actual, expected)
		}
	}

	t.Run("Java", func(t *testing.T) {
		javac := testutil.RequireTool(t, "javac")
		java := testutil.RequireTool(t, "java")
		classDir := t.TempDir()
		captureStdout(t, "", javac, "-d", classDir, "../../testdata/solutions/knight.java")
		assertAnswers(t, java, "-cp", classDir, "Main")
	})
	t.Run("Python", func(t *testing.T) {
		assertAnswers(t, testutil.RequireTool(t, "python3"), "../../testdata/solutions/knight.py")
	})
}

// captureStdout runs program with args and stdin, and returns its standard output. It fails t if the program fails.
func captureStdout(t *testing.T, stdin, program string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return string(stdout)
}
