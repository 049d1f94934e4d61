package knight

import (
	"errors"
	"runtime"
	"slices"
	"testing"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/testutil"
)

var errStop = errors.New("stop")

// A canceled search returns the callback's error, makes no further call, and leaves the solver reusable.
func TestProgressErrorCancelsSearch(t *testing.T) {
	t.Parallel()
	var (
		remainingCallCount int // until the callback returns errStop
		result             board.Result
	)
	s := Puzzle.NewSolver(func(board.Progress) error {
		remainingCallCount--
		if remainingCallCount <= 0 {
			return errStop
		}
		return nil
	})
	sample := loadBoards(t, "samples/knight-2.in")[0]
	for _, b := range loadBoards(t, "hard/knight-crowded.in") {
		for callCount := 1; callCount <= 6; callCount++ {
			remainingCallCount = callCount
			if err := s.Solve(&b, board.WithPath, &result); err != errStop || remainingCallCount != 0 {
				t.Fatalf("case %d: error %v with %d of %d calls remaining, expected errStop with 0",
					b.Case, err, remainingCallCount, callCount)
			}
			if err := s.Solve(&sample, board.WithPath, &result); err != nil || result.Cost != 7 {
				t.Fatalf("case %d: next search: cost %d and error %v, expected 7 and nil", b.Case, result.Cost, err)
			}
		}
	}
}

// A small board never reaches reportInterval, so the test offsets reportedWork to force a report.
func TestCancelAtEveryWorkOffset(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	s := solver{onProgress: func(board.Progress) error { return errStop }}
	boards := slices.Concat(loadBoards(t, "hard/knight-worst.in")[:3], loadBoards(t, "hard/knight-pockets.in")[:2])
	for _, b := range boards {
		s.loadBoard(&b)
		isCanceled := true
		for work := 0; isCanceled; work += 500 {
			s.progress = progress{lowerBound: s.estimateDistance(startIndex), reportedWork: work - reportInterval}
			s.runPortfolio(unreachable-1, true)
			isCanceled = s.err != nil
		}
		if pathAttackers, _ := s.replayPath(); pathAttackers != 0 {
			t.Errorf("case %d: path attackers %b, expected none", b.Case, pathAttackers)
		}
	}
}

func TestShortSearchReportsNoProgress(t *testing.T) {
	t.Parallel()
	s := Puzzle.NewSolver(func(board.Progress) error { return errStop })
	for _, b := range loadBoards(t, "hard/knight-hard.in") {
		if err := s.Solve(&b, board.AnswerOnly, new(board.Result)); err != nil {
			t.Errorf("case %d: error %v, expected nil", b.Case, err)
		}
	}
}

// This test reads the heap size, so it must not run in parallel.
func TestProgressReportsValidBoundAndMemory(t *testing.T) {
	testutil.SkipIfShort(t)
	readHeapBytes := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	for _, b := range loadBoards(t, "hard/knight-crowded.in") {
		var (
			initialHeapBytes = readHeapBytes()
			reportCount      int
			firstProgress    board.Progress
			latestProgress   board.Progress
			result           board.Result
		)
		s := Puzzle.NewSolver(func(progress board.Progress) error {
			reportCount++
			const toleranceBytes = 2 << 20 // for the allocations that MemoryBytes omits
			maxHeapBytes := initialHeapBytes + 2*progress.MemoryBytes + toleranceBytes
			exceedsHeapLimit := reportCount%64 == 0 && readHeapBytes() > maxHeapBytes
			if exceedsHeapLimit || progress.LowerBound < latestProgress.LowerBound {
				t.Errorf("case %d: %+v follows %+v, with %d heap bytes; expected a monotonic LowerBound and at most %d",
					b.Case, progress, latestProgress, readHeapBytes(), maxHeapBytes)
			}
			if firstProgress.LowerBound == 0 {
				firstProgress = progress
			}
			latestProgress = progress
			return nil
		})
		s.Solve(&b, board.AnswerOnly, &result)
		if latestProgress.LowerBound <= firstProgress.LowerBound || latestProgress.LowerBound > result.Cost {
			t.Errorf("case %d: LowerBound went from %d to %d, expected an increase to at most the cost %d",
				b.Case, firstProgress.LowerBound, latestProgress.LowerBound, result.Cost)
		}
	}
}

func TestSearchReportsMemoryAboveLimit(t *testing.T) {
	t.Parallel()
	reportCount := 0
	s := Puzzle.NewSolver(func(progress board.Progress) error {
		reportCount++
		switch {
		case progress.MemoryBytes > 16<<20:
			return errStop
		case reportCount > 1000:
			return errors.New("MemoryBytes is still at most 16 MiB after 1000 reports")
		}
		return nil
	})
	b := loadBoards(t, "hard/past-memory-limit.txt")[0]
	if err := s.Solve(&b, board.AnswerOnly, new(board.Result)); err != errStop {
		t.Errorf("error %v, expected errStop", err)
	}
}
