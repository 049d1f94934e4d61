package reference

// OrthogonalSteps holds the step offsets of a rescuer, which are also the directions of a rook.
var OrthogonalSteps = []Point{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}

// SolveRescue runs queue-based Bellman-Ford (SPFA). It returns the minimum time or NoPath, and the cells that it
// reached.
func SolveRescue(g Grid) (answer int, isReached map[Point]bool) {
	arrivalTimes := make(map[Point]int)
	isReached = make(map[Point]bool)
	queue := g.FindPoints("r")
	for _, p := range queue {
		isReached[p] = true
	}
	for ; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		for _, step := range OrthogonalSteps {
			to := from.Add(step)
			if !g.Contains(to) || g.At(to) == '#' {
				continue
			}
			arrivalTime := arrivalTimes[from] + 1
			if g.At(to) == 'x' {
				arrivalTime++
			}
			if !isReached[to] || arrivalTime < arrivalTimes[to] {
				isReached[to] = true
				arrivalTimes[to] = arrivalTime
				queue = append(queue, to)
			}
		}
	}
	princess := g.FindPoints("a")[0]
	if !isReached[princess] {
		return NoPath, isReached
	}
	return arrivalTimes[princess], isReached
}
