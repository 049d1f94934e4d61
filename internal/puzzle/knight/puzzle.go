// Package knight solves Luogu P3930: the minimum number of moves for a white knight to capture
// the black king without moving to an attacked square.
package knight

import (
	"time"

	"knightpath/internal/puzzle/board"
)

const (
	empty       = '.'
	whiteKnight = 'O'
	king        = 'X'
	queen       = 'Q'
	rook        = 'C'
	bishop      = 'B'
	blackKnight = 'K'
	pawn        = 'P'
)

const (
	maxSide   = 200
	maxPieces = 63
)

// Puzzle is the game as Luogu specifies it.
var Puzzle = &board.Puzzle{
	Name:        "knight",
	Game:        "knight",
	DisplayName: "knight board",
	Shape:       board.Square,
	CellTypes: []board.CellType{
		{Char: empty, Name: "empty square", Max: board.Unlimited, StatementMax: board.Unlimited},
		{Char: whiteKnight, Name: "white knight", Min: 1, Max: 1, StatementMax: 1},
		{Char: king, Name: "king", Min: 1, Max: 1, StatementMax: 1, IsPiece: true},
		{Char: queen, Name: "queen", Max: board.Unlimited, StatementMax: 1, IsPiece: true},
		{Char: rook, Name: "rook", Max: board.Unlimited, StatementMax: 2, IsPiece: true},
		{Char: bishop, Name: "bishop", Max: board.Unlimited, StatementMax: 2, IsPiece: true},
		{Char: blackKnight, Name: "black knight", Max: board.Unlimited, StatementMax: 2, IsPiece: true},
		{Char: pawn, Name: "pawn", Max: board.Unlimited, StatementMax: 8, IsPiece: true},
	},
	Blank:                empty,
	Start:                whiteKnight,
	Goal:                 king,
	Obstacles:            "PKCBQ",
	NoObstaclePhrase:     "with the king alone",
	NoPath:               "-1",
	MaxSide:              maxSide,
	MaxPieces:            maxPieces,
	TooManyPiecesMessage: "too many black pieces; expected at most 63, the king included",
	Statement: board.Statement{
		MaxSide:               50,
		MaxCases:              5,
		TimeLimit:             3 * time.Second,
		MemoryMB:              512,
		RejectsOptimizePragma: true,
		Standards:             []string{"C++14", "C++98", "C++11", "C++17", "C++20", "C++23", "C99"},
		Samples:               samples,
	},
	EstimateStates: estimateStates,
	Generator:      generatorSpec,
	NewSolver:      func(onProgress board.ProgressFunc) board.Solver { return &solver{onProgress: onProgress} },
	Text:           printText,
	JSON:           printJSON,
	SVG:            printSVG,
}

// A square is a row and a column, or the difference between two.
type square struct{ row, col int }

func (s square) toPoint() board.Point { return board.Pt(s.row, s.col) }

func (s square) add(offset square) square { return square{s.row + offset.row, s.col + offset.col} }

var (
	knightOffsets = []square{{-2, -1}, {-2, 1}, {-1, -2}, {-1, 2}, {1, -2}, {1, 2}, {2, -1}, {2, 1}}
	directions    = []square{{-1, 0}, {1, 0}, {0, -1}, {0, 1}, {-1, -1}, {-1, 1}, {1, -1}, {1, 1}}
)

type attackPattern struct {
	char     byte
	offsets  []square
	isSlider bool // each offset repeats along a ray
}

// attackPatterns starts with the types that attack the most squares.
var attackPatterns = [...]attackPattern{
	{queen, directions, true},
	{rook, directions[:4], true},
	{bishop, directions[4:], true},
	{blackKnight, knightOffsets, false},
	{king, directions, false},
	{pawn, directions[6:], false},
}
