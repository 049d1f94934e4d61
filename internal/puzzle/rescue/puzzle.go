// Package rescue solves OpenJudge 4116 and its predecessor HDU 1242: the minimum time from a rescuer
// to the princess, where a step costs 1 and killing a guard costs 1 more.
package rescue

import (
	"slices"
	"time"

	"knightpath/internal/puzzle/board"
)

const (
	road     = '@'
	dotRoad  = '.'
	wall     = '#'
	guard    = 'x'
	rescuer  = 'r'
	princess = 'a'
)

const maxSide = 5000

// Puzzle is the game as OpenJudge specifies it.
var Puzzle = &board.Puzzle{
	Name:        "rescue",
	Game:        "rescue",
	DisplayName: "rescue grid",
	Shape:       board.Rectangle,
	CellTypes: []board.CellType{
		{Char: road, Name: "road", Max: board.Unlimited, StatementMax: board.Unlimited},
		{Char: wall, Name: "wall", Max: board.Unlimited, StatementMax: board.Unlimited},
		{Char: guard, Name: "guard", Max: board.Unlimited, StatementMax: board.Unlimited},
		{Char: rescuer, Name: "rescuer", Min: 1, Max: board.Unlimited, StatementMax: 1},
		{Char: princess, Name: "princess", Min: 1, Max: 1, StatementMax: 1},
		{Char: dotRoad, Name: "road", Max: board.Unlimited},
	},
	Blank:            road,
	Start:            rescuer,
	Goal:             princess,
	Obstacles:        "#x",
	NoObstaclePhrase: "on an empty grid",
	NoPath:           "Impossible",
	MaxSide:          maxSide,
	Statement: board.Statement{
		HasCaseCount:        true,
		MaxSide:             200,
		MaxCases:            board.Unlimited,
		TimeLimit:           time.Second,
		MemoryMB:            64,
		HasRuntimeAllowance: true,
		Standards:           []string{"C++17"},
		Samples:             []string{openJudgeSample},
	},
	Generator: generatorSpec,
	// The search takes time linear in the cell count, so it never runs long enough to report progress.
	NewSolver:      func(board.ProgressFunc) board.Solver { return new(solver) },
	Text:           printText,
	JSON:           printJSON,
	SVG:            printSVG,
	EstimateStates: estimateStates,
}

// HDU is the same game with no count line, dots for road and any number of rescuers.
var HDU = newHDUPuzzle(*Puzzle)

func newHDUPuzzle(p board.Puzzle) *board.Puzzle {
	p.CellTypes = slices.Clone(p.CellTypes)
	p.Name = "hdu"
	p.Blank = dotRoad
	p.NoPath = "Poor ANGEL has to stay in the prison all his life."
	p.CellType(road).StatementMax = 0
	p.CellType(dotRoad).StatementMax = board.Unlimited
	p.CellType(rescuer).StatementMax = board.Unlimited
	p.Statement.HasCaseCount = false
	p.Statement.MemoryMB = 32
	p.Statement.Standards = nil
	p.Statement.Samples = []string{hduSample}
	manyRescuersTest := board.MaxTest{Generate: generateManyRescuers, StressOnly: true}
	p.Generator.MaxTests = append(slices.Clip(maxTests), manyRescuersTest)
	p.Generator.AssumedUnique = rescuer
	return &p
}
