"""The bounds for ERM on finite classes, as statements."""

from collections.abc import Callable
from fractions import Fraction

from oig.pac.chance import Event
from oig.pac.finite_classes import Risks, erm_sample_sizes, hoeffding_bound
from oig.theorems.comparisons import Comparison
from oig.theorems.study import SIMULATION, Study, by_distribution
from oig_solvers.support.arrays import Flags, Integers

# Default sample sizes, small enough for exact probabilities.
_REPRESENTATIVE_EXAMPLES = 8
_HOEFFDING_EXAMPLES = 12


def _at_its_size(
    study: Study, bound: str, claim: str, event: Callable[[Risks, Fraction], Event]
) -> Comparison:
    """At the sample size that `bound` names, the event has probability at most δ."""
    epsilon = study.settings.epsilon
    m = erm_sample_sizes(len(study.task.hypotheses), epsilon, study.delta)[bound]
    return study.on_counts(claim, m, event(Risks(study.data, m), epsilon), study.delta)


@by_distribution("erm-realizable", "epsilon", "delta", *SIMULATION)
def erm_realizable(realizable: Study) -> Comparison:
    """On ln(|H|/δ)/ε realizable examples, every ERM is (ε, δ)-PAC."""
    return _at_its_size(realizable, "realizable", "P(worst ERM's risk > ε) ≤ δ", Risks.erm_fails)


@by_distribution("uniform-convergence", "epsilon", "delta", *SIMULATION)
def uniform_convergence(noisy: Study) -> Comparison:
    """ln(2|H|/δ)/(2ε²) examples are ε-representative, with probability 1 - δ."""
    return _at_its_size(noisy, "uniform_convergence", "P(not ε-representative) ≤ δ", Risks.strays)


@by_distribution("erm-agnostic", "epsilon", "delta", *SIMULATION)
def erm_agnostic(noisy: Study) -> Comparison:
    """On 2 ln(2|H|/δ)/ε² examples, every ERM is agnostically (ε, δ)-PAC."""
    return _at_its_size(noisy, "agnostic", "P(worst ERM's excess > ε) ≤ δ", Risks.erm_fails)


@by_distribution("representative", "n", "epsilon", *SIMULATION)
def representative(noisy: Study) -> Comparison:
    """On an ε/2-representative sample, every ERM has excess risk at most ε."""
    m = noisy.settings.n or _REPRESENTATIVE_EXAMPLES
    epsilon = noisy.settings.epsilon
    risks = Risks(noisy.data, m)
    erm_fails = risks.erm_fails(epsilon)
    strays = risks.strays(epsilon / 2)

    def fails_though_representative(counts: Integers) -> Flags:
        return erm_fails(counts) & ~strays(counts)

    claim = "P(ε/2-representative, yet ERM fails) ≤ 0"
    return noisy.on_counts(claim, m, fails_though_representative, bound=0)


@by_distribution("hoeffding", "n", "epsilon", *SIMULATION)
def hoeffding(noisy: Study) -> Comparison:
    """The first hypothesis's training risk strays over ε with probability at most 2 exp(-2mε²)."""
    m = noisy.settings.n or _HOEFFDING_EXAMPLES
    epsilon = noisy.settings.epsilon
    first_strays = Risks(noisy.data, m).strays(epsilon, slice(1))
    claim = "P(|L_S - L_D| > ε) ≤ 2·exp(-2mε²)"
    return noisy.on_counts(claim, m, first_strays, hoeffding_bound(m, epsilon))
