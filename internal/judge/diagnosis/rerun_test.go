package diagnosis

import (
	"slices"
	"strings"
	"testing"
	"time"

	"knightpath/internal/judge/judgetest"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/gen"
	"knightpath/internal/puzzle/knight"
	"knightpath/internal/puzzle/rescue"
	"knightpath/internal/testutil"
)

func TestManyCasesAreBisected(t *testing.T) {
	t.Parallel()
	input := strings.Repeat("1 2\nra\n", 130) + "1 7\nr.....a\n" + strings.Repeat("1 2\nra\n", 69)
	for name, test := range map[string]struct {
		isSlow   func(run *fakeRun) bool
		expected []string
	}{
		"one case": {func(run *fakeRun) bool { return strings.Contains(run.Input, "1 7") },
			[]string{"A 1x7 board takes too much time (case 131)", "!every case"}},
		"every case": {func(run *fakeRun) bool { return len(run.Boards) > 150 },
			[]string{"200 cases", "every case", "!1x7"}},
		"only this file": {func(run *fakeRun) bool { return run.Input == input }, []string{"!every case", "!1x7"}},
	} {
		t.Run(name, func(t *testing.T) {
			j := judgetest.New(rescue.HDU, func(run *fakeRun) {
				if test.isSlow(run) {
					run.ExceedTimeLimit()
				}
			})
			file, _ := j.Oracle.ParseTest(t.Context(), "my.in", []byte(input))
			failedOutcome, _ := j.Run(t.Context(), file)
			testutil.AssertPhrases(t, formatCause(New(t.Context(), j, failedOutcome)), test.expected...)
		})
	}
}

func TestWorstCaseIsRecognizedFromBoard(t *testing.T) {
	t.Parallel()
	suite := gen.New(knight.Puzzle, 1).GenerateSuite()
	worstCases := suite[len(suite)-1]
	const note, page = "a constructed worst case within the statement", "docs/faster-solutions.md"
	for _, test := range []struct {
		file     gen.File
		caseTime time.Duration
		expected []string
	}{
		{worstCases, 2 * judgetest.Limits.Time, []string{"A 50x50 board", note, page}},
		{worstCases, judgetest.Limits.Time / 2, []string{"adds up", note, page}},
		{worstCases[3:], 2 * judgetest.Limits.Time, []string{"A 50x50 board", "!" + note}}, // these have a path
	} {
		j := judgetest.New(knight.Puzzle, func(run *fakeRun) {
			if slices.ContainsFunc(run.Boards, func(b board.Board) bool { return b.Rows == 50 }) {
				run.Time = test.caseTime * time.Duration(len(run.Boards))
			}
		})
		testutil.AssertPhrases(t, diagnoseFirstFailure(t, j, test.file), test.expected...)
	}
}
