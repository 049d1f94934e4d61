// Package batch solves boards on all cores and prints the results in input order, within the memory limit.
//
// Workers read batches of about half a millisecond of work, one worker at a time. A batch with a board never blocks for
// more input, and a slow search flushes the preceding answers, so no answer is delayed.
package batch

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/format"
	"knightpath/internal/text"
)

// A Job is a stream of cases to solve and print.
type Job struct {
	Boards   format.Stream
	Detail   board.Detail // the level of detail that Print requires
	Print    board.Printer
	Output   io.Writer
	OnStatus func(line string) // if not nil, receives the progress of a slow search, and "" when it ends
}

const (
	// parallelCellThreshold is the cell count below which solving is faster than waking another thread.
	parallelCellThreshold = 2 << 10
	// targetBatchTime is long enough to amortize synchronization, and short enough to balance the load.
	targetBatchTime = 500 * time.Microsecond
	maxBatchSize    = 2048
)

// A workerPool solves batches concurrently and prints them in order. As in gofmt, a chain of channels enforces the
// order: each batch waits for the previous one.
type workerPool struct {
	Job
	ctx           context.Context
	cancel        context.CancelCauseFunc // the cause is io.EOF once every result is printed
	hasSlowSearch atomic.Bool             // at least one search has reported progress

	readLock         chan struct{} // contains a token while unlocked; guards the fields below
	lastBatchDone    chan struct{} // closed once the last batch read is printed
	isInputExhausted bool          // the last batch has been read
	workerCount      int
	maxBoardCells    int // the cell count of the largest board read
}

// Solve solves and prints the cases of job in order, up to the first error.
func Solve(ctx context.Context, job Job) error {
	if job.OnStatus == nil {
		job.OnStatus = func(string) {}
	}
	pool := &workerPool{Job: job, workerCount: 1, maxBoardCells: 1}
	pool.readLock = make(chan struct{}, 1)
	pool.lastBatchDone = make(chan struct{})
	pool.ctx, pool.cancel = context.WithCancelCause(ctx)
	close(pool.lastBatchDone)

	w := pool.newWorker()
	for cellCount := 0; pool.ctx.Err() == nil; {
		cellCount += w.readBatch()
		if cellCount >= parallelCellThreshold && !pool.isInputExhausted {
			setSoftMemoryLimit()
			pool.addWorkers()
			pool.readLock <- struct{}{}
			go w.run() // in a goroutine, so that an error is returned even while a read blocks
			break
		}
		w.processBatch()
	}
	<-pool.ctx.Done()
	if err := context.Cause(pool.ctx); err != io.EOF {
		return err
	}
	return nil
}

// SolveOne solves b at the given level of detail, within the memory limit.
func SolveOne(ctx context.Context, b *board.Board, detail board.Detail) (*board.Result, error) {
	onProgress := func(progress board.Progress) error { return cmp.Or(ctx.Err(), checkMemory(b, progress)) }
	result := new(board.Result)
	return result, b.Puzzle.NewSolver(onProgress).Solve(b, detail, result)
}

func (p *workerPool) addWorkers() {
	for ; p.workerCount < p.computeWorkerLimit(p.maxBoardCells); p.workerCount++ {
		go p.newWorker().run()
	}
}

// spinReceive receives from c, spinning for up to targetBatchTime before it blocks: most waits are shorter than a
// thread wakeup, and the OS may schedule the woken thread on a busy core. After a slow search it does not spin, as
// additional workers can use the core.
func (p *workerPool) spinReceive(c chan struct{}) {
	for startTime := time.Now(); !p.hasSlowSearch.Load() && time.Since(startTime) < targetBatchTime; {
		select {
		case <-c:
			return
		default:
		}
	}
	<-c
}

// A worker processes one batch at a time, reusing its buffers.
type worker struct {
	*workerPool
	solvers   []*cachedSolver
	out       text.Output
	batchSize int // the maximum number of boards in the next batch

	batch                        format.Batch
	err                          error         // the error that follows the batch
	previousBatchDone, batchDone chan struct{} // closed once the previous batch, and this batch, is printed
	currentBoard                 *board.Board
	slowSearchStartTime          time.Time // when the search of currentBoard first reported progress, or zero
}

// A cachedSolver is the solver and result that a worker reuses for one puzzle.
type cachedSolver struct {
	board.Solver
	puzzle *board.Puzzle
	result board.Result
}

func (p *workerPool) newWorker() *worker {
	w := &worker{workerPool: p, batchSize: 1}
	w.out.Writer = w
	return w
}

// run processes the current batch, if any, and then further batches until tryReadBatch returns false.
func (w *worker) run() {
	if w.batchDone != nil {
		w.processBatch()
	}
	for w.tryReadBatch() {
		w.processBatch()
	}
}

func (w *worker) tryReadBatch() bool {
	w.spinReceive(w.readLock)
	defer func() { w.readLock <- struct{}{} }()
	// A worker retains the buffers of its largest board, so workers over the limit must exit.
	if w.isInputExhausted || w.ctx.Err() != nil || w.workerCount > w.computeWorkerLimit(w.maxBoardCells) {
		w.workerCount--
		return false
	}
	w.addWorkers()
	w.readBatch()
	return true
}

// readBatch reads the next batch, links it into the channel chain, and returns an estimate of its cell count.
func (w *worker) readBatch() int {
	w.err = w.Boards.Read(&w.batch, w.batchSize)
	w.isInputExhausted = w.err != nil
	w.previousBatchDone = w.lastBatchDone
	w.batchDone = make(chan struct{})
	w.lastBatchDone = w.batchDone
	if len(w.batch.Boards) == 0 {
		return 0
	}
	cellCount := len(w.batch.Boards[0].Cells) // only the first board can exceed the reader's buffer
	w.maxBoardCells = max(w.maxBoardCells, cellCount)
	return cellCount * len(w.batch.Boards)
}

// processBatch solves and prints the batch, and then closes batchDone to unblock the next batch.
func (w *worker) processBatch() {
	startTime := time.Now()
	for i := range w.batch.Boards {
		if err := w.solveBoard(&w.batch.Boards[i]); err != nil {
			w.err = err
			break
		}
	}
	// Derive the next batch size from this batch's throughput, but limit its growth: later boards may be slower.
	solvedCount := max(len(w.batch.Boards), 1)
	targetSize := 1 + int(targetBatchTime*time.Duration(solvedCount)/(time.Since(startTime)+1))
	w.batchSize = min(targetSize, 8*w.batchSize, maxBatchSize)
	if err := cmp.Or(w.waitForPreviousBatch(), w.out.Flush(), w.err); err != nil {
		w.cancel(err)
	}
	close(w.batchDone)
}

func (w *worker) solveBoard(b *board.Board) error {
	s := w.getSolver(b.Puzzle)
	w.currentBoard = b
	err := s.Solve(b, w.Detail, &s.result)
	if !w.slowSearchStartTime.IsZero() {
		w.slowSearchStartTime = time.Time{}
		if w.isPreviousBatchDone() {
			w.OnStatus("")
		}
	}
	if err != nil {
		return err
	}
	w.Print(&w.out, b, &s.result)
	return nil
}

func (w *worker) getSolver(p *board.Puzzle) *cachedSolver {
	for _, s := range w.solvers {
		if s.puzzle == p {
			return s
		}
	}
	s := &cachedSolver{Solver: p.NewSolver(w.handleProgress), puzzle: p}
	w.solvers = append(w.solvers, s)
	return s
}

// handleProgress is the board.ProgressFunc of w. Only the oldest unprinted batch may exceed its share of
// sharedSearchBytes, so neither the answers nor peak memory depend on the number of cores.
func (w *worker) handleProgress(progress board.Progress) error {
	b := w.currentBoard
	if w.slowSearchStartTime.IsZero() {
		w.slowSearchStartTime = time.Now()
		w.hasSlowSearch.Store(true)
	}
	if err := checkMemory(b, progress); err != nil {
		return err
	}
	if progress.MemoryBytes > sharedSearchBytes/w.computeWorkerLimit(1) {
		w.solvers = nil // free the other solvers now, and this one when its search ends
		w.waitForPreviousBatch()
	}
	if w.isPreviousBatchDone() {
		w.out.Flush() // print the preceding answers without waiting for this search
		if time.Since(w.slowSearchStartTime) >= time.Second {
			w.OnStatus(fmt.Sprintf("case %d: still searching; the answer is at least %d",
				b.Number, progress.LowerBound))
		}
	}
	return cmp.Or(context.Cause(w.ctx), w.out.Err())
}

func (w *worker) isPreviousBatchDone() bool {
	select {
	case <-w.previousBatchDone:
		return true
	default:
		return false
	}
}

// waitForPreviousBatch blocks until the previous batch is printed. It returns an error if the pool is canceled.
func (w *worker) waitForPreviousBatch() error {
	w.spinReceive(w.previousBatchDone)
	return context.Cause(w.ctx)
}

// Write writes data to Output once all previous batches are printed.
func (w *worker) Write(data []byte) (int, error) {
	if err := w.waitForPreviousBatch(); err != nil {
		return 0, err
	}
	return w.Output.Write(data)
}
