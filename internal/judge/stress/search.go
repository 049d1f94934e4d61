// Package stress searches for an input that a program fails, minimizes it, and reports it.
package stress

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"time"

	"knightpath/internal/judge"
	"knightpath/internal/judge/diagnosis"
	"knightpath/internal/judge/process"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/format"
	"knightpath/internal/puzzle/gen"
	"knightpath/internal/text"
)

// A Search holds the state of a stress test of one program.
type Search struct {
	Judge    *judge.Judge
	OnStatus func(line string)
	Passed   Stats

	fixedTests []*judge.Test // the passed tests, except the random ones
}

// Stats summarizes the files that a program has passed.
type Stats struct {
	FileCount, CaseCount int
	Rows, Cols           int // of the largest board
	MaxTime              time.Duration
	MaxMemory            process.Bytes
}

func (s Stats) String() string {
	return text.FormatCount(s.FileCount, "file") + " and " + text.FormatCount(s.CaseCount, "case") + " passed"
}

func (s *Stats) addOutcome(o *judge.Outcome) {
	s.FileCount++
	s.CaseCount += o.Test.CaseCount
	s.MaxTime = max(s.MaxTime, o.Time)
	s.MaxMemory = max(s.MaxMemory, o.Memory)
	for i := range o.Test.Boards {
		s.addBoard(&o.Test.Boards[i])
	}
}

func (s *Stats) addBoard(b *board.Board) {
	if b.Rows*b.Cols > s.Rows*s.Cols {
		s.Rows = b.Rows
		s.Cols = b.Cols
	}
}

// FormatUsage compares the maximum time and memory of the passed files with the limits.
func (s *Search) FormatUsage() string {
	stats := s.Passed
	limits := s.Judge.Program.Limits
	return fmt.Sprintf("largest board %dx%d; worst time %s of %v; worst memory %v of %v", stats.Rows, stats.Cols,
		judge.FormatSeconds(stats.MaxTime), limits.Time, judge.FormatMemory(stats.MaxMemory), limits.Memory)
}

// RunGenerated runs the fixed files, and random files until duration has elapsed. It returns the first failure,
// minimized, or nil. Small files come first, as their failures are simpler to diagnose.
func (s *Search) RunGenerated(ctx context.Context, seed uint64, duration time.Duration) (*Failure, error) {
	for test, err := range s.generateTests(ctx, seed, time.Now().Add(duration)) {
		if err != nil {
			return nil, err
		}
		o, err := s.Judge.Run(ctx, test)
		if err != nil {
			return nil, err
		}
		if o.HasFailed() {
			return s.minimizeFailure(ctx, o), nil
		}
		s.Passed.addOutcome(o)
		s.OnStatus(text.FormatCount(s.Passed.FileCount, "file") + " passed")
	}
	return nil, nil
}

// generateTests solves each test on demand, and adds the fixed ones to s.fixedTests.
func (s *Search) generateTests(ctx context.Context, seed uint64, deadline time.Time) iter.Seq2[*judge.Test, error] {
	generator := gen.New(s.Judge.Puzzle(), seed)
	stages := generator.GenerateStages()
	return func(yield func(*judge.Test, error) bool) {
		isActive := true
		yieldFixedTest := func(test *judge.Test, err error) {
			s.fixedTests = append(s.fixedTests, test)
			isActive = yield(test, err)
		}
		yieldFiles := func(files []gen.File) {
			for i := 0; isActive && i < len(files); i++ {
				yieldFixedTest(s.Judge.Oracle.NewTest(ctx, "the input", files[i]))
			}
		}
		yieldFiles(stages.EdgeCases)
		samples := s.Judge.Puzzle().Statement.Samples // run byte for byte, as their whitespace is part of the test
		for i := 0; isActive && i < len(samples); i++ {
			yieldFixedTest(s.Judge.Oracle.ParseTest(ctx, "sample", []byte(samples[i])))
		}
		yieldFiles(stages.IncreasingSize)
		sides := generator.ListRoundSides()
		nextFile := make(chan gen.File, 1) // the next random file is generated while the program runs
		nextFile <- generator.GenerateMixedFile(sides[0])
		for i := 1; isActive && time.Now().Before(deadline); i++ {
			file := <-nextFile
			go func() { nextFile <- generator.GenerateMixedFile(sides[i%len(sides)]) }()
			isActive = yield(s.Judge.Oracle.NewTest(ctx, "the input", file))
		}
		yieldFiles(stages.Atypical)
	}
}

// CheckOversizeInput returns a note if the program fails on the oversize boards that the judge reportedly uses.
func (s *Search) CheckOversizeInput(ctx context.Context, seed uint64) (string, error) {
	file := gen.New(s.Judge.Puzzle(), seed).GenerateOversizeFile()
	if file == nil {
		return "", nil
	}
	o, err := s.Judge.RunBoards(ctx, file...)
	if err != nil || !o.HasFailed() {
		return "", err
	}
	crashDescription := s.Judge.Program.DescribeCrash(o.Stderr)
	if crashDescription == "" && o.Verdict == judge.RuntimeError {
		crashDescription = diagnosis.FindUndefinedBehavior(ctx, s.Judge, []*judge.Test{o.Test})
	}
	detail := strings.TrimSuffix(o.Detail+"; "+crashDescription, "; ")
	return fmt.Sprintf("note: the judge's own data is reported to contain n = %d, "+
		"though the statement's limit is %d, and the program gets %s there (%s); make it work for n = %[1]d\n",
		file[0].Rows, s.Judge.Puzzle().Statement.MaxSide, o.Verdict, detail), nil
}

// CheckUndefinedBehavior returns a note if a sanitizer reports an error on a fixed file that passed.
func (s *Search) CheckUndefinedBehavior(ctx context.Context) string {
	s.OnStatus("passed; checking for undefined behavior")
	diagnostic := diagnosis.FindUndefinedBehavior(ctx, s.Judge, s.fixedTests)
	if diagnostic == "" {
		return ""
	}
	return "note: the program passes here, but it has undefined behavior, " +
		"so another compiler may give other results; fix this:\n" + diagnostic + "\n"
}

// RunInput runs the file at path byte for byte, and returns nil if the program passes. Otherwise it calls
// onFailure with a line about the first wrong case, and then minimizes the input.
func (s *Search) RunInput(ctx context.Context, name, path string, onFailure func(string)) (*Failure, error) {
	test, err := s.Judge.Oracle.LoadTest(ctx, name, path)
	if err != nil {
		return nil, err
	}
	o, err := s.Judge.Run(ctx, test)
	if err != nil {
		return nil, err
	}
	if !o.HasFailed() {
		s.Passed.addOutcome(o)
		s.fixedTests = append(s.fixedTests, test)
		return nil, s.Judge.Oracle.WithReader(test, func(r *format.Reader) error {
			for b, err := range format.All(r) {
				if err != nil {
					return err
				}
				s.Passed.addBoard(b)
			}
			return nil
		})
	}
	onFailure(fmt.Sprintf("%s: %s: %s", text.Escape(name), o.Verdict, o.Detail))

	o, err = s.loadFailedTest(ctx, o)
	if err != nil {
		return nil, err
	}
	if o.Test.Input == nil {
		f := s.diagnoseFailure(ctx, o)
		f.notes += fmt.Sprintf("Case %d passes on its own, and the whole file is too large to minimize.\n",
			o.FindFailingCase()+1)
		return f, nil
	}
	f := s.minimizeFailure(ctx, o)
	if f.Test.Path != "" { // the user's file, unchanged
		return f, nil
	}
	if b := f.getFailingBoard(); b.Case > 0 {
		f.notes += fmt.Sprintf("from case %d of %s, at line %d\n", b.Case, text.Escape(name), b.Line)
	}
	f.notes += s.Judge.Oracle.DescribeViolation(f.Test)
	return f, nil
}

// loadFailedTest loads the test of o into memory or, if it is too large, its failing case if that fails alone.
func (s *Search) loadFailedTest(ctx context.Context, o *judge.Outcome) (*judge.Outcome, error) {
	var err error
	o.Test, err = s.Judge.Oracle.LoadIntoMemory(o.Test)
	if err != nil || o.Test.Input != nil {
		return o, err
	}
	b, err := s.Judge.Oracle.ReadBoard(o.Test, o.FindFailingCase()+1)
	if err != nil {
		return nil, err
	}
	isolatedOutcome, err := s.Judge.RunBoards(ctx, judge.NormalizeBoards(b)...)
	if err != nil || isolatedOutcome.HasFailed() {
		return isolatedOutcome, err
	}
	return o, nil
}
