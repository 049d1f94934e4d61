package knight

import (
	"math"
	"strings"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/puzzle/render"
	"knightpath/internal/text"
)

// Pieces are SVG paths in a box 100 units wide, centered on the origin, so that no chess font is needed.
const (
	pieceBasePath = "M-27 40v-9h54v9z"
	knightOutline = "M-19 31c0-17 14-21 17-35l-17 10-11-9 17-24 2-12 10 8c22 2 28 28 23 62z"
)

var pieceOutlines = [...]string{
	pawn:        "M-18 31c8-10 10-19 10-27h-7v-6h8a14 14 0 1 1 14 0h8v6h-7c0 8 2 17 10 27z",
	rook:        "M-19 31l4-41-8-6v-20h10v8h8v-8h10v8h8v-8h10v20l-8 6 4 41z",
	bishop:      "M-15 31l6-16c-16-10-13-28 5-44a6 6 0 1 1 8 0l6 7-9 14 4 3 9-12c8 12 8 25-5 32l6 16z",
	queen:       "M-21 31l-15-53 18 25-1-37 12 33 7-39 7 39 12-33-1 37 18-25-15 53z",
	king:        "M-19 31c-24-30-14-52 15-40v-15h-9v-8h9v-9h8v9h9v8h-9v15c29-12 39 10 15 40z",
	whiteKnight: knightOutline,
	blackKnight: knightOutline,
}

type svgRenderer struct {
	*render.Canvas
	board       *board.Board
	result      *board.Result
	badgeRadius float64 // of the circle around a move number
	labelBuffer []byte
}

func printSVG(out *text.Output, b *board.Board, result *board.Result) {
	r := svgRenderer{board: b, result: result}
	r.badgeRadius = min(.23*math.Sqrt(max(1, float64(b.Rows)/12)), .85)
	cellSize := min(max(1200/b.Rows, 12), 56)
	labels, buffer := appendMoveLabels(nil, nil, result.Path)
	r.labelBuffer = buffer
	summary := writeSummary(new(text.Buffer), result)
	r.Canvas = render.NewCanvas(&out.Buffer, b, result, cellSize, string(*summary), r.buildLegend(labels)...)
	defer r.Close()

	r.drawSquares()
	for move := 1; move < len(result.Path); move++ {
		r.drawArrow(result.Path[move-1], result.Path[move])
	}
	for cell, char := range b.Cells {
		if char != empty {
			r.drawPiece(board.Pt(b.Locate(cell)), char)
		}
	}
	for cell, flags := range result.Flags {
		if flags&board.Blocker != 0 {
			r.drawRing(board.Pt(b.Locate(cell)))
		}
	}
	for _, move := range result.CaptureSteps {
		r.drawRing(result.Path[move])
	}
	for _, l := range labels {
		r.drawMoveLabel(l)
	}
}

// buildLegend returns the legend lines, and the move numbers that do not fit their squares.
func (r *svgRenderer) buildLegend(labels []label) []string {
	const ringLegend = " A red ring marks a piece named above."
	switch {
	case !r.result.Found && hasAttackedStart(r.board, r.result):
		return []string{"Red squares are attacked." + ringLegend}
	case !r.result.Found:
		return []string{"Red squares are attacked for good, green ones can be reached." + ringLegend}
	}
	legend := []string{"Red squares are attacked."}
	if len(r.result.CaptureSteps) > 0 {
		legend[0] = "Solid red squares stay attacked. " +
			"Striped ones are attacked until a capture, ringed in red, frees them."
	}
	for _, l := range labels {
		if moves := strings.Split(string(r.labelBuffer[l.start:l.end]), ","); len(moves) > maxBadgeMoveCount {
			legend = append(legend, moves[0]+"+ is moves "+strings.Join(moves, ", "))
		}
	}
	return legend
}

func (r *svgRenderer) drawSquares() {
	r.Str(`<defs><pattern id="squares" width="2" height="2" patternUnits="userSpaceOnUse">`)
	r.Linef(`<path d="M0 0h2v2h-2z" fill="#f6f1e4"/><path d="M1 0h1v1h-2v1h1z" fill="#e0d7c0"/></pattern>`)
	r.Str(`<marker id="head" viewBox="0 -2 4 4" refX="3" markerWidth="4" markerHeight="4" orient="auto">`)
	r.Linef(`<path d="M0-2l4 2-4 2z" fill="%s"/></marker></defs>`, render.Blue)
	r.Linef(`<rect width="%d" height="%[1]d" fill="url(#squares)" stroke="%s" stroke-width=".04"/>`,
		r.board.Rows, render.TextColor)
	r.FillCells(r.result.Flags, board.Attacked|board.Freed, board.Attacked, render.Red, .27)
	if len(r.result.CaptureSteps) > 0 {
		r.drawFreedStripes()
	}
	r.FillCells(r.result.Flags, board.Reached, board.Reached, render.Green, .35)
}

func (r *svgRenderer) drawFreedStripes() {
	r.Printf(`<path stroke="%s" stroke-opacity=".4" stroke-width=".06" d="`, render.Red)
	for cell, flags := range r.result.Flags {
		if flags&board.Freed != 0 {
			row, col := r.board.Locate(cell)
			r.Printf("M%d %dm.08 .42l.34-.34m-.34 .84l.84-.84m-.34 .84l.34-.34", col, row)
		}
	}
	r.Linef(`"/>`)
}

// drawArrow leaves a gap at both centers, and shifts to its right so that the reverse move does not overlap it.
func (r *svgRenderer) drawArrow(from, to board.Point) {
	const lateralOffset = .08
	x1, y1 := render.GetCellCenter(from)
	x2, y2 := render.GetCellCenter(to)
	dx := (x2 - x1) / math.Sqrt(5)
	dy := (y2 - y1) / math.Sqrt(5)
	gap := min(r.badgeRadius+.1, .7)
	r.Printf(`<path d="M%.2f %.2f`, x1+dx*gap-dy*lateralOffset, y1+dy*gap+dx*lateralOffset)
	r.Printf(`L%.2f %.2f"`, x2-dx*gap-dy*lateralOffset, y2-dy*gap+dx*lateralOffset)
	r.Linef(` stroke="%s" stroke-width="%.2f" marker-end="url(#head)"/>`, render.Blue, r.badgeRadius/4)
}

func (r *svgRenderer) drawPiece(point board.Point, char byte) {
	fill, stroke := render.TextColor, "#fff"
	if char == whiteKnight {
		fill, stroke = stroke, fill
	}
	x, y := render.GetCellCenter(point)
	r.Printf(`<path transform="translate(%g %g) scale(%.4f)"`, x, y, .01*r.Zoom)
	r.Printf(` d="%s%s"`, pieceOutlines[char], pieceBasePath)
	r.Linef(` fill="%s" stroke="%s" stroke-width="7" paint-order="stroke"/>`, fill, stroke)
}

func (r *svgRenderer) drawRing(point board.Point) {
	x, y := render.GetCellCenter(point)
	r.Linef(`<circle cx="%g" cy="%g" r="%.2f" fill="none" stroke="%s" stroke-width="%.2f"/>`,
		x, y, .47*r.Zoom, render.Red, .09*r.Zoom)
}

// maxBadgeMoveCount is the number of move numbers that fit on a square. The legend lists the others.
const maxBadgeMoveCount = 2

// drawMoveLabel draws a label of appendMoveLabels, beside the piece on its square if there is one.
func (r *svgRenderer) drawMoveLabel(l label) {
	badgeText := string(r.labelBuffer[l.start:l.end])
	moves := strings.Split(badgeText, ",")
	if len(moves) > maxBadgeMoveCount {
		badgeText = moves[0] + "+"
	}
	x, y := render.GetCellCenter(l.point)
	switch {
	case r.board.At(l.point) != empty:
		x += r.badgeRadius * 1.3
		y += r.badgeRadius * 1.3
	case strings.HasSuffix(moves[0], "0") && r.Zoom >= 2:
		// A larger badge on every tenth move stays legible when a large board is zoomed out.
		r.DrawBadge(x+.75*r.Zoom, y-.75*r.Zoom, .5*r.Zoom, render.Blue, moves[0])
	}
	r.DrawBadge(x, y, r.badgeRadius, render.Blue, badgeText)
}
