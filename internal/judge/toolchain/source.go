package toolchain

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"knightpath/internal/judge/process"
	"knightpath/internal/text"
)

// A Source is a source file in a supported language.
type Source struct {
	Name string
	Code []byte

	// In a class, Project has the files of the submission, and Path names the source among them.
	Project []process.File
	Path    string

	language     *language
	projectFiles []process.File // if it is built as a project: the inputs of the build, the source first
}

// MaxSourceSize is hundreds of times the source size limit of any judge.
const MaxSourceSize = 16 * process.MB

// ReadSource reads a file for which IsSource is true. It returns a *ToolError if the compiler is missing.
func ReadSource(name string) (*Source, error) {
	info, err := os.Stat(name)
	if err == nil && (!info.Mode().IsRegular() || process.Bytes(info.Size()) > MaxSourceSize) {
		return nil, fmt.Errorf("%s: not a source file; expected a regular file of at most %v",
			text.Escape(name), MaxSourceSize)
	}
	code, err := os.ReadFile(name)
	if err != nil {
		return nil, text.NewFileError(name, "read", err)
	}
	s := NewSource(name, code)
	_, err = s.findTools()
	return s, err
}

// NewSource returns the Source of a file for which IsSource is true.
func NewSource(name string, code []byte) *Source {
	return &Source{Name: name, Code: trimByteOrderMark(code), language: findLanguage(name)}
}

// trimByteOrderMark emulates a judge's submission form, which receives pasted text without a BOM.
func trimByteOrderMark(code []byte) []byte { return bytes.TrimPrefix(code, []byte("\uFEFF")) }

// findTools returns the paths of the tools for s, or a *ToolError if none is on the PATH.
func (s *Source) findTools() ([]string, error) {
	var paths []string
	for _, tool := range s.language.tools {
		if path, err := exec.LookPath(tool); err == nil {
			paths = append(paths, path)
		}
	}
	if paths == nil {
		return nil, s.newToolError(strings.Join(s.language.tools, " or ") + " is not on the PATH")
	}
	return paths, nil
}

func (s *Source) newToolError(reason string) error {
	return &ToolError{fmt.Errorf("%s: cannot build %s because %s; install it, or give a command after --",
		text.Escape(s.Name), s.language.name, reason)}
}

// HasEntryPoint reports whether s can be a standalone program.
func (s *Source) HasEntryPoint() bool {
	return s.language.matchesCode(s.language.entryPointPattern, s.Code)
}

// listFiles returns the input files of the build, the source first.
func (s *Source) listFiles() []process.File {
	if s.projectFiles != nil {
		return s.projectFiles
	}
	return []process.File{{Path: s.language.sourceFileName, Data: s.Code}}
}

func (s *Source) getBuildPath() string { return s.listFiles()[0].Path }

// compileLocationPattern matches a position in the files of s. Its groups are a base name, a line and any column.
func (s *Source) compileLocationPattern() *regexp.Regexp {
	var names []string
	for _, file := range s.listFiles() {
		names = append(names, regexp.QuoteMeta(path.Base(file.Path)))
	}
	return regexp.MustCompile(`(?:^|[\s/\\"(])(` + strings.Join(names, "|") + `)(?::|"?, line )(\d+)(?::(\d+))?`)
}

// locateDiagnostic returns message at the first position in output that is in the files of s, or else at line 0.
func (s *Source) locateDiagnostic(message, output string) Diagnostic {
	d := Diagnostic{File: s.Name, Text: message}
	if match := s.compileLocationPattern().FindStringSubmatch(output); match != nil {
		d.Line, _ = strconv.Atoi(match[2])
		d.column, _ = strconv.Atoi(match[3])
		if match[1] != path.Base(s.getBuildPath()) {
			d.File = match[1]
		}
	}
	return d
}

// Patterns for the comments and literals that C shares with other languages.
const (
	cCommentPattern = `//.*|(?s:/\*.*?\*/)`
	cLiteralPattern = `"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'`
)

func computeLineNumber(code []byte, offset int) int {
	return 1 + bytes.Count(code[:offset], []byte("\n"))
}

// projectDir is the first element of each path of a project, so that no tool parses a path as a flag.
const projectDir = "project"

// IsProjectFile reports whether a source may need the file name.
func IsProjectFile(name string) bool {
	return IsSource(name) || slices.ContainsFunc(languages, func(l *language) bool {
		hasSuffix := func(suffix string) bool { return strings.HasSuffix(strings.ToLower(name), suffix) }
		return slices.ContainsFunc(l.supportSuffixes, hasSuffix)
	})
}

// listProjectFiles returns s and then the other files of s.Project, nearest first, under portable paths.
func (s *Source) listProjectFiles() []process.File {
	const maxFileCount = 500
	files := []process.File{{Path: escapePath(s.Path), Data: s.Code}}
	for _, file := range s.Project {
		if file.Path != s.Path && filepath.IsLocal(escapePath(file.Path)) {
			files = append(files, process.File{Path: escapePath(file.Path), Data: trimByteOrderMark(file.Data)})
		}
	}
	sourcePath := files[0].Path
	slices.SortStableFunc(files, func(a, b process.File) int {
		return cmp.Compare(MeasureDistance(sourcePath, a.Path), MeasureDistance(sourcePath, b.Path))
	})
	return files[:min(len(files), maxFileCount)]
}

// getUnportablePattern matches the bytes that some file system rejects. U+FFFD matches each that is not UTF-8.
var getUnportablePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[\x00-\x1F<>:;"\\|?*\x{FFFD}]`)
})

// escapePath returns name below projectDir, with its unportable bytes escaped.
func escapePath(name string) string {
	return projectDir + "/" + getUnportablePattern().ReplaceAllStringFunc(name, url.QueryEscape)
}

// MeasureDistance returns a sort key for the path from origin to target: its ".." count, then its remaining length.
func MeasureDistance(origin, target string) int {
	const ascentCost = 1000
	relativePath, _ := filepath.Rel(path.Dir(origin), target)
	elements := strings.Split(filepath.ToSlash(relativePath), "/")
	descentCount := len(slices.DeleteFunc(slices.Clone(elements), func(element string) bool { return element == ".." }))
	return (len(elements)-descentCount)*ascentCost + descentCount
}

// listParentDirs returns each directory above files once, in the order of files and innermost first.
func listParentDirs(files []process.File) []string {
	var dirs []string
	for _, file := range files {
		for dir := path.Dir(file.Path); dir != "." && !slices.Contains(dirs, dir); dir = path.Dir(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func (l *language) isCUnit(name string) bool { return l.linksCUnits && path.Ext(name) == ".c" }

func (l *language) isLibrary(file process.File) bool {
	return (l.hasExtension(file.Path) || l.isCUnit(file.Path)) && !l.matchesCode(l.entryPointPattern, file.Data)
}

// listLibraryFiles returns the distinct other sources of the project that have no entry point.
func (s *Source) listLibraryFiles() []process.File {
	var files []process.File
	for _, file := range s.listFiles()[1:] {
		isDuplicate := func(otherFile process.File) bool { return bytes.Equal(otherFile.Data, file.Data) }
		if s.language.isLibrary(file) && !slices.ContainsFunc(files, isDuplicate) {
			files = append(files, file)
		}
	}
	return files
}

// MayReadInput reports whether s may be meant to read input, given that no run advanced its standard input. If it
// always exited normally, only a file or a memory mapping remains. Otherwise it may not have reached its input code.
func (s *Source) MayReadInput(exitedNormally bool) bool {
	l := s.language
	pattern := l.fileInputPattern
	if !exitedNormally {
		pattern += "|" + l.stdinPattern
	}
	hasInputCode := func(file process.File) bool {
		return (!IsSource(file.Path) || l.isLibrary(file)) && l.matchesCode(pattern, file.Data)
	}
	isHarness := l.matchesCode(l.harnessPattern, s.Code)
	return !isHarness && (l.matchesCode(pattern, s.Code) || slices.ContainsFunc(s.Project, hasInputCode))
}
