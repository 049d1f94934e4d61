package testutil

import (
	"os/exec"
	"testing"
)

// SkipIfShort skips t under -short. It is for tests that start a compiler or a runtime, or take seconds.
func SkipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("too slow for -short")
	}
}

// ScaleIterations returns the iteration count of a randomized test: count, or count/10 under -short.
func ScaleIterations(count int) int {
	if testing.Short() {
		return count / 10
	}
	return count
}

// RequireTool returns the path of the executable name. It skips t if name is not in PATH, or under -short.
func RequireTool(t testing.TB, name string) string {
	t.Helper()
	SkipIfShort(t)
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skip(name + " not found in PATH")
	}
	return path
}
