from grader import Fault


def spends_budget(run):
    if run.returned is None or sum(run.returned) != run.args["budget"]:
        return Fault("but it must spend the whole budget.", "misses the budget")
    return None


def same_bill(run, reference):
    return None if run.files["bill.txt"].split() == reference.files["bill.txt"].split() else "The bill is wrong."
