# Mill grinds for a moment.
def grind(rounds) = (total = 0; total += rounds -= 1 while rounds > 0; total)
def sift(depth) = depth.zero? ? grind(2_000_000) : sift(depth - 1)
def mill = grind(6_000_000) + sift(2)
