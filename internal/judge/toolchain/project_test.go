package toolchain

import (
	"slices"
	"strings"
	"testing"

	"knightpath/internal/judge/process"
)

// An alternation of names that are prefixes of each other exceeds the nesting limit of a regular expression.
func TestPythonProjectWithNestedPrefixesDoesNotPanic(t *testing.T) {
	s := NewSource("main.py", []byte("import sys"))
	s.Path = s.Name
	for length := 1; length < 1000; length += 2 {
		dir := strings.Repeat("a", length)
		s.Project = append(s.Project, process.File{Path: dir + "/" + dir + "a.py"})
	}
	if files := layOutPythonProject(s, s.listProjectFiles(), nil); files != nil {
		t.Errorf("the project has %d files, expected none", len(files))
	}
}

func TestEscapePathEncodesUnportableBytes(t *testing.T) {
	actual := []string{escapePath("张三/a b.c"), escapePath("\xd7\xf7/a:\n\\?.c")}
	expected := []string{"project/张三/a b.c", "project/%D7%F7/a%3A%0A%5C%3F.c"}
	if !slices.Equal(actual, expected) {
		t.Errorf("paths = %q, expected %q", actual, expected)
	}
}
