package render

import (
	"html"
	"strings"

	"knightpath/internal/puzzle/board"
	"knightpath/internal/text"
)

// The colors that all images share. An image has an opaque background, so it is equally legible on a dark page.
const (
	backgroundColor = "#fdfcf8"
	TextColor       = "#1f2430"
	Blue            = "#1259c3"
	Red             = "#d62f2f"
	Green           = "#1fa05a"
	rulerColor      = "#667"
)

// A Canvas draws one board as a self-contained SVG image. Between NewCanvas and Close, a cell is one
// unit wide and the origin is the top left corner.
type Canvas struct {
	*text.Buffer
	Zoom     float64 // the scale factor that keeps markers visible on a large board
	board    *board.Board
	cellSize int // in pixels
}

// NewCanvas writes the headline, rulers and caption of b, whose cells are cellSize pixels wide. The
// caption is summary, or result.Reason if there is no path, followed by notes.
func NewCanvas(
	out *text.Buffer, b *board.Board, result *board.Result, cellSize int, summary string, notes ...string,
) *Canvas {
	maxSide := max(b.Rows, b.Cols)
	c := &Canvas{Buffer: out, Zoom: max(1, float64(maxSide)/50), board: b, cellSize: cellSize}
	fontSize := max(14, maxSide*cellSize/70)
	margin := fontSize * (text.CountDigits(maxSide) + 2) * 2 / 3
	width := max(b.Cols*cellSize+2*margin, 30*fontSize)
	textWidth := width - 2*margin

	headline := string(*WriteHeadline(new(text.Buffer), b, result))
	titleLines := wrapText(headline, textWidth*8/5/fontSize)
	if !result.Found {
		summary = "No route: " + string(result.Reason) + "."
	}
	caption := wrapText(summary, textWidth*9/5/fontSize)
	for _, note := range notes {
		caption = append(caption, wrapText(note, textWidth*9/5/fontSize)...)
	}
	lineHeight := fontSize * 3 / 2
	top := (len(titleLines)+1)*lineHeight + fontSize
	bottom := top + b.Rows*cellSize
	height := bottom + (len(caption)+1)*lineHeight

	c.Printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d"`, width, height)
	c.Linef(` font-family="sans-serif" font-size="%d" fill="%s">`, fontSize, TextColor)
	c.Linef(`<title>%s</title>`, html.EscapeString(headline))
	c.Linef(`<rect width="100%%" height="100%%" rx="8" fill="%s"/>`, backgroundColor)
	for i, title := range titleLines {
		c.Linef(`<text x="%d" y="%d" font-weight="bold">%s</text>`, margin, (i+1)*lineHeight, html.EscapeString(title))
	}
	for i, note := range caption {
		c.Linef(`<text x="%d" y="%d">%s</text>`, margin, bottom+(i+1)*lineHeight+fontSize/3, html.EscapeString(note))
	}
	c.drawRulers(margin, top, fontSize)
	c.Printf(`<g transform="translate(%d %d) scale(%d)"`, margin, top, cellSize)
	c.Linef(` stroke-linejoin="round" stroke-linecap="round">`)
	return c
}

// Close writes the closing tags of the image.
func (c *Canvas) Close() { c.Str("</g>\n</svg>\n") }

// Linef writes formatted text and a newline.
func (c *Canvas) Linef(format string, args ...any) {
	c.Printf(format, args...)
	c.Byte('\n')
}

// GetCellCenter returns the coordinates of the center of the cell at p.
func GetCellCenter(p board.Point) (x, y float64) {
	return float64(p.Col) + .5, float64(p.Row) + .5
}

// wrapText splits paragraph at spaces into lines of about width bytes.
func wrapText(paragraph string, width int) []string {
	var lines []string
	for word := range strings.FieldsSeq(paragraph) {
		lastIndex := len(lines) - 1
		if lastIndex >= 0 && len(lines[lastIndex])+len(word) < width {
			lines[lastIndex] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// drawRulers labels the rows and columns, at the smallest interval at which labels do not overlap.
func (c *Canvas) drawRulers(left, top, fontSize int) {
	b := c.board
	interval := 1 // 1, 5, 10, 50 and so on
	for i := 0; interval*c.cellSize < fontSize*text.CountDigits(max(b.Rows, b.Cols))*3/4; i++ {
		interval *= [2]int{5, 2}[i%2]
	}
	c.Linef(`<g font-size="%d" fill="%s">`, fontSize*5/6, rulerColor)
	for n := interval; n <= b.Cols; n += interval {
		x := left + n*c.cellSize - c.cellSize/2
		c.Printf(`<text x="%d" y="%d" text-anchor="middle">%d</text>`, x, top-fontSize/2, n)
	}
	for n := interval; n <= b.Rows; n += interval {
		y := top + n*c.cellSize - c.cellSize/2 + fontSize/3
		c.Printf(`<text x="%d" y="%d" text-anchor="end">%d</text>`, left-fontSize/3, y, n)
	}
	c.Linef("</g>")
}

// maxPathDataBytes keeps the data of a path element below the attribute length limit of XML parsers.
const maxPathDataBytes = 1 << 18

// DrawPaths draws itemCount items with as few path elements as possible. writeStartTag(i) writes an element
// up to its data for item i; drawItems(i) appends one or more items from i on, and returns the next index.
func (c *Canvas) DrawPaths(itemCount int, writeStartTag func(i int), drawItems func(i int) int) {
	for i := 0; i < itemCount; {
		writeStartTag(i)
		startOffset := len(*c.Buffer)
		for i < itemCount && len(*c.Buffer)-startOffset < maxPathDataBytes {
			i = drawItems(i)
		}
		c.Linef(`"/>`)
	}
}

// FillCells fills with color each cell i for which values[i]&mask == target. Each horizontal run of
// such cells is one stroke, one cell thick.
func (c *Canvas) FillCells(values []byte, mask, target byte, color string, opacity float64) {
	cols := c.board.Cols
	writeStartTag := func(int) {
		c.Printf(`<path stroke="%s" stroke-opacity="%.2f"`, color, opacity)
		c.Str(` stroke-linecap="butt" shape-rendering="crispEdges" d="`)
	}
	c.DrawPaths(len(values)/cols, writeStartTag, func(row int) int {
		c.Str("M0 ").Int(row).Str(".5")
		cells := values[row*cols:][:cols]
		cursorCol := 0
		for col := 0; col < cols; col++ {
			runStart := col
			for col < cols && cells[col]&mask == target {
				col++
			}
			if col > runStart {
				c.Byte('m').Int(runStart - cursorCol).Str(" 0h").Int(col - runStart)
				cursorCol = col
			}
		}
		return row + 1
	})
}

// DrawBadge draws label on a rounded rectangle of the given color and corner radius, centered at (x, y).
func (c *Canvas) DrawBadge(x, y, radius float64, color, label string) {
	// Drawn at ten times the size and scaled, as renderers round small font sizes.
	halfWidth := max(10, 3.9*float64(len(label))+2)
	c.Printf(`<g transform="translate(%.2f %.2f) scale(%.4f)">`, x, y, radius/10)
	c.Printf(`<rect x="%.1f" y="-10" width="%.1f" height="20" rx="10"`, -halfWidth, 2*halfWidth)
	c.Printf(` fill="%s" stroke="#fff" stroke-width="1.5"/>`, color)
	c.Linef(`<text y="4.6" font-size="13" font-weight="bold" text-anchor="middle" fill="#fff">%s</text></g>`, label)
}
