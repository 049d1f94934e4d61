package stress

import (
	"context"
	"strings"
	"testing"

	"knightpath/internal/judge"
	"knightpath/internal/judge/judgetest"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/format"
	"knightpath/internal/puzzle/gen"
	"knightpath/internal/puzzle/knight"
	"knightpath/internal/puzzle/rescue"
	"knightpath/internal/testutil"
)

// runInput returns the failure on a user's file, and everything that is printed about it.
func runInput(t *testing.T, p *board.Puzzle, input string, program func(*fakeRun)) (*Failure, string) {
	t.Helper()
	s := newSearch(p, program)
	path := testutil.WriteFile(t, t.TempDir(), "my.in", input)
	firstLine := ""
	failure, err := s.RunInput(t.Context(), "my.in", path, func(line string) { firstLine = line })
	return failure, firstLine + "\n" + formatReport(t, failure, err)
}

func TestLargeInputIsMinimized(t *testing.T) {
	for i, name := range []string{"captured-keep-attacking", "fifo-queue"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := judgetest.Puzzles[i]
			generator := gen.New(p, 10)
			simplestBoard := gen.ListSimplestBoards(p)[0]
			boards := []board.Board{simplestBoard, generator.GenerateBoard(&p.Generator.Kinds[1], 16), simplestBoard}
			failure, actual := runInput(t, p, string(format.Encode(p, boards)), judgetest.NewMutantProgram(p, name))
			testutil.AssertPhrases(t, actual, "my.in: WA: case 2: expected ", "from case 2 of my.in, at line ")
			testutil.AssertPhrases(t, actual, "!cut short", "!violates the statement")
			if b := failure.Test.Boards[0]; len(failure.Test.Boards) != 1 || max(b.Rows, b.Cols) > 6 {
				t.Errorf("expected one case of at most 6x6, actual input:\n%s", failure.Test.Input)
			}
		})
	}
}

func TestFailingCaseIsExplained(t *testing.T) {
	// The failure requires both cases, and occurs in the second.
	_, actual := runInput(t, rescue.HDU, "1 3\nr.a\n1 3\nrxa\n", func(run *fakeRun) {
		if len(run.Boards) == 2 && run.Boards[1].Count('x') == 1 {
			run.Output = strings.Replace(run.Output, "3\n", "4\n", 1)
		}
	})
	testutil.AssertPhrases(t, actual, "WA (wrong answer): case 2: expected 3, got 4",
		"--- why\ncase 2: rescue grid 1x3")
}

func TestInputFormattingIsReported(t *testing.T) {
	_, actual := runInput(t, rescue.HDU, "\uFEFF1 3\r\nr@a\r\n", judgetest.NewMutantProgram(rescue.HDU, ""))
	testutil.AssertPhrases(t, actual, "passes on a normalized copy", "my.in:1:1: stray byte-order mark")
}

func TestStatementViolationIsReported(t *testing.T) {
	_, actual := runInput(t, rescue.Puzzle, "1\n1 4\nrr@a\n", judgetest.NewMutantProgram(rescue.Puzzle,
		"first-rescuer-only"))
	testutil.AssertPhrases(t, actual, "violates the statement", "rescuer count reaches 2")
}

func TestFileOverMemoryCapIsReducedToFailingCase(t *testing.T) {
	t.Parallel()
	input := strings.Repeat("1 2\nra\n", judge.MaxCasesInMemory) + "1 4\nr.xa\n"
	failure, actual := runInput(t, rescue.HDU, input, judgetest.NewMutantProgram(rescue.HDU, "guards-are-free"))
	testutil.AssertPhrases(t, actual, "case 100001: expected 4, got 3", "from case 100001 of my.in")
	if string(failure.Test.Input) != "1 3\nrxa\n" {
		t.Errorf("input is %.100q, expected the 1x3 grid rxa", failure.Test.Input)
	}
}

func TestCanceledRunIsExcludedFromStats(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s := newSearch(knight.Puzzle, func(*fakeRun) { cancel() })
	const samplePath = "../../../testdata/samples/knight-1.in"
	failure, err := s.RunInput(ctx, "sample", samplePath, nil)
	if failure != nil || err != context.Canceled || s.Passed != (Stats{}) {
		t.Errorf("failure is %v and error is %v, with %v; expected nil, context.Canceled and zero Stats",
			failure, err, s.Passed)
	}
	failure, err = s.RunInput(t.Context(), "sample", samplePath, nil)
	if failure != nil || err != nil || s.Passed != (Stats{FileCount: 1, CaseCount: 1, Rows: 8, Cols: 8}) {
		t.Errorf("failure is %v and error is %v, with %+v; expected nil, nil and one 8x8 case", failure, err, s.Passed)
	}
}

func TestCasesRunByDescendingStateCount(t *testing.T) {
	largeGrid := "90 90\nra" + strings.Repeat(strings.Repeat(".", 90)+"\n", 90)[2:]
	_, actual := runInput(t, rescue.HDU, "1 3\nr.a\n"+largeGrid, func(run *fakeRun) {
		if !strings.HasPrefix(run.Input, "3 4") { // all but the simplest
			run.ExceedTimeLimit()
		}
	})
	testutil.AssertPhrases(t, actual, "from case 2 of my.in", "8100 cells are open")
}

func TestLongExplanationKeepsFirstAndLastLines(t *testing.T) {
	tallGrid := "90 1\nr\n" + strings.Repeat(".\n", 88) + "a\n"
	_, actual := runInput(t, rescue.HDU, tallGrid, func(run *fakeRun) {
		run.Output = strings.Replace(run.Output, "89", "0", 1)
	})
	testutil.AssertPhrases(t, actual, "--- why\ncase 1: rescue grid 90x1, answer 89\n89 steps + 0 guards = time 89\n")
}
