package stress

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"knightpath/internal/judge"
	"knightpath/internal/judge/judgetest"
	"knightpath/internal/judge/process"
	"knightpath/internal/judge/toolchain"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/knight"
	"knightpath/internal/puzzle/rescue"
	"knightpath/internal/testutil"
)

// These bugs occur only on large boards, or in whole files. Package diagnosis tests the others.
func TestLargeBoardBugsAreFound(t *testing.T) {
	testutil.SkipIfShort(t)
	for name, expected := range map[string][]string{
		"knight array-one-too-small": {"50x50", "SAVE"},
		"knight ray-length-48":       {"of up to 50x50"},
		"knight int8-overflow":       {"expected 257, got 1"},
		"rescue array-one-too-small": {"SAVE"},
		"rescue int16-overflow":      {"got -", "SAVE", "guards = time "},
		"rescue infinity-too-small":  {"got Impossible"},
		"hdu rescuer-capacity-100":   {"1 case of 200x200"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			puzzleName, mutantName, _ := strings.Cut(name, " ")
			index := slices.IndexFunc(judgetest.Puzzles, func(p *board.Puzzle) bool { return p.Name == puzzleName })
			p := judgetest.Puzzles[index]
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			s := newSearch(p, func(run *fakeRun) {
				correctOutput := run.Output
				judgetest.NewMutantProgram(p, mutantName)(run)
				if run.Output != correctOutput { // the mutants are too slow to minimize these
					defer cancel()
				}
			})
			s.Judge.Runner = drainingRunner{s.Judge.Runner}
			failure, err := s.RunGenerated(ctx, 1, 0)
			actual := formatReport(t, failure, err)
			testutil.AssertPhrases(t, actual, "WA (wrong answer): case ", "--- why\ncase ",
				"--- to repeat this run\nREPEAT\n", "!rule:")
			testutil.AssertPhrases(t, actual, expected...)
		})
	}
}

// drainingRunner lets a started run finish despite cancellation.
type drainingRunner struct{ judge.Runner }

func (d drainingRunner) Run(
	ctx context.Context, p *toolchain.Program, input io.ReadSeeker, stdout process.Bytes,
) (process.Result, error) {
	if ctx.Err() != nil {
		return process.Result{}, ctx.Err()
	}
	return d.Runner.Run(context.WithoutCancel(ctx), p, input, stdout)
}

func TestCorrectProgramRunsAllFixedFiles(t *testing.T) {
	t.Parallel()
	for _, p := range judgetest.Puzzles {
		var inputs []string
		s := newSearch(p, func(run *fakeRun) {
			inputs = append(inputs, run.Input)
			run.Time = time.Duration(len(run.Boards[0].Cells))
		})
		failure, err := s.RunGenerated(t.Context(), 3, 0)
		side := p.Statement.MaxSide
		maxTime := time.Duration(side * side)
		if failure != nil || err != nil || s.Passed.FileCount != len(inputs) || s.Passed.MaxTime != maxTime {
			t.Fatalf("%s: failure is %v and error is %v, with %+v; expected nil, nil, %d files and MaxTime %v",
				p.Name, failure, err, s.Passed, len(inputs), maxTime)
		}
		testutil.AssertPhrases(t, s.FormatUsage(),
			fmt.Sprintf("largest board %dx%[1]d; worst time 0.000s of 1m0s; worst memory <", side))
		for _, sample := range p.Statement.Samples {
			if !slices.Contains(inputs, sample) {
				t.Errorf("%s: no input equals the sample %q, expected one", p.Name, sample)
			}
		}
	}
}

// sanitizerSpy counts the runs of the sanitized build.
type sanitizerSpy struct {
	judge.Runner
	sanitizedProgram toolchain.Program
	runCount         int
}

func (s *sanitizerSpy) BuildSanitized(context.Context, *toolchain.Program) *toolchain.Program {
	return &s.sanitizedProgram
}

func (s *sanitizerSpy) Run(
	ctx context.Context, p *toolchain.Program, input io.ReadSeeker, stdout process.Bytes,
) (process.Result, error) {
	if p == &s.sanitizedProgram {
		s.runCount++
	}
	return s.Runner.Run(ctx, p, input, stdout)
}

func TestEachFixedFileRunsWithSanitizers(t *testing.T) {
	t.Parallel()
	s := newSearch(rescue.Puzzle, func(*fakeRun) {})
	spy := &sanitizerSpy{Runner: s.Judge.Runner}
	s.Judge.Runner = spy
	s.RunGenerated(t.Context(), 1, 0)
	note := s.CheckUndefinedBehavior(t.Context())
	if note != "" || spy.runCount != s.Passed.FileCount || spy.runCount == 0 {
		t.Errorf("note is %q after %d runs, expected none and one run for each of %v", note, spy.runCount, s.Passed)
	}
}

func TestRandomFilesRunUntilDeadline(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	var s *Search
	s = newSearch(rescue.HDU, func(run *fakeRun) {
		if strings.Count(run.Input, "r") > len(run.Boards) {
			t.Fatal("a grid has several rescuers before the deadline, expected one")
		}
		if s.Passed.FileCount == 150 {
			cancel()
		}
	})
	if failure, err := s.RunGenerated(ctx, 1, time.Hour); failure != nil || err != context.Canceled {
		t.Errorf("failure is %v and error is %v, expected context.Canceled", failure, err)
	}
}

func TestReportSectionsMatchFailure(t *testing.T) {
	for name, test := range map[string]struct {
		p        *board.Puzzle
		program  func(*fakeRun)
		expected []string
	}{
		"rule": {rescue.Puzzle, judgetest.NewMutantProgram(rescue.Puzzle, "omits-r-left"),
			[]string{"\nrule: ", "no step went left", "--- why", "(or right, if it searches from the princess)",
				"!--- map"}},
		"no cause": {rescue.Puzzle, func(run *fakeRun) {
			run.Output = strings.NewReplacer("1\n", "3\n", "4\n", "1\n").Replace(run.Output)
		}, []string{"wrong even on an empty grid", "--- map\nexpected ", "!rule:"}},
		"crash": {knight.Puzzle, func(run *fakeRun) { run.Crash("") },
			[]string{"RE (runtime error): exit status 1", "!--- why"}},
		"prompt": {rescue.Puzzle, func(run *fakeRun) { run.Output = "Enter T: " + run.Output },
			[]string{`got "Enter T: `, "!--- why"}},
		"CRLF": {rescue.HDU, func(run *fakeRun) { run.ReplaceOutput("\n", "0\r\n") },
			[]string{"--- actual output\n10\n"}},
		"escapes": {rescue.HDU, func(run *fakeRun) { run.Crash(strings.Repeat("log\n", 9999) + "\x1b[2J\xff") },
			[]string{"log\n\"\\x1b[2J\\xff\"\n\n--- to repeat"}},
		"trailing space": {rescue.Puzzle, func(run *fakeRun) {
			if strings.Contains(run.Input, " \n") {
				run.Crash("")
			}
		}, []string{"normalized copy", "sample:9:9: case 1: stray trailing space"}},
		"few cases": {rescue.Puzzle, func(run *fakeRun) {
			if len(run.Boards) > 1000 {
				run.Crash("")
			}
		}, []string{"too small for the number of cases", "SAVE"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			actual := runFixedFiles(t, test.p, test.program)
			testutil.AssertPhrases(t, actual, test.expected...)
			if strings.Count(actual, "check for a limit") > 1 {
				t.Errorf("the hint is repeated, expected at most one occurrence in\n%s", actual)
			}
		})
	}
}

func TestCumulativeTimeSuppressesInfiniteLoopHint(t *testing.T) {
	largeGrid := "50 50\nra" + strings.Repeat(strings.Repeat(".", 50)+"\n", 50)[2:]
	for _, caseTime := range []time.Duration{judgetest.Limits.Time / 4, judgetest.Limits.Time} {
		isolatedRunCount := 0
		_, actual := runInput(t, rescue.HDU, strings.Repeat(largeGrid, 6), func(run *fakeRun) {
			run.Time = caseTime * time.Duration(len(run.Input)/len(largeGrid))
			if run.Input == largeGrid {
				isolatedRunCount++
			}
		})
		testutil.AssertPhrases(t, actual, "TLE", "adds up", "!infinite loop", "6 cases")
		if expected := int(judgetest.Limits.Time/caseTime) + 1; isolatedRunCount != expected {
			t.Errorf("%d cases ran in isolation, expected %d", isolatedRunCount, expected)
		}
	}
}

func TestTimeLimitReportsExpensiveBoard(t *testing.T) {
	t.Parallel()
	isWorstCase := func(b board.Board) bool { return b.Rows == 50 && string(b.Cells[:5]) == "X...K" }
	timeoutCount := 0
	s := newSearch(knight.Puzzle, func(run *fakeRun) {
		if slices.ContainsFunc(run.Boards, isWorstCase) {
			run.ExceedTimeLimit()
			timeoutCount++
		}
	})
	failure, err := s.RunGenerated(t.Context(), 1, 0)
	testutil.AssertPhrases(t, formatReport(t, failure, err),
		"TLE", "13 pieces can be captured", "1 case of 50x50", "SAVE", "!--- why", "!Minimizing")
	if timeoutCount != 2 {
		t.Errorf("%d runs timed out, expected 2", timeoutCount)
	}
}

func TestSmallWrongAnswerPrecedesTimeLimit(t *testing.T) {
	t.Parallel()
	hasTimedOut := false
	s := newSearch(rescue.Puzzle, func(run *fakeRun) {
		switch {
		case len(run.Input) > 10000:
			run.ExceedTimeLimit()
			hasTimedOut = true
		case hasTimedOut && strings.Contains(run.Input, "xx"):
			run.Output = "0\n"
		}
	})
	failure, err := s.RunGenerated(t.Context(), 1, 0)
	testutil.AssertPhrases(t, formatReport(t, failure, err), "WA (wrong answer)", "also got TLE")
}

func TestMinimizeSkipsFlakyFailure(t *testing.T) {
	runCount := 0
	actual := runFixedFiles(t, rescue.Puzzle, func(run *fakeRun) {
		runCount++
		if runCount == 1 {
			run.ReplaceOutput("2", "4")
		}
	})
	testutil.AssertPhrases(t, actual, "same output every time", "12 cases", "!rule:")
}

func TestOversizeFailureReturnsNote(t *testing.T) {
	s := newSearch(knight.Puzzle, func(run *fakeRun) {
		if run.Boards[0].Rows > 50 {
			run.ExitError = "signal: aborted"
		}
	})
	note, _ := s.CheckOversizeInput(t.Context(), 1)
	testutil.AssertPhrases(t, note, "note: ", "n = 55", "RE there (signal: aborted)")
	if note, _ := newSearch(knight.Puzzle, func(*fakeRun) {}).CheckOversizeInput(t.Context(), 1); note != "" {
		t.Errorf("note for a correct program is %q, expected none", note)
	}
}

func TestOversizeCrashHasErrorAndLine(t *testing.T) {
	s := newSearch(knight.Puzzle, func(run *fakeRun) {
		run.Crash("Traceback (most recent call last):\n  File \"sol.py\", line 4, in f\nIndexError: 50\n")
	})
	note, _ := s.CheckOversizeInput(t.Context(), 1)
	testutil.AssertPhrases(t, note, "(exit status 1; sol.py:4: IndexError: 50)")
}
