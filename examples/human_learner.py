"""You are the learner: find out which beetles sting, from a teacher who hears only your answers.

    python examples/human_learner.py

The beetles are invented, and the rule is linear in their three measurements. At the end a learner
is fitted to your answers.
"""

import itertools

import numpy as np

import mtcontrol as mt

QUESTIONS, RATE = 20, 0.5
MEASUREMENTS = ("length", "horn", "spots")
REPLIES = {"y": +1, "yes": +1, "n": -1, "no": -1, "": None}


def beetles():
    """Every beetle's length, horn and spots, and the problem of teaching which of them sting."""
    measurements = np.array(list(itertools.product(range(10, 31, 4), range(1, 7), range(8))))
    X = (measurements - measurements.mean(axis=0)) / measurements.std(axis=0)
    rule = np.array([0.0, 3.0, -2.0])
    pool = mt.Pool(X, np.sign(X @ rule), repeats=False)
    # The learner here is only the teacher's model of you.
    return measurements, mt.Problem(mt.LogisticLearner(RATE), rule, pool)


def ask(question):
    """+1 for yes, −1 for no, and None for no idea."""
    while (reply := input(question).strip().lower()) not in REPLIES:
        if reply in ("q", "quit"):
            raise EOFError
        print("Type y or n, nothing to pass, or q to stop.")
    return REPLIES[reply]


def describe_learning(log):
    """Fit a learner to the answers, and say what it shows of the person who gave them."""
    fit = mt.fit(log, ["rate"])
    low, high = fit.intervals["rate"]
    print(
        f"\nThe teacher took your learning rate to be {RATE}. Your answers put it at "
        f"{fit.parameters['rate']:.2g}, with a 95% interval from {low:.2g} to {high:.2g}."
    )
    print("So few answers say little about a rate, which is why that interval is wide.")
    weights = zip(MEASUREMENTS, fit.weights[-1], fit.weights_std[-1], strict=True)
    print("By the end you seemed to give each measurement this weight:")
    for name, weight, deviation in weights:
        print(f"  {name}: {weight:+.1f} ± {2 * deviation:.1f}")


def main():
    measurements, problem = beetles()
    # A person slips now and then, and drifts from any model.
    lesson = mt.teachers.bayesian(flip_probability=0.1, process_noise=0.05).start(problem, rng=0)
    right = 0
    print("Which beetles sting? Guess at first. Type y or n, nothing to pass, or q to stop.")
    try:
        while lesson.step < QUESTIONS:
            example = lesson.ask()
            length, horn, spots = measurements[example.index]
            print(f"\n{lesson.step + 1}. Length {length} mm, horn {horn} mm, spots {spots}.")
            answer = ask("Does it sting? ")
            lesson.tell(answer)
            right += answer == example.y
            verdict = "" if answer is None else "Right. " if answer == example.y else "Wrong. "
            print(verdict + ("It stings." if example.y > 0 else "It is harmless."))
    except (EOFError, KeyboardInterrupt):
        print()
    print(f"\nYou got {right} of {lesson.step} right.")
    if lesson.step == QUESTIONS:
        print("A long horn and few spots make a beetle sting. Its length does not matter.")
    if lesson.step and not np.isnan(lesson.log().answers).all():
        describe_learning(lesson.log())


if __name__ == "__main__":
    main()
