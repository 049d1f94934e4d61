package stress

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"knightpath/internal/judge"
	"knightpath/internal/judge/diagnosis"
	"knightpath/internal/judge/minimize"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/text"
)

// A Failure is a failed outcome with its diagnosis.
type Failure struct {
	*judge.Outcome // its Test has no Input if that is a user's file too large for memory

	cause     diagnosis.Cause
	answerMap []string
	notes     string // newline-terminated lines
}

func (f *Failure) getFailingBoard() *board.Board { return &f.Test.Boards[f.FindFailingCase()] }

// minimizeTimeout leaves time to kill the last run within ten seconds.
var minimizeTimeout = 9500 * time.Millisecond

// minimizeFailure returns the smallest input that it finds with the verdict of o, and its diagnosis.
func (s *Search) minimizeFailure(ctx context.Context, o *judge.Outcome) *Failure {
	if o.Verdict.IsResourceLimit() {
		return s.isolateResourceLimit(ctx, o)
	}
	minimizeCtx, cancel := context.WithTimeout(ctx, minimizeTimeout)
	defer cancel()
	// The minimizer writes normalized files, so it cannot reproduce a failure that is flaky or due to formatting.
	normalizedOutcome, err := s.Judge.RunBoards(minimizeCtx, judge.NormalizeBoards(o.Test.Boards...)...)
	if err != nil || normalizedOutcome.Verdict != o.Verdict {
		return s.diagnoseFailure(ctx, o)
	}
	f := s.diagnoseFailure(ctx, minimize.ReduceFailure(minimizeCtx, s.Judge, normalizedOutcome, s.OnStatus))
	if !f.Minimized {
		f.notes += "This input may not be minimal. To continue, rerun with --save FILE, and then with --input FILE.\n"
	}
	return f
}

// isolateResourceLimit does not minimize a TLE or MLE, as each run may take a whole time limit. It returns
// a failure on a small board if there is one, and else one case that exceeds the limit in isolation.
func (s *Search) isolateResourceLimit(ctx context.Context, o *judge.Outcome) *Failure {
	s.OnStatus(fmt.Sprintf("%s; searching for the board that causes it", o.Verdict))
	d := diagnosis.New(ctx, s.Judge, o)
	smallFailure := d.FindSmallFailure()
	if smallFailure == nil || smallFailure.Verdict.IsResourceLimit() || o.Test.Path != "" {
		return &Failure{Outcome: d.FindResourceLimitCase(), cause: d.FindCause()}
	}
	f := s.minimizeFailure(ctx, smallFailure)
	f.notes += fmt.Sprintf("The program also got %s on another file.\n", o.Verdict)
	return f
}

func (s *Search) diagnoseFailure(ctx context.Context, o *judge.Outcome) *Failure {
	d := diagnosis.New(ctx, s.Judge, o)
	d.KeepsFailedTest = true
	cause := d.FindCause()
	return &Failure{Outcome: o, cause: cause, answerMap: d.BuildMap(cause)}
}

const (
	maxReportLines = 77 // with the preceding status lines, the output stays under 80 lines
	maxInputLines  = 25 // enough for the statements' samples
	maxOutputLines = 6
	maxStderrLines = 8
	maxLineBytes   = 200
)

// RerunCommands holds the commands that reproduce a failure.
type RerunCommands struct {
	Repeat string // the command that repeats the run
	Save   string // the same, writing the input to a file
	Saved  string // the file that the input has been written to, if any
}

// FormatReport describes f and its cause in about maxReportLines lines.
func (f *Failure) FormatReport(rerun RerunCommands) []byte {
	var out text.Buffer
	test := f.Test
	inputLines := text.SplitLines(test.Input, maxInputLines+1)
	isTooWide := func(line string) bool { return len(line) > maxLineBytes }
	out.Printf("%s (%s): %s\n", f.Verdict, f.Verdict.Description(), f.Detail)
	for _, line := range f.cause.Lines {
		out.Str(line).Byte('\n')
	}
	out.Str(f.notes)
	if f.answerMap != nil {
		writeSection(&out, "map", f.answerMap, len(f.answerMap))
	}

	switch {
	case test.Input == nil:
	case len(inputLines) <= maxInputLines && !slices.ContainsFunc(inputLines, isTooWide):
		writeSection(&out, "input", inputLines, maxInputLines)
	case rerun.Saved != "":
		out.Printf("\n--- input\n%s, saved in %s\n", describeBoards(test.Boards), text.Escape(rerun.Saved))
	default:
		out.Printf("\n--- input\n%s, too long to show; this writes it to a file:\n%s\n",
			describeBoards(test.Boards), rerun.Save)
	}
	if !f.Verdict.IsResourceLimit() && f.Difference.Line <= maxOutputLines {
		writeSection(&out, "expected output", text.SplitLines(test.Answers, maxOutputLines+1), maxOutputLines)
		writeSection(&out, "actual output", text.SplitLines(f.Stdout, maxOutputLines+1), maxOutputLines)
	}
	if lines := text.SplitLines(f.Stderr, -1); len(lines) > 0 {
		writeSection(&out, "end of standard error", lines[max(0, len(lines)-maxStderrLines):], maxStderrLines)
	}

	footer := fmt.Sprintf("\n--- to repeat this run\n%s\n", rerun.Repeat)
	if test.Input != nil && !f.cause.IsInputOrOutput() && f.HasWrongValue(f.getFailingBoard().Puzzle) {
		const overheadLines = 3 // a section's blank line, title and truncation marker
		maxLines := maxReportLines - bytes.Count(out, []byte("\n")) - strings.Count(footer, "\n") - overheadLines
		b := *f.getFailingBoard()
		b.Number = f.FindFailingCase() + 1
		if lines := judge.ExplainBoard(context.Background(), b, maxLines); lines != nil {
			writeSection(&out, "why", lines, maxLines)
		}
	}
	return *out.Str(footer)
}

// describeBoards returns a phrase such as "3 cases of up to 50x50".
func describeBoards(boards []board.Board) string {
	largestBoard := slices.MaxFunc(boards, func(a, b board.Board) int { return len(a.Cells) - len(b.Cells) })
	if len(boards) == 1 {
		return fmt.Sprintf("1 case of %dx%d", largestBoard.Rows, largestBoard.Cols)
	}
	return fmt.Sprintf("%d cases of up to %dx%d", len(boards), largestBoard.Rows, largestBoard.Cols)
}

func writeSection(out *text.Buffer, title string, lines []string, maxLines int) {
	out.Printf("\n--- %s\n", title)
	if len(lines) == 0 {
		out.Str("(nothing)\n")
	}
	out.WriteExcerpt(lines, maxLines)
}
