package diagnosis

import (
	"strings"
	"testing"

	"knightpath/internal/judge"
	"knightpath/internal/judge/judgetest"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/knight"
	"knightpath/internal/puzzle/rescue"
	"knightpath/internal/testutil"
)

// newTimesTenProgram returns a program that adds a 0 to the answer where isWrong holds, as no mutant does.
func newTimesTenProgram(isWrong func(b *board.Board) bool) func(*fakeRun) {
	return func(run *fakeRun) {
		answers := judge.SplitOutput([]byte(run.Output))
		for i := range run.Boards {
			if isWrong(&run.Boards[i]) && answers[i] != run.Boards[i].Puzzle.NoPath {
				answers[i] += "0"
			}
		}
		run.Output = strings.Join(answers, "\n")
	}
}

func newCharsPredicate(chars string) func(*board.Board) bool {
	return func(b *board.Board) bool {
		return !strings.ContainsFunc(chars, func(char rune) bool { return b.Count(byte(char)) == 0 })
	}
}

func TestLowestFailingLevelIsReported(t *testing.T) {
	for expected, test := range map[string]struct {
		p     *board.Puzzle
		chars string
	}{
		"wrong even on an empty grid. On ":                                       {rescue.Puzzle, ""},
		"correct on an empty grid in small tests, but wrong with a guard (x).":   {rescue.Puzzle, "x"},
		"correct with the king alone in small tests, but wrong with a pawn (P).": {knight.Puzzle, "P"},
		"but wrong with a rook (C) and a pawn (P).":                              {knight.Puzzle, "CP"},
	} {
		t.Run(expected, func(t *testing.T) {
			t.Parallel()
			actual := diagnoseFirstFailure(t, judgetest.New(test.p, newTimesTenProgram(newCharsPredicate(test.chars))))
			testutil.AssertPhrases(t, actual, expected, "too large", "\nexpected ", "0*", "!rule:")
		})
	}
}

func TestMinimumFailingSizeIsReported(t *testing.T) {
	t.Parallel()
	j := judgetest.New(rescue.HDU, newTimesTenProgram(func(b *board.Board) bool { return b.Cols >= 23 }))
	actual := diagnoseFirstFailure(t, j, parseBoards(rescue.HDU, "ra", "r.x"+strings.Repeat(".", 40)+"a"))
	testutil.AssertPhrases(t, actual, "but fails from 1x23", "!Each cell",
		"the 1x23 board that --save FILE writes when this program is run alone: ")
}

// Removing columns alone would leave the start beyond the goal.
func TestMinimumSizeIgnoresStartPosition(t *testing.T) {
	t.Parallel()
	j := judgetest.New(rescue.HDU, newTimesTenProgram(func(b *board.Board) bool { return b.Find('a', 0)%b.Cols >= 22 }))
	testutil.AssertPhrases(t, diagnoseFirstFailure(t, j, parseBoards(rescue.HDU, strings.Repeat(".", 40)+"ar")),
		"but fails from 1x23")
}

func TestSecondBugDoesNotMaskRule(t *testing.T) {
	t.Parallel()
	j := judgetest.New(knight.Puzzle, func(run *fakeRun) {
		judgetest.NewMutantProgram(knight.Puzzle, "pawns-attack-upward")(run)
		newTimesTenProgram(newCharsPredicate("Q"))(run)
	})
	testutil.AssertPhrases(t, diagnoseFirstFailure(t, j), "rule: a pawn attacks",
		"attacked upward instead; confirmed only on the simplest boards that fail",
		"correct with the king alone", "!Each cell")
}

// The start is not found in column 0, and the program crashes from the cell above the princess.
func TestMapShowsOutputOfEachRun(t *testing.T) {
	t.Parallel()
	j := judgetest.New(rescue.HDU, func(run *fakeRun) {
		answers := judge.SplitOutput([]byte(run.Output))
		for i, b := range run.Boards {
			if b.Find('r', 0)%b.Cols == 0 {
				answers[i] = rescue.HDU.NoPath
			}
		}
		run.Output = strings.Join(answers, "\n")
		if run.Input == "5 5\n.....\n..r..\n..a..\n.....\n.....\n" {
			run.Crash(traceback)
		}
	})
	testutil.AssertPhrases(t, diagnoseFirstFailure(t, j), `
expected          got
4  3  2  3  4     -* 3  2  3  4
3  2  1  2  3     -* 2  ?* 2  3
2  1  a  1  2     -* 1  a  1  2
3  2  1  2  3     -* 2  1  2  3
4  3  2  3  4     -* 3  2  3  4
Each cell shows the answer when the start (r) is put there`,
		"differs from the one in the cause: ...../...../..a../...../r....",
		"The crash from row 2, column 3: sol.py:4: KeyError: 1")
}

func TestCauseHoldsCitedTest(t *testing.T) {
	t.Parallel()
	timeoutProgram := func(run *fakeRun) {
		if strings.Contains(run.Input, "x") {
			run.ExceedTimeLimit()
		}
	}
	for _, test := range []struct {
		program  func(*fakeRun)
		expected string
	}{
		{newTimesTenProgram(func(b *board.Board) bool { return b.Cols >= 23 }), "1 23\n"},
		{timeoutProgram, "1 44\n"},
	} {
		j := judgetest.New(rescue.HDU, test.program)
		o, _ := j.RunBoards(t.Context(), parseBoards(rescue.HDU, "ra", "r.x"+strings.Repeat(".", 40)+"a")...)
		citedTest := New(t.Context(), j, o).FindCause().Test
		if citedTest == nil || citedTest.CaseCount != 1 || !strings.HasPrefix(string(citedTest.Input), test.expected) {
			t.Errorf("Cause.Test is %+v, expected one case with the size line %q", citedTest, test.expected)
		}
	}
}

// The failed test has a wrong answer, but the simplest failing board crashes the program.
func TestExampleCrashHasErrorAndLine(t *testing.T) {
	t.Parallel()
	j := judgetest.New(rescue.HDU, func(run *fakeRun) {
		run.ReplaceOutput("20\n", "21\n")
		if strings.Contains(run.Input, "\na") {
			run.Crash(traceback)
		}
	})
	actual := diagnoseFirstFailure(t, j, parseBoards(rescue.HDU, "r"+strings.Repeat(".", 19)+"a"))
	testutil.AssertPhrases(t, actual, "exit status 1; sol.py:4: KeyError: 1.")
}

func TestKeepsFailedTestDisablesMinimization(t *testing.T) {
	t.Parallel()
	j := judgetest.New(rescue.HDU, newTimesTenProgram(func(b *board.Board) bool { return b.Cols >= 23 }))
	failedOutcome, _ := j.RunBoards(t.Context(), rescue.HDU.ParseBoard("r"+strings.Repeat(".", 40)+"a"))
	d := New(t.Context(), j, failedOutcome)
	d.KeepsFailedTest = true
	testutil.AssertPhrases(t, formatCause(d), "the 1x42 board that --save FILE writes", "!fails from")
}
