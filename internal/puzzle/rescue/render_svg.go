package rescue

import (
	"math"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/render"
	"knightpath/internal/text"
)

const (
	wallColor     = "#3b4252"
	guardColor    = "#f2b43c"
	princessColor = "#b0249a"
)

func printSVG(out *text.Output, b *board.Board, result *board.Result) {
	const terrainLegend = "Dark cells are walls, amber ones guards. "
	legend := "A red dot marks a guard killed."
	if !result.Found {
		legend = "A green tint covers the region that the rescuer is walled into."
	}
	cellSize := min(max(1000/max(b.Rows, b.Cols), 5), 48)
	summary := writeSummary(new(text.Buffer), result)
	c := render.NewCanvas(&out.Buffer, b, result, cellSize, string(*summary), terrainLegend+legend)
	defer c.Close()

	c.Printf(`<rect width="%d" height="%d" fill="#fff"`, b.Cols, b.Rows)
	c.Linef(` stroke="%s" stroke-width=".06"/>`, render.TextColor)
	// The terrain is less opaque on a large grid, where it would obscure the path.
	opacity := 1 / math.Sqrt(min(c.Zoom, 3))
	c.FillCells(b.Cells, 0xFF, wall, wallColor, opacity)
	c.FillCells(b.Cells, 0xFF, guard, guardColor, opacity)
	c.FillCells(result.Flags, board.Reached, board.Reached, render.Green, .45)
	drawPath(c, result.Path)
	drawKilledGuards(c, result)
	drawEndpoints(c, b, rescuer, render.Blue)
	drawEndpoints(c, b, princess, princessColor)
}

func drawPath(c *render.Canvas, path []board.Point) {
	width := min(.26*c.Zoom, .9*max(1, c.Zoom/4))
	writeStartTag := func(start int) {
		x, y := render.GetCellCenter(path[start])
		c.Printf(`<path fill="none" stroke="%s" stroke-width="%.2f" d="M%g %g`, render.Blue, width, x, y)
	}
	c.DrawPaths(len(path)-1, writeStartTag, func(start int) int {
		end := findRunEnd(path, start)
		if path[end].Row != path[start].Row {
			c.Byte('v').Int(int(path[end].Row - path[start].Row))
		} else {
			c.Byte('h').Int(int(path[end].Col - path[start].Col))
		}
		return end
	})
}

// drawKilledGuards draws a dot, as a zero-length stroke with round caps, on each killed guard.
func drawKilledGuards(c *render.Canvas, result *board.Result) {
	width := min(.54*c.Zoom, 1.2)
	writeStartTag := func(int) {
		c.Printf(`<path stroke="%s" stroke-width="%.2f" transform="translate(.5 .5)" d="`, render.Red, width)
	}
	c.DrawPaths(len(result.CaptureSteps), writeStartTag, func(i int) int {
		p := result.Path[result.CaptureSteps[i]]
		c.Byte('M').Int(int(p.Col)).Byte(' ').Int(int(p.Row)).Str("h0")
		return i + 1
	})
}

func drawEndpoints(c *render.Canvas, b *board.Board, char byte, color string) {
	const maxBadgeCount = 400 // more would overlap, and each takes 250 bytes
	if b.Count(char) > maxBadgeCount {
		c.FillCells(b.Cells, 0xFF, char, color, .5)
		return
	}
	for index := b.Find(char, 0); index >= 0; index = b.Find(char, index+1) {
		x, y := render.GetCellCenter(board.Pt(b.Locate(index)))
		c.DrawBadge(x, y, .45*c.Zoom, color, string(char))
	}
}
