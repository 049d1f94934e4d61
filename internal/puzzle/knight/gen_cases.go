package knight

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"knightpath/internal/puzzle/board"
)

var samples = []string{
	`8
...X....
........
........
........
........
........
........
......O.
`, `8
......X.
........
.O......
...P.Q.C
.....B..
........
...K....
........
`,
}

var edgeCases = []board.EdgeCase{
	{Boards: "..../...O/..../X... ....X/...../..O../...../....."}, // a path with no captures
	{Boards: ".../.XO/..."},                                           // a board with no path
	{Boards: "O../..X/...", WithSymmetries: true},                     // the knight's eight moves
	{Boards: ".X./O../..K"},                                           // an attacked start
	{Boards: "O../.../..X O..X/..../..../....", WithSymmetries: true}, // the king's attacks
	{Boards: "K.../..../O.../...X", WithSymmetries: true},             // a black knight's attacks
	{Boards: ".../.C./X.O ..X/O../.C.", WithSymmetries: true},         // a rook's attacks
	{Boards: "X.O/..B/... ..X/..B/..O", WithSymmetries: true},         // a bishop's attacks
	{Boards: "O../.K./X.Q O.XQ/..../..../....", WithSymmetries: true}, // the queen's attacks
	{ // a pawn's attacks
		Boards: ".PO/.../..X OP./.../X.. ...X/..../O.../.P.. X.../...P/...O/.... ..../P..O/..../X...",
	},
	{Boards: ".../X../.KO ..../X.../..KK/...O"},                   // jumps over a piece
	{Boards: ".K./..O/X.. O.X/.../..Q"},                           // capturing a defended king
	{Boards: "X../..Q/O.. X.../..../O.../.KQ."},                   // a capture
	{Boards: "O.K/.../.QX ..X/P../QBO"},                           // a defended piece
	{Boards: "...K/..O./..../X..Q"},                               // a square with two attackers
	{Boards: "..../.O.X/..../Q... ..Q../...C./.C.../...../O..X."}, // revisiting a square
	{ // a piece that blocks a ray
		Boards: "...../...../...../...../O.XKC ..Q/X.K/..O O.XC/..../..../.... O../P.X/Q.. CBO/.../.X. O../.CX/..Q",
	},
	{Boards: "X..PQ/....K/....B/..O../....."},                               // two blockers on one ray
	{Boards: "PX..B/....O/.C.../P..../..... ..O../P...B/.P.../.PP../X.B.."}, // unnecessary captures
	{Boards: "...../...P./..P../....P/.X..O"},                               // a capture that is expanded too early
	{ // a ray longer than a chessboard's
		Boards: "O........C/........../........../........../....X...../" +
			"........../........../........../........../..........",
		WithSymmetries: true,
	},
}

var maxTests = []board.MaxTest{
	{Generate: generateMaxDistanceBoards}, // rays from edge to edge, and a path of over 255 moves
	{Generate: generateWorstCaseBoards},   // the maximum state count within the statement
}

// longestPathBoard needs 257 moves. It was found by simulated annealing, so longer paths may exist.
const longestPathBoard = "" +
	".P............/" +
	"P...P........./" +
	"............../" +
	"P............./" +
	"P.....B....K../" +
	".P............/" +
	".......K....../" +
	".....C......../" +
	".P...........B/" +
	"..C.........../" +
	"...P........../" +
	"X............./" +
	"......O......./" +
	"........Q....."

// generateMaxDistanceBoards returns four boards whose start is attacked from the far edge, and longestPathBoard.
func generateMaxDistanceBoards(_ *rand.Rand, p *board.Puzzle) []board.Board {
	side := p.Statement.MaxSide
	lastIndex := side - 1
	var boards []board.Board
	for _, attack := range []struct {
		char     byte
		from, to square
	}{
		{rook, square{0, 0}, square{0, lastIndex}},
		{queen, square{lastIndex, 0}, square{0, 0}},
		{bishop, square{0, 0}, square{lastIndex, lastIndex}},
		{queen, square{0, lastIndex}, square{lastIndex, 0}},
	} {
		b := p.NewBoard(side, side)
		b.Row(attack.from.row)[attack.from.col] = attack.char
		b.Row(attack.to.row)[attack.to.col] = whiteKnight
		b.Row(side / 2)[side/3] = king
		boards = append(boards, b)
	}
	return append(boards, p.ParseBoard(longestPathBoard))
}

// generateWorstCaseBoards returns three boards on which a naive BFS visits every state, and two
// with long paths, for programs that detect unsolvable boards early.
func generateWorstCaseBoards(rng *rand.Rand, p *board.Puzzle) []board.Board {
	kinds := p.Generator.Kinds
	longKind := kinds[slices.IndexFunc(kinds, func(k board.Kind) bool { return k.Name == "long" })]
	var boards []board.Board
	for range 3 {
		boards = append(boards, generateAllSubsetsBoard(rng, p))
	}
	for len(boards) < p.Statement.MaxCases {
		b := p.NewBoard(p.Statement.MaxSide, p.Statement.MaxSide)
		longKind.Fill(rng, &b, statementPieces)
		boards = append(boards, b)
	}
	return boards
}

// generateAllSubsetsBoard returns a board with no path, on which no piece defends another. The black knights
// attack both squares from which the king can be captured, and the other 13 pieces can be captured in any order.
func generateAllSubsetsBoard(rng *rand.Rand, p *board.Puzzle) board.Board {
	const cornerSize, edgeMargin, minGap = 8, 3, 3
	side := p.Statement.MaxSide
	b := p.NewBoard(side, side)
	b.Row(0)[0] = king
	b.Row(3)[3] = blackKnight
	b.Row(0)[4] = blackKnight
	regionSide := side - cornerSize - edgeMargin
	var placedSquares []square
	for unplacedChars := "OQCCBBPPPPPPPP"; unplacedChars != ""; {
		sq := square{cornerSize + rng.IntN(regionSide), cornerSize + rng.IntN(regionSide)}
		conflictsWith := func(placedSquare square) bool {
			rowDelta := max(sq.row-placedSquare.row, placedSquare.row-sq.row)
			colDelta := max(sq.col-placedSquare.col, placedSquare.col-sq.col)
			return rowDelta == 0 || colDelta == 0 || rowDelta == colDelta || max(rowDelta, colDelta) <= minGap
		}
		if !slices.ContainsFunc(placedSquares, conflictsWith) {
			b.Row(sq.row)[sq.col] = unplacedChars[0]
			placedSquares = append(placedSquares, sq)
			unplacedChars = unplacedChars[1:]
		}
	}
	return b
}

func estimateStates(b *board.Board, result *board.Result) (stateCount int, reason string) {
	if !result.Found && hasAttackedStart(b, result) {
		return 0, "the start is attacked, so there is nothing to search."
	}
	capturableCount := 0
	for cell, char := range b.Cells {
		isCapturable := char != empty && char != whiteKnight && char != king && char != blackKnight
		if isCapturable && (result.Found || result.Flags[cell]&board.Reached != 0) {
			capturableCount++
		}
	}
	searchExtent := "with no path, a BFS visits every reachable state"
	if result.Found {
		searchExtent = fmt.Sprintf("a BFS visits every state at a distance below %d", result.Cost)
	}
	reason = fmt.Sprintf("%d pieces can be captured, so each of %d squares has up to 2^%[1]d states, and %[3]s. "+
		"A fast solution keeps a flat visited array of one bit or byte per state, and precomputes the attacks.",
		capturableCount, len(b.Cells), searchExtent)
	return len(b.Cells) << min(capturableCount, 15), reason // the cap keeps this within 32 bits
}
