import numpy as np
import pytest

from ordmetric_core.evaluation.intervals.thresholds import Intervals, Scale
from ordmetric_core.ranking.steps import Steps
from ordmetric_core.reporting.figures.intervals import (
    band_figure,
    metric_figure,
    threshold_figure,
    worth_figure,
)


def learned(first=0.6, name="seats", levels=("2", "4", "more")):
    scale = Scale(levels, np.array([0, first, 0.9, 1]), np.array([3.0, 1, 1]), np.array([9, 8, 0]))
    metric = np.array([[0.25, -0.16], [-0.16, 0.75]])
    return Intervals({name: scale}, ("rent", name), metric)


def steps(levels=("2", "4", "more")):
    first = np.linspace(0.5, 0.7, 21)
    return Steps(levels, np.array([9, 8, 5]), np.column_stack([first, 1 - first]))


def named(figure):
    return {trace.name: trace for trace in figure.data}


def test_the_threshold_curve_stands_beside_equal_steps():
    figure = threshold_figure(learned(), "seats")
    traces = named(figure)
    assert list(traces["Learned"].y) == [0, 0.6, 0.9, 1]
    assert (list(traces["Equal steps"].x), list(traces["Equal steps"].y)) == ([0, 3], [0, 1])
    assert figure.layout.xaxis.ticktext == ("2", "4", "more")


def test_the_worth_curve_lies_in_its_range():
    traces = named(worth_figure(steps()))
    assert traces["Learned"].y == pytest.approx([0, 0.6, 1])
    outline = traces["90% range"]
    assert outline.y[outline.x == 1] == pytest.approx([0.51, 0.69])


def test_each_band_holds_its_density_and_its_mean():
    figure = band_figure(learned(), "seats")
    box, curve = figure.data[2:4]
    assert (min(box.x), max(box.x)) == (0.6, 0.9)
    assert np.average(curve.x, weights=curve.y - curve.y[0]) == pytest.approx(0.825, abs=0.003)
    assert named(figure)["Learned mean"].x == pytest.approx([0.45, 0.825, 0.975])
    assert figure.layout.yaxis.ticktext == ("2 (9)", "4 (8)", "more (0)")


def test_the_metric_puts_the_heaviest_first():
    figure = metric_figure(learned())
    assert figure.layout.xaxis.ticktext == ("seats", "rent")
    assert figure.data[0].customdata.tolist() == [[0.75, -0.16], [-0.16, 0.25]]
    assert figure.data[0].z[0, 1] == pytest.approx(-0.4)
    assert metric_figure(learned(), most=1).layout.yaxis.ticktext == ("seats",)


def test_users_text_stays_text():
    text = "<b>%{x}$a$"
    found = learned(name=text, levels=(text, "b", "c"))
    figures = threshold_figure(found, text), band_figure(found, text)
    for figure in (*figures, worth_figure(steps((text, "b", "c"))), metric_figure(found)):
        shown = str(figure.to_dict())
        assert "&lt;b&gt;&#37;{x}&#36;a&#36;" in shown
        assert "<b>" not in shown
