package toolchain

import (
	"context"
	"path"
	"path/filepath"
	"strings"

	"knightpath/internal/judge/process"
)

var goLanguage = language{
	name:              "Go",
	extensions:        []string{".go"},
	supportSuffixes:   []string{"go.mod"},
	sourceFileName:    "main.go",
	tools:             []string{"go"},
	standards:         []standard{{}},
	emptyProgram:      "package main\nfunc main() {}",
	ignoredEnvPattern: `GOFLAGS|GOOS|GOARCH|GODEBUG`,
	env:               []string{"GOENV=off", "GOPROXY=off"},
	build:             buildGo,
	layOutProject:     layOutGoProject,
	nonCodePattern:    cCommentPattern + "|`[^`]*`|" + cLiteralPattern,
	stdinPattern:      `Stdin|fmt\.Scan`,
	fileInputPattern:  `os\.Open\(|ReadFile|Mmap`,
	entryPointPattern: `\bfunc main\s*\(`,
	errorPattern:      `(?m)^\S+\.go:[\d:]+ (.*\S)`,
	parseCrash:        parseGoCrash,
}

func buildGo(ctx context.Context, b *build) ([]string, error) {
	dir := path.Dir(b.source.getBuildPath())
	executable := filepath.Join(b.dir, executableName)
	args := []string{"build", "-C", dir, "-buildmode=exe", "-o", executable, "./" + path.Base(b.source.getBuildPath())}
	for _, file := range b.source.listLibraryFiles() {
		if path.Dir(file.Path) == dir && !strings.HasSuffix(file.Path, "_test.go") {
			args = append(args, "./"+path.Base(file.Path))
		}
	}
	_, err := b.runTool(ctx, args...)
	return []string{executable}, err
}

func layOutGoProject(s *Source, files []process.File, err *CompileError) []process.File {
	if err == nil || len(s.Project) < 2 {
		return nil
	}
	return files
}

func parseGoCrash(stderr string) (message string, frames []string) {
	frames = parseFrames(`(?m)^main\..*\n\t(.+\.go):(\d+)`, stderr)
	if frames == nil {
		return "", nil
	}
	return findSubmatch(`(?m)^(?:panic|fatal error): (.*)`, stderr), frames
}
