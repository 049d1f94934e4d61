package stress

import (
	"os"
	"strings"
	"testing"
	"time"

	"knightpath/internal/judge/judgetest"
	"knightpath/internal/puzzle/board"
)

func TestMain(m *testing.M) {
	minimizeTimeout = time.Hour // makes the result independent of the machine's speed
	os.Exit(m.Run())
}

type fakeRun = judgetest.FakeRun

func newSearch(p *board.Puzzle, program func(*fakeRun)) *Search {
	return &Search{Judge: judgetest.New(p, program), OnStatus: func(string) {}}
}

// formatReport returns the report of failure, and asserts that it is plain text of under 80 lines.
func formatReport(t *testing.T, failure *Failure, err error) string {
	t.Helper()
	if failure == nil {
		t.Fatalf("failure is nil with error %v, expected a failure", err)
	}
	actual := string(failure.FormatReport(RerunCommands{Repeat: "REPEAT", Save: "SAVE"}))
	if strings.Count(actual, "\n") >= 80 || strings.ContainsAny(actual, "\x1b\x07\r\uFFFD") {
		t.Errorf("expected under 80 lines without control characters, actual report:\n%s", actual)
	}
	return actual
}

// runFixedFiles returns the report on the fixed files.
func runFixedFiles(t *testing.T, p *board.Puzzle, program func(*fakeRun)) string {
	t.Helper()
	s := newSearch(p, program)
	failure, err := s.RunGenerated(t.Context(), 1, 0)
	return formatReport(t, failure, err)
}
