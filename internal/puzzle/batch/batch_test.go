package batch

import (
	"context"
	"io"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/format"
)

// A stubSolver is a board.Solver that calls search. Its answer is the board's Number.
type stubSolver struct {
	onProgress board.ProgressFunc
	search     func(b *board.Board, onProgress board.ProgressFunc) error
}

func (s stubSolver) Solve(b *board.Board, _ board.Detail, result *board.Result) error {
	*result = board.Result{Found: true, Cost: b.Number}
	return s.search(b, s.onProgress)
}

// A syncBuffer is an output buffer that is safe for concurrent use.
type syncBuffer struct {
	sync.Mutex
	builder strings.Builder
}

func (s *syncBuffer) Write(p []byte) (int, error) {
	s.Lock()
	defer s.Unlock()
	return s.builder.Write(p)
}

func (s *syncBuffer) contains(substring string) bool {
	s.Lock()
	defer s.Unlock()
	return strings.Contains(s.builder.String(), substring)
}

// solveWithStub solves 100 boards of cellCount cells with a stubSolver and GOMAXPROCS set to 64.
func solveWithStub(out *syncBuffer, cellCount int, search func(*board.Board, board.ProgressFunc) error) error {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(64))
	p := &board.Puzzle{NewSolver: func(onProgress board.ProgressFunc) board.Solver {
		return stubSolver{onProgress, search}
	}}
	boards := make([]board.Board, 100)
	sharedCells := make([]byte, cellCount)
	for i := range boards {
		boards[i] = board.Board{Puzzle: p, Cells: sharedCells, File: "in", Case: i + 1, Number: i + 1}
	}
	return Solve(context.Background(), Job{
		Boards:   format.NewSliceStream(boards...),
		Print:    format.PrintAnswer,
		Output:   out,
		OnStatus: func(line string) { io.WriteString(out, "["+line+"]") },
	})
}

// reportProgressUntil calls onProgress until isDone returns true, with a timeout of one minute.
func reportProgressUntil(onProgress board.ProgressFunc, progress board.Progress, isDone func() bool) error {
	for startTime := time.Now(); !isDone(); time.Sleep(time.Millisecond) {
		if time.Since(startTime) > time.Minute {
			return os.ErrDeadlineExceeded
		}
		if err := onProgress(progress); err != nil {
			return err
		}
	}
	return nil
}

func TestSolveRunsConcurrently(t *testing.T) {
	var hasSecondSearchStarted atomic.Bool
	out := new(syncBuffer)
	err := solveWithStub(out, parallelCellThreshold, func(b *board.Board, onProgress board.ProgressFunc) error {
		if b.Number == 2 {
			hasSecondSearchStarted.Store(true)
		}
		return reportProgressUntil(onProgress, board.Progress{}, hasSecondSearchStarted.Load)
	})
	if err != nil {
		t.Error(err)
	}
}

func TestSlowSearchFlushesEarlierAnswers(t *testing.T) {
	out := new(syncBuffer)
	err := solveWithStub(out, 1, func(b *board.Board, onProgress board.ProgressFunc) error {
		return reportProgressUntil(onProgress, board.Progress{LowerBound: 77}, func() bool {
			return b.Number != 21 || out.contains("19\n20\n[case 21: still searching; the answer is at least 77]")
		})
	})
	if err != nil || !out.contains("77][]21\n") || !out.contains("99\n100\n") {
		t.Errorf("error %v, output %s; expected no error, an erased status before answer 21, and 100 answers",
			err, &out.builder)
	}
}

func TestHighMemorySearchesAreSerialized(t *testing.T) {
	var activeSearchCount atomic.Int32
	out := new(syncBuffer)
	err := solveWithStub(out, parallelCellThreshold, func(b *board.Board, onProgress board.ProgressFunc) error {
		if err := onProgress(board.Progress{LowerBound: 9, MemoryBytes: b.Number * maxSearchBytes / 40}); err != nil {
			return err
		}
		if activeSearchCount.Add(1) > 1 {
			t.Error("2 concurrent high-memory searches; expected at most 1")
		}
		time.Sleep(time.Millisecond)
		activeSearchCount.Add(-1)
		return nil
	})
	const expected = "in: case 41: the search would exceed the memory limit of 512 MB (the answer is at least 9);"
	if err == nil || !strings.HasPrefix(err.Error(), expected) || !out.contains("40\n") || out.contains("42\n") {
		t.Errorf("error %v, output %s; expected error %q after 40 answers", err, &out.builder, expected)
	}
}

func TestErrorCancelsLaterSearches(t *testing.T) {
	searchStarted := make(chan bool, 1)
	searchErrors := make(chan error, 1)
	solveWithStub(new(syncBuffer), parallelCellThreshold, func(b *board.Board, onProgress board.ProgressFunc) error {
		switch b.Number {
		case 1:
			<-searchStarted
			return io.ErrNoProgress
		case 2:
			searchStarted <- true
			searchErrors <- reportProgressUntil(onProgress, board.Progress{}, func() bool { return false })
		}
		return nil
	})
	if err := <-searchErrors; err != io.ErrNoProgress {
		t.Errorf("the search of board 2 returned %v; expected io.ErrNoProgress", err)
	}
}

func TestLargeGridsLimitWorkerCount(t *testing.T) {
	var activeSearchCount atomic.Int32
	solveWithStub(new(syncBuffer), 5000*5000, func(*board.Board, board.ProgressFunc) error {
		if activeSearchCount.Add(1) > 2 {
			t.Error("more than 2 concurrent searches; expected at most 2")
		}
		time.Sleep(time.Millisecond)
		activeSearchCount.Add(-1)
		return nil
	})
}

func TestHighMemorySolverIsNotCached(t *testing.T) {
	solverCount := 0
	p := &board.Puzzle{NewSolver: func(onProgress board.ProgressFunc) board.Solver {
		solverCount++
		return stubSolver{onProgress, func(b *board.Board, onProgress board.ProgressFunc) error {
			return onProgress(board.Progress{MemoryBytes: len(b.Cells) * maxSearchBytes})
		}}
	}}
	smallBoard := board.Board{Puzzle: p}
	largeBoard := board.Board{Puzzle: p, Cells: []byte{0}}
	boards := format.NewSliceStream(smallBoard, largeBoard, smallBoard, smallBoard)
	job := Job{Boards: boards, Print: format.PrintAnswer, Output: io.Discard}
	if err := Solve(context.Background(), job); err != nil || solverCount != 2 {
		t.Errorf("error %v, %d solvers; expected 2: one through largeBoard and one after it", err, solverCount)
	}
}

func TestSolveOneEnforcesMemoryLimit(t *testing.T) {
	p := &board.Puzzle{NewSolver: func(onProgress board.ProgressFunc) board.Solver {
		return stubSolver{onProgress, func(b *board.Board, onProgress board.ProgressFunc) error {
			return onProgress(board.Progress{MemoryBytes: maxSearchBytes + b.Number})
		}}
	}}
	if _, err := SolveOne(context.Background(), &board.Board{Puzzle: p}, board.AnswerOnly); err != nil {
		t.Error(err)
	}
	if _, err := SolveOne(context.Background(), &board.Board{Puzzle: p, Number: 1}, board.AnswerOnly); err == nil {
		t.Error("no error for maxSearchBytes+1; expected the memory limit error")
	}
}
