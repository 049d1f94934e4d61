// Package board defines the types that the other packages share: a Board, the Result of searching it,
// and the Puzzle, through which the commands access a game.
package board

import (
	"bytes"

	"knightpath/internal/text"
)

// A Board is one case of a judge file.
type Board struct {
	Puzzle     *Puzzle
	Rows, Cols int
	Cells      []byte // in row-major order; each cell is the Char of one of Puzzle.CellTypes

	File   string // the name of the input, for messages
	Line   int    // the line number of its size line
	Case   int    // the 1-based case number within File
	Number int    // the 1-based case number across all input files
}

// A Point is a zero-based row and column. It uses int16 because a path can have millions of points.
type Point struct{ Row, Col int16 }

// Pt is shorthand for Point{row, col}, like image.Pt.
func Pt(row, col int) Point { return Point{int16(row), int16(col)} }

// Locate returns the row and column of an index into Cells.
func (b *Board) Locate(index int) (row, col int) {
	return int(uint32(index) / uint32(b.Cols)), int(uint32(index) % uint32(b.Cols))
}

// Index is the inverse of Locate.
func (b *Board) Index(row, col int) int { return row*b.Cols + col }

// At returns the char of the cell at p.
func (b *Board) At(p Point) byte { return b.Cells[b.Index(int(p.Row), int(p.Col))] }

// Contains reports whether row and col are on the board.
func (b *Board) Contains(row, col int) bool {
	return uint(row) < uint(b.Rows) && uint(col) < uint(b.Cols)
}

// Row returns one row of Cells.
func (b *Board) Row(row int) []byte { return b.Cells[row*b.Cols:][:b.Cols] }

// Find returns the lowest index, at least startIndex, of a cell that contains char, or -1.
func (b *Board) Find(char byte, startIndex int) int {
	offset := bytes.IndexByte(b.Cells[startIndex:], char)
	if offset < 0 {
		return -1
	}
	return startIndex + offset
}

// Count returns the number of cells that contain char.
func (b *Board) Count(char byte) int { return bytes.Count(b.Cells, []byte{char}) }

// Equal reports whether b and otherBoard have the same size and cells.
func (b *Board) Equal(otherBoard Board) bool {
	return b.Rows == otherBoard.Rows && bytes.Equal(b.Cells, otherBoard.Cells)
}

// Clone returns a copy of b that does not share Cells.
func (b *Board) Clone() Board {
	clone := *b
	clone.Cells = bytes.Clone(b.Cells)
	return clone
}

// A Solver searches boards one at a time, reusing its memory.
type Solver interface {
	// Solve overwrites result, reusing its slices. It fails only if its ProgressFunc returns an error.
	Solve(b *Board, detail Detail, result *Result) error
}

// A ProgressFunc is called every few milliseconds during a long search, and cancels the search by
// returning an error. Short searches never call it.
type ProgressFunc func(Progress) error

// Progress is the state of a long search.
type Progress struct {
	LowerBound  int // a proven lower bound on the answer
	MemoryBytes int // the memory that the search uses, garbage included
}

// Detail selects the fields of a Result that Solve sets. Each level includes those before it.
type Detail int

const (
	AnswerOnly  Detail = iota
	WithPath           // Path and CaptureSteps, or Reason
	WithFlags          // Flags, if there is no path
	WithThreats        // Flags for attacked cells, even if there is a path
)

// A Result is the outcome of a search.
type Result struct {
	Found bool
	Cost  int // the cost of a shortest path, if Found

	Path         []Point     // from start to goal, both included
	CaptureSteps []int32     // the indexes into Path of the steps that capture a piece or kill a guard
	Reason       text.Buffer // why there is no path, as an ASCII sentence without quotes
	Flags        []CellFlags // one element per cell, or empty if no cell has a flag
}

// CellFlags is a bit set of cell properties. It is an alias of byte so that eight can be processed as one word.
type CellFlags = byte

const (
	Attacked CellFlags = 1 << iota // attacked initially or, if there is no path, after all possible captures
	Reached                        // there is no path, but the cell is reachable from the start
	Blocker                        // Reason names the piece on this cell
	Freed                          // Attacked, but only by pieces that the path captures
)

// Reset clears r and keeps the capacity of its slices.
func (r *Result) Reset() {
	r.Found = false
	r.Cost = 0
	r.Path = r.Path[:0]
	r.CaptureSteps = r.CaptureSteps[:0]
	r.Reason = r.Reason[:0]
	r.Flags = r.Flags[:0]
}
