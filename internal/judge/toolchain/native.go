package toolchain

// This file has the build that C and C++ share, with GCC or Clang.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"knightpath/internal/judge/process"
)

const (
	linkErrorPattern       = `(?:undefined reference to|multiple definition of) .*\S|^Undefined symbols.*\S`
	relocationErrorPattern = `relocation truncated to fit|(?:relocation|reference|ADRP) .*out of range`
)

func newNativeLanguage(l language) language {
	l.ignoredEnvPattern = "CCC_OVERRIDE_OPTIONS"
	l.supportSuffixes = []string{".h", ".hpp", ".hh", ".hxx", ".inc", ".inl", ".ipp", ".tpp"}
	l.env = sanitizerEnv
	l.layOutProject = layOutNativeProject
	// A backslash continues a // comment, and some directives contain arbitrary text.
	l.nonCodePattern = `//(\\[ \t]*\r?\n|.)*|(?s:#\s*if\s+0\b.*?#\s*e(ndif|lse)|\bR"\w*\(.*?\)\w*")|` +
		`#\s*(pragma\s+(region|endregion|mark)|warning|error).*|` + cCommentPattern + "|" + cLiteralPattern
	l.entryPointPattern = `\b(_t|w)?main\s*\(`
	l.stdinPattern = `scanf|\bw?cin\b|getchar|stdin|\b(gets|read)\s*\(`
	l.fileInputPattern = `freopen.*stdin|fscanf|fgets|fread|\bi?fstream\s+\w|mmap`
	l.errorPattern = `(?m)^\S.*?: (?:fatal )?error: (.*\S)|(` + linkErrorPattern + `|` + relocationErrorPattern + `)`
	l.rewriteError = rewriteNativeError
	l.startFailurePattern = `(?m)(error while loading shared libraries.*|version .\w+_[\d.]+. not found|` +
		`symbol lookup error.*|^dyld.*|\Aexit status 0xc0000(?:135|139|07b))`
	return l
}

func (b *build) listNativeFlags(languageFlags string) []string {
	// The GNU dialects are the most permissive, once the macros unix and linux are undefined.
	flags := strings.Fields("-O2 -DONLINE_JUDGE -Uunix -Ulinux -fsigned-char -Wall -Wempty-body " +
		"-Wno-error=return-type " + b.standard.flags + " " + languageFlags)
	if runtime.GOOS == "windows" { // its C library lacks these, though every judge has them
		for name := range strings.FieldsSeq("getchar putchar getc putc fgetc fputc fgets fputs fread fwrite fflush") {
			flags = append(flags, "-D"+name+"_unlocked="+name)
		}
	}
	return flags
}

// buildExecutable compiles and links the source. Unlike languageFlags, buildOnlyArgs do not apply to a sanitized build.
func buildExecutable(ctx context.Context, b *build, languageFlags string, buildOnlyArgs ...string) ([]string, error) {
	b.nativeArgs = append([]string{b.source.getBuildPath()}, b.listNativeFlags(languageFlags)...)
	for _, dir := range listParentDirs(b.source.projectFiles) {
		b.nativeArgs = append(b.nativeArgs, "-iquote", dir, "-idirafter", dir)
	}
	args := append(buildOnlyArgs, "-o", executableName)
	if runtime.GOOS == "windows" { // another toolchain's DLLs may come first on the PATH
		args = append(args, "-static", fmt.Sprintf("-Wl,--stack,%d", b.program.stackSize))
	}
	output, err := linkExecutable(ctx, b, args)
	b.program.Warnings = b.source.parseWarnings(output)
	if compileErr, ok := errors.AsType[*CompileError](err); ok {
		for _, w := range b.program.Warnings {
			if w.HidesCode && w.Line < compileErr.First.Line {
				compileErr.note = fmt.Sprintf("; note that on line %d %s", w.Line, w.Text)
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return []string{filepath.Join(b.dir, executableName)}, checkOptimizePragma(ctx, b)
}

// checkOptimizePragma runs the preprocessor, so that a pragma in a comment or under a false #if does not count.
func checkOptimizePragma(ctx context.Context, b *build) error {
	s := b.source
	if !b.policy.RejectsOptimizePragma || !bytes.Contains(s.Code, []byte("optimize")) {
		return nil
	}
	const pattern = `#\s*pragma\s+GCC\s+optimize|(__attribute(__)?\s*\(\s*\(.*\b|gnu\s*::\s*)_*optimize_*\s*\(`
	preprocessedCode, err := b.runTool(ctx, append([]string{"-E", "-w"}, b.nativeArgs...)...)
	var fileName string
	var lineNumber int
	for line := range strings.Lines(preprocessedCode) {
		fieldCount, _ := fmt.Sscanf(line, "# %d %q", &lineNumber, &fileName) // a line marker, as in: # 12 "main.cpp"
		if fieldCount > 0 {
			continue
		}
		if fileName == s.getBuildPath() && s.language.matchesCode(pattern, []byte(line)) {
			return s.newFinalError(lineNumber, "this judge rejects #pragma GCC optimize and the optimize attribute")
		}
		lineNumber++
	}
	return err
}

// FindFreopen returns the line at which p redirects a standard stream to a file, or 0. The
// executable must reference freopen, as the source may have the call in a comment or under #ifndef.
func (p *Program) FindFreopen() int {
	if !p.IsExecutable() {
		return 0
	}
	const callPattern = `(?m)^([^/\n]|/[^/\n])*?freopen\s*\(\s*"[^/\n][^\n]*?std(in|out)`
	callSpan := regexp.MustCompile(callPattern).FindIndex(p.Source.Code)
	executable, _ := os.ReadFile(p.Command[0])
	if callSpan == nil || !bytes.Contains(executable, []byte("freopen")) {
		return 0
	}
	return computeLineNumber(p.Source.Code, callSpan[1])
}

func layOutNativeProject(s *Source, files []process.File, err *CompileError) []process.File {
	if err == nil || len(files) < 2 || !err.isLinkError && !slices.ContainsFunc(files[1:], s.newIncludeMatcher()) {
		return nil
	}
	return files
}

// newIncludeMatcher returns a predicate for files named in an #include of s. It ignores case, as some file systems do.
func (s *Source) newIncludeMatcher() func(process.File) bool {
	includes := regexp.MustCompile(`#\s*include.*`).FindAll(s.Code, -1)
	directives := strings.ToLower(string(bytes.Join(includes, nil)))
	return func(file process.File) bool {
		return matchesPattern(`["</]`+regexp.QuoteMeta(strings.ToLower(path.Base(file.Path)))+`[">]`, directives)
	}
}

// linkExecutable runs the compiler on b.nativeArgs and extraArgs. While symbols are undefined, it adds
// the nearest translation units to b.nativeArgs. It skips those that do not compile, as unused
// fragments are common, but then ends the search: a more distant unit may be an obsolete version.
func linkExecutable(ctx context.Context, b *build, extraArgs []string) (string, error) {
	const maxUnitCount = 32
	s := b.source
	flags := slices.Clone(b.nativeArgs[1:])
	units := slices.DeleteFunc(s.listLibraryFiles(), s.newIncludeMatcher())
	var unitErr error
	for units = units[:min(len(units), maxUnitCount)]; ; {
		output, err := b.runTool(ctx, slices.Concat(b.nativeArgs, extraArgs)...)
		if compileErr, ok := errors.AsType[*CompileError](err); !ok || !compileErr.isLinkError {
			b.program.HasUnusedUnits = len(units) > 0
			return output, err
		}
		if len(units) == 0 || unitErr != nil {
			return "", cmp.Or(unitErr, err)
		}
		distance := MeasureDistance(s.getBuildPath(), units[0].Path)
		for ; len(units) > 0 && MeasureDistance(s.getBuildPath(), units[0].Path) == distance; units = units[1:] {
			input := units[0].Path
			args := slices.Concat(flags, []string{"-fsyntax-only", input})
			if s.language.isCUnit(input) { // compiled separately, as it needs C linkage and no C++ standard
				args = slices.DeleteFunc(slices.Clone(flags), regexp.MustCompile(`^-std=`).MatchString)
				args = append(args, "-xc", "-c", input, "-o", input+".o")
				input += ".o"
			}
			_, err := b.runTool(ctx, args...)
			if err == nil {
				b.nativeArgs = slices.Insert(b.nativeArgs, 1, input) // before any -l
			}
			unitErr = cmp.Or(unitErr, err)
		}
	}
}
