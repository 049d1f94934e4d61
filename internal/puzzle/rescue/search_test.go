package rescue

import (
	"math/rand/v2"
	"testing"

	"knightpath/internal/reference"
	"knightpath/internal/testutil"
)

func newChecker(t *testing.T) *testutil.Checker {
	t.Parallel()
	return testutil.NewChecker(t, Puzzle)
}

func TestAllSixCellGridsMatchReference(t *testing.T) {
	const cellCount = 6
	c := newChecker(t)
	for _, cols := range []int{1, 2, 3, 6} {
		for code := range 1 << (2 * cellCount) {
			for goal := range cellCount {
				b := Puzzle.NewBoard(cellCount/cols, cols)
				for i := range b.Cells {
					b.Cells[i] = "@#xr"[code>>(2*i)&3]
				}
				if b.Cells[goal] != road || b.Count(rescuer) == 0 {
					continue
				}
				b.Cells[goal] = princess
				c.CheckAgainstReference(&b)
			}
		}
	}
}

func TestRandomSizesMatchReference(t *testing.T) {
	c := newChecker(t)
	rng := rand.New(rand.NewPCG(4, 4))
	sides := []int{1, 2, 3, 5, 7, 8, 9, 15, 16, 17, 24, 33, 65}
	terrains := []string{"@.", "x", "@x#", "@@@x#", "xxx#", "@@@##", "@xxxx"}
	for range testutil.ScaleIterations(3000) {
		b := Puzzle.NewBoard(sides[rng.IntN(len(sides))], sides[rng.IntN(len(sides))])
		if len(b.Cells) < 5 {
			continue
		}
		testutil.PlaceRandomly(rng, &b, "arrrr"[:2+rng.IntN(2)*rng.IntN(4)], reference.Point{}, 100)
		terrain := terrains[rng.IntN(len(terrains))]
		for i, char := range b.Cells {
			if char == road {
				b.Cells[i] = terrain[rng.IntN(len(terrain))]
			}
		}
		c.CheckAgainstReference(&b)
	}
}

// Generated grids target the hard cases, which uniformly random grids rarely produce.
func TestGeneratedGridsMatchReference(t *testing.T) {
	c := newChecker(t)
	rng := rand.New(rand.NewPCG(5, 5))
	kinds := HDU.Generator.Kinds
	for i := range testutil.ScaleIterations(1200) {
		sideRange := 40
		if i%25 == 0 {
			sideRange = 199
		}
		b := HDU.NewBoard(2+rng.IntN(sideRange), 2+rng.IntN(sideRange))
		kinds[i%len(kinds)].Fill(rng, &b, "")
		c.CheckAgainstReference(&b)
	}
}
