from autograder.checks.catalogue import alternative


@alternative("mean", style="loops")
def running_total(x):
    total = 0
    for value in x:
        total += value
    return total / len(x)
