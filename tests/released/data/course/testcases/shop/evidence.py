from grader import Evidence, Picture


def style(probe):
    run = probe.call("total", prices=[1, 2])
    yield Evidence("It adds", None if run.problem else run.returned == 3, run.problem)
    yield Evidence("There is a plan", "plan.txt" in probe.files)
    script = probe.script("names.py")
    yield Evidence("It has a basket", None if script.problem else "Basket" in script.stdout)
    yield Picture("Dot", '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle cx="1" cy="1" r="1"/></svg>')
