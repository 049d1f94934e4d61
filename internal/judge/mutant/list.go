package mutant

import (
	"fmt"
	"slices"
)

// ruleInfix joins the two halves of a Rule: the puzzle's rule, and what the program's answers show.
const ruleInfix = "; the program answers as if "

// List returns the mutants of a game. Of two that match a program, the earlier one has the less specific Rule.
func List(game string) []Mutant {
	if game == "knight" {
		return slices.Concat(listAttackMutants(), listMoveMutants(), listRayMutants(), listSearchMutants(),
			listPathMutants("O"), listBoundsMutants("OKXPQCB"))
	}
	return listRescueMutants()
}

const boundsRule = "a path stays on the board" + ruleInfix + "a path could "

// listBoundsMutants returns the mutants with a wrong bounds check on the steps of chars.
func listBoundsMutants(chars string) []Mutant {
	const overrunRule = boundsRule + "go "
	const excludedEdgeRule = "a path may use the whole board" + ruleInfix + "no path could enter "
	var mutants []Mutant
	addMutant := func(name string, margin margins, rule string) {
		mutants = append(mutants, Mutant{Name: name + "-" + chars, Rule: rule, chars: chars, margins: margin})
	}
	addMutant("off-bottom", margins{bottom: 1}, overrunRule+"one past the last row")
	addMutant("off-right", margins{right: 1}, overrunRule+"one past the last column")
	addMutant("off-top", margins{top: 1}, overrunRule+"one before the first row")
	addMutant("off-left", margins{left: 1}, overrunRule+"one before the first column")
	addMutant("off-far-edges", margins{bottom: 1, right: 1}, overrunRule+"one past the last row and the last column")
	addMutant("off-near-edges", margins{top: 1, left: 1}, overrunRule+"one before the first row and the first column")
	addMutant("off-every-edge", margins{1, 1, 1, 1}, overrunRule+"one past every edge")
	addMutant("off-by-4", margins{bottom: 4, right: 4}, overrunRule+"far past the last row and the last column")
	addMutant("excludes-bottom", margins{bottom: -1}, excludedEdgeRule+"the last row")
	addMutant("excludes-right", margins{right: -1}, excludedEdgeRule+"the last column")
	addMutant("excludes-top", margins{top: -1}, excludedEdgeRule+"the first row")
	addMutant("excludes-left", margins{left: -1}, excludedEdgeRule+"the first column")
	addMutant("excludes-far-edges", margins{bottom: -1, right: -1}, excludedEdgeRule+"the last row or the last column")
	addMutant("excludes-near-edges", margins{top: -1, left: -1}, excludedEdgeRule+"the first row or the first column")
	return mutants
}

// listPathMutants returns the mutants common to both games. startChar is the char that moves: "O" or "r".
func listPathMutants(startChar string) []Mutant {
	const costRule = "the start itself costs nothing, and the last step counts; the program's answers are "
	return append(listBoundsMutants(startChar),
		Mutant{Name: "wraps-rows", mutation: wrapsRows, chars: startChar,
			Rule: boundsRule + "wrap from the end of one row into the next"},
		Mutant{Name: "wraps-around", mutation: wrapsAround, chars: startChar, variantCount: 2,
			Rule: boundsRule + "wrap around to the opposite edge (check for a negative index)"},
		Mutant{Name: "answer-plus-one", answerOffset: 1, Rule: costRule + "1 too large"},
		Mutant{Name: "answer-minus-one", answerOffset: -1, Rule: costRule + "1 too small"},
	)
}

// listPerturbedSteps returns the illegal steps of char that set one coordinate of step to a value within ±maxOffset.
func listPerturbedSteps(char byte, step point, maxOffset int) []point {
	var perturbedSteps []point
	for offset := -maxOffset; offset <= maxOffset; offset++ {
		for _, newStep := range []point{{offset, step.col}, {step.row, offset}} {
			if newStep != (point{}) && !slices.Contains(stepsByChar[char], newStep) {
				perturbedSteps = append(perturbedSteps, newStep)
			}
		}
	}
	return perturbedSteps
}

// pieceNames holds the subject by which a Rule refers to the pieces of each char.
var pieceNames = map[byte]string{
	'X': "the king", 'K': "black knights", 'C': "rooks", 'B': "bishops", 'Q': "the queen", 'P': "pawns",
}

// listAttackMutants returns the mutants that change which squares a piece type attacks.
func listAttackMutants() []Mutant {
	rules := map[byte]string{
		'X': "the king attacks all eight squares around it",
		'K': "a black knight (K) attacks all eight squares a knight's move away",
		'C': "a rook (C) attacks along its row and its column",
		'B': "a bishop (B) attacks along both diagonals",
		'Q': "the queen attacks as a rook and a bishop together",
		'P': "a pawn attacks the two squares diagonally below it",
	}
	var mutants []Mutant
	addMutant := func(name, chars, behavior string, steps ...point) {
		rule := rules[chars[0]] + ruleInfix + pieceNames[chars[0]] + " " + behavior
		mutants = append(mutants, Mutant{Name: name, Rule: rule, chars: chars, toggledSteps: steps})
	}
	addMutant("knights-are-kings", "K", "attacked like kings", slices.Concat(allSteps, knightMoves)...)
	addMutant("rooks-are-bishops", "C", "attacked diagonally instead", allSteps...)
	addMutant("bishops-are-rooks", "B", "attacked along rows and columns instead", allSteps...)
	addMutant("rooks-and-bishops-swapped", "CB", "and bishops (B) were swapped", allSteps...)
	addMutant("rooks-are-queens", "C", "also attacked diagonally", diagonalSteps...)
	addMutant("bishops-are-queens", "B", "also attacked along rows and columns", orthogonalSteps...)
	addMutant("pawns-attack-upward", "P", "attacked upward instead", diagonalSteps...)
	addMutant("pawns-attack-both-ways", "P", "also attacked upward", diagonalSteps[2:]...)
	addMutant("pawns-attack-ahead-too", "P", "also attacked straight down", point{1, 0})
	addMutant("pawns-attack-ahead", "P", "attacked straight down instead", point{1, -1}, point{1, 0}, point{1, 1})
	addMutant("pawns-attack-right", "P", "attacked to the right instead", point{1, -1}, point{-1, 1})
	addMutant("pawns-attack-left", "P", "attacked to the left instead", point{1, 1}, point{-1, -1})
	for _, char := range []string{"X", "Q"} {
		addMutant("omits-"+char+"-diagonals", char, "never attacked diagonally", diagonalSteps...)
		addMutant("omits-"+char+"-straights", char, "attacked only diagonally", orthogonalSteps...)
	}
	for _, char := range []byte("XKCBQP") {
		chars := string(char)
		if char == 'X' || char == 'K' || char == 'P' {
			mutants = append(mutants, Mutant{Name: "slides-" + chars, mutation: extendsAttacksToRays, chars: chars,
				Rule: rules[char] + ruleInfix + pieceNames[char] + " attacked at any distance in those directions"})
		}
		addMutant("omits-"+chars+"-all", chars, "attacked nothing", stepsByChar[char]...)
		for _, oldStep := range stepsByChar[char] {
			direction := oldStep.formatDirection()
			if char == 'K' {
				direction = oldStep.String()
			}
			addMutant("omits-"+chars+"-"+oldStep.String(), chars, "never attacked "+direction, oldStep)
		}
	}
	for _, chars := range []string{"P", "K", "X", "KXP"} {
		owner := map[string]string{"KXP": "some", "P": "a pawn's", "K": "a black knight's", "X": "the king's"}[chars]
		rule := "attacks end at the edge of the board" + ruleInfix + owner + " attacks wrapped "
		mutants = append(mutants,
			Mutant{Name: "attacks-wrap-around-" + chars, chars: chars, mutation: wrapsAround,
				Rule: rule + "around to the opposite edge (check for a negative index)"},
			Mutant{Name: "attacks-wrap-rows-" + chars, chars: chars, mutation: wrapsRows,
				Rule: rule + "from the end of one row into the next"})
	}
	return append(mutants, Mutant{Name: "nothing-attacks", mutation: ignoresAttacks,
		Rule: "the knight may not start or land on an attacked square" + ruleInfix + "no square were attacked"})
}

// listMoveMutants returns the mutants that change the knight's move table, or block its jumps.
func listMoveMutants() []Mutant {
	const moveRule = "a knight has eight moves" + ruleInfix + "the knight "
	var mutants []Mutant
	addMutant := func(name, behavior string, steps ...point) {
		mutants = append(mutants, Mutant{Name: name, Rule: moveRule + behavior, chars: "O", toggledSteps: steps})
	}
	for _, oldStep := range knightMoves {
		addMutant(fmt.Sprint("omits-O-", oldStep), fmt.Sprint("never moved ", oldStep), oldStep)
		for _, newStep := range listPerturbedSteps('O', oldStep, 2) {
			behavior := fmt.Sprint("moved ", newStep, " instead of ", oldStep)
			addMutant(fmt.Sprint("mistypes-", oldStep, "-as-", newStep), behavior, oldStep, newStep)
		}
	}
	const jumpRule = "knights jump over pieces" + ruleInfix + "an adjacent piece blocked a knight's "
	return append(mutants,
		Mutant{Name: "white-knight-jump-blocked", mutation: blocksJumps, chars: "O", Rule: jumpRule + "moves"},
		Mutant{Name: "black-knight-jump-blocked", mutation: blocksJumps, chars: "K", Rule: jumpRule + "attacks"},
		Mutant{Name: "knight-jumps-blocked", mutation: blocksJumps, chars: "OK", Rule: jumpRule + "moves and attacks"})
}

// listRayMutants returns the mutants that change where the attack ray of a rook, bishop or queen ends.
func listRayMutants() []Mutant {
	const rayRule = "a rook, bishop or queen attacks as far as the first piece in its way" + ruleInfix + "attacks "
	const chessboardRule = rayRule + "stopped after 7 or 8 squares (check for a loop bound from an 8x8 board)"
	var mutants []Mutant
	for _, char := range []byte("KXBCP") {
		mutants = append(mutants, Mutant{Name: "ignores-blocker-" + string(char), mutation: ignoresBlockers,
			chars: string(char), Rule: rayRule + "passed through " + pieceNames[char]})
	}
	return append(mutants,
		Mutant{Name: "ignores-blocker-all", mutation: ignoresBlockers, chars: "KXBCPQ",
			Rule: rayRule + "passed through every piece"},
		Mutant{Name: "ray-length-1", AttackRange: 1, Rule: rayRule + "stopped after one square"},
		Mutant{Name: "ray-length-7", AttackRange: 7, Rule: chessboardRule},
		Mutant{Name: "ray-length-8", AttackRange: 8, Rule: chessboardRule})
}

// listSearchMutants returns the mutants that change the BFS: its start, its captures or its visited set.
func listSearchMutants() []Mutant {
	const (
		defenseRule = "a defended piece may not be captured" + ruleInfix
		captureRule = "a captured piece stays captured" + ruleInfix + "the piece came back "
		stateRule   = "a square may be needed again after a capture" + ruleInfix + "each square were "
		stateHint   = " only once (check that the visited array is indexed by the captured set too)"
		orderCount  = 200 // move orders tried, of the 8! that exist
	)
	return []Mutant{
		{Name: "start-not-checked", mutation: skipsStartCheck, variantCount: 2,
			Rule: "if the start is attacked, the answer is -1" + ruleInfix + "the start were never attacked"},
		{Name: "skips-defended-king", mutation: skipsDefendedKing,
			Rule: "the king may be captured even if it is defended" + ruleInfix +
				"a defended king could not be captured"},
		{Name: "never-captures", mutation: neverCaptures,
			Rule: "an undefended piece may be captured" + ruleInfix + "only the king could be captured"},
		{Name: "defended-capturable", mutation: capturesDefended, Rule: defenseRule + "any piece could be captured"},
		{Name: "rays-exclude-blocker", mutation: raysExcludeBlocker, variantCount: 2,
			Rule: defenseRule + "a rook, bishop or queen did not defend the first piece in its way"},
		{Name: "captured-keep-attacking", mutation: keepsCapturedAttacks,
			Rule: "a captured piece stops attacking" + ruleInfix + "its squares stayed attacked"},
		{Name: "capture-frees-shared-squares", mutation: clearsSharedAttacks,
			Rule: "a square stays attacked until all its attackers are captured" + ruleInfix +
				"capturing one were enough"},
		{Name: "visited-ignores-captures", mutation: visitedIgnoresCaptures, variantCount: orderCount,
			Rule: stateRule + "visited" + stateHint},
		{Name: "visited-before-checked", mutation: marksVisitedBeforeCheck, variantCount: orderCount,
			Rule: stateRule + "tested for attacks" + stateHint},
		{Name: "shares-captures", mutation: sharesCapturedSet, variantCount: orderCount,
			Rule: "each path has its own captures" + ruleInfix +
				"a capture on one path removed the piece from all paths"},
		{Name: "revisit-undoes-a-capture", mutation: revisitUndoesCapture,
			Rule: captureRule + "when the knight returned to its square"},
		{Name: "keeps-latest-capture", mutation: keepsLatestCapture, Rule: captureRule + "after the next capture"},
		{Name: "superset-dominates-ignoring-steps", mutation: supersetDominates,
			Rule: "a state with more captures may be worse if it took more moves" + ruleInfix +
				"more were always better"},
	}
}

const stepOrderCount = 4 * 3 * 2 // permutations of the four steps

func listRescueMutants() []Mutant {
	const (
		stepRule  = "a step goes up, down, left or right" + ruleInfix
		sizeRule  = "a grid has N rows of M cells" + ruleInfix + "the bounds check "
		guardRule = "a guard can be killed, and costs 1 more than a step" + ruleInfix + "a guard "
		timeRule  = "the fastest path may not have the fewest steps; the program's answers are the times "
		orderRule = "cells must leave the queue in order of time, the smallest first" + ruleInfix
		pointRule = orderRule + "they left by row and column (check for a priority queue of (row, column, time))"
		startRule = "there may be several rescuers (r), and the nearest counts" + ruleInfix + "there were only the "
		// A search from the princess reverses every step, so the opposite mutation gives the same answers.
		reversalFormat = "%s (or %s, if it searches from the princess)"
	)
	var mutants []Mutant
	addMutant := func(name string, kind mutation, rule string) {
		mutants = append(mutants, Mutant{Name: name, Rule: rule, mutation: kind, chars: "r"})
	}
	addStepMutant := func(name, behavior string, steps ...point) {
		mutants = append(mutants, Mutant{Name: name, Rule: stepRule + behavior, chars: "r", toggledSteps: steps})
	}
	addStepMutant("only-down-and-right", fmt.Sprintf(reversalFormat, "no step went up or left", "down or right"),
		point{-1, 0}, point{0, -1})
	for _, oldStep := range orthogonalSteps {
		direction := oldStep.formatDirection()
		oppositeDirection := oldStep.negate().formatDirection()
		addStepMutant("omits-r-"+direction, fmt.Sprintf(reversalFormat, "no step went "+direction, oppositeDirection),
			oldStep)
		for _, newStep := range listPerturbedSteps('r', oldStep, 1) {
			behavior := fmt.Sprintf(reversalFormat, "steps went "+newStep.formatDirection()+" instead of "+direction,
				newStep.negate().formatDirection()+" instead of "+oppositeDirection)
			addStepMutant("mistypes-r-"+direction+"-as-"+newStep.formatDirection(), behavior, oldStep, newStep)
		}
	}
	addStepMutant("diagonal-steps", "steps also went diagonally", diagonalSteps...)
	addStepMutant("diagonal-steps-only", "steps went diagonally instead", allSteps...)
	mutants = append(mutants, listPathMutants("r")...)
	addMutant("swaps-dimensions", swapsDimensions, sizeRule+"had N and M swapped")
	addMutant("rows-for-both", usesRowsAsCols, sizeRule+"used N for both")
	addMutant("columns-for-both", usesColsAsRows, sizeRule+"used M for both")
	mutants = append(mutants,
		Mutant{Name: "roads-are-walls", costs: map[byte]int{'.': 0, '@': 0},
			Rule: "a road (@ on OpenJudge, . on HDU) can be entered" + ruleInfix + "roads were walls"},
		Mutant{Name: "walls-ignored", costs: map[byte]int{'#': 1},
			Rule: "a wall cannot be entered" + ruleInfix + "walls were roads"},
		Mutant{Name: "guards-are-walls", costs: map[byte]int{'x': 0}, Rule: guardRule + "were a wall"},
		Mutant{Name: "guards-are-free", costs: map[byte]int{'x': 1}, Rule: guardRule + "cost nothing extra"},
		Mutant{Name: "guards-cost-three", costs: map[byte]int{'x': 3}, Rule: guardRule + "cost 2 more"},
		Mutant{Name: "guards-are-avoided", costs: map[byte]int{'x': guardPenalty},
			Rule: "a detour around guards may be slower; the program's answers are the times of paths " +
				"with the fewest guards"},
		Mutant{Name: "cell-count-as-infinity", mutation: cellCountAsInfinity, variantCount: 2,
			Rule: "with guards, a time may exceed N*M" + ruleInfix +
				"that meant no path (check the value of infinity)"},
		Mutant{Name: "fifo-queue", mutation: fifoQueue, variantCount: 2 * stepOrderCount,
			Rule: timeRule + "of paths with the fewest steps (check for a BFS with a FIFO queue)"},
		Mutant{Name: "fifo-queue-early-exit", mutation: fifoQueueEarlyExit, variantCount: 2 * stepOrderCount,
			Rule: timeRule + "at which a BFS first pops the goal (check for an early return with a FIFO queue)"})
	addMutant("heap-by-point", heapByPoint, pointRule)
	addMutant("heap-by-point-no-relaxation", heapByPointNoRelaxation, pointRule)
	for _, isReversed := range []bool{false, true} {
		mutants = append(mutants, Mutant{Name: "max-heap", mutation: maxHeap, isReversed: isReversed,
			variantCount: 2 * stepOrderCount,
			Rule:         orderRule + "the largest left first (check for a max-heap, the default of priority_queue)"})
		// These answers depend on the step order on nearly every board, so each order is a separate mutant.
		for orderIndex := range stepOrderCount {
			addVariant := func(name string, kind mutation, behavior string) {
				mutants = append(mutants, Mutant{Name: name, Rule: orderRule + behavior, mutation: kind,
					isReversed: isReversed, variant: orderIndex})
			}
			addVariant("lifo-stack", lifoStack, "the newest left first (check for a stack or a reversed comparison)")
			addVariant("never-backtracks", dfsNoBacktracking, "it ran a DFS that never clears its visited array")
			addVariant("zero-one-deque", zeroOneDeque, "steps of cost 1 went to the front (check for a 0-1 BFS)")
		}
	}
	addMutant("first-rescuer-only", firstRescuerOnly, startRule+"first")
	addMutant("last-rescuer-only", lastRescuerOnly, startRule+"last")
	return mutants
}
