"""Pictures: graphs with their orientations, and charts of rates, trials and benchmarks."""

from oig.plots.charts import plot_experiment, plot_profile, plot_rates, plot_scaling
from oig.plots.drawing import draw
from oig.plots.minimax import plot_minimax
from oig.plots.risk import plot_risk

__all__ = [
    "draw",
    "plot_experiment",
    "plot_minimax",
    "plot_profile",
    "plot_rates",
    "plot_risk",
    "plot_scaling",
]
