"""Synthetic studies with a known effect, story as Lord's dining hall or as two logging tools."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from regsel_widgets.analyses.lord import Measurements
from regsel_widgets.analyses.suppression import whiten
from regsel_widgets.core import Floats

SPREAD = 4.0  # The standard deviation within a group, before and after.
MOST_PER_GROUP = 250
REPEATS = 1000

ORIGINS = {
    "existing": "Existed beforehand",
    "baseline": "Assigned by baseline",
    "random": "Randomised",
}


@dataclass(frozen=True)
class Story:
    """The words of a story. Groups that existed have other names than groups that were assigned."""

    title: str
    names: tuple[str, str]
    unit: str
    centre: float
    member: str
    existing: tuple[str, str]
    assigned: tuple[str, str]
    openings: Mapping[str, str]  # By origin.
    questions: tuple[str, str]  # For groups that existed, and for groups that were assigned.

    def text(self, origin: str) -> str:
        return f"{self.openings[origin]} {self.questions[origin != 'existing']}"


STORIES = {
    "dining": Story(
        title="Lord's dining hall",
        names=("September weight", "June weight"),
        unit="kg",
        centre=68,
        member="student",
        existing=("women", "men"),
        assigned=("the usual menu", "the new menu"),
        openings={
            "existing": "Women and men are weighed in September, and again in June.",
            "baseline": "The heavier in September, the likelier a student is to get a new menu.",
            "random": "Students chosen by lot get a new menu from September to June.",
        },
        questions=(
            "Does the dining hall's diet affect them differently?",
            "Does the menu affect June weight?",
        ),
    ),
    "facies": Story(
        title="Two facies, two tools",
        names=("tool A porosity", "tool B porosity"),
        unit="pu",
        centre=22,
        member="sample",
        existing=("shaly sands", "clean sands"),
        assigned=("unwashed rock", "washed rock"),
        openings={
            "existing": "Two tools measure samples of two facies, in porosity units (pu).",
            "baseline": "The more porosity units (pu) tool A reads, the likelier a sample is to be "
            "washed before tool B measures it.",
            "random": "Samples chosen by lot are washed between tools A and B, which read porosity "
            "units (pu).",
        },
        questions=("Does tool B's bias depend on the facies?", "Does washing affect the reading?"),
    ),
}


@dataclass(frozen=True)
class Scenario:
    """The model that generates a study of `n` members in each group.

    before = group mean + noise, with the group means `gap` apart (0 if randomised), and
    after = anchor + correlation · (before − anchor) + noise + `effect` in the second group.
    The anchor is the group's own mean for groups that existed, and otherwise the common mean.
    """

    story: Story
    origin: str
    gap: float
    correlation: float
    effect: float
    n: int
    exact: bool = False
    seed: int = 0

    @property
    def expected(self) -> tuple[float, float]:
        """The long-run means of the change estimate and the ANCOVA estimate."""
        drift = (1 - self.correlation) * self.gap
        biases = {"existing": (0, drift), "baseline": (-drift, 0), "random": (0, 0)}[self.origin]
        return self.effect + biases[0], self.effect + biases[1]

    def study(self) -> Measurements:
        """The first of the repeated studies. Other settings move the same members."""
        noise = _noise(self.seed, 1)[0, :, :, : self.n]
        if self.exact:
            noise = np.array([whiten(group.T).T for group in noise])
        before, after = self._measure(noise)
        story = self.story
        levels = story.existing if self.origin == "existing" else story.assigned
        group = np.repeat([0, 1], self.n)
        return Measurements(before.ravel(), after.ravel(), group, levels, story.names, story.unit)

    def repeat(self) -> tuple[Floats, Floats]:
        """The change and ANCOVA estimates of many studies, whose moments are never made exact."""
        before, after = self._measure(_noise(self.seed, REPEATS)[..., : self.n])
        within = before - before.mean(axis=2, keepdims=True)
        slope = np.einsum("sgi,sgi->s", within, after) / np.einsum("sgi,sgi->s", within, within)
        gap_before, gap_after = (np.diff(each.mean(axis=2)).ravel() for each in (before, after))
        return gap_after - gap_before, gap_after - slope * gap_before

    def _measure(self, noise: Floats) -> tuple[Floats, Floats]:
        second, r = np.array([[0.0], [1.0]]), self.correlation
        offset = (second - 0.5) * (0 if self.origin == "random" else self.gap)
        kept = offset if self.origin == "existing" else r * offset
        first, fresh = noise[..., 0, :], noise[..., 1, :]
        before = SPREAD * first + (self.story.centre + offset)
        after = SPREAD * r * first + SPREAD * np.sqrt(1 - r**2) * fresh
        return before, after + (self.story.centre + kept + self.effect * second)


@lru_cache(maxsize=4)
def _noise(seed: int, studies: int) -> Floats:
    """Standard normal draws by study, group, occasion and member."""
    return np.random.default_rng(seed).standard_normal((studies, 2, 2, MOST_PER_GROUP))
