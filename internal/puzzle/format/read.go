// Package format reads, validates and writes the input files of the online judges.
package format

import (
	"io"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/scratch"
)

// A Reader parses an input file into boards, and detects the puzzle of each from its size line. It is lenient about
// whitespace, line endings and letter case; Validate is its strict mode.
type Reader struct {
	requiredFormat *board.Puzzle
	alphabets      [board.Rectangle + 1]*alphabet // indexed by Shape
	puzzles        []*board.Puzzle

	fileName string
	source   io.Reader
	buffer   []byte
	isAtEOF  bool // source is exhausted; buffer may still have unread bytes
	parseState

	canBlock    bool       // fillBuffer may read from source
	currentCase int        // the case number that errors report, or 0
	caseOffset  int        // the number of cases in previous files
	validator   *validator // non-nil during Validate
}

// parseState is the state that Read restores in order to parse a board again.
type parseState struct {
	cursor
	hasSeenNumber bool // no title line may follow
	readCaseCount int  // in the current file

	declaredCaseCount  int // the last case count; reset by a board or case count outside its range
	caseCountLine      int
	remainingCaseCount int // the part of declaredCaseCount that has not been read
}

// Options specifies the puzzles that a Reader accepts.
type Options struct {
	Puzzles []*board.Puzzle // at least one of each shape; a size line selects the first puzzle of its shape
	Format  *board.Puzzle   // if set, overrides that selection, and boards of other shapes are rejected
}

// NewReader returns a Reader that reads from source and uses name as the file name in errors.
func NewReader(options Options, name string, source io.Reader) *Reader {
	r := &Reader{requiredFormat: options.Format, puzzles: options.Puzzles, buffer: make([]byte, 0, bufferSize)}
	for _, p := range r.puzzles {
		if r.alphabets[p.Shape] == nil || p == r.requiredFormat {
			r.alphabets[p.Shape] = newAlphabet(p)
		}
	}
	r.Reset(name, source)
	return r
}

// Reset makes r read a new file from source. Board.Number continues from the previous file.
func (r *Reader) Reset(name string, source io.Reader) {
	r.fileName = name
	r.source = source
	r.buffer = r.buffer[:0]
	r.isAtEOF = false
	r.caseOffset += r.readCaseCount
	r.parseState = parseState{line: 1}
}

// A Batch is a sequence of boards whose cells share one reusable buffer.
type Batch struct {
	Boards []board.Board
	cells  []byte
}

// Read replaces the contents of batch with up to maxBoards boards. It blocks only for the first, so no complete board
// is delayed; the others are already in the input buffer. batch may contain boards even if Read returns an error, which
// is io.EOF at the end of valid input.
func (r *Reader) Read(batch *Batch, maxBoards int) error {
	batch.Boards = batch.Boards[:0]
	batch.cells = scratch.Resize(batch.cells, bufferSize+copyChunkSize)[:0] // untouched pages use no memory
	for boardIndex := range maxBoards {
		r.canBlock = boardIndex == 0
		checkpoint := r.parseState
		batch.Boards = append(batch.Boards, board.Board{})
		err := r.readBoard(&batch.Boards[boardIndex], batch)
		if err == nil {
			continue
		}
		batch.Boards = batch.Boards[:boardIndex]
		if err == errWouldBlock {
			r.parseState = checkpoint
			return nil
		}
		return err
	}
	return nil
}

func (r *Reader) readBoard(b *board.Board, batch *Batch) error {
	var size sizeLine
	if err := r.readSize(&size); err != nil {
		return err
	}
	r.currentCase = r.readCaseCount + 1
	cellAlphabet := r.alphabets[size.numberCount]
	if err := r.validateSize(cellAlphabet.puzzle, &size); err != nil {
		return err
	}
	if r.validator != nil {
		cellAlphabet = r.validator.checkBoard(cellAlphabet.puzzle, &size)
	}

	b.Puzzle = cellAlphabet.puzzle
	b.Rows = size.values[0]
	b.Cols = size.values[size.numberCount-1]
	b.File = r.fileName
	b.Line = size.line
	b.Case = r.currentCase
	b.Number = r.caseOffset + r.currentCase
	if !r.canBlock && b.Rows*b.Cols > len(r.buffer)-r.readOffset {
		return errWouldBlock
	}
	startOffset := len(batch.cells)
	endOffset := startOffset + b.Rows*b.Cols
	batch.cells = scratch.Resize(batch.cells, endOffset+copyChunkSize)[:endOffset] // previous boards keep the old array
	b.Cells = batch.cells[startOffset:endOffset]
	r.readCaseCount++
	return r.readRows(b, cellAlphabet)
}

// validateSize checks that a board of puzzle p and this size is valid here, and updates remainingCaseCount.
func (r *Reader) validateSize(p *board.Puzzle, size *sizeLine) error {
	switch {
	case r.requiredFormat != nil && r.requiredFormat != p:
		return r.newError(size.line, 0, "the size line starts a %s; expected a %s, as the format is %s",
			p.DisplayName, r.requiredFormat.DisplayName, r.requiredFormat.Name)
	case r.remainingCaseCount > 0:
		r.remainingCaseCount--
	case r.declaredCaseCount > 0 && r.findFormat(p, true).Statement.HasCaseCount: // its game allows a case count
		return r.newError(size.line, 0, "this %s exceeds the case count %d declared on line %d; "+
			"expected the end of the input or a new case count", p.DisplayName, r.declaredCaseCount, r.caseCountLine)
	default:
		r.declaredCaseCount = 0
	}
	for i, side := range size.values[:size.numberCount] {
		if side < 1 || side > p.MaxSide {
			return r.newError(size.line, size.columns[i], "size %d is out of range; expected 1 to %d for a %s",
				side, p.MaxSide, p.DisplayName)
		}
	}
	return nil
}

// findFormat returns the format of p's game whose HasCaseCount equals hasCaseCount, or p if there is none.
func (r *Reader) findFormat(p *board.Puzzle, hasCaseCount bool) *board.Puzzle {
	for _, puzzle := range r.puzzles {
		if puzzle.Game == p.Game && puzzle.Statement.HasCaseCount == hasCaseCount {
			return puzzle
		}
	}
	return p
}
