package toolchain

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"knightpath/internal/judge/process"
)

var pythonLanguage = language{
	name:              "Python",
	extensions:        []string{".py"},
	sourceFileName:    "main.py",
	tools:             listPythonTools(),
	standards:         []standard{{}},
	ignoredEnvPattern: `PYTHON(PATH|WARNINGS|IOENCODING|INSPECT|VERBOSE|DEVMODE|PYCACHEPREFIX|_COLORS)`,
	env:               []string{"PYTHONUTF8=1", "PYTHONDONTWRITEBYTECODE=1"},
	build:             buildPython,
	layOutProject:     layOutPythonProject,
	nonCodePattern:    `#.*|(?s:""".*?"""|'''.*?''')|` + cLiteralPattern,
	// A script has a top-level statement that does more than define a name.
	entryPointPattern: `(?m)^((if|for|while|try|with|print)\b|(\w[\w.]* ?)?[(\[]|\w[\w*., ]*=.*\(|(import|from) .*;)`,
	stdinPattern:      `\binput\b|sys\.stdin|import.*stdin|fileinput|(open|read) *\( *0`,
	fileInputPattern:  `mmap|open *\( *\)`,
	harnessPattern:    `\b(subprocess|os\.system|setuptools|unittest|pytest)\b`,
	startFailurePattern: `(?m)^((?:ModuleNotFound|Import)Error: .*|NameError: name .(?:raw_input|xrange).*)|` +
		`\.py", line \d+\n(?:    .*\n)*((?:Syntax|Indentation|Tab)Error: .*)`,
	errorPattern: `(?m)^(?:Sorry: )?(\w+Error: .*\S)`,
	parseCrash:   parsePythonCrash,
	runtime: &managedRuntime{
		commandNames:     []string{"python", "pypy", "py"},
		emptyProgramArgs: []string{"-c", "pass"},
		timeFactor:       3,
		memoryFactor:     1,
		extraMemory:      16 * process.MB,
	},
}

func listPythonTools() []string {
	if runtime.GOOS == "windows" { // python3 is usually a link to the Store there
		return []string{"py", "python", "python3"}
	}
	return []string{"python3", "python"}
}

// buildPython checks the encoding and the syntax.
func buildPython(ctx context.Context, b *build) ([]string, error) {
	s := b.source
	if err := checkPythonEncoding(s); err != nil {
		return nil, err
	}
	if err := resolveInterpreter(ctx, b); err != nil {
		return nil, err
	}
	b.program.runFiles = s.listFiles()
	if s.projectFiles != nil { // an IDE puts the root of a project on the module search path
		dirs := listParentDirs(s.projectFiles[:1])
		b.program.runEnv = []string{"PYTHONPATH=" + strings.Join(dirs, string(filepath.ListSeparator))}
	}
	_, err := b.runTool(ctx, "-m", "py_compile", s.getBuildPath())
	if s.projectFiles != nil && matchesPattern(`(?m)^from +\.`, string(s.Code)) { // a relative import needs its package
		module := path.Base(path.Dir(s.getBuildPath())) + "." + strings.TrimSuffix(path.Base(s.getBuildPath()), ".py")
		return []string{b.tool, "-m", module}, err
	}
	return []string{b.tool, s.getBuildPath()}, err
}

// resolveInterpreter replaces b.tool with its sys.executable. A version manager's
// shim is slow and needs the user's environment, and the Windows launcher interprets #! lines.
func resolveInterpreter(ctx context.Context, b *build) error {
	interpreter, isCached := b.runner.interpreters.Load(b.tool)
	if !isCached {
		output, err := b.runTool(ctx, "-c", `import os, sys; os.write(1, os.fsencode(sys.executable) + b"\n")`)
		if err != nil {
			return err
		}
		interpreter, _, _ = strings.Cut(output, "\n")
		b.runner.interpreters.Store(b.tool, interpreter)
	}
	b.tool = cmp.Or(strings.TrimSpace(interpreter.(string)), b.tool)
	return nil
}

// layOutPythonProject returns nil unless s imports the name of another file or of its directory.
func layOutPythonProject(s *Source, files []process.File, err *CompileError) []process.File {
	files = slices.DeleteFunc(files, func(file process.File) bool { return !s.language.hasExtension(file.Path) })
	var names []string
	for _, file := range files[1:] {
		modulePath := strings.TrimSuffix(strings.TrimPrefix(file.Path, projectDir+"/"), path.Ext(file.Path))
		names = append(names, strings.Split(regexp.QuoteMeta(modulePath), "/")...)
	}
	const keywordPattern = `(?m)(^|[;:])[ \t]*(from[ .]+(import +)?|import +([\w. ]+, *)*)`
	importPattern := keywordPattern + `(` + strings.Join(names, "|") + `)([\s.,;]|$)`
	isImported, _ := regexp.Match(importPattern, s.language.extractCode(s.Code)) // names may exceed regexp's limits
	if err != nil || names == nil || !isImported {
		return nil
	}
	return files
}

// checkPythonEncoding rejects a comment that is not UTF-8, which py_compile allows and the interpreter does not.
func checkPythonEncoding(s *Source) error {
	if regexp.MustCompile(`^([ \t\f]*(#.*)?\r?\n)?[ \t\f]*#.*coding[:=]`).Match(s.Code) {
		return nil
	}
	for i, line := range bytes.Split(s.Code, []byte("\n")) {
		if !utf8.Valid(line) {
			return s.newFinalError(i+1, "the encoding is not UTF-8, and no other is declared; save the file as UTF-8")
		}
	}
	return nil
}

func parsePythonCrash(stderr string) (message string, frames []string) {
	_, trace, found := strings.CutLast(stderr, "Traceback (most recent call last):")
	if !found {
		return "", nil
	}
	frames = parseFrames(`(?m)^  File "(.+)", line (\d+)`, trace)
	frames = slices.DeleteFunc(frames, regexp.MustCompile(`^<|/lib/python|/Lib/`).MatchString)
	slices.Reverse(frames)
	message = findSubmatch(`\n(\S.*)`, trace)
	if strings.HasPrefix(message, "RecursionError") {
		message = "stack overflow: " + message
	}
	return message, frames
}
