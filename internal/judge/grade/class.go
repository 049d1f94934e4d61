package grade

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"knightpath/internal/fswalk"
	"knightpath/internal/judge/toolchain"
	"knightpath/internal/text"
)

// A Submission has exactly one of Source, Command and Path.
type Submission struct {
	Name    string
	Source  *toolchain.Source
	Command []string
	Path    string // of an entry of a class, which is not read until it is graded
}

// Build returns the program of s.Source or s.Command.
// The error may be a *toolchain.CompileError or a *toolchain.ToolError.
func (s *Submission) Build(
	ctx context.Context, r *toolchain.Runner, policy toolchain.Policy,
) (*toolchain.Program, error) {
	if s.Source == nil {
		p := toolchain.NewProgram(s.Command, policy)
		return p, r.CheckRuntime(ctx, p)
	}
	p, err := r.Build(ctx, s.Source, policy)
	if err != nil {
		return nil, err
	}
	return p, r.CheckRuntime(ctx, p)
}

// ListClass returns a submission for each entry of dir, in natural order. It skips the output
// file, and build artifacts such as a.exe that have the same stem as a source.
func ListClass(ctx context.Context, dir string, isOutput func(path string) bool) ([]Submission, error) {
	paths, err := fswalk.ListEntries(dir)
	trimExtension := func(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }
	hasSource := make(map[string]bool)
	for _, path := range paths {
		if toolchain.IsSource(path) {
			hasSource[trimExtension(path)] = true
		}
	}
	var class []Submission
	for _, path := range paths {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		name := filepath.Base(path)
		isArtifact := hasSource[trimExtension(path)] && checkFileType(newDiskMember(name, path, true)) == nil
		if isGradable(path) || !isArtifact && !isOutput(path) {
			class = append(class, Submission{Name: name, Path: path})
		}
	}
	return class, err
}

func isGradable(path string) bool {
	return toolchain.IsSource(path) || IsZip(path) || fswalk.IsDir(path)
}

// DescribeNestedClass returns advice if the only submission of class may itself be a class directory, or else "".
func DescribeNestedClass(ctx context.Context, class []Submission) string {
	class = slices.DeleteFunc(slices.Clone(class), func(s Submission) bool { return !isGradable(s.Path) })
	if len(class) != 1 {
		return ""
	}
	if c, err := collectFiles(ctx, class[0].Path); err == nil && len(c.files)+len(c.unreadableFiles) < 2 {
		return ""
	}
	return fmt.Sprintf("note: %s counts as one student; if it is the whole class, give it as the directory "+
		"(unpack a zip first)\n", text.Escape(class[0].Path))
}
