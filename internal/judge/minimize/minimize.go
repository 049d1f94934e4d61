// Package minimize reduces a failing input by delta debugging, over its cases, rows, columns and obstacles.
package minimize

import (
	"context"
	"fmt"
	"hash/maphash"
	"math/bits"
	"slices"

	"knightpath/internal/judge"
	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/format"
	"knightpath/internal/puzzle/gen"
)

// MaxSeparateCases is the largest case count at which cases are examined one by one.
const MaxSeparateCases = 50

var hashSeed = maphash.MakeSeed()

// A minimizer tries simpler inputs, and keeps each that gets the same verdict. It terminates, as every change
// reduces the number of cases, cells or obstacles, or the distances between the pieces.
type minimizer struct {
	judge       *judge.Judge
	onStatus    func(line string)
	ctx         context.Context
	bestOutcome *judge.Outcome
	triedHashes map[uint64]bool
}

// ReduceFailure returns the outcome on the smallest input with the verdict of o that it finds before ctx is done.
func ReduceFailure(ctx context.Context, j *judge.Judge, o *judge.Outcome, onStatus func(line string)) *judge.Outcome {
	m := &minimizer{judge: j, onStatus: onStatus, ctx: ctx, bestOutcome: o, triedHashes: make(map[uint64]bool)}
	var previousOutcome *judge.Outcome
	for m.bestOutcome != previousOutcome && m.isActive() {
		previousOutcome = m.bestOutcome
		m.removeCases()
		if len(m.bestOutcome.Test.Boards) > MaxSeparateCases {
			break // the failure depends on the case count
		}
		for i := len(m.bestOutcome.Test.Boards) - 1; i >= 0 && m.isActive(); i-- {
			// Narrow bands take many runs, and more of them can be removed after removeObstacles.
			m.removeBands(i, 4)
			m.removeObstacles(i)
			m.compactPieces(i)
			m.removeBands(i, board.Unlimited)
			m.tryEmptyBoard(i)
		}
	}
	minimizedOutcome := *m.bestOutcome
	minimizedOutcome.Minimized = m.isActive()
	return &minimizedOutcome
}

func (m *minimizer) isActive() bool { return m.ctx.Err() == nil }

// tryCandidate reports whether boards get the verdict of m.bestOutcome, and if so replaces m.bestOutcome.
func (m *minimizer) tryCandidate(boards []board.Board) bool {
	if len(boards) == 0 || !m.isActive() {
		return false
	}
	hash := maphash.Bytes(hashSeed, format.Encode(m.judge.Puzzle(), boards))
	if m.triedHashes[hash] {
		return false
	}
	m.triedHashes[hash] = true
	m.onStatus(fmt.Sprintf("%s; minimizing, now %d bytes", m.bestOutcome.Verdict, len(m.bestOutcome.Test.Input)))
	o, err := m.judge.RunBoards(m.ctx, boards...)
	if err != nil || o.Verdict != m.bestOutcome.Verdict { // an input that cannot be judged is not a reduction
		return false
	}
	m.bestOutcome = o
	return true
}

// tryBoard calls tryCandidate with b as board i, unless b lacks a required cell type.
func (m *minimizer) tryBoard(i int, b board.Board) bool {
	for _, cellType := range b.Puzzle.CellTypes {
		if cellType.Min > 0 && b.Count(cellType.Char) < cellType.Min {
			return false
		}
	}
	boards := slices.Clone(m.bestOutcome.Test.Boards)
	boards[i] = b
	return m.tryCandidate(boards)
}

// removeChunks calls tryRemove on ranges [from, to) of a list, and halves their length after each pass.
// It stops at 1/maxChunkCount of the list, below which a run removes too few elements.
func (m *minimizer) removeChunks(getLength func() int, tryRemove func(from, to int) bool) {
	const maxChunkCount = 64
	for chunkLength := getLength(); chunkLength > getLength()/maxChunkCount; chunkLength /= 2 {
		for from := 0; from < getLength() && m.isActive(); {
			if !tryRemove(from, min(from+chunkLength, getLength())) {
				from += chunkLength
			}
		}
	}
}

func (m *minimizer) removeCases() {
	boards := m.bestOutcome.Test.Boards
	endIndex := m.bestOutcome.FindFailingCase() + 1
	if len(boards) == 1 || m.tryCandidate(boards[endIndex-1:endIndex]) {
		return
	}
	if endIndex < len(boards) {
		m.tryCandidate(boards[:endIndex])
	}
	m.removeChunks(func() int { return len(m.bestOutcome.Test.Boards) }, func(from, to int) bool {
		return m.tryCandidate(slices.Delete(slices.Clone(m.bestOutcome.Test.Boards), from, to))
	})
}

// removeBands removes bands of rows and columns from board i, down to a width of its side / maxBandCount.
func (m *minimizer) removeBands(i, maxBandCount int) {
	getSide := func() int { return max(m.bestOutcome.Test.Boards[i].Rows, m.bestOutcome.Test.Boards[i].Cols) }
	for width := 1 << bits.Len(uint(getSide())) / 2; width > 0 && width >= getSide()/maxBandCount; width /= 2 {
		for m.removeBand(i, width) {
		}
	}
}

// removeBand removes one band of width from board i, if it can. A square board loses rows and columns together.
func (m *minimizer) removeBand(i, width int) bool {
	b := m.bestOutcome.Test.Boards[i]
	tryRemove := func(rows, cols band) bool { return m.isActive() && m.tryBoard(i, deleteBands(b, rows, cols)) }
	rowBands := listBands(b.Rows, width)
	colBands := listBands(b.Cols, width)
	if b.Puzzle.Shape == board.Square {
		return slices.ContainsFunc(rowBands, func(rows band) bool {
			return slices.ContainsFunc(colBands, func(cols band) bool { return tryRemove(rows, cols) })
		})
	}
	return slices.ContainsFunc(rowBands, func(rows band) bool { return tryRemove(rows, band{}) }) ||
		slices.ContainsFunc(colBands, func(cols band) bool { return tryRemove(band{}, cols) })
}

// tryEmptyBoard tries an empty board with one row or column fewer, and the start and goal in opposite corners.
// If the failure depends on the size, that finds the minimum, regardless of their original positions.
func (m *minimizer) tryEmptyBoard(i int) {
	b := m.bestOutcome.Test.Boards[i]
	for _, reduction := range [][2]int{{1, 1}, {1, 0}, {0, 1}} {
		rows, cols := b.Rows-reduction[0], b.Cols-reduction[1]
		if rows*cols < 2 || b.Puzzle.Shape == board.Square && rows != cols {
			continue
		}
		for _, startIndex := range []int{0, rows*cols - 1} {
			reducedBoard := b.Puzzle.NewBoard(rows, cols)
			reducedBoard.Cells[startIndex] = b.Puzzle.Start
			reducedBoard.Cells[rows*cols-1-startIndex] = b.Puzzle.Goal
			if m.tryBoard(i, reducedBoard) {
				return
			}
		}
	}
}

// A band is the range [from, to) of rows or columns.
type band struct{ from, to int }

// listBands returns overlapping bands of width within [0, side), the last band first.
func listBands(side, width int) []band {
	if width >= side {
		return nil
	}
	bands := []band{{side - width, side}}
	for from := 0; from+width < side; from += max(width/2, 1) {
		bands = append(bands, band{from, from + width})
	}
	return bands
}

func deleteBands(b board.Board, rows, cols band) board.Board {
	reducedBoard := b
	reducedBoard.Rows -= rows.to - rows.from
	reducedBoard.Cols -= cols.to - cols.from
	reducedBoard.Cells = make([]byte, 0, reducedBoard.Rows*reducedBoard.Cols)
	for row := range b.Rows {
		if row < rows.from || row >= rows.to {
			reducedBoard.Cells = append(reducedBoard.Cells, b.Row(row)[:cols.from]...)
			reducedBoard.Cells = append(reducedBoard.Cells, b.Row(row)[cols.to:]...)
		}
	}
	return reducedBoard
}

// removeObstacles blanks the cells of board i that the failure does not depend on.
func (m *minimizer) removeObstacles(i int) {
	for _, cellType := range gen.FindExtraCellTypes(&m.bestOutcome.Test.Boards[i]) {
		getLength := func() int { return m.bestOutcome.Test.Boards[i].Count(cellType.Char) }
		m.removeChunks(getLength, func(from, to int) bool {
			b := m.bestOutcome.Test.Boards[i].Clone()
			for occurrence, cell := 0, -1; occurrence < to; occurrence++ {
				cell = b.Find(cellType.Char, cell+1)
				if occurrence >= from {
					b.Cells[cell] = b.Puzzle.Blank
				}
			}
			return m.tryBoard(i, b)
		})
	}
}

// compactPieces moves the non-blank cells of board i closer together, so that more bands can be removed.
// Removing bands alone stops at a local minimum, as it breaks attack rays and knight moves.
func (m *minimizer) compactPieces(i int) {
	const maxPieceCount, minSide, maxCellCount = 20, 7, 200 * 200
	b := m.bestOutcome.Test.Boards[i]
	pieceCount := len(b.Cells) - b.Count(b.Puzzle.Blank)
	if len(b.Cells) > maxCellCount || pieceCount > maxPieceCount || max(b.Rows, b.Cols) < minSide {
		return
	}
	var pieceCells []int
	for cell, char := range b.Cells {
		if char != b.Puzzle.Blank {
			pieceCells = append(pieceCells, cell)
		}
	}
	for pieceIndex, fromCell := range pieceCells {
		otherCells := slices.Delete(slices.Clone(pieceCells), pieceIndex, pieceIndex+1)
		for _, toCell := range findCloserCells(&m.bestOutcome.Test.Boards[i], fromCell, otherCells) {
			if !m.isActive() {
				return
			}
			movedBoard := m.bestOutcome.Test.Boards[i].Clone()
			movedBoard.Cells[toCell], movedBoard.Cells[fromCell] = movedBoard.Cells[fromCell], movedBoard.Cells[toCell]
			if m.tryBoard(i, movedBoard) {
				pieceCells[pieceIndex] = toCell
				break
			}
		}
	}
}

// findCloserCells returns blank cells that are closer to otherCells than fromCell is, the closest first: the first
// maxCentralCount, and any within maxShift of fromCell or on its row, column or diagonals.
func findCloserCells(b *board.Board, fromCell int, otherCells []int) []int {
	const maxCentralCount, maxShift = 32, 2
	sumSquaredDistances := func(cell int) int {
		sum := 0
		for _, otherCell := range otherCells {
			rowDistance, colDistance := computeDistance(b, cell, otherCell)
			sum += rowDistance*rowDistance + colDistance*colDistance
		}
		return sum
	}
	var cells []int
	currentSum := sumSquaredDistances(fromCell)
	for cell, char := range b.Cells {
		if char == b.Puzzle.Blank && sumSquaredDistances(cell) < currentSum {
			cells = append(cells, cell)
		}
	}
	slices.SortStableFunc(cells, func(x, y int) int { return sumSquaredDistances(x) - sumSquaredDistances(y) })
	prefixLength := min(maxCentralCount, len(cells))
	nearbyCells := slices.DeleteFunc(cells[prefixLength:], func(cell int) bool {
		rowDistance, colDistance := computeDistance(b, cell, fromCell)
		isCollinear := rowDistance == 0 || colDistance == 0 || rowDistance == colDistance
		return max(rowDistance, colDistance) > maxShift && !isCollinear
	})
	return cells[:prefixLength+len(nearbyCells)]
}

func computeDistance(b *board.Board, firstIndex, secondIndex int) (rowDistance, colDistance int) {
	row, col := b.Locate(firstIndex)
	otherRow, otherCol := b.Locate(secondIndex)
	return max(otherRow-row, row-otherRow), max(otherCol-col, col-otherCol)
}
