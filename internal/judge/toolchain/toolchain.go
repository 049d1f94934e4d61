// Package toolchain builds and runs sources as judges do, and parses the output of compilers and runtimes.
//
// Each language has one file and one row in the table languages. C and C++ share the native*.go files.
package toolchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"knightpath/internal/judge/process"
	"knightpath/internal/text"
)

// A Runner builds and runs programs. It is safe for concurrent use.
type Runner struct {
	*process.Runner
	dir          string
	header       precompiledHeader
	interpreters sync.Map // from the path of a Python launcher to that of its interpreter
}

// NewRunner returns a Runner that keeps its files below dir, which the caller removes after Close.
func NewRunner(dir string) *Runner { return &Runner{Runner: process.New(dir), dir: dir} }

// A ToolError reports that a compiler or runtime is missing or broken. It is not a verdict on the program.
type ToolError struct{ error }

// Run runs p on a copy of input, and limits its standard output to stdoutLimit.
func (r *Runner) Run(
	ctx context.Context, p *Program, input io.ReadSeeker, stdoutLimit process.Bytes,
) (process.Result, error) {
	const fileLimit = 16 * process.MB // multiplied by the core count, this must fit on a small disk
	defer p.hasLaunched.Store(true)
	result, err := r.Runner.Run(ctx, &process.Command{
		Args:          p.Command,
		Env:           p.listRunEnv(),
		UseScratchDir: p.Source != nil,
		IsConfined:    p.Source != nil,
		Files:         p.runFiles,
		Limits:        p.Limits,
		Stack:         p.stackSize,
		StdoutLimit:   stdoutLimit,
		FileLimit:     fileLimit,
		Exclusive:     p.Exclusive,
		IsFirstLaunch: !p.hasLaunched.Load(),
	}, input)
	return result, wrapRunError(err, p.newStartError)
}

// wrapRunError converts the errors of process.Runner.Run that concern only one program.
func wrapRunError(err error, newStartError func(error) error) error {
	if startErr, ok := errors.AsType[*process.StartError](err); ok {
		return newStartError(startErr.Err)
	}
	if isError[*process.SupervisorError](err) {
		return &ToolError{err}
	}
	return err
}

func isError[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// judgeEnv is set for every build and run. LANGUAGE keeps diagnostics parsable.
var judgeEnv = []string{"ONLINE_JUDGE=1", "LANGUAGE=en"}

// inheritedVariables is the allowlist for a run of a source: loader and runtime settings, and file name encoding.
const inheritedVariables = `PATH HOME LANG LC_ALL LC_CTYPE LD_LIBRARY_PATH DYLD_LIBRARY_PATH JAVA_HOME PYTHONHOME
	SYSTEMROOT SYSTEMDRIVE COMSPEC PATHEXT APPDATA`

// listRunEnv returns the environment of a run of p. A user's command inherits the whole environment.
func (p *Program) listRunEnv() []string {
	if p.Source == nil {
		return append(os.Environ(), judgeEnv...)
	}
	var env []string
	for name := range strings.FieldsSeq(inheritedVariables) {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return slices.Concat(env, judgeEnv, p.Source.language.env, p.runEnv)
}

// listBuildEnv returns the user's environment, which version managers and SDKs need, without l.ignoredEnvPattern.
func (l *language) listBuildEnv() []string {
	ignoredPattern := regexp.MustCompile(`(?i)^(FORCE_COLOR|CLICOLOR_FORCE|` + l.ignoredEnvPattern + `)=`)
	return slices.Concat(slices.DeleteFunc(os.Environ(), ignoredPattern.MatchString), judgeEnv, l.env)
}

// A Program is a command, and the limits that it runs under. A copy may be given other limits.
type Program struct {
	Command   []string
	Limits    process.Limits
	Exclusive bool // no other run may overlap with its runs

	// A program with a Source runs in an empty directory, and a user's command in the current one.
	Source   *Source
	Standard string    // of its language, unless that is the judge's default
	Warnings []Warning // from the compiler

	HasUnusedUnits bool // its project has translation units that were not needed to link it

	RuntimeMemory process.Bytes // used by an empty program, if CheckRuntime has measured it

	emptyCommand []string       // runs an empty program on its runtime
	runFiles     []process.File // copied into the directory of each run
	runEnv       []string
	stackSize    process.Bytes
	hasLaunched  *atomic.Bool // a run has ended
	build        *build
}

// A Policy holds a judge's resource limits and compiler restrictions.
type Policy struct {
	JudgeLimits           process.Limits // for a compiled program
	UserLimits            process.Limits // for any language; a zero field is not set
	HasRuntimeAllowance   bool           // languages with a runtime get more than JudgeLimits
	RejectsOptimizePragma bool
	Standards             []string // that the judge is known to offer, each language's default first
}

// newProgram returns a Program without a command. runtime may be nil.
func newProgram(runtime *managedRuntime, policy Policy) *Program {
	limits := policy.JudgeLimits
	if policy.HasRuntimeAllowance && runtime != nil {
		limits.Time *= time.Duration(runtime.timeFactor)
		limits.Memory = limits.Memory*process.Bytes(runtime.memoryFactor) + runtime.extraMemory
	}
	limits.Time = cmp.Or(policy.UserLimits.Time, limits.Time)
	limits.Memory = cmp.Or(policy.UserLimits.Memory, limits.Memory)
	return &Program{Limits: limits, stackSize: min(limits.Memory, process.MaxStack), hasLaunched: new(atomic.Bool)}
}

// IsExecutable reports whether p was built from a source, and needs no runtime.
func (p *Program) IsExecutable() bool { return p.Source != nil && p.Source.language.runtime == nil }

// IsProject reports whether p was built from a project layout, which a single-file judge would reject.
func (p *Program) IsProject() bool { return p.Source != nil && p.Source.projectFiles != nil }

// ListNotes returns the ways in which a judge may treat p differently.
func (p *Program) ListNotes() []string {
	var notes []string
	if p.Standard != "" {
		notes = append(notes, p.build.describeStandard())
	}
	if p.IsProject() {
		notes = append(notes, "built as a project; the judge would reject it as a single file")
	}
	return notes
}

// Remove deletes the files that were built for p, which may be nil.
func (p *Program) Remove() {
	if p != nil && p.build != nil {
		os.RemoveAll(p.build.dir)
	}
}

// newStartError adds the likely cause to err.
func (p *Program) newStartError(err error) error {
	if p.IsExecutable() {
		return &ToolError{text.NewFileError(os.TempDir(), "run the program in the temporary directory", err)}
	}
	name := p.Command[0]
	err = text.NewFileError(name, "run", err)
	info, statErr := os.Stat(name)
	switch {
	case p.Source != nil:
		return &ToolError{err}
	case statErr == nil && IsSource(name):
		return fmt.Errorf("%w; give a source file without -- before it", err)
	case statErr == nil && filepath.Base(name) == name:
		return fmt.Errorf("%w; put .%c before a program in this directory", err, filepath.Separator)
	case statErr == nil && !info.IsDir():
		return fmt.Errorf("%w; compile it first, or put its interpreter before it", err)
	case statErr != nil && strings.Contains(name, " "):
		return fmt.Errorf("%w; there is no shell, so give each word as its own argument", err)
	}
	return err
}
