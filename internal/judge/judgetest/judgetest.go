// Package judgetest provides a fake Judge for tests. It starts no process, so tests are fast and deterministic.
package judgetest

import (
	"bytes"
	"context"
	"io"
	"strings"
	"sync"
	"time"

	"knightpath/internal/judge"
	"knightpath/internal/judge/process"
	"knightpath/internal/judge/toolchain"
	"knightpath/internal/puzzle/batch"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/format"
	"knightpath/internal/puzzle/knight"
	"knightpath/internal/puzzle/rescue"
	"knightpath/internal/testutil"
)

// Puzzles lists all input formats.
var Puzzles = []*board.Puzzle{knight.Puzzle, rescue.Puzzle, rescue.HDU}

// Limits are the resource limits of every fake program.
var Limits = process.Limits{Time: time.Minute, Memory: 64 * process.MB}

// NewOracle returns an Oracle for puzzle, or for all Puzzles if puzzle is nil.
func NewOracle(puzzle *board.Puzzle) *judge.Oracle {
	return &judge.Oracle{Options: format.Options{Puzzles: Puzzles, Format: puzzle}}
}

// A FakeRun is one run of a fake program, which may modify it. Output initially holds the expected answers.
type FakeRun struct {
	process.Result
	Input     string
	Boards    []board.Board
	Output    string
	Exclusive bool // the value of Program.Exclusive: no other program runs concurrently
}

// Crash makes the run exit with status 1, empty output and the given stderr.
func (run *FakeRun) Crash(stderr string) {
	run.Output = ""
	run.Stderr = []byte(stderr)
	run.ExitError = "exit status 1"
}

// ExceedTimeLimit sets the run's time to twice Limits.Time.
func (run *FakeRun) ExceedTimeLimit() { run.Time = 2 * Limits.Time }

// ReplaceOutput replaces each occurrence of oldText in Output with newText.
func (run *FakeRun) ReplaceOutput(oldText, newText string) {
	run.Output = strings.ReplaceAll(run.Output, oldText, newText)
}

// NewMutantProgram returns a fake program that runs the mutant of p named mutantName.
func NewMutantProgram(p *board.Puzzle, mutantName string) func(*FakeRun) {
	return func(run *FakeRun) { run.Output = testutil.RunMutant(p.Name, mutantName, []byte(run.Input)) }
}

// New returns a Judge for p whose runner calls program instead of starting a process.
func New(p *board.Puzzle, program func(*FakeRun)) *judge.Judge {
	runner := fakeRunner{p, program, new(sync.Mutex)}
	return &judge.Judge{Oracle: NewOracle(p), Runner: runner, Program: &toolchain.Program{Limits: Limits}}
}

type fakeRunner struct {
	puzzle  *board.Puzzle
	program func(*FakeRun)
	mutex   *sync.Mutex // serializes calls to program, so that it may count them
}

func (f fakeRunner) Run(
	ctx context.Context, p *toolchain.Program, stdin io.ReadSeeker, _ process.Bytes,
) (process.Result, error) {
	input, _ := io.ReadAll(stdin)
	run := FakeRun{Input: string(input), Exclusive: p.Exclusive}
	run.Boards, _ = format.Collect(format.NewReader(NewOracle(f.puzzle).Options, "", bytes.NewReader(input)))
	var expectedOutput strings.Builder
	boards := format.NewSliceStream(run.Boards...)
	batch.Solve(ctx, batch.Job{Boards: boards, Print: format.PrintAnswer, Output: &expectedOutput})
	run.Output = expectedOutput.String()
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.program(&run)
	run.Stdout = []byte(run.Output)
	return run.Result, ctx.Err()
}

func (fakeRunner) BuildSanitized(context.Context, *toolchain.Program) *toolchain.Program { return nil }
