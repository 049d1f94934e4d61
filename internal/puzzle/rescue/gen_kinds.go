package rescue

import (
	"bytes"
	"math/rand/v2"
	"slices"

	"knightpath/internal/puzzle/board"
)

var generatorSpec = board.GeneratorSpec{
	Kinds: []board.Kind{
		{Name: "far", Description: "a path from one corner to the opposite one", Expensive: true, Fill: fillFarGrid},
		{
			Name:        "detour",
			Description: "a detour around the guards is faster than the fewest steps",
			Fill:        fillDetourGrid,
		},
		{Name: "walled", Description: "walls make the princess unreachable", Fill: fillWalledGrid},
		{Name: "maze", Description: "corridors one cell wide, with guards", Fill: fillMazeGrid},
		{Name: "guards", Description: "a guard on almost every cell", Expensive: true, Fill: fillGuardGrid},
		{Name: "snake", Description: "one winding corridor that fills the grid", Expensive: true, Fill: fillSnakeGrid},
		{Name: "random", Description: "walls and guards at random positions", Fill: fillRandomGrid},
		{Name: "line", Description: "a single row or column", Fill: fillLineGrid},
	},
	Subtasks: []board.Subtask{
		{FileCount: 6, CaseCount: 12, MaxSide: 8},
		{FileCount: 6, CaseCount: 8, MaxSide: 50},
		{FileCount: 8, CaseCount: 5, MaxSide: 200},
	},
	EdgeCases: edgeCases,
	MaxTests:  maxTests,
}

// randomizeTerrain makes each cell of b a wall, a guard or blank. wallWeight and guardWeight are out of 256.
func randomizeTerrain(rng *rand.Rand, b *board.Board, wallWeight, guardWeight int) {
	var charTable [256]byte
	for i := range charTable {
		switch {
		case i < wallWeight:
			charTable[i] = wall
		case i < wallWeight+guardWeight:
			charTable[i] = guard
		default:
			charTable[i] = b.Puzzle.Blank
		}
	}
	for cells := range slices.Chunk(b.Cells, 8) {
		randomBits := rng.Uint64()
		for i := range cells {
			cells[i] = charTable[byte(randomBits>>(8*i))]
		}
	}
}

// placeRandomEndpoints puts the princess and 1 rescuer on random cells, or up to 3 if the statement allows.
func placeRandomEndpoints(rng *rand.Rand, b *board.Board) {
	rescuerCount := 1
	if b.Puzzle.CellType(rescuer).StatementMax > 1 {
		rescuerCount += rng.IntN(3)
	}
	goal := rng.IntN(len(b.Cells))
	b.Cells[goal] = princess
	for range rescuerCount {
		b.Cells[(goal+1+rng.IntN(len(b.Cells)-1))%len(b.Cells)] = rescuer
	}
}

// placeEndpoints puts the rescuer and the princess, in random order, on the cells at indexes start and
// goal, and then mirrors b with probability 1/2.
func placeEndpoints(rng *rand.Rand, b *board.Board, start, goal int) {
	if rng.IntN(2) == 0 {
		start, goal = goal, start
	}
	b.Cells[start] = rescuer
	b.Cells[goal] = princess
	if rng.IntN(2) == 0 {
		for row := range b.Rows {
			slices.Reverse(b.Row(row))
		}
	}
}

func getLastIndex(b *board.Board) int { return len(b.Cells) - 1 }

func fillRandomGrid(rng *rand.Rand, b *board.Board, _ string) {
	randomizeTerrain(rng, b, rng.IntN(96), rng.IntN(128))
	placeRandomEndpoints(rng, b)
}

func fillGuardGrid(rng *rand.Rand, b *board.Board, _ string) {
	randomizeTerrain(rng, b, 0, 256-rng.IntN(2)*rng.IntN(48))
	placeEndpoints(rng, b, 0, getLastIndex(b))
}

func fillFarGrid(rng *rand.Rand, b *board.Board, _ string) {
	randomizeTerrain(rng, b, rng.IntN(72), rng.IntN(96))
	// Guards replace the walls along one random monotone path, so the princess is reachable.
	for row, col := b.Rows-1, b.Cols-1; row+col > 0; {
		if rng.IntN(row+col) < row {
			row--
		} else {
			col--
		}
		if b.Row(row)[col] == wall {
			b.Row(row)[col] = guard
		}
	}
	placeEndpoints(rng, b, 0, getLastIndex(b))
}

// fillDetourGrid puts the endpoints in one row or column with only guards between them, and retries until
// a detour is faster, which requires a line of at least five cells.
func fillDetourGrid(rng *rand.Rand, b *board.Board, _ string) {
	var s solver
	var result board.Result
	for range 100 {
		randomizeTerrain(rng, b, rng.IntN(32), 64+rng.IntN(64))
		startIndex := rng.IntN(b.Rows) * b.Cols
		stride := 1
		length := b.Cols
		if b.Rows > b.Cols || b.Rows == b.Cols && rng.IntN(2) == 0 {
			startIndex = rng.IntN(b.Cols)
			stride = b.Cols
			length = b.Rows
		}
		for i := range length {
			b.Cells[startIndex+i*stride] = guard
		}
		placeEndpoints(rng, b, startIndex, startIndex+(length-1)*stride)
		s.Solve(b, board.AnswerOnly, &result)
		if directCost := 2*length - 3; result.Cost < directCost || length < 5 {
			return
		}
	}
}

// fillWalledGrid draws a diagonal wall, which also detects programs that move diagonally.
func fillWalledGrid(rng *rand.Rand, b *board.Board, _ string) {
	randomizeTerrain(rng, b, rng.IntN(48), rng.IntN(96))
	diagonal := 1 + rng.IntN(b.Rows+b.Cols-3)
	for row := range b.Rows {
		if b.Contains(row, diagonal-row) {
			b.Row(row)[diagonal-row] = wall
		}
	}
	placeEndpoints(rng, b, 0, getLastIndex(b))
}

// fillMazeGrid generates a maze by randomized depth-first search over the cells at even rows and columns.
func fillMazeGrid(rng *rand.Rand, b *board.Board, _ string) {
	if b.Rows < 3 && b.Cols < 3 {
		fillRandomGrid(rng, b, "")
		return
	}
	randomizeTerrain(rng, b, 0, rng.IntN(80))
	terrain := b.Cells
	b.Cells = bytes.Repeat([]byte{wall}, len(terrain))
	b.Cells[0] = terrain[0]
	for stack := []int{0}; len(stack) > 0; {
		currentIndex := stack[len(stack)-1]
		row, col := b.Locate(currentIndex)
		neighbors := make([]int, 0, 4)
		for _, p := range [...]point{{row - 2, col}, {row, col - 2}, {row, col + 2}, {row + 2, col}} {
			if b.Contains(p.row, p.col) && b.Row(p.row)[p.col] == wall {
				neighbors = append(neighbors, b.Index(p.row, p.col))
			}
		}
		if len(neighbors) == 0 {
			stack = stack[:len(stack)-1]
			continue
		}
		nextIndex := neighbors[rng.IntN(len(neighbors))]
		midpoint := (currentIndex + nextIndex) / 2
		b.Cells[midpoint] = terrain[midpoint]
		b.Cells[nextIndex] = terrain[nextIndex]
		stack = append(stack, nextIndex)
	}
	placeEndpoints(rng, b, 0, b.Index((b.Rows-1)&^1, (b.Cols-1)&^1))
}

func fillSnakeGrid(rng *rand.Rand, b *board.Board, _ string) {
	randomizeTerrain(rng, b, 0, rng.IntN(2)*rng.IntN(256))
	drawSnake(rng, b)
}

// drawSnake makes every other row or column a wall, with a gap at alternating ends, and adds the endpoints.
func drawSnake(rng *rand.Rand, b *board.Board) {
	lineCount := b.Rows
	length := b.Cols
	getIndex := b.Index
	if rng.IntN(2) == 0 {
		lineCount, length = length, lineCount
		getIndex = func(line, offset int) int { return b.Index(offset, line) }
	}
	gapOffset := length - 1 // the offset at which the path leaves the current line
	for line := 1; line < lineCount-1; line += 2 {
		for offset := range length {
			if offset != gapOffset {
				b.Cells[getIndex(line, offset)] = wall
			}
		}
		gapOffset = length - 1 - gapOffset
	}
	placeEndpoints(rng, b, 0, getIndex(lineCount-1, gapOffset))
}

func fillLineGrid(rng *rand.Rand, b *board.Board, _ string) {
	if rng.IntN(2) == 0 {
		*b = b.Puzzle.NewBoard(1, b.Cols)
	} else {
		*b = b.Puzzle.NewBoard(b.Rows, 1)
	}
	randomizeTerrain(rng, b, 0, rng.IntN(257))
	if rng.IntN(3) == 0 {
		b.Cells[rng.IntN(len(b.Cells))] = wall
	}
	placeRandomEndpoints(rng, b)
}
