# %% exercise=1
class OneByOne:
    def choose(self, belief, context):
        error = context.target - belief.mean
        return mt.Example(context.space.project(error / (np.linalg.norm(error) + 1e-12)), 1)


mended = OneByOne()

# %% exercise=1 wrong="independence"
mended = Hasty()

# %% exercise=1 wrong="other examples"
mended = mt.controllers.Greedy()


# %% exercise=1 hidden=true
class NeverLengthens:
    def choose(self, belief, context):
        error = context.target - belief.mean
        return mt.Example(context.space.project(error / max(np.linalg.norm(error), 1)), 1)


mended = NeverLengthens()


# %% exercise=2
def test_correction(correct):
    mean, C = correct([1, -1], [[2, 1], [1, 2]], [1, 0], 6, 3)
    np.testing.assert_allclose(mean, [3, 0], atol=1e-12)
    np.testing.assert_allclose(C, [[1.2, 0.6], [0.6, 1.8]])


# %% exercise=2 hidden=true
def test_correction(correct):
    mean, C = correct([0, 0], [[2, 1], [1, 2]], [1, 0], 5, 3)
    np.testing.assert_allclose(mean, [2, 1])
    np.testing.assert_allclose(C, [[1.2, 0.6], [0.6, 1.8]])


# %% exercise=2 wrong="standard deviation"
def test_correction(correct):
    mean, C = correct(np.zeros(2), np.eye(2), np.array([1.0, 0.0]), 2.0, 1.0)
    assert np.allclose(mean, [1, 0]) and np.allclose(C, np.diag([0.5, 1]))


# %% exercise=2 wrong="fails a right filter"
def test_correction(correct):
    raise AssertionError


# %% exercise=3
harmful = mt.Problem(
    mt.QuadraticLearner(0.5), [0.5], mt.Ball(1, 1, bias=True), mt.Gaussian([0.5], [[0]])
)

# %% exercise=3 wrong="does not raise"
harmful = mt.Problem(mt.QuadraticLearner(0.5), [0.5], mt.Ball(1, 1), mt.Gaussian([0.5], [[0]]))

# %% exercise=3
# τ‖x‖² is 2, but for round-off.
harmful = mt.Problem(mt.QuadraticLearner(1), [0], mt.Pool([[2**0.5]]), mt.Gaussian([0], [[0]]))

# %% exercise=3 wrong="exceeds 2"
import pytest

with pytest.warns(mt.StabilityWarning):
    harmful = mt.Problem(mt.QuadraticLearner(1), [0], mt.Pool([[1.5]]), mt.Gaussian([0], [[0]]))
