package testutil

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// AssertPhrases checks that actual contains each of phrases. A phrase with the prefix "!" must be absent instead.
func AssertPhrases(t *testing.T, actual string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		phrase, isNegated := strings.CutPrefix(phrase, "!")
		if strings.Contains(actual, phrase) == isNegated {
			t.Errorf("contains %q is %v, expected %v, in\n%.3000s", phrase, isNegated, !isNegated, actual)
		}
	}
}

// WriteFile writes data to the file name in dir, creating parent directories as needed, and returns its path.
func WriteFile(t *testing.T, dir, name, data string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	os.MkdirAll(filepath.Dir(path), 0o777)
	if err := os.WriteFile(path, []byte(data), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}
