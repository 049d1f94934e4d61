module knightpath

go 1.27
