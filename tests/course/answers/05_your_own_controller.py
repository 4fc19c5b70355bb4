# %% exercise=1
# Faster than the model solution.
blind = mt.controllers.Greedy()

# %% exercise=1 wrong="has stopped falling"
blind = BestOfFew()

# %% exercise=1 wrong="not a class"
blind = BestOfFew


# %% exercise=1 hidden=true
class ForOneTarget:
    certificate = mt.analysis.certify(problem)

    def choose(self, belief, context):
        k = context.rng.choice(len(self.certificate.labels), p=self.certificate.probabilities)
        return mt.Example(self.certificate.examples[k], self.certificate.labels[k])


blind = ForOneTarget()

# %% exercise=2
rationed = [int(t not in (0, 2, 4, 6, 8)) for t in times]

# %% exercise=2 wrong="misses by"
rationed = times % 10 != 0

# %% exercise=2 wrong="lets 10 scores through"
rationed = times >= 10

# %% exercise=3
rounding = control.nlsys(
    None,
    lambda t, _, u, params: np.floor(u[0] + 0.5),
    inputs=["score"],
    outputs=["feedback"],
    dt=True,
)
rounded_variance = np.random.default_rng(0).uniform(-0.5, 0.5, 2000).var()

# %% exercise=3 wrong="turns 0.8 into 0"
rounding = control.nlsys(
    None, lambda t, _, u, p: np.trunc(u), inputs="score", outputs="feedback", dt=1
)
rounded_variance = 1 / 12

# %% exercise=3 wrong="too cautious"
rounding = control.nlsys(
    None, lambda t, _, u, p: np.round(u), inputs="score", outputs="feedback", dt=1
)
rounded_variance = 0.5**2

# %% exercise=3 wrong="turns 0.51 into 0"
rounding = control.nlsys(
    None, lambda t, _, u, p: np.floor(u + 0.4), inputs="score", outputs="feedback", dt=1
)
rounded_variance = 1 / 12

# %% exercise=3 hidden=true
rounding = control.nlsys(
    None, lambda t, _, u, p: np.trunc(u + 10.5) - 10, inputs="score", outputs="feedback", dt=1
)
rounded_variance = 1 / 12
