// Package judge emulates an online judge: it computes the expected answers of tests, compares a program's output or an
// output file with them, and assigns verdicts.
package judge

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"knightpath/internal/judge/process"
	"knightpath/internal/judge/toolchain"
	"knightpath/internal/puzzle/board"
)

// A Runner runs programs, as a *toolchain.Runner does.
type Runner interface {
	Run(ctx context.Context, p *toolchain.Program, input io.ReadSeeker, stdout process.Bytes) (process.Result, error)
	BuildSanitized(ctx context.Context, p *toolchain.Program) *toolchain.Program
}

// A Judge runs one program on tests of one puzzle.
type Judge struct {
	Oracle  *Oracle
	Runner  Runner
	Program *toolchain.Program
}

// Puzzle returns the puzzle of j's tests.
func (j *Judge) Puzzle() *board.Puzzle { return j.Oracle.Options.Format }

// WithProgram returns a copy of j that runs p.
func (j *Judge) WithProgram(p *toolchain.Program) *Judge { return &Judge{j.Oracle, j.Runner, p} }

// Run runs j.Program on the input of t, and returns the outcome with its verdict.
func (j *Judge) Run(ctx context.Context, t *Test) (*Outcome, error) {
	const outputMargin = process.MB // the output limit is twice the expected size plus this margin
	o := &Outcome{Test: t}
	err := t.withInput(func(input io.ReadSeeker) (err error) {
		o.Result, err = j.Runner.Run(ctx, j.Program, input, 2*process.Bytes(len(t.Answers))+outputMargin)
		return err
	})
	if err != nil {
		return nil, err
	}
	o.Difference, _ = CompareOutput(bytes.NewReader(o.Stdout), t.Answers, bytes.Equal) // a bytes.Reader cannot fail
	o.Verdict, o.Detail = o.computeVerdict(j.Program)
	return o, nil
}

// RunBoards calls Run with the canonical encoding of boards.
func (j *Judge) RunBoards(ctx context.Context, boards ...board.Board) (*Outcome, error) {
	t, err := j.Oracle.NewTest(ctx, "the input", boards)
	if err != nil {
		return nil, err
	}
	return j.Run(ctx, t)
}

// A Verdict is the result code of one run.
type Verdict string

const (
	Accepted     Verdict = "AC"
	WrongAnswer  Verdict = "WA"
	TimeLimit    Verdict = "TLE"
	MemoryLimit  Verdict = "MLE"
	RuntimeError Verdict = "RE"
	OutputLimit  Verdict = "OLE"
	CompileError Verdict = "CE"
)

// Description returns the full name of the verdict of a failed run.
func (v Verdict) Description() string {
	return map[Verdict]string{
		WrongAnswer:  "wrong answer",
		TimeLimit:    "time limit exceeded",
		MemoryLimit:  "memory limit exceeded",
		RuntimeError: "runtime error",
		OutputLimit:  "output limit exceeded",
	}[v]
}

// IsResourceLimit reports whether v is TimeLimit or MemoryLimit.
func (v Verdict) IsResourceLimit() bool { return v == TimeLimit || v == MemoryLimit }

// An Outcome is the result of running a program on one test.
type Outcome struct {
	Test *Test
	process.Result
	Verdict    Verdict
	Detail     string // the reason for Verdict; empty if Accepted
	Difference Difference
	Minimized  bool // Test is a local minimum: no reduction of it gets the same verdict
}

// HasFailed reports whether the test was not accepted.
func (o *Outcome) HasFailed() bool { return o.Verdict != Accepted }

// computeVerdict checks limits first: a program that exceeds one is killed, and so fails in other ways too.
func (o *Outcome) computeVerdict(p *toolchain.Program) (Verdict, string) {
	hasFailed := o.ExitError != "" || o.Difference.Line > 0
	switch {
	case o.ExceededOutput != "":
		return OutputLimit, fmt.Sprintf("wrote more than %d MB to %s", o.ExceededLimit/process.MB, o.ExceededOutput)
	case o.StackOverflow && slices.ContainsFunc(p.Warnings, func(w toolchain.Warning) bool { return w.FallsThrough }):
		return RuntimeError, o.ExitError // possibly a missing return statement, not recursion
	case o.StackOverflow, o.ExitError != "" && toolchain.ReportsStackOverflow(o.Stderr):
		return RuntimeError, "stack overflow; " + o.ExitError
	case o.Memory > p.Limits.Memory:
		return MemoryLimit, fmt.Sprintf("reached %v; the limit is %v", o.Memory, p.Limits.Memory)
	case o.Time > p.Limits.Time:
		return TimeLimit, fmt.Sprintf("took more than %v", p.Limits.Time)
	case o.WallTimeExceeded:
		return TimeLimit, fmt.Sprintf("was still running after ten times the limit of %v", p.Limits.Time)
	case hasFailed && toolchain.ReportsOutOfMemory(o.Stderr): // in a thread, this leaves exit status 0
		return MemoryLimit, fmt.Sprintf("requested more memory than the limit of %v", p.Limits.Memory)
	case o.ExitError != "":
		return RuntimeError, o.ExitError
	case hasFailed:
		return WrongAnswer, o.Difference.String()
	}
	return Accepted, ""
}

// FindFailingCase returns the index of the first case without a correct answer, or else of the last case.
func (o *Outcome) FindFailingCase() int {
	d := o.Difference
	if d.Line == 0 {
		return d.CaseCount - 1
	}
	return min(d.Line, d.CaseCount) - 1
}

// HasWrongValue reports whether the output has one line per case, and its first wrong line satisfies IsAnswer.
func (o *Outcome) HasWrongValue(p *board.Puzzle) bool {
	d := o.Difference
	return o.Verdict == WrongAnswer && d.LineCount == d.CaseCount && IsAnswer(p, d.Actual)
}

// IsAnswer reports whether line is a well-formed answer for p: a canonical integer or p.NoPath.
func IsAnswer(p *board.Puzzle, line string) bool {
	n, err := strconv.ParseInt(line, 10, 64)
	return err == nil && strconv.FormatInt(n, 10) == line || line == p.NoPath
}

// FormatMemory formats peak memory. 0 means unmeasurable: below the peak memory of the program's parent process.
func FormatMemory(memory process.Bytes) string {
	if memory == 0 {
		return "<8 MB"
	}
	return memory.String()
}

// FormatSeconds formats d in seconds, with millisecond precision.
func FormatSeconds(d time.Duration) string { return fmt.Sprintf("%.3fs", d.Seconds()) }
