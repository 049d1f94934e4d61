// Package reference has the reference solvers, for tests only. They follow the statements directly, and share no
// code with the optimized solvers or the mutants.
package reference

import (
	"strings"

	"knightpath/internal/puzzle/board"
)

// A Grid is a board as rows of text.
type Grid []string

// A Point is a row and a column, or the difference between two points.
type Point struct{ Row, Col int }

// NoPath is the answer when no path exists.
const NoPath = -1

// NewGrid returns the rows of b.
func NewGrid(b *board.Board) Grid {
	var g Grid
	for row := range b.Rows {
		g = append(g, string(b.Row(row)))
	}
	return g
}

// FindPoints returns the points that hold any of chars, in row-major order.
func (g Grid) FindPoints(chars string) []Point {
	var points []Point
	for row, rowText := range g {
		for col, char := range rowText {
			if strings.ContainsRune(chars, char) {
				points = append(points, Point{row, col})
			}
		}
	}
	return points
}

// At returns the char at p.
func (g Grid) At(p Point) byte { return g[p.Row][p.Col] }

// Contains reports whether p is on the grid.
func (g Grid) Contains(p Point) bool {
	return p.Row >= 0 && p.Row < len(g) && p.Col >= 0 && p.Col < len(g[0])
}

func (g Grid) String() string { return "\n" + strings.Join(g, "\n") + "\n" }

// Add returns p translated by q.
func (p Point) Add(q Point) Point { return Point{p.Row + q.Row, p.Col + q.Col} }

// Sub returns the step from q to p.
func (p Point) Sub(q Point) Point { return Point{p.Row - q.Row, p.Col - q.Col} }
