package toolchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"knightpath/internal/judge/process"
	"knightpath/internal/puzzle/format"
	"knightpath/internal/text"
)

// Build compiles a copy of s as a single file or, if it depends on other files, with s.Project.
// The error may be a *CompileError or a *ToolError.
func (r *Runner) Build(ctx context.Context, s *Source, policy Policy) (*Program, error) {
	p, err := r.buildFileOrProject(ctx, s, policy)
	fallbackSource := *s
	fallbackSource.language = findLanguage(strings.ToLower(s.Name)) // .C is C++ to GCC, and C to Windows
	if fallbackSource.language == s.language || !isError[*CompileError](err) {
		return p, err
	}
	if p, fallbackErr := r.buildFileOrProject(ctx, &fallbackSource, policy); !isBuildError(fallbackErr) {
		return p, fallbackErr
	}
	return nil, err
}

func (r *Runner) buildFileOrProject(ctx context.Context, s *Source, policy Policy) (*Program, error) {
	p, err := r.tryTools(ctx, s, policy)
	compileErr, isRejected := errors.AsType[*CompileError](err)
	if s.Project == nil || err != nil && !isRejected {
		return p, err
	}
	projectSource := *s
	projectSource.projectFiles = s.language.layOutProject(s, s.listProjectFiles(), compileErr)
	if projectSource.projectFiles == nil {
		return p, err
	}
	p.Remove()
	return r.tryTools(ctx, &projectSource, policy)
}

// tryTools builds s with the first tool that accepts either s or an empty program.
func (r *Runner) tryTools(ctx context.Context, s *Source, policy Policy) (*Program, error) {
	if format.IsUTF16(s.Code[:min(len(s.Code), 4)]) {
		return nil, s.newFinalError(0, `the file is saved as UTF-16 (Notepad's "Unicode"); save it as UTF-8`)
	}
	tools, err := s.findTools()
	if err != nil {
		return nil, err
	}
	var reason string
	for _, tool := range tools {
		p, buildErr := build{runner: r, source: s, tool: tool, policy: policy}.tryStandards(ctx)
		if !isBuildError(buildErr) {
			return p, buildErr
		}
		// buildErr is valid only if the tool compiles an empty program: some tools are installer stubs.
		emptySource := NewSource(s.language.sourceFileName, []byte(s.language.emptyProgram))
		p, err := build{runner: r, source: emptySource, tool: tool, policy: policy}.tryStandards(ctx)
		if err == nil {
			p.Remove()
			return nil, buildErr
		}
		if !isBuildError(err) {
			return nil, err
		}
		reason = fmt.Sprintf("%s fails even on an empty program (%s)",
			text.Escape(tool), strings.TrimPrefix(err.Error(), emptySource.Name+": "))
	}
	return nil, s.newToolError(reason)
}

func isBuildError(err error) bool { return isError[*CompileError](err) || isError[*ToolError](err) }

// A build is the compilation of one source by one tool, under one standard.
type build struct {
	runner   *Runner
	source   *Source
	tool     string
	policy   Policy
	standard standard
	dir      string
	program  *Program // being built

	nativeArgs []string // C and C++ only: the inputs and flags of the compiler
}

// compile returns a *CompileError if b.standard rejects the source.
func (b build) compile(ctx context.Context) (*Program, error) {
	l := b.source.language
	if err := b.createDir(); err != nil {
		return nil, err
	}
	b.program = newProgram(l.runtime, b.policy)
	b.program.Source = b.source
	b.program.build = &b
	if b.standard.name != b.getDefaultStandard() {
		b.program.Standard = b.standard.name
	}
	command, err := l.build(ctx, &b)
	if err != nil {
		b.program.Remove()
		return nil, err
	}
	b.program.setCommand(command, l.runtime, 0)
	return b.program, nil
}

// createDir sets b.dir to a new directory that contains the files of the source.
func (b *build) createDir() (err error) {
	defer b.runner.AcquireCore()()
	b.dir, err = os.MkdirTemp(b.runner.dir, "build")
	if err != nil {
		return process.NewTempDirError(err)
	}
	files := slices.Clone(b.source.listFiles())
	slices.Reverse(files) // of two files with one path, the one nearer to the source overwrites the other
	if l := b.source.language; l.newSupportFile != nil {
		files = append(files, l.newSupportFile())
	}
	if err := process.WriteFiles(b.dir, files); err != nil {
		os.RemoveAll(b.dir)
		copyErr := error(&ToolError{text.NewFileError(b.source.Name, "copy its files", err)})
		return cmp.Or(checkDiskSpace(b.runner.dir, minBuildSpace), copyErr)
	}
	return nil
}

// minBuildSpace is the free disk space below which a build failure is reported as a disk error.
const minBuildSpace = process.MB

// executableName has the extension that Windows requires; other systems ignore it.
const executableName = "main.exe"

// runTool runs b.tool in b.dir, and returns its output. If the tool fails, the error is a *CompileError.
func (b *build) runTool(ctx context.Context, args ...string) (string, error) {
	limits := process.Limits{Time: time.Minute, Memory: 2048 * process.MB}
	result, err := b.runner.Runner.Run(ctx, &process.Command{
		Args:        append([]string{b.tool}, args...),
		Env:         b.source.language.listBuildEnv(),
		Dir:         b.dir,
		Limits:      limits,
		Stack:       process.MaxStack,
		StdoutLimit: 64 * process.MB,
		FileLimit:   1024 * process.MB,
		UsesOneCore: true,
	}, strings.NewReader(""))
	output := string(result.Stdout) + string(result.Stderr)
	switch {
	case err != nil:
		return "", wrapRunError(err, func(err error) error { return &ToolError{text.NewFileError(b.tool, "run", err)} })
	case result.ExitError == "":
		return output, nil
	}
	defer b.runner.AcquireCore()()
	if err := checkDiskSpace(b.dir, minBuildSpace); err != nil {
		return "", err
	}
	compileErr := b.source.parseCompileError(cmp.Or(output, fmt.Sprintf(
		"the compiler ended with %s, after %.0fs and with %v", result.ExitError, result.Time.Seconds(), result.Memory)))
	isOverLimit := result.Time > limits.Time || result.Memory > limits.Memory || result.ExceededOutput != ""
	compileErr.isFinal = compileErr.isFinal || isOverLimit
	return output, compileErr
}

// A standard is one version of a language that judges offer.
type standard struct {
	name  string // empty if the standard is not selectable
	flags string
	// hintPattern matches a diagnostic of the previous standard that suggests this one. A standard
	// that has a hintPattern may be skipped when there is no such hint.
	hintPattern string
}

// A buildAttempt is the build of a source under one standard, evaluated lazily and at most once.
type buildAttempt struct {
	standard
	compile func() (*Program, error)
}

// getCompileError returns nil if the attempt succeeded, or failed for another reason.
func (a buildAttempt) getCompileError() *CompileError {
	_, err := a.compile()
	compileErr, _ := errors.AsType[*CompileError](err)
	return compileErr
}

// isTerminal reports whether e, which may be nil, ends the search: no other standard needs to be tried.
func (e *CompileError) isTerminal() bool { return e == nil || e.isFinal }

func (l *language) findStandardIndex(name string) int {
	return slices.IndexFunc(l.standards, func(s standard) bool { return s.name == name })
}

// listOfferedStandards returns the names in b.policy.Standards that belong to the source's language.
func (b *build) listOfferedStandards() []string {
	isOtherLanguage := func(name string) bool { return b.source.language.findStandardIndex(name) < 0 }
	return slices.DeleteFunc(slices.Clone(b.policy.Standards), isOtherLanguage)
}

func (b *build) getDefaultStandard() string {
	return append(b.listOfferedStandards(), b.source.language.defaultStandard)[0]
}

// describeStandard returns a note that the source requires b.standard, and whether the judge offers it.
func (b *build) describeStandard() string {
	advice := "check that the judge offers " + b.standard.name
	switch offeredStandards := b.listOfferedStandards(); {
	case slices.Contains(offeredStandards, b.standard.name):
		advice = "choose " + b.standard.name + " on the judge"
	case len(offeredStandards) > 0:
		advice = "the judge offers only " + strings.Join(offeredStandards, ", ") + ", so expect CE there"
	}
	return fmt.Sprintf("built as %s, because it does not compile as %s; %s", b.standard.name, b.getDefaultStandard(),
		advice)
}

// tryStandards builds under the default standard, then the newer ones, then the older ones, until one accepts
// the source. If none does, it returns the error that is furthest into the source, ignoring the older standards.
func (b build) tryStandards(ctx context.Context) (*Program, error) {
	ctx, cancel := context.WithCancel(ctx)
	var waitGroup sync.WaitGroup
	defer waitGroup.Wait()
	defer cancel()
	var attempts []buildAttempt
	for _, b.standard = range b.source.language.standards {
		standardBuild := b
		compile := sync.OnceValues(func() (*Program, error) { return standardBuild.compile(ctx) })
		attempts = append(attempts, buildAttempt{b.standard, compile})
	}
	defaultIndex := b.source.language.findStandardIndex(b.getDefaultStandard())
	olderAttempts, newerAttempts := attempts[:defaultIndex], attempts[defaultIndex:]
	slices.Reverse(olderAttempts)
	findOlderAttempt := sync.OnceValue(func() int {
		return slices.IndexFunc(olderAttempts, func(a buildAttempt) bool { return a.getCompileError().isTerminal() })
	})

	usesFeatureMacros := strings.Contains(string(b.source.Code), "__cp") // as in __cplusplus
	var previousErr, furthestErr *CompileError
	for _, a := range newerAttempts {
		isSkippable := previousErr != nil && a.hintPattern != "" && !usesFeatureMacros
		if isSkippable && !matchesPattern(a.hintPattern, previousErr.Output) {
			waitGroup.Go(func() { findOlderAttempt() }) // speculatively, on an idle core
			if previousErr.isAtSamePosition(newerAttempts[len(newerAttempts)-1].getCompileError()) {
				continue
			}
		}
		previousErr = a.getCompileError()
		if previousErr.isTerminal() {
			return a.compile()
		}
		if furthestErr == nil || previousErr.isAfter(furthestErr) {
			furthestErr = previousErr
		}
	}
	if index := findOlderAttempt(); index >= 0 {
		return olderAttempts[index].compile()
	}
	return nil, b.source.diagnoseNonASCIIChar(furthestErr)
}
