package testutil

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"knightpath/internal/reference"
)

// An explanation is one line of explain --json.
type explanation struct {
	Puzzle   string
	Answer   *int
	Reason   string
	Path     []position `json:"route"`
	Guards   []position
	Captures []capture
}

// A position is a 1-based row and column.
type position [2]int

func (p position) toPoint() reference.Point { return reference.Point{Row: p[0] - 1, Col: p[1] - 1} }

type capture struct {
	Move     int
	Piece    string
	Position position `json:"at"`
}

var pieceNames = map[byte]string{
	'C': "rook", 'K': "black knight", 'B': "bishop", 'Q': "queen", 'X': "king", 'P': "pawn",
}

// VerifyPath checks a line of explain --json against the rules, and returns its answer.
func VerifyPath(g reference.Grid, line []byte) (int, error) {
	var e explanation
	if err := json.Unmarshal(line, &e); err != nil {
		return 0, err
	}
	if e.Answer == nil {
		return reference.NoPath, verifyReason(g, e)
	}
	for _, pos := range e.Path {
		if !g.Contains(pos.toPoint()) {
			return 0, fmt.Errorf("path position %v is out of bounds", pos)
		}
	}
	endpoints := string([]byte{g.At(e.Path[0].toPoint()), g.At(e.Path[len(e.Path)-1].toPoint())})
	if endpoints != "OX" && endpoints != "ra" {
		return 0, fmt.Errorf(`path endpoints are %q, expected "OX" or "ra"`, endpoints)
	}
	replayPath := replayRescuePath
	if e.Puzzle == "knight" {
		replayPath = replayKnightPath
	}
	cost, err := replayPath(g, e)
	if err == nil && cost != *e.Answer {
		return 0, fmt.Errorf("path cost is %d, but the answer is %d", cost, *e.Answer)
	}
	return cost, err
}

func replayKnightPath(g reference.Grid, e explanation) (int, error) {
	var (
		game     = reference.NewGame(g)
		captured uint64
		captures []capture
	)
	for moveIndex, from := range e.Path[:len(e.Path)-1] {
		p := from.toPoint()
		if game.GetPieceBit(p)&^captured != 0 {
			captured |= game.GetPieceBit(p)
			captures = append(captures, capture{moveIndex, pieceNames[g.At(p)], from})
		}
		jump := e.Path[moveIndex+1].toPoint().Sub(p)
		if g.At(p) == 'X' || game.IsAttacked(p, captured) || !slices.Contains(reference.KnightMoves, jump) {
			return 0, fmt.Errorf("illegal position or jump at move %d, from %v", moveIndex, from)
		}
	}
	if !slices.Equal(captures, e.Captures) {
		return 0, fmt.Errorf("captures are %v, expected %v", e.Captures, captures)
	}
	return len(e.Path) - 1, nil
}

func replayRescuePath(g reference.Grid, e explanation) (int, error) {
	var guards []position
	for stepIndex, to := range e.Path[1:] {
		char := g.At(to.toPoint())
		step := to.toPoint().Sub(e.Path[stepIndex].toPoint())
		if char == '#' || !slices.Contains(reference.OrthogonalSteps, step) {
			return 0, fmt.Errorf("illegal step %d, to %v", stepIndex+1, to)
		}
		if char == 'x' {
			guards = append(guards, to)
		}
	}
	if !slices.Equal(guards, e.Guards) {
		return 0, fmt.Errorf("guards are %v, expected %v", e.Guards, guards)
	}
	return len(e.Path) - 1 + len(guards), nil
}

var piecePattern = regexp.MustCompile(`the (rook|black knight|bishop|queen|king|pawn) at row (\d+), column (\d+)`)

// verifyReason checks the pieces that e.Reason names, and its claims about the start and the last jumps.
func verifyReason(g reference.Grid, e explanation) error {
	if e.Reason == "" || e.Path != nil {
		return fmt.Errorf("expected a reason and no path, found reason %q and path %v", e.Reason, e.Path)
	}
	if e.Puzzle != "knight" {
		return nil
	}
	var namedPieces []reference.Point
	for _, match := range piecePattern.FindAllStringSubmatch(e.Reason, -1) {
		row, _ := strconv.Atoi(match[2])
		col, _ := strconv.Atoi(match[3])
		p := position{row, col}.toPoint()
		if pieceNames[g.At(p)] != match[1] {
			return fmt.Errorf("reason names %s, which is not on the board", match[0])
		}
		namedPieces = append(namedPieces, p)
	}
	if namedPieces == nil {
		return fmt.Errorf("reason %q names no piece", e.Reason)
	}

	game := reference.NewGame(g)
	isAttackedByNamedPiece := func(p reference.Point) bool {
		return slices.ContainsFunc(namedPieces, func(from reference.Point) bool {
			return slices.Contains(game.ListAttacks(from, 0), p)
		})
	}
	start := g.FindPoints("O")[0]
	claimsStartAttacked := strings.HasPrefix(e.Reason, "the start is attacked")
	if claimsStartAttacked != game.IsAttacked(start, 0) || claimsStartAttacked != isAttackedByNamedPiece(start) {
		return fmt.Errorf("reason %q contradicts the attacks on the start", e.Reason)
	}
	for _, move := range reference.KnightMoves {
		p := g.FindPoints("X")[0].Add(move)
		if strings.HasPrefix(e.Reason, "every last jump") && g.Contains(p) && !isAttackedByNamedPiece(p) {
			return fmt.Errorf("no piece in the reason attacks %v, from which a jump captures the king", p)
		}
	}
	return nil
}
