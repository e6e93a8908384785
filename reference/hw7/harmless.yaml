# Mutants that no case can notice: the changed line, and why.
? "return all(0 <= number <= len(values) for number in numbers) and len(set(numbers)) == len(numbers)"
: The blanks have been removed by then, so no number is 0.
