package knight

import (
	"slices"

	"knightpath/internal/puzzle/board"
)

const statementPieces = "QCCBBKKPPPPPPPP"

var generatorSpec = board.GeneratorSpec{
	Kinds: []board.Kind{
		{
			Name:        "far",
			Description: "a path from one corner to the opposite one",
			Fill:        objective{useOppositeCorners: true, fitnessFunc: scoreSolvableBoard}.fillBoard,
		},
		{
			Name:        "capture",
			Description: "every path needs a capture",
			Fill:        objective{clusterNearKing: true, fitnessFunc: scoreRequiredCapture}.fillBoard,
		},
		{
			Name:        "sealed",
			Description: "no path, and many capturable pieces",
			Expensive:   true,
			Fill:        objective{clusterNearKing: true, useAllPieces: true, fitnessFunc: scoreNoPath}.fillBoard,
		},
		{
			Name:        "revisit",
			Description: "the shortest path revisits a square",
			Fill:        objective{clusterNearKing: true, fitnessFunc: scoreRevisit}.fillBoard,
		},
		{
			Name:        "long",
			Description: "a long path through many captures",
			Expensive:   true,
			Fill:        objective{clusterNearKing: true, useAllPieces: true, fitnessFunc: scorePathLength}.fillBoard,
		},
		{
			Name:        "blocked",
			Description: "the shortest path passes behind a piece that blocks a ray",
			Fill:        objective{clusterNearKing: true, fitnessFunc: scoreBlockedRay}.fillBoard,
		},
		{
			Name:        "guarded",
			Description: "the king is defended, and can still be captured",
			Fill:        objective{clusterNearKing: true, fitnessFunc: scoreDefendedKing}.fillBoard,
		},
		{
			Name:        "safe",
			Description: "any board on which the start is not attacked",
			Fill:        objective{fitnessFunc: scoreSafeStart}.fillBoard,
		},
		{Name: "random", Description: "pieces anywhere; the start is often attacked", Fill: objective{}.fillBoard},
	},
	Subtasks: []board.Subtask{
		{FileCount: 4, CaseCount: 5, MaxSide: 8},
		{FileCount: 2, CaseCount: 5, MaxSide: 8, Pieces: "KK"},
		{FileCount: 6, CaseCount: 5, MaxSide: 50, Pieces: "QKK"},
		{FileCount: 8, CaseCount: 5, MaxSide: 50, Pieces: statementPieces},
	},
	EdgeCases:    edgeCases,
	MaxTests:     maxTests,
	OversizeSide: 55,
}

// maxFitness is the fitness of a board that meets its objective.
const maxFitness = board.Unlimited

func scoreCondition(isMet bool) int {
	if isMet {
		return maxFitness
	}
	return 0
}

func scoreSafeStart(*candidate) int { return maxFitness }

func scoreSolvableBoard(c *candidate) int {
	distance, _ := c.floodFill()
	return scoreCondition(distance != unreachable)
}

func scoreDefendedKing(c *candidate) int {
	if c.findAttackers(c.pieces[c.kingIndex].address, c.allPieces) == 0 {
		return 0
	}
	return scoreSolvableBoard(c)
}

func scoreRequiredCapture(c *candidate) int {
	distance, capturedSet := c.floodFill()
	return scoreCondition(distance != unreachable && capturedSet != 0)
}

func scoreNoPath(c *candidate) int {
	distance, capturedSet := c.floodFill()
	if distance != unreachable {
		return 0
	}
	return max(scoreCondition(capturedSet == c.capturableSet), 1+capturedSet.popCount())
}

func scoreRevisit(c *candidate) int {
	distance, _ := c.findShortestPath(true)
	if distance == unreachable {
		return 0
	}
	for i, sq := range c.path {
		if slices.Contains(c.path[:i], sq) {
			return maxFitness
		}
	}
	return 0
}

// scoreBlockedRay requires a path square on a slider's ray, behind a piece that blocks the ray.
func scoreBlockedRay(c *candidate) int {
	distance, _ := c.findShortestPath(true)
	if distance == unreachable {
		return 0
	}
	for _, pattern := range attackPatterns {
		for pieces := c.getPieces(pattern.char); pattern.isSlider && pieces != 0; pieces = pieces.clearLowestBit() {
			slider := &c.pieces[pieces.findLowestBit()]
			if slices.Contains(c.path, slider.square) {
				continue
			}
			for _, offset := range pattern.offsets {
				for sq := slider.add(offset); c.contains(sq); sq = sq.add(offset) {
					if !slider.attackedSquares.hasBit(c.locateBit(sq)) && slices.Contains(c.path[:distance], sq) {
						return maxFitness
					}
				}
			}
		}
	}
	return 0
}

func scorePathLength(c *candidate) int {
	distance, _ := c.findShortestPath(false)
	if distance == unreachable {
		return 0
	}
	return distance
}
