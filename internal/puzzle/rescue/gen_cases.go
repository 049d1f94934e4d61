package rescue

import (
	"fmt"
	"math/rand/v2"

	"knightpath/internal/puzzle/board"
)

// The first grid of the statement's sample has a trailing space, which breaks some input parsers.
const openJudgeSample = `2
7 8
#@#####@
#@a#@@r@
#@@#x@@@
@@#@@#@#
#@@@##@@
@#@@@@@@
@@@@@@@@` + " " + `
13 40
@x@@##x@#x@x#xxxx##@#x@x@@#x#@#x#@@x@#@x
xx###x@x#@@##xx@@@#@x@@#x@xxx@@#x@#x@@x@
#@x#@x#x#@@##@@x#@xx#xxx@@x##@@@#@x@@x@x
@##x@@@x#xx#@@#xxxx#@@x@x@#@x@@@x@#@#x@#
@#xxxxx##@@x##x@xxx@@#x@x####@@@x#x##@#@
#xxx#@#x##xxxx@@#xx@@@x@xxx#@#xxx@x#####
#x@xxxx#@x@@@@##@x#xx#xxx@#xx#@#####x#@x
xx##@#@x##x##x#@x#@a#xx@##@#@##xx@#@@x@x
x#x#@x@#x#@##@xrx@x#xxxx@##x##xx#@#x@xx@
#x@@#@###x##x@x#@@#@@x@x@@xx@@@@##@@x@@x
x#xx@x###@xxx#@#x#@@###@#@##@x#@x@#@@#@@
#@#x@x#x#x###@x@@xxx####x@x##@x####xx#@x
#x#@x#x######@@#x@#xxxx#xx@@@#xx#x#####@
`

const hduSample = `7 8
#.#####.
#.a#..r.
#..#x...
..#..#.#
#...##..
.#......
........
`

var edgeCases = []board.EdgeCase{
	{Boards: "r.../.a../.... r../.a./.../..."},                      // a simple path
	{Boards: "ra/..", WithSymmetries: true},                         // a step in each direction
	{Boards: "r.a/###/###"},                                         // a road cell
	{Boards: "...../...../..r.a/...../.....", WithSymmetries: true}, // the order in which cells are dequeued
	{Boards: "..../.r../..a./....", WithSymmetries: true},           // a princess on a diagonal
	{Boards: "..r/a../... ..a/r../..."},                             // wraparound between the left and right edges
	{Boards: "...../...../.r#a./...../....."},                       // a wall
	{Boards: ".#./#r#/a#."},                                         // a grid with no path
	{Boards: "r#a/.#./.#.", WithSymmetries: true},                   // a wall from edge to edge
	{Boards: "r.a r../..a", WithSymmetries: true},                   // a grid that is not square
	{Boards: "rxa/###/... r#./x#./a#."},                             // a guard
	{Boards: "rx/.a rxxxa/.....", WithSymmetries: true},             // a faster detour around guards
	{Boards: "rxxa/.##./.##./...."},                                 // a slower detour around guards
	{Boards: "rxxxxa"},                                              // a time above the cell count
	{Boards: "r..a.r r.a..r"},                                       // several rescuers (r)
}

var maxTests = []board.MaxTest{
	{Generate: generateSmallestGrids},               // stale state from one case lies within the bounds of the next
	{Generate: generateOpenGrids},                   // several grids of maximum size, on which every cell is visited
	{Generate: generateLongestPaths},                // the longest times, over 40,000, in corridors of guards
	{Generate: generateManyCases, StressOnly: true}, // thousands of small cases in one file
}

func newMaxSizeTerrain(rng *rand.Rand, p *board.Puzzle, wallWeight, guardWeight int) board.Board {
	b := p.NewBoard(p.Statement.MaxSide, p.Statement.MaxSide)
	randomizeTerrain(rng, &b, wallWeight, guardWeight)
	return b
}

// generateSmallestGrids returns every 2x2 grid without a wall.
func generateSmallestGrids(_ *rand.Rand, p *board.Puzzle) []board.Board {
	const cellCount = 4
	var boards []board.Board
	for code := range cellCount * cellCount * cellCount * cellCount {
		b := p.NewBoard(2, 2)
		for cell := range cellCount { // each digit in base 4 is a cell type
			b.Cells[cell] = []byte{p.Blank, guard, rescuer, princess}[code>>(2*cell)%4]
		}
		if b.Count(rescuer) == 1 && b.Count(princess) == 1 {
			boards = append(boards, b)
		}
	}
	return boards
}

// generateOpenGrids returns maximum-size grids without walls, except for two that enclose the last one's princess.
func generateOpenGrids(rng *rand.Rand, p *board.Puzzle) []board.Board {
	var boards []board.Board
	for _, guardWeight := range []int{0, 256, 32, 128, 64} {
		b := newMaxSizeTerrain(rng, p, 0, guardWeight)
		b.Cells[0] = rescuer
		b.Cells[getLastIndex(&b)] = princess
		boards = append(boards, b)
	}
	enclosedBoard := &boards[len(boards)-1]
	enclosedBoard.Cells[getLastIndex(enclosedBoard)-1] = wall
	enclosedBoard.Cells[getLastIndex(enclosedBoard)-enclosedBoard.Cols] = wall
	return boards
}

// generateLongestPaths returns five corridors of guards: two straight, and three longer ones along the diagonals.
func generateLongestPaths(rng *rand.Rand, p *board.Puzzle) []board.Board {
	var boards []board.Board
	for _, drawer := range []func(*rand.Rand, *board.Board){drawSnake, drawZigzag, drawSnake, drawZigzag, drawZigzag} {
		b := newMaxSizeTerrain(rng, p, 0, 256)
		drawer(rng, &b)
		boards = append(boards, b)
	}
	return boards
}

// drawZigzag makes every third diagonal a wall, with a gap at alternating ends, and adds the endpoints.
func drawZigzag(rng *rand.Rand, b *board.Board) {
	side := b.Rows
	for diagonal := 2; diagonal < 2*side-3; diagonal += 3 {
		topRowIndex := max(0, diagonal-side+1)
		bottomRowIndex := min(diagonal, side-1)
		for row := topRowIndex + diagonal%2; row < bottomRowIndex+diagonal%2; row++ {
			b.Row(row)[diagonal-row] = wall
		}
	}
	placeEndpoints(rng, b, 0, getLastIndex(b))
}

func generateManyCases(rng *rand.Rand, p *board.Puzzle) []board.Board {
	boards := make([]board.Board, 2000)
	for i := range boards {
		b := p.NewBoard(2+rng.IntN(4), 2+rng.IntN(4))
		randomizeTerrain(rng, &b, 48, 80)
		placeEndpoints(rng, &b, 0, 1+rng.IntN(getLastIndex(&b)))
		boards[i] = b
	}
	return boards
}

// generateManyRescuers puts 5000 rescuers above the princess, so that the nearest is among the last in the input.
func generateManyRescuers(rng *rand.Rand, p *board.Puzzle) []board.Board {
	const rescuerCount = 5000
	b := newMaxSizeTerrain(rng, p, 16, 64)
	side := b.Rows
	for _, cell := range rng.Perm(len(b.Cells) / 4)[:rescuerCount] {
		b.Cells[cell] = rescuer
	}
	for row := side / 4; row < side; row++ {
		b.Row(row)[side/2] = guard // guarantees a path
	}
	b.Row(side / 4)[side/2] = rescuer
	b.Row(side - 1)[side/2] = princess
	return []board.Board{b}
}

func estimateStates(b *board.Board, _ *board.Result) (stateCount int, explanation string) {
	stateCount = len(b.Cells) - b.Count(wall)
	// A textbook solution runs one search per rescuer. The caps keep the product within 32 bits.
	if rescuerCount := b.Count(rescuer); rescuerCount > 100 {
		explanation = fmt.Sprintf("%d cells are open, and there are %d rescuers. "+
			"A fast solution runs one BFS, from all rescuers at once or from the princess.", stateCount, rescuerCount)
		return min(stateCount, 1<<20) * min(rescuerCount, 1<<10), explanation
	}
	return stateCount, fmt.Sprintf("%d cells are open, %d of them with guards. "+
		"A fast solution visits each cell once, in order of time, with little work per cell.",
		stateCount, b.Count(guard))
}
