package judge

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"knightpath/internal/puzzle/batch"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/format"
	"knightpath/internal/text"
)

// An Oracle computes and explains the expected answers of tests.
type Oracle struct {
	Options  format.Options
	OnStatus func(line string) // if not nil, receives the progress of a slow search
}

// A Test is an input and its expected answers. The input is in Input, or if that is nil, in the file at Path.
type Test struct {
	Name      string // for messages
	Path      string
	Input     []byte
	Boards    []board.Board // parsed from Input
	Answers   []byte
	CaseCount int

	isNormalizedCopy bool // Path is not the user's file, but its canonical form
}

// WriteInput copies the input of t to w.
func (t *Test) WriteInput(w io.Writer) error {
	return t.withInput(func(input io.ReadSeeker) error {
		_, err := io.Copy(w, input)
		return err
	})
}

func (t *Test) withInput(callback func(io.ReadSeeker) error) error {
	if t.Input != nil {
		return callback(bytes.NewReader(t.Input))
	}
	file, err := os.Open(t.Path)
	if err != nil {
		return text.NewFileError(t.Name, "open", err)
	}
	defer file.Close()
	return callback(file)
}

// maxAnswerBytes bounds the memory of one Test, at about ten million cases.
const maxAnswerBytes = 32 << 20

// An answerBuffer appends to Test.Answers, and returns an error beyond maxAnswerBytes.
type answerBuffer struct{ *Test }

func (b answerBuffer) Write(p []byte) (int, error) {
	if len(b.Answers)+len(p) > maxAnswerBytes {
		return 0, fmt.Errorf("%s: the file has too many cases to judge; expected answers of at most %d MB",
			text.Escape(b.Name), maxAnswerBytes>>20)
	}
	b.Answers = append(b.Answers, p...)
	b.CaseCount += bytes.Count(p, []byte("\n"))
	return len(p), nil
}

func (o *Oracle) computeAnswers(ctx context.Context, t *Test, boards format.Stream) error {
	job := batch.Job{Boards: boards, Print: format.PrintAnswer, Output: answerBuffer{t}, OnStatus: o.OnStatus}
	return batch.Solve(ctx, job)
}

// NewTest returns a Test whose input is the canonical encoding of boards.
func (o *Oracle) NewTest(ctx context.Context, name string, boards []board.Board) (*Test, error) {
	t := &Test{Name: name, Input: format.Encode(boards[0].Puzzle, boards), Boards: boards}
	return t, o.computeAnswers(ctx, t, format.NewSliceStream(boards...))
}

// ParseTest returns the Test of an input that is in memory.
func (o *Oracle) ParseTest(ctx context.Context, name string, input []byte) (*Test, error) {
	t := &Test{Name: name, Input: input}
	if err := o.readBoards(t); err != nil {
		return nil, err
	}
	return t, o.computeAnswers(ctx, t, format.NewSliceStream(t.Boards...))
}

func (o *Oracle) readBoards(t *Test) error {
	return o.WithReader(t, func(r *format.Reader) (err error) {
		t.Boards, err = format.Collect(r)
		return err
	})
}

// LoadTest returns the Test of an input file, which must contain a case.
func (o *Oracle) LoadTest(ctx context.Context, name, path string) (*Test, error) {
	t := &Test{Name: name, Path: path}
	err := o.WithReader(t, func(r *format.Reader) error { return o.computeAnswers(ctx, t, r) })
	if err == nil && t.CaseCount == 0 {
		return nil, &format.Error{File: name, Message: "the file has no case; expected at least one"}
	}
	return t, err
}

// Diagnosis makes several copies of the input, so an input over these limits is not loaded into memory.
const (
	MaxCasesInMemory = 100_000
	maxBytesInMemory = 26 << 20 // the largest grid
)

// LoadIntoMemory returns a copy of t with its input in memory, or t itself if it is already loaded or too large.
func (o *Oracle) LoadIntoMemory(t *Test) (*Test, error) {
	if t.Input != nil || t.CaseCount > MaxCasesInMemory {
		return t, nil
	}
	info, err := os.Stat(t.Path)
	if err == nil && info.Size() > maxBytesInMemory {
		return t, nil
	}
	loadedTest := *t
	loadedTest.Input, err = os.ReadFile(t.Path)
	if err != nil {
		return nil, text.NewFileError(t.Name, "read", err)
	}
	return &loadedTest, o.readBoards(&loadedTest)
}

// WithReader calls callback with a format.Reader of the input of t.
func (o *Oracle) WithReader(t *Test, callback func(*format.Reader) error) error {
	return t.withInput(func(input io.ReadSeeker) error { return callback(format.NewReader(o.Options, t.Name, input)) })
}

// validateTest returns the detected format of t and its first violation, if any.
func (o *Oracle) validateTest(t *Test) (report format.Report) {
	o.WithReader(t, func(r *format.Reader) error {
		report = r.Validate(1)
		return nil
	})
	return report
}

// FindViolation returns the first violation of the problem statement in t, or nil.
func (o *Oracle) FindViolation(t *Test) error {
	if violations := o.validateTest(t).Violations; len(violations) > 0 {
		return violations[0]
	}
	return nil
}

// DescribeViolation returns a one-line warning about the first violation in t, or "" if there is none.
func (o *Oracle) DescribeViolation(t *Test) string {
	labeledTest := *t
	if t.isNormalizedCopy { // its line numbers may differ from those of the user's file
		labeledTest.Name += " (clean form)"
	}
	if violation := o.FindViolation(&labeledTest); violation != nil {
		return fmt.Sprintf("This input violates the statement, so a correct program may fail it: %v\n", violation)
	}
	return ""
}

// ReadBoard returns the board of t with the 1-based caseNumber.
func (o *Oracle) ReadBoard(t *Test, caseNumber int) (matchingBoard board.Board, err error) {
	err = o.WithReader(t, func(r *format.Reader) error {
		for b, err := range format.All(r) {
			if err != nil {
				return err
			}
			if b.Case == caseNumber {
				matchingBoard = b.Clone()
				break
			}
		}
		return nil
	})
	return matchingBoard, err
}

// ExplainCase returns an excerpt of the explanation of the first wrong case in d, or nil if there is none.
func (o *Oracle) ExplainCase(ctx context.Context, test *Test, d Difference) []byte {
	const maxLines = 60
	if d.Line > d.CaseCount {
		return nil
	}
	b, err := o.ReadBoard(test, d.Line)
	if err != nil {
		return nil
	}
	return *new(text.Buffer).WriteExcerpt(ExplainBoard(ctx, b, maxLines), maxLines)
}

// ExplainBoard returns the explanation of b, or nil if b exceeds maxCells or the search times out. If it exceeds
// maxLines or maxRowBytes, only the first and last lines are returned: the answer and its cost breakdown.
func ExplainBoard(ctx context.Context, b board.Board, maxLines int) []string {
	const maxCells, maxRowBytes, timeout = 200 * 200, 200, 2 * time.Second
	if len(b.Cells) > maxCells {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var out bytes.Buffer
	job := batch.Job{Boards: format.NewSliceStream(b), Detail: board.WithFlags, Print: b.Puzzle.Text, Output: &out}
	if batch.Solve(ctx, job) != nil {
		return nil
	}
	lines := text.SplitLines(bytes.TrimRight(out.Bytes(), "\n"), -1)
	if len(lines) > max(maxLines, 2) || len(lines) > 2 && len(lines[2]) > maxRowBytes {
		return []string{lines[0], lines[len(lines)-1]}
	}
	return lines
}
