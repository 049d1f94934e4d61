# Passes the judge's sample, but is wrong: see docs/stress.md.
from collections import deque

for _ in range(int(input())):
    n, m = map(int, input().split())
    grid = [input() for _ in range(n)]
    start = next((r, c) for r in range(n) for c in range(m) if grid[r][c] == "r")
    time, queue, answer = {start: 0}, deque([start]), "Impossible"
    while queue:
        r, c = queue.popleft()
        if grid[r][c] == "a":
            answer = time[r, c]
            break
        for y, x in (r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1):
            if 0 <= y < n and 0 <= x < m and grid[y][x] != "#" and (y, x) not in time:
                time[y, x] = time[r, c] + (2 if grid[y][x] == "x" else 1)
                queue.append((y, x))
    print(answer)
