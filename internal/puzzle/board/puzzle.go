package board

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"knightpath/internal/text"
)

// A Puzzle is a game as one judge specifies it. The commands access a game only through this type.
type Puzzle struct {
	Name             string // the name of the input format
	Game             string // the same for all formats of one game
	DisplayName      string // the term for one of its boards in messages
	Shape            Shape
	CellTypes        []CellType
	Blank            byte // the statement's char for an empty cell
	Start, Goal      byte
	Obstacles        string // the other chars, from simplest to most complex
	NoObstaclePhrase string // describes a board without Obstacles, as in "wrong even on an empty grid"
	NoPath           string // the answer printed when no path exists

	MaxSide              int
	MaxPieces            int    // the total over all cell types with IsPiece
	TooManyPiecesMessage string // the message for a board with more than MaxPieces

	Statement Statement
	Generator GeneratorSpec

	// NewSolver returns a solver whose long searches call onProgress, if it is not nil.
	NewSolver       func(onProgress ProgressFunc) Solver
	Text, JSON, SVG Printer
	// EstimateStates returns the number of states that a textbook search may visit on b, and an
	// explanation for the author of a slow program. It requires a result solved with at least WithFlags.
	EstimateStates func(b *Board, result *Result) (stateCount int, explanation string)
}

// A Shape is the form of a puzzle's boards. Its value is the number of integers on a size line.
type Shape int

const (
	Square    Shape = 1
	Rectangle Shape = 2
)

// A Statement holds the constraints of the judge's problem statement. The solvers accept much larger input.
type Statement struct {
	HasCaseCount          bool // a file starts with its number of cases
	MaxSide               int
	MaxCases              int
	TimeLimit             time.Duration
	MemoryMB              int
	HasRuntimeAllowance   bool // Java and Python get more time and memory
	RejectsOptimizePragma bool // #pragma GCC optimize is a compile error
	// Standards are the versions of C and C++ that the judge is known to offer, each language's default first.
	Standards []string
	Samples   []string // the sample inputs, byte for byte
}

// A CellType is one kind of cell, with the limits on its count per board.
type CellType struct {
	Char         byte
	Name         string
	Min, Max     int
	StatementMax int // the maximum count that the statement allows
	IsPiece      bool
}

// Unlimited is the value of a count limit that does not apply.
const Unlimited = math.MaxInt32

// MaxCellTypes bounds len(Puzzle.CellTypes).
const MaxCellTypes = 8

// A Printer writes a solved case in one output format.
type Printer func(out *text.Output, b *Board, result *Result)

// CellType returns the entry for char, which must be in the puzzle's alphabet.
func (p *Puzzle) CellType(char byte) *CellType {
	return &p.CellTypes[slices.IndexFunc(p.CellTypes, func(cellType CellType) bool { return cellType.Char == char })]
}

// NewBoard returns a board of blank cells.
func (p *Puzzle) NewBoard(rows, cols int) Board {
	return Board{Puzzle: p, Rows: rows, Cols: cols, Cells: bytes.Repeat([]byte{p.Blank}, rows*cols)}
}

// ParseBoard returns the board that layout describes, with "/" between rows and "." for Blank.
func (p *Puzzle) ParseBoard(layout string) Board {
	rowCount := strings.Count(layout, "/") + 1
	cells := strings.ReplaceAll(layout, "/", "")
	cells = strings.ReplaceAll(cells, ".", string(p.Blank))
	return Board{Puzzle: p, Rows: rowCount, Cols: len(cells) / rowCount, Cells: []byte(cells)}
}

// A GeneratorSpec describes how to generate tests for a puzzle.
type GeneratorSpec struct {
	Kinds     []Kind    // the first has a path between opposite corners
	Subtasks  []Subtask // the last has the statement's full limits
	EdgeCases []EdgeCase
	MaxTests  []MaxTest

	// AssumedUnique, if not 0, is a char that the statement allows more than once on a board, although
	// accepted programs often assume that it is unique.
	AssumedUnique byte
	// OversizeSide, if not 0, is a side length above Statement.MaxSide that the judge is reported to test.
	OversizeSide int
}

// A Kind is a family of boards generated to have one property.
type Kind struct {
	Name, Description string
	Expensive         bool // slow for a textbook search
	// Fill populates b, a blank board of at least 2x2 cells, and may reduce its size. It uses only the optional
	// pieces listed in pieces. If b or pieces is too small for the property, the result is still a valid board.
	Fill func(rng *rand.Rand, b *Board, pieces string)
}

// A Subtask is a group of files in a judge's test set that have the same limits.
type Subtask struct {
	FileCount, CaseCount int
	MaxSide              int
	Pieces               string // the chars of the allowed optional pieces, each repeated up to its maximum count
}

// An EdgeCase is a group of small boards that test one behavior. Any solution should pass a puzzle's first EdgeCase.
type EdgeCase struct {
	Boards         string // space-separated, each in the syntax of ParseBoard
	WithSymmetries bool   // also test the rotations and reflections of each board
}

// A MaxTest is an input file that reaches a limit of the statement.
type MaxTest struct {
	Generate func(rng *rand.Rand, p *Puzzle) []Board
	// StressOnly marks a file that is valid but atypical of a judge. Test sets omit it, and stress runs it last.
	StressOnly bool
}
