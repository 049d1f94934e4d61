package reference

import "slices"

// KnightMoves holds the move offsets of a white or black knight.
var KnightMoves = []Point{{1, 2}, {2, 1}, {-1, 2}, {-2, 1}, {1, -2}, {2, -1}, {-1, -2}, {-2, -1}}

var (
	diagonalSteps = []Point{{1, -1}, {1, 1}, {-1, -1}, {-1, 1}}
	attackSteps   = map[byte][]Point{
		'X': slices.Concat(OrthogonalSteps, diagonalSteps),
		'Q': slices.Concat(OrthogonalSteps, diagonalSteps),
		'C': OrthogonalSteps,
		'B': diagonalSteps,
		'K': KnightMoves,
		'P': {{1, -1}, {1, 1}},
	}
)

// A Game is a knight board with indexed black pieces: bit i of a captured set represents pieces[i].
type Game struct {
	Grid
	pieces      []Point
	attackCache map[uint64]map[Point]bool // attacked squares by captured set
}

// NewGame returns the Game of a knight board.
func NewGame(g Grid) *Game {
	return &Game{g, g.FindPoints("CKBQXP"), make(map[uint64]map[Point]bool)}
}

// GetPieceBit returns the bit of the piece at p, or 0 if p has no piece.
func (g *Game) GetPieceBit(p Point) uint64 {
	if i := slices.Index(g.pieces, p); i >= 0 {
		return 1 << i
	}
	return 0
}

// ListAttacks returns the squares that the piece at from attacks once the pieces in captured are removed.
func (g *Game) ListAttacks(from Point, captured uint64) []Point {
	var attackedSquares []Point
	char := g.At(from)
	isSlidingPiece := char == 'Q' || char == 'C' || char == 'B'
	for _, step := range attackSteps[char] {
		for p := from.Add(step); g.Contains(p); p = p.Add(step) {
			attackedSquares = append(attackedSquares, p)
			if !isSlidingPiece || g.GetPieceBit(p)&^captured != 0 {
				break
			}
		}
	}
	return attackedSquares
}

// IsAttacked reports whether p is attacked once the pieces in captured are removed.
func (g *Game) IsAttacked(p Point, captured uint64) bool {
	if g.attackCache[captured] == nil {
		g.attackCache[captured] = make(map[Point]bool)
		for _, from := range g.pieces {
			if g.GetPieceBit(from)&captured != 0 {
				continue
			}
			for _, to := range g.ListAttacks(from, captured) {
				g.attackCache[captured][to] = true
			}
		}
	}
	return g.attackCache[captured][p]
}

// SolveKnight runs a BFS over (square, captured set) states. It returns the minimum move count or NoPath, and the
// squares that it reached.
func SolveKnight(g Grid) (answer int, isReached map[Point]bool) {
	type state struct {
		Point
		captured uint64
	}
	game := NewGame(g)
	start := state{Point: g.FindPoints("O")[0]}
	if game.IsAttacked(start.Point, 0) {
		return NoPath, nil
	}
	distances := map[state]int{start: 0}
	isReached = make(map[Point]bool)
	for queue := []state{start}; len(queue) > 0; queue = queue[1:] {
		currentState := queue[0]
		isReached[currentState.Point] = true
		for _, move := range KnightMoves {
			p := currentState.Add(move)
			if !g.Contains(p) {
				continue
			}
			if g.At(p) == 'X' {
				return distances[currentState] + 1, isReached
			}
			nextState := state{p, currentState.captured | game.GetPieceBit(p)}
			_, isVisited := distances[nextState]
			if !isVisited && !game.IsAttacked(p, nextState.captured) {
				distances[nextState] = distances[currentState] + 1
				queue = append(queue, nextState)
			}
		}
	}
	return NoPath, isReached
}
