# Mutants that no case can notice: the changed line, and why.
"return word.lower()": The statement leaves open what happens when the input ends without /quit.
? "return sorted({other.lower() for pattern in patterns(word.upper()) for other in wordsByPattern[pattern]})"
: A word is then its own neighbour, but both searches have seen it already.
"pass": Without `unvisited.remove`, the search repeats work, but finds the same ladders within the limit.
