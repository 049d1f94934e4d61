package batch

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/format"
)

const (
	// memoryLimit applies to the whole process. The search of the oldest unprinted batch may use maxSearchBytes, and
	// needs twice that while it resizes. All other searches share sharedSearchBytes.
	memoryLimit       = 512 << 20
	maxSearchBytes    = 192 << 20
	sharedSearchBytes = 16 << 20

	// maxCellsInFlight bounds workerCount * maxBoardCells.
	maxCellsInFlight = 8 << 20
)

// setSoftMemoryLimit makes the garbage collector free the buffers that growing boards and searches discard, which would
// otherwise double peak memory. The call stops the world, so small jobs skip it.
var setSoftMemoryLimit = sync.OnceFunc(func() { debug.SetMemoryLimit(memoryLimit / 2) })

// computeWorkerLimit returns the maximum number of workers for boards of cellCount cells. The limits bound memory use:
// a path and its rendering take several times the memory of an answer.
func (p *workerPool) computeWorkerLimit(cellCount int) int {
	workerCount := runtime.GOMAXPROCS(0)
	if workerCount == 1 {
		return 1
	}
	if p.hasSlowSearch.Load() {
		// Additional workers use the cores while others wait for a slow search; otherwise they only add cache misses.
		workerCount += 2
	}
	if p.Detail == board.AnswerOnly {
		return min(workerCount, 32, max(2, maxCellsInFlight/cellCount))
	}
	return min(workerCount, 8, max(1, maxCellsInFlight/cellCount))
}

// checkMemory returns an error if the search of b uses more than maxSearchBytes.
func checkMemory(b *board.Board, progress board.Progress) error {
	setSoftMemoryLimit()
	if progress.MemoryBytes <= maxSearchBytes {
		return nil
	}
	return &format.Error{File: b.File, Line: b.Line, Case: b.Case, Message: fmt.Sprintf(
		"the search would exceed the memory limit of %d MB (the answer is at least %d); "+
			"expected fewer pieces (boards within the statement's limits always fit)",
		memoryLimit>>20, progress.LowerBound)}
}
