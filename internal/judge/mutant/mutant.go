// Package mutant has a simple solver for each known bug, as in mutation testing. A program whose answers equal a
// mutant's is reported with that mutant's Rule.
package mutant

import (
	"fmt"
	"slices"
	"strings"

	"knightpath/internal/puzzle/board"
)

// NoPath is the answer when no path exists.
const NoPath = -1

// A Mutant is a solver with one deliberate bug. The zero value is a correct solver.
type Mutant struct {
	Name        string
	Rule        string // the puzzle's rule, then what the answers show; only a hint may name an implementation
	AttackRange int    // if not 0, the maximum length of an attack ray

	mutation     mutation
	chars        string  // the cell types that mutation, toggledSteps and margins apply to
	toggledSteps []point // each is removed from the steps of chars if present, else added
	margins      margins
	costs        map[byte]int // overrides the time to enter each cell type; 0 forbids it
	answerOffset int          // added to every answer except NoPath
	isReversed   bool         // the search starts at the princess

	// Programs with the same bug may still differ, for example in step order.
	// variant selects one of variantCount such behaviors, from 0.
	variant, variantCount int
}

// margins holds how many rows or columns past each edge a bounds check accepts; a negative value excludes them.
type margins struct{ top, bottom, left, right int }

// A mutation is a bug that the other fields of Mutant cannot express.
type mutation int

const (
	noMutation mutation = iota
	wrapsRows
	wrapsAround
	swapsDimensions
	usesRowsAsCols
	usesColsAsRows

	ignoresBlockers
	blocksJumps
	extendsAttacksToRays
	raysExcludeBlocker
	skipsStartCheck
	skipsDefendedKing
	neverCaptures
	capturesDefended
	keepsCapturedAttacks
	clearsSharedAttacks
	visitedIgnoresCaptures
	marksVisitedBeforeCheck
	revisitUndoesCapture
	keepsLatestCapture
	sharesCapturedSet
	supersetDominates
	ignoresAttacks

	cellCountAsInfinity
	fifoQueue
	fifoQueueEarlyExit
	zeroOneDeque
	lifoStack
	maxHeap
	heapByPoint
	heapByPointNoRelaxation
	dfsNoBacktracking
	firstRescuerOnly
	lastRescuerOnly
)

// IsDeterministic reports whether all variants of m give the same answer on b.
func (m Mutant) IsDeterministic(b *board.Board) bool {
	answer := m.Solve(b)
	for m.variant = 1; m.variant < m.variantCount; m.variant++ {
		if m.Solve(b) != answer {
			return false
		}
	}
	return true
}

// Solve returns the answer of m's current variant on b, a board of either game.
func (m Mutant) Solve(b *board.Board) int {
	solve := solveRescue
	if b.Count('O') > 0 {
		solve = solveKnight
	}
	answer := solve(grid{b}, m)
	if answer == NoPath {
		return NoPath
	}
	return answer + m.answerOffset
}

func (m *Mutant) appliesTo(char byte) bool { return strings.IndexByte(m.chars, char) >= 0 }

// listSteps returns the mutated moves or attack directions of char, in the order that m.variant selects.
func (m *Mutant) listSteps(char byte) []point {
	steps := slices.Clone(stepsByChar[char])
	for _, step := range m.toggledSteps {
		index := slices.Index(steps, step)
		switch {
		case !m.appliesTo(char):
		case index < 0:
			steps = append(steps, step)
		default:
			steps = slices.Delete(steps, index, index+1)
		}
	}
	// Fisher-Yates shuffle, driven by the mixed-radix digits of m.variant. The prime multiplier spreads a few variants
	// over all 8! orders of a knight's moves.
	digits := m.variant * 7919
	for i := range steps {
		j := i + digits%(len(steps)-i)
		digits /= len(steps) - i
		steps[i], steps[j] = steps[j], steps[i]
	}
	return steps
}

// applyBounds returns the target p of a step by char after any wrapping, and whether m's bounds check accepts it.
func (m *Mutant) applyBounds(g grid, char byte, p point) (point, bool) {
	if !m.appliesTo(char) {
		return p, g.Contains(p.row, p.col)
	}
	rows, cols := g.Rows, g.Cols
	switch m.mutation {
	case wrapsRows:
		index := p.row*cols + p.col
		return point{index / cols, index % cols}, index >= 0 && index < rows*cols
	case wrapsAround: // variant 0 wraps at the top and left only, like a negative index; variant 1 at all edges
		isAllowed := m.variant == 1 || p.row < rows && p.col < cols
		return point{(p.row + 2*rows) % rows, (p.col + 2*cols) % cols}, isAllowed
	case swapsDimensions:
		rows, cols = cols, rows
	case usesRowsAsCols:
		cols = rows
	case usesColsAsRows:
		rows = cols
	}
	margin := m.margins
	return p, -margin.top <= p.row && p.row < rows+margin.bottom && -margin.left <= p.col && p.col < cols+margin.right
}

// A grid is a board that allows out-of-bounds reads.
type grid struct{ *board.Board }

// A point is a row and a column, or the difference between two points.
type point struct{ row, col int }

var (
	orthogonalSteps = []point{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}
	knightMoves     = []point{{1, 2}, {2, 1}, {-1, 2}, {-2, 1}, {1, -2}, {2, -1}, {-1, -2}, {-2, -1}}
	diagonalSteps   = []point{{1, -1}, {1, 1}, {-1, -1}, {-1, 1}}
	allSteps        = slices.Concat(orthogonalSteps, diagonalSteps)
)

// stepsByChar holds the correct moves or attack directions of each char.
var stepsByChar = map[byte][]point{
	'r': orthogonalSteps, 'O': knightMoves,
	'X': allSteps, 'K': knightMoves, 'C': orthogonalSteps, 'B': diagonalSteps, 'Q': allSteps, 'P': diagonalSteps[:2],
}

// findPoints returns the points that hold any of chars, in row-major order.
func (g grid) findPoints(chars string) []point {
	var points []point
	for index, char := range g.Cells {
		if strings.IndexByte(chars, char) >= 0 {
			points = append(points, point{index / g.Cols, index % g.Cols})
		}
	}
	return points
}

// charAt returns the char at p, or 0 if p is out of bounds, as a zero-initialized array would.
func (g grid) charAt(p point) byte {
	if !g.Contains(p.row, p.col) {
		return 0
	}
	return g.Row(p.row)[p.col]
}

func (p point) add(step point) point { return point{p.row + step.row, p.col + step.col} }

func (p point) negate() point { return point{-p.row, -p.col} }

// String formats a nonzero step, as in "2 up and 1 left".
func (p point) String() string {
	var parts []string
	directions := []string{"up", "down", "left", "right"}
	for i, length := range []int{-p.row, p.row, -p.col, p.col} {
		if length > 0 {
			parts = append(parts, fmt.Sprint(length, " ", directions[i]))
		}
	}
	return strings.Join(parts, " and ")
}

// formatDirection formats a unit step, as in "up and left".
func (p point) formatDirection() string { return strings.ReplaceAll(p.String(), "1 ", "") }
