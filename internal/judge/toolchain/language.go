package toolchain

import (
	"bytes"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"knightpath/internal/judge/process"
)

var languages = []*language{&cppLanguage, &cLanguage, &pythonLanguage, &javaLanguage, &goLanguage}

// A language describes how judges build and run one kind of source file.
// Patterns are strings, because compiling them at start-up would slow every command.
type language struct {
	name            string
	extensions      []string
	linksCUnits     bool       // its projects may contain C translation units
	supportSuffixes []string   // of the other files that a project may need
	sourceFileName  string     // the name of the source while it is built
	tools           []string   // in order of preference
	standards       []standard // oldest first
	defaultStandard string     // tried first if the judge's default is unknown
	emptyProgram    string     // compiled to check that a tool is functional

	ignoredEnvPattern string   // a pattern for the user's variables that would change a build
	env               []string // set for its builds and runs

	newSupportFile func() process.File // optional; it is written to the build directory

	// build compiles the source of b, and returns the command that runs it.
	build func(ctx context.Context, b *build) (command []string, err error)
	// layOutProject returns those of files with which to build s as a project, s first, or nil
	// if s needs no other file. err is the result of the single-file build, and may be nil.
	layOutProject func(s *Source, files []process.File, err *CompileError) []process.File

	// nonCodePattern matches comments and literals. The next four apply to the code without them.
	nonCodePattern    string
	entryPointPattern string
	stdinPattern      string // reads standard input
	fileInputPattern  string // reads input in a way that leaves the offset of standard input unchanged
	harnessPattern    string // tests or packages another program; optional

	errorPattern string                           // matches a compiler error; its groups are the message
	rewriteError func(s *Source, e *CompileError) // optional

	// parseCrash returns the uncaught error in stderr and its frames outside the library, innermost first. Optional.
	parseCrash func(stderr string) (message string, frames []string)
	// startFailurePattern matches the exit error or the standard error of a program that this machine cannot start.
	startFailurePattern string

	runtime *managedRuntime // nil if a build produces an executable
}

// findLanguage returns nil if fileName has no supported extension.
func findLanguage(fileName string) *language {
	for _, l := range languages {
		if l.hasExtension(fileName) {
			return l
		}
	}
	return nil
}

// hasExtension ignores case, unless l lists the extension in upper case.
func (l *language) hasExtension(fileName string) bool {
	extension := filepath.Ext(fileName)
	return slices.Contains(l.extensions, extension) || slices.Contains(l.extensions, strings.ToLower(extension))
}

// extractCode strips comments and literals, except their line breaks, and the NUL bytes of UTF-16.
func (l *language) extractCode(code []byte) []byte {
	code = bytes.ReplaceAll(code, []byte{0}, nil)
	return regexp.MustCompile(l.nonCodePattern).ReplaceAllFunc(code, func(match []byte) []byte {
		return bytes.Repeat([]byte("\n"), bytes.Count(match, []byte("\n")))
	})
}

// matchesCode reports whether pattern, which may be empty for none, matches code outside its comments and literals.
func (l *language) matchesCode(pattern string, code []byte) bool {
	return pattern != "" && regexp.MustCompile(pattern).Match(l.extractCode(code))
}

// IsSource reports whether fileName has the extension of a supported language.
func IsSource(fileName string) bool { return findLanguage(fileName) != nil }

// FormatExtensions lists the extensions of the supported languages, for messages.
func FormatExtensions() string {
	var extensions []string
	for _, l := range languages {
		extensions = append(extensions, l.extensions...)
	}
	return strings.Join(extensions, " ")
}
